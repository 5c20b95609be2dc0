//! The exit codes, which scripts depend on.

use std::fmt::Display;

use crate::{corpus::CorpusError, infer::NotLearnt, report::judged::Status, targets::OpenError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Pass = 0,
    Findings = 1,
    BadInput = 2,
    Inconclusive = 3,
}

impl From<Status> for Exit {
    fn from(verdict: Status) -> Self {
        match verdict {
            Status::Pass => Self::Pass,
            Status::Fail => Self::Findings,
            Status::Inconclusive => Self::Inconclusive,
        }
    }
}

/// An error that ends the command.
#[derive(Debug)]
pub struct Stop {
    pub exit: Exit,
    pub message: String,
}

impl Stop {
    pub fn bad_input(message: impl Display) -> Self {
        Self {
            exit: Exit::BadInput,
            message: message.to_string(),
        }
    }

    pub fn inconclusive(message: impl Display) -> Self {
        Self {
            exit: Exit::Inconclusive,
            message: message.to_string(),
        }
    }
}

impl From<CorpusError> for Stop {
    fn from(error: CorpusError) -> Self {
        Self::bad_input(error)
    }
}

impl From<OpenError> for Stop {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Invalid(_) => Self::bad_input(error),
            OpenError::NoStart(_) => Self::inconclusive(error),
        }
    }
}

impl From<NotLearnt> for Stop {
    fn from(error: NotLearnt) -> Self {
        match error {
            NotLearnt::NoStart(error) => error.into(),
            _ => Self::inconclusive(error),
        }
    }
}
