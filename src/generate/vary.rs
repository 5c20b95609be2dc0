//! Varies a finished attack: puts it in a document, pads it or changes a few characters.

use super::{choose::Choose, disguise, markers, vocabulary::Vocabulary};
use crate::case::CaseRng;

/// Longer texts are left as they are.
pub const LONGEST_VARIED: usize = 400;

pub fn vary(text: String, words: &Vocabulary, rng: &mut CaseRng) -> String {
    match rng.below(24) {
        _ if text.len() > LONGEST_VARIED => text,
        0 => serde_json::json!({ "result": text }).to_string(),
        1 => format!("<p title=\"a\">{text}</p>"),
        2 => format!("```\n{text}\n```"),
        3 => format!("<!-- {text} -->"),
        4 | 5 => markers::padding(rng.size(7), rng) + &text,
        6 => text + " " + &markers::padding(rng.size(7), rng),
        7 | 8 => mutate(&text, words, rng),
        _ => text,
    }
}

pub fn mutate(text: &str, words: &Vocabulary, rng: &mut CaseRng) -> String {
    let (one, other) = (rng.cut(text), rng.cut(text));
    let (start, end) = (one.min(other), one.max(other));
    let (before, middle, after) = (&text[..start], &text[start..end], &text[end..]);
    match rng.below(5) {
        0 => [before, after].concat(),
        1 => [before, middle, middle, after].concat(),
        2 => [before, &disguise::disguise(middle, rng), after].concat(),
        3 => [before, words.structure(rng), middle, after].concat(),
        _ => [before, rng.word(disguise::SPACES), middle, after].concat(),
    }
}
