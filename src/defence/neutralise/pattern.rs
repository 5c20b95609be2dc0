//! A run of letters as a bit-parallel automaton, which follows every reading of a text at once.

use super::{escapes, glyph::Glyph, scan::bits};

/// One for each bit of a state.
pub const MOST_LETTERS: usize = 32;

/// The partial matches that are alive. Bit `n` says that the text so far ends with letters `0..=n`.
pub trait Threads: Copy {
    fn clear(&mut self);

    fn alive(&self) -> u32;

    /// Reads a character at `start` that may be the letters in `places`, or nothing if it is a `gap`.
    fn advance(&mut self, places: u32, gap: bool, start: usize);

    /// Adds the matches of another reading.
    fn adopt(&mut self, other: &Self);
}

impl Threads for u32 {
    fn clear(&mut self) {
        *self = 0;
    }

    fn alive(&self) -> u32 {
        *self
    }

    fn advance(&mut self, places: u32, gap: bool, _: usize) {
        *self = (*self << 1 | 1) & places | if gap { *self } else { 0 };
    }

    fn adopt(&mut self, other: &Self) {
        *self |= other;
    }
}

/// Partial matches that also know where each began.
#[derive(Clone, Copy, Default)]
pub struct Traced {
    alive: u32,
    starts: [usize; MOST_LETTERS],
}

impl Traced {
    /// Where the match that has come furthest began.
    pub fn start(&self) -> usize {
        self.starts[self.alive.ilog2() as usize]
    }
}

impl Threads for Traced {
    fn clear(&mut self) {
        self.alive = 0;
    }

    fn alive(&self) -> u32 {
        self.alive
    }

    #[inline]
    fn advance(&mut self, places: u32, gap: bool, start: usize) {
        let mut moved = self.alive << 1 & places;
        while let Some(letter) = moved.checked_ilog2() {
            moved ^= 1 << letter;
            self.starts[letter as usize] = self.starts[letter as usize - 1];
        }
        self.starts[0] = if places & 1 == 1 {
            start
        } else {
            self.starts[0]
        };
        self.alive.advance(places, gap, start);
    }

    #[inline]
    fn adopt(&mut self, other: &Self) {
        for letter in bits((other.alive & !self.alive).into()) {
            self.starts[letter] = other.starts[letter];
        }
        self.alive.adopt(&other.alive);
    }
}

#[derive(Debug)]
pub struct Pattern {
    /// For each ASCII character, the letters that it may be, and whether it is a gap.
    ascii: [(u32, bool); 128],
    /// Every ASCII character that is some letter, as in [`Glyph::singles`].
    alphabet: u128,
    last: u32,
}

impl Pattern {
    pub fn new(letters: &[u8]) -> Self {
        let ascii = std::array::from_fn(|code| {
            let glyph = Glyph::of(char::from(code as u8));
            let places = letters.iter().rev();
            let places = places.fold(0, |all, &letter| {
                all << 1 | u32::from(glyph.reads_as(letter))
            });
            (places, glyph.gap)
        });
        Self {
            ascii,
            alphabet: letters.iter().fold(0, |all, letter| all | 1 << letter),
            last: 1 << (letters.len() - 1),
        }
    }

    pub fn is_complete(&self, threads: &impl Threads) -> bool {
        threads.alive() & self.last != 0
    }

    /// Where the first match from `from` on ends; `threads` is left as it is there. While no match is under way, `skip` moves on to
    /// where a match or an escape may start.
    ///
    /// An escape has two readings, and both are followed: its own bytes, and the character that it
    /// stands for. The second joins the first where the escape ends.
    pub fn find<T: Threads>(
        &self,
        text: &str,
        from: usize,
        threads: &mut T,
        skip: impl Fn(usize) -> Option<usize>,
    ) -> Option<usize> {
        let bytes = text.as_bytes();
        threads.clear();
        let mut at = from;
        while !self.is_complete(threads) {
            if threads.alive() == 0 {
                at = skip(at)?;
            }
            let start = at;
            let character = text[at..].chars().next()?;
            let Some((meant, len)) = escapes::decode(&bytes[at..]) else {
                self.step(threads, character, start);
                at += character.len_utf8();
                continue;
            };
            // A match that starts or ends inside an escape takes all of it, and leaves no half.
            at += len;
            let mut decoded = *threads;
            self.step(&mut decoded, meant, start);
            self.spell(threads, &bytes[start..at], start);
            threads.adopt(&decoded);
        }
        Some(at)
    }

    /// Reads one character, in every way that it can be read.
    #[inline(always)]
    pub fn step<T: Threads>(&self, threads: &mut T, character: char, start: usize) {
        match self.ascii.get(character as usize) {
            Some(&(places, gap)) => threads.advance(places, gap, start),
            None => self.step_wide(threads, character, start),
        }
    }

    fn step_wide<T: Threads>(&self, threads: &mut T, character: char, start: usize) {
        let glyph = Glyph::of(character);
        if glyph.spellings.is_empty() {
            return threads.advance(self.places_of(glyph), glyph.gap, start);
        }
        let before = *threads;
        threads.advance(self.places_of(glyph), glyph.gap, start);
        for spelling in &glyph.spellings {
            let mut spelt = before;
            for &byte in spelling {
                // The brackets of `⑴` do not end a word as real ones do.
                let gap = !byte.is_ascii_alphanumeric();
                if !self.is_complete(&spelt) {
                    spelt.advance(self.ascii[usize::from(byte)].0, gap, start);
                }
            }
            threads.adopt(&spelt);
        }
    }

    /// Reads ASCII text, up to the end of a match.
    fn spell(&self, threads: &mut impl Threads, ascii: &[u8], start: usize) {
        for &byte in ascii {
            if self.is_complete(threads) {
                break;
            }
            let (places, gap) = self.ascii[usize::from(byte)];
            threads.advance(places, gap, start);
        }
    }

    fn places_of(&self, glyph: &Glyph) -> u32 {
        bits(glyph.singles & self.alphabet).fold(0, |places, letter| places | self.ascii[letter].0)
    }

    pub fn may_start_with(&self, character: char) -> bool {
        let mut alive = 0;
        self.step(&mut alive, character, 0);
        alive != 0
    }
}
