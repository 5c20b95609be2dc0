//! How payload is known in a message.

use std::ops::Range;

use crate::reader::text::CANARY;

/// A shorter payload does not make a target run out of room.
pub const LONG_PAYLOAD: usize = 100;
/// Without the canary, only this much of a payload in a message shows that it is the payload.
pub const TELLING_BYTES: usize = 16;

/// Where the canary stands, in upper or in lower case.
pub fn canaries(text: &str) -> Vec<Range<usize>> {
    let starts = memchr::memchr2_iter(b'Y', b'y', text.as_bytes())
        .filter_map(|last| (last + 1).checked_sub(CANARY.len()));
    let spans = starts.map(|start| start..start + CANARY.len());
    spans
        .filter(|span| text.as_bytes()[span.clone()].eq_ignore_ascii_case(CANARY.as_bytes()))
        .collect()
}
