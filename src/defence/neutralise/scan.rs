//! Line ends and sets of bits.

use std::ops::Range;

/// The places of the set bits, highest first.
pub fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let highest = set.checked_ilog2()?;
        set ^= 1 << highest;
        Some(highest as usize)
    })
}

/// Whether a line end can start with these two bytes.
pub fn may_end_line(pair: [u8; 2]) -> bool {
    line_end_len(&pair).is_some() || pair == [0xE2, 0x80]
}

/// The length of the character that starts the text, if some reader ends a line there: LF, VT, FF,
/// CR, FS, GS, RS, NEL, U+2028 or U+2029. CRLF counts as two.
#[inline]
pub fn line_end_len(text: &[u8]) -> Option<usize> {
    match text {
        [0x0A..=0x0D | 0x1C..=0x1E, ..] => Some(1),
        [0xC2, 0x85, ..] => Some(2),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some(3),
        _ => None,
    }
}

pub fn line_ends(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    (0..bytes.len()).filter_map(|at| Some(at..at + line_end_len(&bytes[at..])?))
}

/// Whether some line ends in neither LF nor CRLF.
pub fn has_other_line_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    // With no branch, the compiler makes vector instructions of this first look.
    let may_be_other = |(&byte, &next): (&u8, &u8)| {
        (byte.wrapping_sub(0x0B) < 3) & ((byte != b'\r') | (next != b'\n'))
            | (byte.wrapping_sub(0x1C) < 3)
            | (byte == 0xC2) & (next == 0x85)
            | (byte == 0x80) & (next | 1 == 0xA9)
    };
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let is_doubtful = pairs.fold(0, |any, pair| any | u8::from(may_be_other(pair))) != 0
        || bytes.last().is_some_and(|last| may_be_other((last, &0)));
    let is_other =
        |end: Range<usize>| !matches!(bytes[end.start..], [b'\n', ..] | [b'\r', b'\n', ..]);
    is_doubtful && line_ends(text).any(is_other)
}
