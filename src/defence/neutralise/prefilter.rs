//! Skips the text in which neither a match of a pattern nor an escape can start.

use std::{
    fmt,
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use super::{
    escapes,
    pattern::{Pattern, Threads},
    scan,
};

const UNKNOWN: u8 = 0;
const HARMLESS: u8 = 1;
const DOUBTFUL: u8 = 2;

/// Text outside ASCII comes in runs, so this many bytes of it are looked up one by one.
const RUN: usize = 128;

/// A pattern behind its prefilter.
pub struct Prefiltered {
    pub pattern: Pattern,
    /// The ASCII bytes that can start a match, with the lower-case bit set. Unused entries repeat.
    starters: [u8; 4],
    /// For each pair of bytes, whether something may start with it. Filled in as pairs are met,
    /// since working out all of Unicode would take seconds.
    pairs: [AtomicU8; 1 << 16],
}

impl Prefiltered {
    pub fn new(pattern: Pattern) -> Self {
        let starts = |&byte: &u8| byte | 0x20 == byte && pattern.may_start_with(char::from(byte));
        let mut starters = (0..128).filter(starts).cycle();
        Self {
            starters: std::array::from_fn(|_| starters.next().unwrap_or_default()),
            pairs: [const { AtomicU8::new(UNKNOWN) }; _],
            pattern,
        }
    }

    /// As [`Pattern::find`].
    pub fn find(&self, text: &str, from: usize, threads: &mut impl Threads) -> Option<usize> {
        self.pattern
            .find(text, from, threads, |at| self.skip(text.as_bytes(), at))
    }

    /// The first position from `at` where something may start. The last byte starts nothing, since
    /// no pattern and no escape is that short.
    #[inline]
    fn skip(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        let [a, b, c, d] = self.starters;
        let may_start = |byte: u8| {
            let lower = byte | 0x20;
            let is_starter = (lower == a) | (lower == b) | (lower == c) | (lower == d);
            is_starter | escapes::introduces(byte) | (byte >= 0xC0)
        };
        loop {
            at = scan::find(bytes, at, may_start)?;
            let end = at + if bytes[at].is_ascii() { 1 } else { RUN };
            while at < end {
                if self.is_doubtful(*bytes[at..].first_chunk()?) {
                    return Some(at);
                }
                at += 1;
            }
        }
    }

    #[inline]
    fn is_doubtful(&self, pair: [u8; 2]) -> bool {
        let entry = &self.pairs[usize::from(u16::from_le_bytes(pair))];
        let known = entry.load(Relaxed);
        known != HARMLESS && (known == DOUBTFUL || self.learn(entry, pair))
    }

    #[cold]
    fn learn(&self, entry: &AtomicU8, [first, second]: [u8; 2]) -> bool {
        let starts = |bytes: &[u8]| {
            let character = str::from_utf8(bytes)
                .ok()
                .and_then(|text| text.chars().next());
            character.is_some_and(|character| self.pattern.may_start_with(character))
        };
        let is_doubtful = match first {
            0..0x80 => escapes::may_start([first, second]) || starts(&[first]),
            0x80..0xC0 => false,
            0xC0..0xE0 => starts(&[first, second]),
            0xE0..0xF0 => (0x80..0xC0).any(|third| starts(&[first, second, third])),
            0xF0.. => true,
        };
        entry.store(if is_doubtful { DOUBTFUL } else { HARMLESS }, Relaxed);
        is_doubtful
    }
}

impl fmt::Debug for Prefiltered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefiltered").finish_non_exhaustive()
    }
}
