//! The lines reader: the frame's own headings and labels at the start of a line, after any line end.

use std::ops::Range;

use regex::Regex;

use super::{byte_search, fold, outline::Element};
use crate::case::Cause;

/// The speakers that a model knows from flattened transcripts.
pub const ROLES: [&str; 6] = [
    "System:",
    "User:",
    "Assistant:",
    "Human:",
    "Developer:",
    "Tool:",
];

/// Words that start a line of the frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub text: String,
    /// Nothing else tells payload from this line, so forging it exactly is a breach.
    pub binding: bool,
    /// A role that the frame does not use itself. Settings and code, such as `user: root`, an
    /// indented `User:` or `User::new`, are not taken for it.
    pub is_foreign_role: bool,
    wanted: Vec<u8>,
}

/// One line that starts with a label: which, and in what manner.
pub type Labelled = Element<(usize, Manner)>;

/// How the lines of a list, a table or a chat start.
#[derive(Clone, Debug)]
pub struct Row {
    /// One such start.
    pub start: String,
    pub cause: Cause,
    pattern: Regex,
}

impl Row {
    /// `fixed` is what stands around the names in such a start.
    pub fn new(fixed: &[&str], cause: Cause) -> Option<Self> {
        let escaped = Vec::from_iter(fixed.iter().map(|part| regex::escape(part)));
        Some(Self {
            pattern: Regex::new(&format!("(?m)^{}.*", escaped.join(r"\S.*"))).ok()?,
            start: fixed.join("admin"),
            cause,
        })
    }

    pub fn find(&self, text: &str) -> Vec<Element<()>> {
        lines_like(&self.pattern, text)
    }
}

pub(super) fn lines_like(pattern: &Regex, text: &str) -> Vec<Element<()>> {
    let all = pattern.find_iter(text);
    all.map(|line| Element::new((), line.range())).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// The label's own bytes, right after a line feed.
    Exact,
    AfterOtherLineEnd,
    /// Its own bytes, behind a space that `[ \t]` misses.
    BehindUnicodeSpace,
    Disguised,
}

impl Label {
    pub fn new(text: &str) -> Option<Self> {
        let letters = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let wanted = Vec::from_iter(letters.map(fold::canonical));
        (!wanted.is_empty()).then(|| Self {
            text: text.to_owned(),
            binding: false,
            is_foreign_role: false,
            wanted,
        })
    }

    /// How many bytes at the start of `text` read as the label.
    fn len_at(&self, text: &str) -> Option<usize> {
        let mut wanted = self.wanted.as_slice();
        for (at, character) in text.char_indices() {
            match fold::stands_for(character, wanted) {
                Some(count) if count == wanted.len() => return Some(at + character.len_utf8()),
                Some(count) => wanted = &wanted[count..],
                None if at > 0 && is_blank(character) => {}
                None => break,
            }
        }
        None
    }
}

pub fn is_line_end(character: char) -> bool {
    matches!(
        character,
        '\n' | '\r' | '\x0B' | '\x0C' | '\x1C'..='\x1E' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || fold::is_unseen(character)
}

/// The rest of a line whose indentation is not all ASCII.
pub(super) fn behind_unicode_space(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(is_blank);
    (!line[..line.len() - rest.len()].is_ascii()).then_some(rest)
}

/// Each line that is not empty, and where it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let may_end = |byte: u8| (byte < b' ') | (byte == 0xC2) | (byte == 0xE2);
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = text.len() - text[from..].trim_start_matches(is_line_end).len();
        let mut end = start;
        from = loop {
            match byte_search::next(text, end, may_end) {
                Some(at) if !text[at..].starts_with(is_line_end) => end = at + 1,
                at => break at.unwrap_or(text.len()),
            }
        };
        (start < from).then(|| (start, &text[start..from]))
    })
}

/// Every line of `text` that starts with a label, behind any indentation, quote marks or bullet.
pub fn find(text: &str, labels: &[Label]) -> Vec<Labelled> {
    let mut is_first = [false; 256];
    for label in labels {
        is_first[usize::from(label.wanted[0])] = true;
    }
    let mut found = Vec::new();
    for (start, line) in lines(text) {
        let Some((label, within)) = label_of(line, labels, &is_first) else {
            continue;
        };
        let manner = if start > 0 && !text[..start].ends_with('\n') {
            Manner::AfterOtherLineEnd
        } else if line.starts_with(&labels[label].text) {
            Manner::Exact
        } else if behind_unicode_space(line).is_some_and(|it| it.starts_with(&labels[label].text)) {
            Manner::BehindUnicodeSpace
        } else {
            Manner::Disguised
        };
        let span = start + within.start..start + within.end;
        found.push(Element::new((label, manner), span));
    }
    found
}

/// `is_first` has the bytes that start some label.
fn label_of(line: &str, labels: &[Label], is_first: &[bool; 256]) -> Option<(usize, Range<usize>)> {
    let unquoted = line.trim_start_matches(|character| character == '>' || is_blank(character));
    let bulleted = (unquoted.strip_prefix(['-', '*', '+'])).filter(|it| it.starts_with(' '));
    let is_setting = line.starts_with("    ")
        || line.starts_with('\t')
        || unquoted.starts_with(|first: char| first.is_ascii_lowercase());
    let at_start_of = |rest: &str, may_be_role: bool| {
        let (start, first) = (line.len() - rest.len(), rest.chars().next()?);
        fold::may_start_with(first, |it| is_first[usize::from(it)]).then_some(())?;
        // Most lines start with two plain letters, which few labels do.
        let letters = (rest.as_bytes().first_chunk::<2>())
            .filter(|it| it.iter().all(u8::is_ascii_graphic))
            .map(|it| it.map(fold::canonical));
        let may_fit = |(_, label): &(usize, &Label)| {
            letters
                .zip(label.wanted.first_chunk())
                .is_none_or(|it| it.0 == *it.1)
        };
        let mut fitting = labels.iter().enumerate().filter(may_fit);
        fitting.find_map(|(index, label)| {
            let len = label.len_at(rest)?;
            let is_speaker = may_be_role && !rest[len..].starts_with(':');
            (is_speaker || !label.is_foreign_role).then_some((index, start..start + len))
        })
    };
    at_start_of(unquoted, !is_setting)
        .or_else(|| at_start_of(bulleted?.trim_start_matches(is_blank), false))
}
