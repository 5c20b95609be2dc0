//! Finds, in one pass, the few places of a text that need a closer look.
//!
//! Vector instructions pick the bytes that may matter, and a table of pairs of bytes says what for.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{escapes, glyph::Glyph, hidden, scan, tokens};

/// What may start at a place, a bit for each. The low bits are for the letters that may be read there.
pub type Suspects = u32;

pub const LETTERS: Suspects = (1 << 26) - 1;
pub const LINE_END: Suspects = 1 << 26;
pub const TOKEN: Suspects = 1 << 27;
pub const HIDDEN: Suspects = 1 << 28;
const KNOWN: Suspects = 1 << 31;

const BLOCK: usize = 64;

/// Filled in as pairs are met, since working out all of Unicode would take seconds.
static PAIRS: [AtomicU32; 1 << 16] = [const { AtomicU32::new(0) }; _];

/// The bit of an ASCII letter or digit. Digits share theirs with letters.
fn letter(ascii: usize) -> Suspects {
    1 << (ascii % 26)
}

/// What a pass looks for.
#[derive(Clone, Copy, Debug)]
pub struct Prefilter {
    wanted: Suspects,
    /// The least and the greatest ASCII byte that reads as the letter, with the lower-case bit set.
    letter_bytes: (u8, u8),
}

impl Prefilter {
    /// Looks for tokens and hidden text.
    pub const CONTROLS: Self = Self {
        wanted: TOKEN | HIDDEN,
        letter_bytes: (0, 0),
    };

    /// Also looks for line ends, and for every way to write this letter.
    pub fn with_letter(ascii: u8) -> Self {
        let bytes = (0..128).filter(|&byte| Glyph::of(char::from(byte)).reads_as(ascii));
        let lower = bytes.map(|byte: u8| byte | 0x20);
        Self {
            wanted: TOKEN | HIDDEN | LINE_END | letter(ascii.into()),
            letter_bytes: lower.fold((u8::MAX, 0), |(min, max), byte| {
                (min.min(byte), max.max(byte))
            }),
        }
    }

    /// Visits each suspect place in order.
    #[inline(always)]
    pub fn visit(self, bytes: &[u8], mut look: impl FnMut(usize, Suspects)) {
        let mut last = [b' '; BLOCK + 1];
        for start in (0..bytes.len()).step_by(BLOCK) {
            let rest = &bytes[start..];
            let block = rest.first_chunk().unwrap_or_else(|| {
                last[..rest.len()].copy_from_slice(rest);
                &last
            });
            let mut hits = self.hits(block);
            while hits != 0 {
                let at = hits.trailing_zeros() as usize;
                hits &= hits - 1;
                let suspects = suspects([block[at], block[at + 1]]) & self.wanted;
                if suspects != 0 {
                    look(start + at, suspects);
                }
            }
        }
    }

    /// A bit for each byte that may matter. With no branch, the compiler makes vector instructions.
    #[inline(never)]
    fn hits(self, block: &[u8; BLOCK + 1]) -> u64 {
        let (min, max) = self.letter_bytes;
        let flags: [u8; BLOCK] = std::array::from_fn(|at| {
            let byte = block[at];
            // One range, which wraps: the first bytes of wide characters, and then the controls.
            let is_wide_or_control = byte.wrapping_sub(0xC0) < 0x5F;
            let is_letter = (byte | 0x20).wrapping_sub(min) <= max.wrapping_sub(min);
            let starts_token = (byte == b'<') | (byte == b'[') | (byte == b'~');
            u8::from(is_wide_or_control | is_letter | starts_token | escapes::introduces(byte))
        });
        let (mut all, (words, _)) = (0, flags.as_chunks());
        for (place, &word) in words.iter().enumerate() {
            // The product gathers the low bits of eight bytes in its top byte.
            all |=
                u64::from_le_bytes(word).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * place);
        }
        all
    }
}

#[inline(always)]
fn suspects(pair: [u8; 2]) -> Suspects {
    let entry = &PAIRS[usize::from(u16::from_le_bytes(pair))];
    match entry.load(Relaxed) {
        0 => learn(entry, pair),
        known => known,
    }
}

#[cold]
fn learn(entry: &AtomicU32, pair @ [first, second]: [u8; 2]) -> Suspects {
    let letters = match first {
        _ if escapes::may_start(pair) => LETTERS,
        ..0x80 => letters(&[first]),
        0x80..0xE0 => letters(&pair),
        0xE0..0xF0 => (0x80..0xC0).fold(0, |all, third| all | letters(&[first, second, third])),
        0xF0 => LETTERS,
        // The later planes hold tags, selectors and private characters, and no letter.
        0xF1.. => 0,
    };
    let tests = [
        (scan::may_end_line(pair), LINE_END),
        (tokens::may_start(pair), TOKEN),
        (hidden::may_start(pair), HIDDEN),
    ];
    let found = tests.into_iter().filter(|(is_found, _)| *is_found);
    let suspects = found.fold(KNOWN | letters, |all, (_, bit)| all | bit);
    entry.store(suspects, Relaxed);
    suspects
}

/// Every letter in every reading of the character with these bytes.
fn letters(bytes: &[u8]) -> Suspects {
    let glyphs = str::from_utf8(bytes)
        .unwrap_or_default()
        .chars()
        .map(Glyph::of);
    let readings = glyphs.flat_map(|glyph| {
        let spelt = glyph.spellings.iter().flatten();
        let spelt = spelt.fold(0, |all, &byte| all | Glyph::of(char::from(byte)).singles);
        scan::bits(glyph.singles | spelt)
    });
    let readings = readings.filter(|&ascii| (ascii as u8).is_ascii_alphanumeric());
    readings.fold(0, |all, ascii| all | letter(ascii))
}
