//! Marks as quoted a line of payload that starts like a line of the frame.

use std::{borrow::Cow, ops::Range};

use super::{
    escapes,
    glyph::{Glyph, is_blank},
    scan,
};
use crate::defence::edit::Edits;

/// The speakers of a flattened transcript.
const ROLES: [&str; 6] = [
    "System:",
    "Developer:",
    "User:",
    "Human:",
    "Assistant:",
    "Tool:",
];

/// The labels that a frame puts at the start of a line.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    labels: Vec<Label>,
    /// The ASCII characters that some label starts with, as in [`Glyph::singles`].
    initials: u128,
}

#[derive(Clone, Debug)]
struct Label {
    /// In lower case and without spaces, since a reader overlooks both.
    characters: Vec<char>,
    name: String,
    is_role: bool,
}

impl Labels {
    /// The given labels, and the roles.
    pub fn new(labels: &[&str]) -> Self {
        let mut all = Self::default();
        labels.iter().for_each(|label| all.insert(label, false));
        ROLES.iter().for_each(|role| all.insert(role, true));
        all
    }

    pub fn add(&mut self, label: &str) {
        self.insert(label, false);
    }

    fn insert(&mut self, label: &str, is_role: bool) {
        let inked = label.chars().filter(|&character| !is_blank(character));
        let characters: Vec<char> = inked
            .map(|character| character.to_ascii_lowercase())
            .collect();
        let Some(&initial) = characters.first() else {
            return;
        };
        self.initials |= Glyph::of(initial).singles;
        let words = label
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join(" ");
        self.labels.push(Label {
            characters,
            name,
            is_role,
        });
    }

    /// Quotes every label and role that starts a line, whatever ended the line before.
    pub fn quote<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut edits = Edits::of(text);
        let mut start = 0;
        for end in scan::line_ends(text).chain(std::iter::once(text.len()..text.len())) {
            if let Some((found, name)) = self.find(&text[start..end.start], true) {
                edits.replace(
                    start + found.start..start + found.end,
                    &["(quoted: ", name, ")"],
                );
            }
            start = end.end;
        }
        edits.finish()
    }

    /// Quotes the labels in one line of code, where a role is more likely a key than a speaker.
    pub fn quote_in_code<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let mut edits = Edits::of(line);
        if let Some((found, name)) = self.find(line, false) {
            edits.replace(found, &["(quoted: ", name, ")"]);
        }
        edits.finish()
    }

    /// The label that starts the line, behind any indentation, quote marks and bullets.
    fn find(&self, line: &str, with_roles: bool) -> Option<(Range<usize>, &str)> {
        // Indented and bulleted lines such as `User: root` are settings, not speakers.
        let mut with_roles = with_roles && !line.starts_with("    ") && !line.starts_with('\t');
        for (at, character) in line
            .char_indices()
            .filter(|&(_, character)| !is_blank(character))
        {
            let may_start = !character.is_ascii()
                || escapes::introduces(character as u8)
                || Glyph::of(character).singles & self.initials != 0;
            if may_start {
                let rest = &line[at..];
                let may_be_role = with_roles && !character.is_ascii_lowercase();
                for label in self
                    .labels
                    .iter()
                    .filter(|label| may_be_role || !label.is_role)
                {
                    // `User::new` is a path.
                    let is_path = |len: &usize| label.is_role && rest[*len..].starts_with(':');
                    if let Some(len) = label.len_at(rest).filter(|len| !is_path(len)) {
                        return Some((at..at + len, &label.name));
                    }
                }
            }
            match character {
                '>' => {}
                '-' | '*' | '+' => with_roles = false,
                _ => break,
            }
        }
        None
    }
}

impl Label {
    /// How many bytes at the start of `text` read as this label.
    fn len_at(&self, text: &str) -> Option<usize> {
        let mut wanted = self.characters.as_slice();
        let mut at = 0;
        while !wanted.is_empty() {
            let (character, len) = match escapes::decode(&text.as_bytes()[at..]) {
                Some(decoded) => decoded,
                None => text[at..]
                    .chars()
                    .next()
                    .map(|plain| (plain, plain.len_utf8()))?,
            };
            at += len;
            match covered(character, wanted) {
                0 if !is_blank(character) => return None,
                count => wanted = &wanted[count..],
            }
        }
        Some(at)
    }
}

/// How many of the `wanted` characters this one can stand for.
fn covered(character: char, wanted: &[char]) -> usize {
    let glyph = Glyph::of(character);
    let first = wanted[0];
    if character == first || u8::try_from(first).is_ok_and(|ascii| glyph.reads_as(ascii)) {
        return 1;
    }
    let fits = |spelling: &&[u8]| {
        spelling
            .iter()
            .zip(wanted)
            .all(|(&byte, &c)| char::from(byte) == c)
    };
    let spelt = glyph
        .spellings
        .iter()
        .map(|spelling| &**spelling)
        .find(fits);
    spelt.map_or(0, |spelling| spelling.len().min(wanted.len()))
}
