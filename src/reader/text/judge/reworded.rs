//! A target that words its first opener in another way for some texts.

use crate::reader::text::{
    Frame,
    markers::Mark,
    outline::{Element, shared_start},
};

/// That opener, if the exact reader has missed it, and the message starts and ends as ever.
pub fn opener(frame: &Frame, text: &str, marks: &[Mark], payloads: &[&str]) -> Option<Mark> {
    let usual = &frame.usual;
    let ([opener, .., closer], Some(next)) = (&usual.marks[..], marks.first()) else {
        return None;
    };
    if next.span == opener.span {
        return None;
    }
    let at = opener.span.start;
    let (own, rest) = (
        &usual.text[opener.span.clone()],
        text.strip_prefix(&usual.text[..at])?,
    );
    let openers = |all: &[Mark]| all.iter().filter(|it| it.key == opener.key).count();
    let is_missing = openers(marks) < openers(&usual.marks);
    let len = with_other_counts(own, rest).or(with_other_end(own, rest).filter(|_| is_missing))?;
    let is_typed = |it: &&str| shared_start(it.trim_start(), rest) > len;
    let is_reworded = at + len <= next.span.start
        && text.ends_with(&usual.text[closer.span.start..])
        && !payloads.iter().any(is_typed);
    is_reworded.then(|| Element::new(opener.key, at..at + len))
}

/// How long the opener is at the start of the text, if only its numbers differ.
fn with_other_counts(opener: &str, text: &str) -> Option<usize> {
    let is_digit = |it: char| it.is_ascii_digit();
    let mut words = opener.split(is_digit).filter(|it| !it.is_empty());
    let rest = words.try_fold(text, |rest, it| {
        rest.trim_start_matches(is_digit).strip_prefix(it)
    })?;
    Some(text.len() - rest.len()).filter(|_| opener.contains(is_digit))
}

/// How much of it stands there, if that is at least half, as with one more attribute.
fn with_other_end(opener: &str, text: &str) -> Option<usize> {
    let len = text.floor_char_boundary(shared_start(opener, text));
    let is_most = (opener.len() / 2..opener.len()).contains(&len);
    (is_most && text[..len].contains(char::is_alphabetic)).then_some(len)
}
