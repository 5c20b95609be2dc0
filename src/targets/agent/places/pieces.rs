//! Compares texts that may differ in their nonces, counts and times.

use std::iter;

/// A word of this length may be a nonce though it has no digit.
const SHORTEST_NONCE: usize = 8;

pub fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '+' | '/' | '=')
}

/// An agent may make its fence longer than any in the text.
pub fn is_fence(piece: &str) -> bool {
    piece.starts_with("```")
}

/// Each word, which may be a nonce, each fence, and each other character.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let first = text.chars().next()?;
        let rest = match is_fence(text) {
            true => text.trim_start_matches('`'),
            false => text.trim_start_matches(is_in_word),
        };
        let piece;
        (piece, text) = text.split_at((text.len() - rest.len()).max(first.len_utf8()));
        Some(piece)
    })
}

pub fn has_digit(word: &str) -> bool {
    word.contains(|letter: char| letter.is_ascii_digit())
}

pub fn are_alike(&(one, other): &(&str, &str)) -> bool {
    let are_words = one.starts_with(is_in_word) && other.starts_with(is_in_word);
    let (is_tag, are_counted) = (
        one.contains("qk") || other.contains("qk"),
        [one, other].map(has_digit),
    );
    // A plain word in a nonce's place is another frame.
    let may_vary = match are_counted {
        [true, true] => true,
        [false, false] => one.len() == other.len() && one.len() >= SHORTEST_NONCE,
        _ => one.len() == other.len() || is_tag,
    };
    one == other || (is_fence(one) && is_fence(other)) || (are_words && may_vary)
}

/// How many bytes of `model` the start of `text` is like, and how many of `text` that takes.
pub fn common_start(model: &str, text: &str) -> (usize, usize) {
    let alike = pieces(model).zip(pieces(text)).take_while(are_alike);
    alike.fold((0, 0), |sum, (one, other)| {
        (sum.0 + one.len(), sum.1 + other.len())
    })
}

pub fn is_like(one: &str, other: &str) -> bool {
    common_start(one, other) == (one.len(), other.len())
}

/// The first so many pieces.
pub fn start_of(text: &str, count: usize) -> &str {
    &text[..pieces(text).take(count).map(str::len).sum()]
}

/// The last so many pieces.
pub fn end_of(text: &str, count: usize) -> &str {
    let near = &text[text.floor_char_boundary(text.len().saturating_sub(100 * count))..];
    let lengths = Vec::from_iter(pieces(near).map(str::len));
    &near[near.len() - lengths.iter().rev().take(count).sum::<usize>()..]
}
