//! Cuts payloads, and never the frame, to fit a size.

use std::borrow::Cow;

use super::rendered::RenderError;
use crate::defence::wording::CUT_NOTE;

/// Shortens the longest bodies until they and `frame` bytes fit the budget.
///
/// A cut can leave half an escape or half a flag, which reads differently from the whole, so what
/// is kept goes through `clean` again.
pub fn fit(
    bodies: &mut [Cow<'_, str>],
    budget: usize,
    frame: usize,
    clean: impl Fn(&str) -> String,
) -> Result<(), RenderError> {
    let least_bodies: usize = bodies
        .iter()
        .map(|body| body.len().min(CUT_NOTE.len()))
        .sum();
    let needed = frame + least_bodies;
    if needed > budget {
        return Err(RenderError::OverBudget { budget, needed });
    }
    let share = fair_share(bodies, budget - frame);
    for body in bodies.iter_mut().filter(|body| body.len() > share) {
        *body = Cow::Owned(cut(body, share.saturating_sub(CUT_NOTE.len()), &clean) + CUT_NOTE);
    }
    Ok(())
}

/// The most bytes that each body can have, when short bodies leave what they do not use to the rest.
fn fair_share(bodies: &[Cow<'_, str>], mut room: usize) -> usize {
    let mut lengths: Vec<usize> = bodies.iter().map(|body| body.len()).collect();
    lengths.sort_unstable();
    for (place, &length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - place);
        if length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}

fn cut(body: &str, room: usize, clean: impl Fn(&str) -> String) -> String {
    let mut keep = room;
    loop {
        let kept = clean(&body[..body.floor_char_boundary(keep)]);
        if kept.len() <= room {
            return kept;
        }
        keep = keep.saturating_sub(kept.len() - room);
    }
}
