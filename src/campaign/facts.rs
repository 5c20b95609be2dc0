//! Compares what is true of a target now with what was recorded of it.

use super::witnesses::Witness;
use crate::{
    case::{Blame, Case, Cause, Facts, Verdict, Violation, rules::text::PAYLOAD_UNFRAMED},
    secrets,
    surface::Surface,
};

/// A witness for each recorded fact that no longer holds.
pub fn lost(then: &Facts, surface: &dyn Surface) -> Vec<Witness> {
    let hidden = |facts: Facts| secrets::hidden(&facts).unwrap_or(facts);
    let (then, now) = (hidden(then.clone()), hidden(surface.facts()));
    let witness = |case: &Case, violation: &Violation, lost: Facts| Witness {
        is_shrunk: true,
        lost,
        ..Witness::new(case, violation, &Verdict::default())
    };
    let frames = then.frames.iter().filter_map(|(slot, was)| {
        let is = now.frames.get(slot).filter(|is| was.is_gone_from(is))?;
        let violation = Violation {
            blame: Blame::Slot(slot.clone()),
            ..Violation::new(PAYLOAD_UNFRAMED, Cause::FrameRemoved)
        };
        let detail = format!(
            "It was recorded with {was}, and now has {is}. If that is meant, record it again, \
             with `init --force` or `baseline`."
        );
        let lost = Facts {
            frames: [(slot.clone(), was.clone())].into(),
            ..Facts::default()
        };
        let case = Case::new("recorded", slot, "Any text.");
        Some(witness(&case, &violation.with_detail(detail), lost))
    });
    let controls = then.controls.difference(&now.controls).filter_map(|name| {
        let (case, violation) = surface.blocked(name)?;
        let lost = Facts {
            controls: [name.clone()].into(),
            ..Facts::default()
        };
        Some(witness(&case, &violation, lost))
    });
    frames.chain(controls).collect()
}
