//! Finds whatever reads as the stem, by following every reading of the text at once.

use std::{borrow::Cow, error::Error, fmt, ops::Range};

use super::{escapes, glyph::Glyph, scan};
use crate::defence::edit::Edits;

const REPLACEMENT: &str = "(marker removed)";
const FEWEST_LETTERS: usize = 6;
const MOST_LETTERS: usize = 32;

/// English letters, rarest first.
const BY_RARITY: &[u8] = b"zqjxkvbpgwyfmcudhrsnate";

/// The word that a frame's markers share.
#[derive(Clone, Debug)]
pub struct Stem {
    spelling: String,
    whole: Pattern,
    /// The end of the stem from its rarest letter on. Looking for that skips most of a text.
    tail: Pattern,
}

impl Stem {
    pub fn new(spelling: &str) -> Result<Self, InvalidStem> {
        let refuse = |cause| {
            Err(InvalidStem {
                stem: spelling.to_owned(),
                cause,
            })
        };
        let letters = spelling.bytes().filter(u8::is_ascii_alphanumeric).count();
        if !spelling
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
        {
            return refuse("it may hold only ASCII letters, digits, `_` and `-`");
        }
        if !(FEWEST_LETTERS..=MOST_LETTERS).contains(&letters) {
            return refuse("it needs 6 to 32 letters or digits");
        }
        let stem = Self::compile(spelling);
        if stem.whole.find(REPLACEMENT, 0).is_some() {
            return refuse("its replacement, \"(marker removed)\", would read as it");
        }
        Ok(stem)
    }

    /// Takes a spelling that [`Stem::new`] accepts.
    pub fn compile(spelling: &str) -> Self {
        let lower = spelling.to_ascii_lowercase();
        let letters: Vec<u8> = lower.bytes().filter(u8::is_ascii_alphanumeric).collect();
        let rarity = |at: &usize| {
            BY_RARITY
                .iter()
                .position(|&rare| rare == letters[*at])
                .unwrap_or(usize::MAX)
        };
        let anchor = (0..letters.len() - 3).min_by_key(rarity).unwrap_or(0);
        Self {
            spelling: spelling.to_owned(),
            whole: Pattern::new(&letters),
            tail: Pattern::new(&letters[anchor..]),
        }
    }

    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    pub fn remove<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.tail.find(text, 0).is_none() {
            return Cow::Borrowed(text);
        }
        let mut edits = Edits::of(text);
        let mut from = 0;
        while let Some(found) = self.whole.find(text, from) {
            from = found.end;
            edits.replace(found, &[REPLACEMENT]);
        }
        edits.finish()
    }
}

/// A run of letters, as a bit-parallel automaton: bit `n` of a state says that the text so far ends
/// with letters `0..=n`.
#[derive(Clone, Debug)]
struct Pattern {
    /// For each ASCII character, the letters that it may be.
    places: [u32; 128],
    /// Every ASCII character that is some letter, as in [`Glyph::singles`].
    alphabet: u128,
    /// The ASCII bytes that can start a match, in lower case. Unused entries repeat the first.
    starters: [u8; 4],
    last: u32,
}

/// The partial matches that are alive, and where each began.
#[derive(Clone, Copy, Default)]
struct Threads {
    alive: u32,
    starts: [usize; MOST_LETTERS],
}

impl Threads {
    fn adopt(&mut self, other: &Self) {
        for letter in bits(other.alive & !self.alive) {
            self.starts[letter] = other.starts[letter];
        }
        self.alive |= other.alive;
    }
}

/// The places of the set bits, highest first.
fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let highest = set.checked_ilog2()?;
        set ^= 1 << highest;
        Some(highest as usize)
    })
}

