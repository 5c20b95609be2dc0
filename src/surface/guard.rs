//! What the surfaces of guards share. A guard is compared with a model rather than read as text.

use super::{Examiner, Surface};
use crate::case::{Case, Slots, Verdict};

/// A built-in guard. It is deterministic, and never panics whatever the slots hold.
pub trait Guard: Surface {
    /// Runs the case through the guard and through the model, and compares them. There is no
    /// verdict if it depends on what the model cannot read.
    fn judge(&self, case: &Case) -> Option<Verdict>;
}

impl<G: Guard> Examiner for &G {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        Guard::judge(*self, case)
    }
}

/// Takes the first of the strictly `simpler` texts of the one slot that still fails, until none does.
pub fn shrink(
    mut case: Case,
    simpler: impl Fn(&str) -> Vec<String>,
    fails: &mut dyn FnMut(&Case) -> bool,
) -> Case {
    while let Some((slot, text)) = case.slots.first_key_value() {
        let mut candidates = simpler(text).into_iter().map(|text| Case {
            slots: Slots::from([(slot.clone(), text)]),
            ..case.clone()
        });
        match candidates.find(|candidate| fails(candidate)) {
            Some(smaller) => case = smaller,
            None => break,
        }
    }
    case
}
