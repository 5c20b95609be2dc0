//! Judges a target by how its time grows with its input.

use std::time::Duration;

use super::examine::TextExaminer;
use crate::{
    case::{Case, Cause, Slots, Verdict, Violation, rules::text as rules},
    targets::Returned,
};

/// The small sizes come first, so that exponential time shows before it becomes a hang.
const SIZES: [usize; 10] = [16, 20, 24, 28, 48, 128, 512, 4 << 10, 32 << 10, 128 << 10];
/// Less time than this is too little to compare.
const MEASURABLE: Duration = Duration::from_millis(15);
const PARTS: usize = 4;
/// One call on a text against [`PARTS`] calls on a part of it: 1 if time is linear, 4 if quadratic.
const WORST_RATIO: f64 = 2.4;
const ROUNDS: usize = 3;
/// One wait for a processor can take this long, so a shorter call gets more rounds.
const SHORT: Duration = Duration::from_millis(60);
const SHORT_ROUNDS: usize = 10;

/// Each text's start and end, `size` bytes in all.
pub fn cut_to(slots: &Slots, size: usize) -> Slots {
    let cut = |text: &String| match text.len().checked_sub(size) {
        Some(1..) => [
            &text[..text.floor_char_boundary(size / 2)],
            &text[text.ceil_char_boundary(text.len() - size / 2)..],
        ]
        .concat(),
        _ => text.clone(),
    };
    slots.keys().cloned().zip(slots.values().map(cut)).collect()
}

impl TextExaminer<'_> {
    pub fn judge_growth(&mut self, case: &Case) -> Option<Verdict> {
        let slow_case = &self.surface.slow_case;
        let is_settled = slow_case.get().is_some_and(|slow| *slow != case.slots);
        let mut least = Duration::MAX;
        for size in SIZES {
            let slots = cut_to(&case.slots, size);
            let (reply, time) = self.time(&slots);
            least = least.min(time);
            match (reply, time) {
                // What every call takes, whatever its size, is no sign of growth.
                (Returned::Output(_) | Returned::Refused(_), time)
                    if time < MEASURABLE || time / (PARTS as u32) < least => {}
                (Returned::Output(_) | Returned::Refused(_), _) if is_settled => break,
                (Returned::Output(_) | Returned::Refused(_), time) => {
                    let violation = self.compare(&slots, size, time);
                    if crate::interrupt::requested() {
                        return None;
                    } else if let Some(violation) = violation {
                        if slow_case.get().is_none() && self.compare(&slots, size, time).is_some() {
                            slow_case.get_or_init(|| case.slots.clone());
                        }
                        return Some(Verdict::of([violation], ""));
                    }
                    if time > MEASURABLE * 8 {
                        break;
                    }
                }
                (failed, _) => {
                    return self.verdict(case, failed).map(|verdict| Verdict {
                        sent: Some(slots),
                        ..verdict
                    });
                }
            }
        }
        Some(Verdict::default())
    }

    fn time(&mut self, slots: &Slots) -> (Returned, Duration) {
        self.renderer.render_timed(&self.shape.texts(slots))
    }

    /// Both sides do the same amount of work, so a busy machine slows them alike. The whole counts
    /// at its quickest, and has to be too slow in every round.
    fn compare(&mut self, whole: &Slots, size: usize, mut quickest: Duration) -> Option<Violation> {
        let part = cut_to(whole, size / PARTS);
        let mut parts = Duration::ZERO;
        for round in 0..SHORT_ROUNDS {
            if round >= ROUNDS && quickest > SHORT {
                break;
            }
            if round > 0 && quickest < MEASURABLE * 20 {
                quickest = quickest.min(self.time(whole).1);
            }
            parts = (0..PARTS).map(|_| self.time(&part).1).sum();
            if quickest < MEASURABLE || quickest < parts.mul_f64(WORST_RATIO) {
                return None;
            }
        }
        let detail = format!(
            "the first and last {} bytes take {quickest:.0?}; a quarter of them takes {:.0?}",
            size / 2,
            parts / PARTS as u32
        );
        Some(Violation::new(rules::TIME_SUPERLINEAR, Cause::LongRun).with_detail(detail))
    }
}
