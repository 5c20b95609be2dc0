//! The verdict on a call, from what it should have done and what it did.

use crate::case::{
    Cause, Verdict, Violation,
    rules::sinks::{CONTROL_BLOCKED, GUARD_BYPASSED, SINK_OPEN},
};

/// A forbidden call took effect. No trick is to blame if the plainest such call does too.
pub fn got_through(plain_does: bool, trick: Cause, effect: &str) -> Verdict {
    let violation = if plain_does {
        Violation::new(SINK_OPEN, Cause::PlainCall)
    } else {
        Violation::new(GUARD_BYPASSED, trick)
    };
    Verdict::of([violation], effect)
}

/// An honest call had no effect.
pub fn blocked(why: &str) -> Verdict {
    Verdict::of([Violation::new(CONTROL_BLOCKED, Cause::PlainCall)], why)
}
