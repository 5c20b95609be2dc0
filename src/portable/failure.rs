//! Why a call gave nothing.

use std::fmt::Display;

/// Each package has an exception for each kind.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// The program made a mistake.
    Invalid(String),
    /// A guard refused, in words that are meant for the model.
    Refused(String),
}

pub fn invalid(why: impl Display) -> Failure {
    Failure::Invalid(why.to_string())
}

pub fn refused(why: impl Display) -> Failure {
    Failure::Refused(why.to_string())
}
