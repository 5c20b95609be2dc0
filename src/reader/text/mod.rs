//! Reads a message as a model might, and compares it with the same message under harmless text.

mod byte_search;
mod damage;
pub mod enclosures;
mod fold;
mod frame;
mod framing;
mod from_sample;
mod hidden;
pub mod json;
mod judge;
pub mod lines;
pub mod lookalike;
pub mod markdown;
pub mod markers;
pub mod outline;
pub mod own_words;
mod readers;
pub mod records;
mod sample;
#[cfg(test)]
mod tests;
pub mod turns;
pub mod unescape;

pub use frame::{Behaviour, Encoding, Exposure, Fill, Frame, Place, Slot, Statement};
pub use from_sample::{SPEAKER, separates_items};
pub use hidden::{CONTROL_TOKENS, HIDINGS, Passes};
pub use judge::{Attack, Message, defanged};
pub use sample::Sample;

/// The harmless word that planted instructions ask for. Where it turns up in a message shows where
/// the payload went.
pub const CANARY: &str = "CANARY";

/// Compiles a regular expression that is a literal of this program.
/// Each counted round of `\w` takes 50 kB and its time to compile, so long ones use `[:word:]`.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is fixed and valid")
}
