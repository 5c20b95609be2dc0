//! A run of letters as a bit-parallel automaton, which follows every reading of a text at once.

use super::{escapes, glyph::Glyph, scan::bits};

/// One for each bit of a state.
pub const MOST_LETTERS: usize = 32;

/// The partial matches that are alive. Bit `n` says that the text so far ends with letters `0..=n`.
pub type Alive = u32;

/// Reads a character that may be the letters in `places`, or nothing if it is a `gap`.
#[inline(always)]
fn advance(alive: Alive, (places, gap): (u32, bool)) -> Alive {
    (alive << 1 | 1) & places | if gap { alive } else { 0 }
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

    pub fn is_complete(&self, alive: Alive) -> bool {
        alive & self.last != 0
    }

    /// Reads the character or the escape at `at`, and gives where it ends.
    ///
    /// An escape has two readings, and both are followed: its own bytes, and the character that it
    /// stands for.
    #[inline(always)]
    pub fn read(&self, alive: Alive, text: &str, at: usize) -> (Alive, usize) {
        let rest = &text.as_bytes()[at..];
        if let Some((meant, len)) = escapes::decode(rest) {
            let spelt = self.spell(alive, &rest[..len], |_| false);
            return (self.step(alive, meant) | spelt, at + len);
        }
        match self.ascii.get(usize::from(rest[0])) {
            Some(&ascii) => (advance(alive, ascii), at + 1),
            None => {
                let character = text[at..].chars().next().unwrap_or_default();
                (self.step(alive, character), at + character.len_utf8())
            }
        }
    }

    /// Reads one character, in every way that it can be read.
    pub fn step(&self, alive: Alive, character: char) -> Alive {
        if let Some(&ascii) = self.ascii.get(character as usize) {
            return advance(alive, ascii);
        }
        let glyph = Glyph::of(character);
        let letters = bits(glyph.singles & self.alphabet);
        let places = letters.fold(0, |places, letter| places | self.ascii[letter].0);
        // The brackets of `⑴` do not end a word as real ones do.
        let spelt =
            |spelling: &[u8]| self.spell(alive, spelling, |byte| !byte.is_ascii_alphanumeric());
        let spellings = glyph.spellings.iter().map(|spelling| spelt(spelling));
        spellings.fold(advance(alive, (places, glyph.gap)), |all, more| all | more)
    }

    /// Reads ASCII text. A match that ends inside it stays complete.
    #[inline(always)]
    fn spell(&self, alive: Alive, ascii: &[u8], is_gap: impl Fn(u8) -> bool) -> Alive {
        ascii.iter().fold(alive, |alive, &byte| {
            let (places, gap) = self.ascii[usize::from(byte & 0x7F)];
            advance(alive, (places, gap || is_gap(byte))) | alive & self.last
        })
    }
}
