//! Finds whatever reads as the stem, by following every reading of the text at once.

use std::{borrow::Cow, error::Error, fmt, sync::Arc};

use super::{
    pattern::{MOST_LETTERS, Pattern, Traced},
    prefilter::Prefiltered,
};
use crate::defence::edit::Edits;

const REPLACEMENT: &str = "(marker removed)";
const FEWEST_LETTERS: usize = 6;

/// English letters, rarest first.
const BY_RARITY: &[u8] = b"zqjxkvbpgwyfmcudhrsnate";

/// The word that a frame's markers share.
#[derive(Clone, Debug)]
pub struct Stem {
    spelling: String,
    whole: Arc<Prefiltered>,
    /// The end of the stem from its rarest letter on. Looking for that skips most of a text.
    tail: Arc<Prefiltered>,
}

impl Stem {
    pub fn new(spelling: &str) -> Result<Self, InvalidStem> {
        let letters = spelling.bytes().filter(u8::is_ascii_alphanumeric).count();
        let flaw = if letters + spelling.matches(['_', '-']).count() < spelling.len() {
            Flaw::Character
        } else if !(FEWEST_LETTERS..=MOST_LETTERS).contains(&letters) {
            Flaw::Length
        } else {
            let stem = Self::compile(spelling);
            if stem.whole.find(REPLACEMENT, 0, &mut 0).is_none() {
                return Ok(stem);
            }
            Flaw::InReplacement
        };
        Err(InvalidStem(spelling.to_owned(), flaw))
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
            whole: Arc::new(Prefiltered::new(Pattern::new(&letters))),
            tail: Arc::new(Prefiltered::new(Pattern::new(&letters[anchor..]))),
        }
    }

    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    /// The automata of the whole stem and of its tail.
    #[cfg(all(test, feature = "harness"))]
    pub fn patterns(&self) -> [&Pattern; 2] {
        [&self.whole.pattern, &self.tail.pattern]
    }

    pub fn remove<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.tail.find(text, 0, &mut 0).is_none() {
            return Cow::Borrowed(text);
        }
        let mut edits = Edits::of(text);
        let (mut from, mut threads) = (0, Traced::default());
        while let Some(end) = self.whole.find(text, from, &mut threads) {
            edits.replace(threads.start()..end, &[REPLACEMENT]);
            from = end;
        }
        edits.finish()
    }
}

/// A stem that cannot be guarded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidStem(String, Flaw);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    Character,
    Length,
    InReplacement,
}

impl fmt::Display for InvalidStem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.1 {
            Flaw::Character => "it may hold only ASCII letters, digits, `_` and `-`",
            Flaw::Length => "it needs 6 to 32 letters or digits",
            Flaw::InReplacement => "its replacement, \"(marker removed)\", would read as it",
        };
        write!(f, "{:?} cannot be a stem: {cause}", self.0)
    }
}

impl Error for InvalidStem {}
