//! The hardened `block`: closed fences pass, and every other line is defused.

use std::borrow::Cow;

use super::{
    fence::{Fence, Inside},
    line,
};
use crate::defence::{
    edit::{Edits, then},
    neutralise::{Labels, line_ends},
};

/// How many times over the text may be read in vain for closers. Past that, fences are escaped
/// unread, which keeps a text of nothing but openers linear.
const LOOKAHEAD_ROUNDS: usize = 8;

/// Turns every line end but CRLF into LF, so that all readers agree on where lines start.
pub fn plain_line_ends(text: &str) -> Cow<'_, str> {
    let mut edits = Edits::of(text);
    for end in line_ends(text) {
        if !matches!(
            text.as_bytes()[end.start..],
            [b'\n', ..] | [b'\r', b'\n', ..]
        ) {
            edits.replace(end, &["\n"]);
        }
    }
    edits.finish()
}

/// Each line without its end, and where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let last = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    ends.chain(last).scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        Some((start, text[start..end].trim_end_matches('\r')))
    })
}

pub fn defuse<'a>(text: &'a str, labels: &Labels) -> Cow<'a, str> {
    let mut edits = Edits::of(text);
    let mut lookahead = text.len().saturating_mul(LOOKAHEAD_ROUNDS);
    let mut code_lines = 0;
    let mut paragraph_depth = None;
    let mut rest = lines(text);
    while let Some((start, line)) = rest.next() {
        if code_lines == 0
            && let Some(fence) = Fence::opened_by(line, paragraph_depth)
        {
            code_lines = closed_len(&fence, rest.clone(), &mut lookahead).unwrap_or(0);
        }
        let defused = if code_lines > 0 {
            code_lines -= 1;
            labels.quote(line, false)
        } else {
            // The first line may come to stand under the frame's own text.
            let after_text = start == 0 || paragraph_depth.is_some();
            then(line::defuse(line, after_text), |line| {
                labels.quote(line, true)
            })
        };
        if let Cow::Owned(defused) = defused {
            edits.replace(start..start + line.len(), &[&defused]);
        }
        let is_empty = line.bytes().all(|byte| byte == b' ' || byte == b'\t');
        paragraph_depth = if is_empty {
            None
        } else {
            paragraph_depth.max(Some(prefix_width(line)))
        };
    }
    edits.finish()
}

/// The number of lines in the fence, with its opener and closer, if it is surely closed.
fn closed_len<'a>(
    fence: &Fence<'_>,
    after: impl Iterator<Item = (usize, &'a str)>,
    lookahead: &mut usize,
) -> Option<usize> {
    let mut left = *lookahead;
    for (count, (_, line)) in after.enumerate() {
        left = left.saturating_sub(line.len() + 1);
        match fence.place(line) {
            Inside::Closer => return Some(count + 2),
            Inside::Code if left > 0 => {}
            Inside::Code | Inside::Unsure => break,
        }
    }
    *lookahead = left;
    None
}

/// The most columns that the line's prefix can take.
fn prefix_width(line: &str) -> usize {
    let prefix = line[..line::prefix_len(line)].bytes();
    prefix.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}
