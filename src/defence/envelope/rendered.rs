//! A finished message, and why there may be none.

use std::{error::Error, fmt};

/// A message as the model gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    text: String,
    nonce: String,
    /// What the nonce was made from, and a seal holds.
    pub(super) bits: u128,
}

impl Rendered {
    pub(super) fn new(text: String, nonce: String, bits: u128) -> Self {
        Self { text, nonce, bits }
    }

    /// The prompt.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The prompt, without a copy.
    pub fn into_text(self) -> String {
        self.text
    }

    /// What this message's markers carry: 32 hex digits, or in the other forms 12 letters or nothing.
    pub fn nonce(&self) -> &str {
        &self.nonce
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Why a message could not be rendered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderError {
    /// The operating system gave no random bytes for the nonce, for this reason.
    NoRandomness(String),
    /// The frame does not fit the budget even with every payload cut away.
    #[non_exhaustive]
    OverBudget {
        /// The budget, in bytes.
        budget: usize,
        /// The smallest budget that would do.
        needed: usize,
    },
    /// The text given as a seal is none.
    BadSeal,
    /// The message or the envelope is not the one that the seal was made for.
    Changed,
}

impl fmt::Display for RenderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRandomness(cause) => write!(f, "no random bytes for the nonce: {cause}"),
            Self::OverBudget { budget, needed } => {
                write!(
                    f,
                    "the frame needs {needed} bytes, and the budget is {budget}"
                )
            }
            Self::BadSeal => f.write_str("this is not the seal of a rendered message"),
            Self::Changed => {
                f.write_str("the message has changed since it was sealed; render it afresh")
            }
        }
    }
}

impl Error for RenderError {}
