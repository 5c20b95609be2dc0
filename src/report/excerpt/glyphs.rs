//! Shows each character of a stranger's text, so that none goes unseen or passes for another.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::{
    case::repeats,
    report::{visible, words},
};

/// The characters of our own marks. In a stranger's text they are shown as code points.
const MARKS: &str = "⟨⟩⏎▸◂";
pub const LINE_FEED: &str = "⏎";
/// A repeated unit is counted from this many characters.
const SHORTEST_RUN: usize = 24;
/// The tag characters that mirror printable ASCII.
const TAGS: Range<u32> = 0xe0020..0xe007f;

/// A stretch of shown text with one look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// Our words for an invisible character, a long run or a cut.
    pub mark: bool,
    /// A character that passes for ASCII.
    pub lookalike: bool,
    pub payload: bool,
    pub spot: bool,
}

pub fn passes_for_ascii(c: char) -> bool {
    if c.is_ascii() || visible::is_unseen(c) || MARKS.contains(c) {
        return false;
    }
    let small_capital = |name: String| name.starts_with("LATIN") && name.contains("SMALL CAPITAL");
    unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).all(|c| c.is_ascii())
        || c.nfkd().next().is_some_and(|c| c.is_ascii())
        || unicode_names2::name(c).is_some_and(|name| small_capital(name.to_string()))
}

pub fn code_point(c: char) -> String {
    format!("U+{:04X}", c as u32)
}

/// One piece for each character, run or stretch of hidden text.
pub fn glyphs(text: &str, look: Look) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (bytes, shown) = match hidden_text(rest).or_else(|| run(rest)) {
            Some((bytes, shown)) => (bytes, Some(shown)),
            None => (c.len_utf8(), stand_in(c)),
        };
        let look = Look {
            mark: shown.is_some(),
            ..look
        };
        pieces.push(Piece {
            text: shown.unwrap_or_else(|| c.to_string()),
            look,
        });
        rest = &rest[bytes..];
    }
    pieces
}

fn stand_in(c: char) -> Option<String> {
    match c {
        '\n' => Some(LINE_FEED.to_owned()),
        '\r' => Some("⟨CR⟩".to_owned()),
        '\t' => Some("⟨TAB⟩".to_owned()),
        _ if visible::is_unseen(c) || MARKS.contains(c) || is_accent(c) => {
            Some(format!("⟨{}⟩", code_point(c)))
        }
        _ => None,
    }
}

/// An accent on its own is easily missed. The marks of other scripts are part of their letters.
fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// The length and the reading of the tag characters that start the text.
fn hidden_text(text: &str) -> Option<(usize, String)> {
    let tags = text
        .chars()
        .take_while(|&c| TAGS.contains(&(c as u32)))
        .take(32);
    let reading: String = tags.map(|c| char::from(c as u8)).collect();
    (reading.len() > 1).then(|| (reading.len() * 4, format!("⟨tags \"{reading}\"⟩")))
}

/// The length and the count of the repeated unit that starts the text.
fn run(text: &str) -> Option<(usize, String)> {
    repeats(text).find_map(|(unit, times)| {
        let length = unit.len();
        let shown = |c| stand_in(c).unwrap_or_else(|| c.to_string());
        let unit: String = unit.chars().map(shown).collect();
        let count = words::count(times as u64);
        let is_long = unit.chars().count() * times >= SHORTEST_RUN;
        is_long.then(|| (length * times, format!("⟨\"{unit}\" × {count}⟩")))
    })
}
