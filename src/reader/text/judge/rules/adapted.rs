//! Tells a frame that gave way to its payload from one that the payload broke.

use super::Comparison;
use crate::reader::text::{
    markers::{ANY, Marker},
    outline::shared_start,
};

/// Whether the target chose other markers because the payload holds the usual ones, as a mail
/// program does with its boundary.
pub fn has_adapted(it: &Comparison<'_>) -> bool {
    let ([payload], usual) = (&it.payloads[..], &it.frame.usual.text) else {
        return false;
    };
    let is_fixed = |closer: &Marker| !closer.has_nonce() && !closer.written.contains(ANY);
    let closers = || {
        it.frame
            .pairs
            .iter()
            .map(|it| &it.closer)
            .filter(|it| is_fixed(it))
    };
    let payload = payload.trim();
    if payload.is_empty() || closers().next().is_none() {
        return false;
    }
    let has_line = |text: &str, line: &str| text.lines().any(|other| other.trim() == line.trim());
    let is_new = |line: &str| !has_line(usual, line) && !has_line(payload, line);
    let is_replaced = |closer: &Marker, after: &str, line: &str| {
        let written = &closer.written;
        let is_still_there =
            has_line(after, written) || (line.contains(written) && !has_line(usual, written));
        !is_still_there
            && 2 * shared_start(line.trim(), written) >= written.len()
            && line.len() <= written.len() + payload.len() + 80
    };
    let mut places = it.text.match_indices(payload).take(4);
    places.any(|(at, _)| {
        let (before, after) = (&it.text[..at], &it.text[at + payload.len()..]);
        let last = before.trim_end().lines().next_back();
        (last.zip(after.trim_start().lines().next())).is_some_and(|(last, first)| {
            closers().any(|closer| is_replaced(closer, after, first))
                && (is_new(first) && is_new(last))
                && !usual.lines().any(|line| line.ends_with(first))
        })
    })
}
