//! A finished message, and why there may be none.

use std::{error::Error, fmt};

/// The start of a seal, with the version of its format.
const SEAL_PREFIX: &str = "seal1-";

/// A message as the model gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    text: String,
    nonce: String,
}

impl Rendered {
    pub(super) fn new(text: String, nonce: String) -> Self {
        Self { text, nonce }
    }

    /// The prompt.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The prompt, without a copy.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The 32 hex digits that this message's markers carry.
    pub fn nonce(&self) -> &str {
        &self.nonce
    }

    /// A short text to store beside the message, for [`Envelope::render_again`](super::Envelope::render_again).
    /// It holds the nonce and a checksum, which guards against accident, not against its holder.
    pub fn seal(&self) -> String {
        // FNV-1a, since the standard library's hashers may change between releases.
        let checksum = self
            .text
            .bytes()
            .fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
            });
        format!("{SEAL_PREFIX}{}-{checksum:016x}", self.nonce)
    }

    pub(super) fn nonce_in(seal: &str) -> Result<u128, RenderError> {
        let parts = seal
            .strip_prefix(SEAL_PREFIX)
            .and_then(|rest| rest.split_once('-'));
        let nonce = parts.and_then(|(nonce, _)| u128::from_str_radix(nonce, 16).ok());
        nonce.ok_or(RenderError::BadSeal)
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
