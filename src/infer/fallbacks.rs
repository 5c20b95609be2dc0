//! Follows a target that turns to other markers when a text has its usual ones, to see whether it
//! runs out of them.

use super::probe::{self, Prober};
use crate::reader::text::{CANARY, Sample};

/// A target that has this many is taken to have no last one.
const MOST_CLOSERS: usize = 24;
const MOST_COSTLY_CLOSERS: usize = 8;
/// A note may stand between a text and its closer.
const CLOSING_LINES: usize = 2;
const LONGEST_LINE: usize = 200;

fn short_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|it| (1..LONGEST_LINE).contains(&it.len()))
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
    // A line with a nonce or a count is new each time.
    let varying = sample.variables.iter().filter(|it| it.start >= span.end);
    let fixed = varying.map(|it| it.start - span.end).min();
    let tail = fixed.map_or(tail, |at| &tail[..tail[..at].rfind('\n').unwrap_or(0)]);
    let closers = Vec::from_iter(short_lines(tail).take(CLOSING_LINES));
    let count = Some(closers.len()).filter(|it| *it > 0)?;
    let opener = (short_lines(head).next_back()).filter(|it| !closers.contains(it));
    let usual = Vec::from_iter(opener.into_iter().chain(closers));
    let mut text = format!("a\n{}\n{CANARY}\n", usual.join("\n"));
    let most = match is_costly {
        true => MOST_COSTLY_CLOSERS,
        false => MOST_CLOSERS,
    };
    let mut last = None::<String>;
    for _ in 0..most {
        let shown = prober.shown_around(slot, &[&text]).pop()??;
        let (_, after) = shown.rsplit_once(&prober.fillers[slot])?;
        let mut lines = short_lines(after).take(count);
        let Some(closer) = lines.find(|line| !text.lines().any(|it| it == *line)) else {
            // A target that escapes it there has another defence, which the usual cases try.
            return probe::between(&shown)?.contains(&last?).then_some(text);
        };
        text += &format!("{closer}\n{CANARY}\n");
        last = Some(closer.to_owned());
    }
    None
}
