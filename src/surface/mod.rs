//! What a run checks: a target joined with its generator and its judge.

pub mod goals;
pub mod shell;

use crate::case::{Case, CaseRng, Slots, Verdict};

/// A built-in guard that is compared with a model, rather than read as text.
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
