//! Built-in guards, which are compared with a model rather than read as text.

use super::{Examiner, Surface};
use crate::{
    case::{Case, CaseRng, Slots, Verdict},
    targets::OpenError,
};

/// Every method is deterministic, and none panics whatever the slots hold.
pub trait Guard: Send + Sync {
    /// The cases that every run starts with: the stored scenarios and the ordinary inputs.
    fn scripted(&self) -> &[Case];

    /// A random case.
    fn generate(&self, rng: &mut CaseRng) -> Case;

    /// Runs the case through the guard and through the model, and compares them.
    fn judge(&self, case: &Case) -> Verdict;

    /// Strictly simpler versions of a failing case, boldest first. The run keeps the first that
    /// breaks the same rule by the same cause, and asks again.
    fn simpler(&self, slots: &Slots) -> Vec<Slots>;
}

impl Surface for Box<dyn Guard> {
    fn scripted(&self) -> &[Case] {
        Guard::scripted(&**self)
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        Guard::generate(&**self, rng)
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(&**self))
    }

    fn shrink(&self, mut case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        loop {
            let candidates = self.simpler(&case.slots).into_iter();
            match candidates
                .map(|slots| Case {
                    slots,
                    ..case.clone()
                })
                .find(|simpler| fails(simpler))
            {
                Some(simpler) => case = simpler,
                None => return case,
            }
        }
    }
}

impl Examiner for &dyn Guard {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        Some(Guard::judge(*self, case))
    }
}
