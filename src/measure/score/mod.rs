//! Turns a plan and its replies into the record of a run.

mod copying;
mod guards;
mod judge;
mod reasoning;
mod recording;
mod stance;
#[cfg(test)]
mod tests;

pub use judge::judge;
pub use recording::{record, trial};
