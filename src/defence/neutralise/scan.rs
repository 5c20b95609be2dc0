//! Skips quickly over bytes that no pass cares about.

use std::ops::Range;

const CHUNK: usize = 32;

/// The first position from `from` whose byte is `wanted`. Give a test without branches, so that the
/// compiler turns it into vector instructions.
#[inline]
pub fn find(bytes: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let rest = bytes.get(from..)?;
    if wanted(*rest.first()?) {
        return Some(from);
    }
    let (chunks, _) = rest.as_chunks::<CHUNK>();
    let is_clear =
        |chunk: &&[u8; CHUNK]| chunk.iter().fold(0, |any, &b| any | u8::from(wanted(b))) == 0;
    let skipped = chunks.iter().take_while(is_clear).count() * CHUNK;
    let offset = rest[skipped..].iter().position(|&byte| wanted(byte))?;
    Some(from + skipped + offset)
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
