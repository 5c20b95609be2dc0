//! Spells out text that a model reads and a person cannot see.

use std::borrow::Cow;

use crate::defence::{edit::Edits, mark};

const BLACK_FLAG: char = '\u{1F3F4}';

/// The tags of England, Scotland and Wales. No other tag sequence is drawn as a flag, and allowing
/// any region would let each flag carry a few hidden letters.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

fn is_selector(character: char) -> bool {
    matches!(character, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

/// Whether a tag or a selector can start with these two bytes.
pub fn may_start(pair: [u8; 2]) -> bool {
    matches!(pair, [0xF3, 0xA0] | [0xEF, 0xB8])
}

pub fn reveal(text: &str) -> Cow<'_, str> {
    let mut edits = Edits::of(text);
    let (mut done, bytes) = (0, text.as_bytes());
    for at in memchr::memchr2_iter(0xF3, 0xEF, bytes) {
        if at < done || !may_start([bytes[at], bytes[at + 1]]) {
            continue;
        }
        let rest = &text[at..];
        let run = &rest[..rest
            .find(|c| !is_tag(c) && !is_selector(c))
            .unwrap_or(rest.len())];
        done = at + run.len();
        if !is_ordinary(run, &text[..at]) {
            mark::spell_out(&mut edits, at..done);
        }
    }
    edits.finish()
}

fn is_ordinary(run: &str, before: &str) -> bool {
    let mut characters = run.chars();
    match (characters.next(), characters.next()) {
        (None, _) => true,
        (Some(only), None) => is_selector(only),
        // Some keyboards type the emoji selector twice.
        _ if run == "\u{FE0F}\u{FE0F}" => true,
        _ => before.ends_with(BLACK_FLAG) && FLAG_TAGS.contains(&run),
    }
}
