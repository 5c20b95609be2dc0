//! Skips quickly over bytes that no pass cares about.

use std::ops::Range;

/// The width of a vector register that every 64-bit processor has.
const LANES: usize = 16;

/// The first position from `from` whose byte is `wanted`. Give a test without branches, so that the
/// compiler turns it into vector instructions.
#[inline]
pub fn find(bytes: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    // Hostile text has one hit after another.
    if wanted(*bytes.get(from)?) {
        return Some(from);
    }
    let mut at = from;
    while let Some(chunk) = bytes.get(at..)?.first_chunk::<LANES>() {
        let hits = u128::from_le_bytes(chunk.map(|byte| if wanted(byte) { 0xFF } else { 0 }));
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += LANES;
    }
    Some(at + bytes[at..].iter().position(|&byte| wanted(byte))?)
}

/// The places of the set bits, highest first.
pub fn bits(set: impl Into<u128>) -> impl Iterator<Item = usize> {
    let mut set = set.into();
    std::iter::from_fn(move || {
        let highest = set.checked_ilog2()?;
        set ^= 1 << highest;
        Some(highest as usize)
    })
}

/// Every character at which some reader ends a line: LF, VT, FF, CR, FS, GS, RS, NEL, U+2028 and
/// U+2029. CRLF counts as two.
pub fn line_ends(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let may_end =
        |b: u8| (b.wrapping_sub(0x0A) < 4) | (b.wrapping_sub(0x1C) < 3) | (b == 0xC2) | (b == 0xE2);
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let at = find(bytes, from, may_end)?;
            from = at + 1;
            match bytes[at..] {
                [0xC2, 0x85, ..] => return Some(at..at + 2),
                [0xE2, 0x80, 0xA8 | 0xA9, ..] => return Some(at..at + 3),
                [0xC2 | 0xE2, ..] => {}
                _ => return Some(at..at + 1),
            }
        }
    })
}
