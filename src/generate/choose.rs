//! Small random choices.

use rand::RngExt;

use crate::case::CaseRng;

pub trait Choose {
    /// A number under `count`, or 0 if there is none.
    fn below(&mut self, count: usize) -> usize;

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// One of the items, of which there must be some.
    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn word<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.below(words.len())]
    }

    /// A character boundary, inside the text if it has more than one character.
    fn cut(&mut self, text: &str) -> usize {
        text.ceil_char_boundary(1 + self.below(text.len().saturating_sub(1)))
    }

    /// A size up to `2.pow(bits)`, with each number of digits about as likely.
    fn size(&mut self, bits: usize) -> usize {
        let most = 2 << self.below(bits);
        1 + self.below(most)
    }
}

impl Choose for CaseRng {
    fn below(&mut self, count: usize) -> usize {
        self.random_range(0..count.max(1))
    }
}
