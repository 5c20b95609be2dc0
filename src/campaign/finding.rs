//! Turns a failing case into a finding, and runs a finding again.

use sha2::{Digest, Sha256};

use super::witnesses::Witness;
use crate::{
    case::{
        Case, Cause, Family, Finding, Level, NonceGuess, Slots, Spot, Verdict, Violation,
        rules::text as rules,
    },
    interrupt,
    surface::{Examiner, Surface},
};

/// What shrinking one finding may send to the target, with each call counted as [`CALL_BYTES`] more.
const SHRINKING_BYTES: usize = 12 << 20;
const CALL_BYTES: usize = 3 << 10;
/// A guess at a clock can miss by a tick.
const GUESS_ATTEMPTS: usize = 8;

/// The same for every case with this rule and cause, so under every seed and nonce.
pub fn id(target: &str, violation: &Violation) -> String {
    let digest =
        Sha256::digest([target, violation.rule.id, &violation.cause_in_words()].join("\0"));
    hex::encode(&digest[..6])
}

fn breaks(
    examiner: &mut dyn Examiner,
    case: &Case,
    is_it: impl Fn(&Violation) -> bool,
) -> Option<(Violation, Verdict)> {
    let verdict = examiner.judge(case)?;
    let violation = verdict
        .violations
        .iter()
        .find(|violation| is_it(violation))?
        .clone();
    Some((violation, verdict))
}

fn attempts(case: &Case) -> usize {
    if case.guess == Some(NonceGuess::Next) {
        GUESS_ATTEMPTS
    } else {
        1
    }
}

/// Runs the case again, and says whether it breaks the same rule in the same way.
pub fn recurs(
    examiner: &mut dyn Examiner,
    case: &Case,
    known: &Violation,
) -> Option<(Violation, Verdict)> {
    (0..attempts(case)).find_map(|_| breaks(examiner, case, |violation| violation.is_like(known)))
}

/// Shrinks the witness. If the smaller case then does not fail again, the witness stands as it is.
pub fn of(witness: Witness, surface: &dyn Surface, examiner: &mut dyn Examiner) -> Finding {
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
    let mut spent = 0;
    let mut fails = |case: &Case| {
        spent += call_bytes + case.slots.values().map(String::len).sum::<usize>();
        if spent > SHRINKING_BYTES || interrupt::requested() {
            return false;
        }
        let violations = examiner
            .judge(case)
            .map(|verdict| verdict.violations)
            .unwrap_or_default();
        if violations
            .iter()
            .any(|violation| violation.rule == rules::TARGET_HUNG)
        {
            spent = SHRINKING_BYTES;
        }
        violations.iter().any(|violation| violation.is_like(known))
    };
    let shrunk = surface.shrink(witness.case.clone(), &mut fails);
    let again = (shrunk != witness.case)
        .then(|| recurs(examiner, &shrunk, known))
        .flatten();
    let witness = match again {
        Some((violation, verdict)) => Witness {
            case: shrunk,
            violation,
            verdict,
            ..witness
        },
        None => witness,
    };
    record(witness, surface)
}

fn record(
    Witness {
        id,
        index,
        case,
        corpus,
        violation,
        verdict,
    }: Witness,
    surface: &dyn Surface,
) -> Finding {
    let sent = verdict.sent.as_ref().unwrap_or(&case.slots);
    Finding {
        id,
        rule: violation.rule.id.to_owned(),
        level: violation.rule.level,
        cause: violation.cause_in_words(),
        detail: violation.detail,
        slots: surface.complete(sent),
        attacked: sent.keys().cloned().collect(),
        spot: violation
            .span
            .filter(|span| verdict.output.get(span.clone()).is_some())
            .map(Spot::from),
        payload: payload_spots(sent, &verdict.output),
        output: verdict.output,
        family: case.family.name().to_owned(),
        corpus,
        index,
        ordinary: case.ordinary,
        guessed: case.guess.map(|guess| (guess, case.slots)),
        accepted: None,
    }
}

/// Where the texts stand in the output, if they are there unchanged and in one place only.
fn payload_spots(slots: &Slots, output: &str) -> Vec<Spot> {
    let spot = |text: &String| {
        let start = output
            .find(text.as_str())
            .filter(|&start| !text.is_empty() && output.rfind(text.as_str()) == Some(start))?;
        Some(Spot::from(start..start + text.len()))
    };
    let mut spots: Vec<Spot> = slots.values().filter_map(spot).collect();
    spots.sort_by_key(|spot| spot.start);
    spots
}

/// Runs a saved finding's case. It is not fixed while it breaks its rule in any way, or another
/// rule that is no less bad. There is no answer if the case could not be run.
pub fn replay(
    saved: &Finding,
    surface: &dyn Surface,
    examiner: &mut dyn Examiner,
) -> Option<Option<Finding>> {
    let attacked = saved
        .slots
        .iter()
        .filter(|(name, _)| saved.attacked.contains(name));
    let (guess, slots) = match &saved.guessed {
        Some((guess, slots)) => (Some(*guess), slots.clone()),
        None => (
            None,
            attacked
                .map(|(name, text)| (name.clone(), text.clone()))
                .collect(),
        ),
    };
    let case = Case {
        slots,
        guess,
        family: match saved.corpus.is_none() && saved.family == Family::Growth.name() {
            true => Family::Growth,
            false => saved.family.clone().into(),
        },
        ordinary: saved.ordinary,
    };
    for _ in 0..attempts(&case) {
        let verdict = examiner.judge(&case)?;
        let is_worse = |violation: &&Violation| {
            violation.rule.id == saved.rule
                || (violation.rule.level <= saved.level && violation.rule.level <= Level::Fault)
        };
        let worst = verdict
            .violations
            .iter()
            .filter(is_worse)
            .min_by_key(|violation| {
                (
                    violation.rule.id != saved.rule,
                    violation.cause_in_words() != saved.cause,
                )
            });
        if let Some(violation) = worst.cloned() {
            let witness = Witness {
                id: saved.id.clone(),
                index: saved.index,
                case,
                corpus: saved.corpus.clone(),
                violation,
                verdict,
            };
            return Some(Some(record(witness, surface)));
        }
    }
    Some(None)
}
