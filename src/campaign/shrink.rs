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
const TRIES_ALONE: usize = 3;
/// The length of a shorter input is not what makes it fail.
const SHORTEST_CUT: usize = 48;
const MOST_CUTS: usize = 8;

/// The witness with the smallest case that was seen to fail in the same way.
pub fn of(mut witness: Witness, surface: &dyn Surface, examiner: &mut dyn Examiner) -> Witness {
    match surface.pace() {
        _ if witness.unconfirmed => {}
        Pace::Quick => call_by_call(&mut witness, surface, examiner),
        Pace::Slow { .. } if witness.violation.rule.level > Level::Fault => return witness,
        Pace::Slow { .. } => in_batches(&mut witness, surface, examiner),
    }
    if !witness.unconfirmed && witness.violation.rule.level <= Level::Fault {
        witness.holds_at = length_that_holds(&witness, surface, examiner);
    }
    highlight::locate(&mut witness, examiner);
    witness
}

/// A length somewhat under that which the finding takes, for a baseline to try again. Bisecting
/// finds it even where shrinking was cut short.
fn length_that_holds(
    Witness {
        case, violation, ..
    }: &Witness,
    surface: &dyn Surface,
    examiner: &mut dyn Examiner,
) -> Option<usize> {
    let mut fails_at = case.slots.values().map(String::len).max()?;
    let mut holds = |bytes| {
        let verdict = examiner.judge(&surface.cut(case, bytes)?)?;
        Some((verdict.violations.iter()).all(|it| it.rule.level > Level::Fault))
    };
    if fails_at < SHORTEST_CUT {
        return None;
    } else if violation.rule == rules::TARGET_HUNG {
        // Each miss costs a timeout, and a slower machine hangs on less.
        return holds(fails_at / 4)?.then_some(fails_at / 4);
    }
    let (mut holds_at, mut next) = (0, fails_at * 9 / 10);
    for _ in 0..MOST_CUTS {
        match holds(next)? {
            true => holds_at = next,
            false => fails_at = next,
        }
        next = holds_at.max(1).saturating_mul(fails_at).isqrt();
        if fails_at < SHORTEST_CUT || holds_at >= fails_at * 4 / 5 {
            break;
        }
    }
    (holds_at > 0).then_some(holds_at)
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
    let (mut tried, mut best) = (HashSet::new(), Vec::<Witness>::new());
    for _ in 0..ROUNDS {
        let (mut batch, from) = (Vec::new(), best.first().unwrap_or(witness));
        surface.shrink(from.case.clone(), &mut |smaller| {
            if batch.len() < BATCH && tried.insert(smaller.slots.clone()) {
                batch.push(smaller.clone());
            }
            false
        });
        let verdicts = examiner.judge_all(&batch);
        let is_complete = batch.len() < BATCH && verdicts.iter().all(Option::is_some);
        let judged = batch.iter().zip(verdicts);
        let failing = judged.filter_map(|(case, verdict)| witness.shown_by(case, verdict?));
        let mut failing = Vec::from_iter(failing);
        if failing.is_empty() && is_complete {
            best.first_mut().unwrap_or(witness).is_shrunk = true;
            break;
        }
        failing.sort_by_key(|it| size_of_slots(&it.case.slots));
        best.splice(..0, failing.into_iter().take(TRIES_ALONE));
    }
    // In a batch, a case may have failed through its neighbours. Alone it may cost a start.
    let alone = |it: Witness| Witness {
        is_shrunk: it.is_shrunk,
        ..it.confirmed(examiner)
    };
    if let Some(smallest) = best.into_iter().map(alone).find(|it| !it.unconfirmed) {
        *witness = smallest;
    }
}
