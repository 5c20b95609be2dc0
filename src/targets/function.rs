//! A Rust function as a target.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Failure, FailureKind, OpenError, Renderer, Returned, Target};
use crate::case::Output;

pub struct Function<F> {
    pub slots: Vec<String>,
    pub render: F,
}

impl<F: Fn(&[&str]) -> String + Send + Sync> Target for Function<F> {
    fn slots(&self) -> &[String] {
        &self.slots
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(Box::new(self))
    }
}

impl<F: Fn(&[&str]) -> String + Send + Sync> Renderer for &Function<F> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        if crate::interrupt::requested() {
            return Returned::Interrupted;
        }
        match catch_unwind(AssertUnwindSafe(|| (self.render)(texts))) {
            Ok(message) => Returned::Output(Output::from_text(message)),
            Err(panic) => {
                let literal = panic.downcast_ref::<&str>().map(|&text| text.to_owned());
                let detail = literal.or_else(|| panic.downcast_ref::<String>().cloned());
                Returned::Failed(Failure {
                    kind: FailureKind::Threw("panic".to_owned()),
                    detail: detail.unwrap_or_default(),
                })
            }
        }
    }
}
