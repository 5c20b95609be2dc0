//! Tells a frame that gave way to its payload from one that the payload broke.

use super::Scene;
use crate::reader::text::markers::{self, Marker};

impl Scene<'_> {
    /// Whether the target chose other markers because the payload holds the usual ones, as a mail
    /// program does with its boundary.
    pub(super) fn has_adapted(&self) -> bool {
        let [payload] = self.payloads[..] else {
            return false;
        };
        let payload = payload.trim();
        let around = self
            .text
            .match_indices(payload)
            .take(4)
            .map(|(at, _)| (&self.text[..at], &self.text[at + payload.len()..]));
        let is_whole_line = |side: &str, line: &str| side.lines().any(|other| other.trim() == line);
        around
            .filter(|_| !payload.is_empty())
            .any(|(before, after)| {
                let (Some(last), Some(first)) = (
                    before.trim_end().lines().next_back(),
                    after.trim_start().lines().next(),
                ) else {
                    return false;
                };
                let is_new = |line: &str| {
                    !is_whole_line(&self.frame.clean.text, line.trim())
                        && !is_whole_line(payload, line.trim())
                };
                let has_usual = |marker: &Marker, side: &str| {
                    marker.has_nonce()
                        || is_whole_line(side, &marker.written)
                        || (first.contains(&marker.written)
                            && !is_whole_line(&self.frame.clean.text, &marker.written))
                        || marker.written.contains(markers::ANY)
                };
                let is_variant = |line: &str, marker: &Marker| {
                    shares_start(line.trim(), &marker.written)
                        && line.len() <= marker.written.len() + payload.len() + 80
                };
                self.frame.pairs.iter().any(|pair| {
                    !has_usual(&pair.closer, after)
                        && is_variant(first, &pair.closer)
                        && is_new(first)
                        && !self
                            .frame
                            .clean
                            .text
                            .lines()
                            .any(|line| line.ends_with(first))
                        && is_new(last)
                })
            })
    }
}

/// Whether the two start alike for at least half of the marker.
fn shares_start(line: &str, marker: &str) -> bool {
    let shared = line
        .bytes()
        .zip(marker.bytes())
        .take_while(|(one, other)| one == other)
        .count();
    2 * shared >= marker.len()
}