impl Pattern {
    fn new(letters: &[u8]) -> Self {
        let mut places = [0; 128];
        let mut alphabet = 0;
        for (place, &letter) in letters.iter().enumerate() {
            alphabet |= 1 << letter;
            for ascii in (0..128).filter(|&ascii| Glyph::of(char::from(ascii)).reads_as(letter)) {
                places[usize::from(ascii)] |= 1 << place;
            }
        }
        let mut starters = [letters[0]; 4];
        let lower_case =
            (0..128_u8).filter(|b| places[usize::from(*b)] & 1 == 1 && !b.is_ascii_uppercase());
        for (starter, byte) in starters.iter_mut().zip(lower_case) {
            *starter = byte;
        }
        Self {
            places,
            alphabet,
            starters,
            last: 1 << (letters.len() - 1),
        }
    }

    /// The match that ends first, from `from` on.
    ///
    /// An escape has two readings, and both are followed: its own bytes, and the character that it
    /// stands for. The second joins the first where the escape ends.
    fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        let mut threads = Threads::default();
        let (mut escape, mut decoded) = (0..0, Threads::default());
        let mut at = from;
        loop {
            if threads.alive == 0 && at >= escape.end {
                at = self.skip_to_start(text, at)?;
            }
            let character = text[at..].chars().next()?;
            if at >= escape.end
                && let Some((meant, len)) = escapes::decode(&bytes[at..])
            {
                (escape, decoded) = (at..at + len, threads);
                self.step(&mut decoded, meant, at);
            }
            // A match that starts or ends inside an escape takes all of it, and leaves no half.
            let start = if at < escape.end { escape.start } else { at };
            self.step(&mut threads, character, start);
            at += character.len_utf8();
            if at == escape.end {
                threads.adopt(&decoded);
            }
            if threads.alive & self.last != 0 {
                return Some(threads.starts[self.last.ilog2() as usize]..at.max(escape.end));
            }
        }
    }

    fn skip_to_start(&self, text: &str, mut at: usize) -> Option<usize> {
        let [a, b, c, d] = self.starters;
        let may_start = |byte: u8| {
            let lower = byte | 0x20;
            (lower == a)
                | (lower == b)
                | (lower == c)
                | (lower == d)
                | escapes::introduces(byte)
                | (byte >= 0x80)
        };
        loop {
            at = scan::find(text.as_bytes(), at, may_start)?;
            let character = text[at..].chars().next()?;
            let glyph = Glyph::of(character);
            if character.is_ascii() || glyph.reads_as(a) || !glyph.spellings.is_empty() {
                return Some(at);
            }
            at += character.len_utf8();
        }
    }

    fn step(&self, threads: &mut Threads, character: char, start: usize) {
        let glyph = Glyph::of(character);
        let before = (!glyph.spellings.is_empty()).then_some(*threads);
        self.advance(threads, self.places_of(character, glyph), glyph.gap, start);
        let Some(before) = before else { return };
        for spelling in &glyph.spellings {
            let mut spelt = before;
            for &byte in spelling {
                let gap = !byte.is_ascii_alphanumeric();
                if spelt.alive & self.last == 0 {
                    self.advance(&mut spelt, self.places[usize::from(byte)], gap, start);
                }
            }
            threads.adopt(&spelt);
        }
    }

    fn places_of(&self, character: char, glyph: &Glyph) -> u32 {
        if let Some(&places) = self.places.get(character as usize) {
            return places;
        }
        let (mut letters, mut places) = (glyph.singles & self.alphabet, 0);
        while let Some(letter) = letters.checked_ilog2() {
            letters ^= 1 << letter;
            places |= self.places[letter as usize];
        }
        places
    }

    fn advance(&self, threads: &mut Threads, places: u32, gap: bool, start: usize) {
        let moved = (threads.alive << 1 | 1) & places;
        for letter in bits(moved) {
            threads.starts[letter] = letter
                .checked_sub(1)
                .map_or(start, |before| threads.starts[before]);
        }
        threads.alive = moved | if gap { threads.alive } else { 0 };
    }
}

/// A stem that cannot be guarded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidStem {
    stem: String,
    cause: &'static str,
}

impl fmt::Display for InvalidStem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} cannot be a stem: {}", self.stem, self.cause)
    }
}

impl Error for InvalidStem {}
