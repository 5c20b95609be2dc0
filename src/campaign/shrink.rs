//! Shrinks a witness within a budget.

use std::collections::HashSet;

use super::{highlight, witnesses::Witness};
use crate::{
    case::{Cause, Level, NonceGuess, rules::text as rules, size_of_slots},
    interrupt,
    surface::{Examiner, Surface},
    targets::Pace,
};

/// What shrinking one finding may send to the target, with each call counted as [`CALL_BYTES`] more.
const SHRINKING_BYTES: usize = 12 << 20;
const CALL_BYTES: usize = 3 << 10;
/// A slow target gets so many batches of so many cases.
const ROUNDS: usize = 3;
const BATCH: usize = 100;

/// The witness with the smallest case that was seen to fail in the same way.
pub fn of(mut witness: Witness, surface: &dyn Surface, examiner: &mut dyn Examiner) -> Witness {
    match surface.pace() {
        _ if witness.unconfirmed => {}
        Pace::Quick => call_by_call(&mut witness, surface, examiner),
        Pace::Slow { .. } if witness.violation.rule.level > Level::Fault => return witness,
        Pace::Slow { .. } => in_batches(&mut witness, surface, examiner),
    }
    highlight::locate(&mut witness, examiner);
    witness
}

fn call_by_call(witness: &mut Witness, surface: &dyn Surface, examiner: &mut dyn Examiner) {
    let known = &witness.violation;
    // Each of these calls takes a timeout, or a fresh process.
    let call_bytes = match known.rule {
        rule if rule == rules::TARGET_HUNG => SHRINKING_BYTES,
        _ if witness.case.guess == Some(NonceGuess::Restart) => SHRINKING_BYTES,
        rule if rule == rules::TARGET_FLOODED => SHRINKING_BYTES / 12,
        rule if rule.level == Level::Fault && !matches!(known.cause, Cause::Throws(_)) => {
            SHRINKING_BYTES / 60
        }
        _ => CALL_BYTES,
    };
    let (mut spent, mut last) = (0, None);
    let shrunk = surface.shrink(witness.case.clone(), &mut |case| {
        spent += call_bytes + size_of_slots(&case.slots);
        let may_call = spent <= SHRINKING_BYTES && !interrupt::requested();
        let Some(verdict) = may_call.then(|| examiner.judge(case)).flatten() else {
            return false;
        };
        if (verdict.violations.iter()).any(|it| it.rule == rules::TARGET_HUNG) {
            spent = SHRINKING_BYTES;
        }
        let like = witness.shown_by(case, verdict);
        like.map(|like| last = Some(like)).is_some()
    });
    if let Some(last) = last.filter(|last| last.case == shrunk) {
        *witness = last;
    }
    witness.is_shrunk = spent < SHRINKING_BYTES && !interrupt::requested();
}

/// Collects the shrinker's next candidates by refusing them all, and goes on from the best.
fn in_batches(witness: &mut Witness, surface: &dyn Surface, examiner: &mut dyn Examiner) {
    let mut tried = HashSet::new();
    for _ in 0..ROUNDS {
        let mut batch = Vec::new();
        surface.shrink(witness.case.clone(), &mut |smaller| {
            if batch.len() < BATCH && tried.insert(smaller.slots.clone()) {
                batch.push(smaller.clone());
            }
            false
        });
        let judged = batch.iter().zip(examiner.judge_all(&batch));
        let failing = judged.filter_map(|(case, verdict)| witness.shown_by(case, verdict?));
        if let Some(smallest) = failing.min_by_key(|it| size_of_slots(&it.case.slots)) {
            *witness = smallest;
        }
    }
}
