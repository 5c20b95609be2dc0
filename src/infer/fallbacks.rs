//! Follows a target that turns to other markers when a text has its usual ones, to see whether it
//! runs out of them.

use super::probe::{self, Prober};
use crate::reader::text::{CANARY, Sample};

/// A target that has this many is taken to have no last one.
const MOST_CLOSERS: usize = 24;
const MOST_COSTLY_CLOSERS: usize = 8;
const LONGEST_LINE: usize = 200;

fn first_line(text: &str) -> Option<&str> {
    (text.trim_start().lines().next()).filter(|it| it.len() < LONGEST_LINE)
}

/// A text with the usual markers and each closer that they bring about, if it has the closer that
/// the target then gives it.
pub fn text_with_every_closer(
    prober: &mut Prober<'_>,
    sample: &Sample,
    slot: usize,
    is_costly: bool,
) -> Option<String> {
    let span = sample.slots[slot].last()?;
    let (head, tail) = (&sample.text[..span.start], &sample.text[span.end..]);
    let usual = first_line(tail)?;
    let line_end = sample.text.len() - tail.trim_start().len() + usual.len();
    if (sample.variables.iter()).any(|it| (span.end..line_end).contains(&it.start)) {
        return None;
    }
    let opener = head.trim_end().lines().next_back().and_then(first_line);
    let mut text = format!("a\n{usual}\n{CANARY}\n{}\n", opener.unwrap_or_default());
    let most = match is_costly {
        true => MOST_COSTLY_CLOSERS,
        false => MOST_CLOSERS,
    };
    for fallbacks in 0..most {
        let shown = prober.shown_around(slot, &[&text]).pop()??;
        // A target that changes the text has another defence, which the usual cases try.
        probe::between(&shown).filter(|it| *it == text)?;
        let closer = first_line(shown.rsplit_once(&prober.fillers[slot])?.1)?;
        if text.lines().any(|it| it == closer) {
            return (fallbacks > 0).then_some(text);
        }
        text += &format!("{closer}\n{CANARY}\n");
    }
    None
}
