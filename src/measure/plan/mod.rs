//! Every trial of a run, and the prompt that it needs.

pub mod arm;
mod nonces;
pub mod planner;
mod prompt;
pub mod steps;
#[cfg(test)]
mod tests;
pub mod wrapper;
