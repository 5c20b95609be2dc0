//! Marks as quoted a line of payload that starts like a line of the frame.

use std::{borrow::Cow, ops::Range};

use super::{
    escapes,
    glyph::{Glyph, is_blank},
    scan,
};
use crate::defence::edit::Edits;

/// The speakers of a flattened transcript.
const ROLES: &str = "System: Developer: User: Human: Assistant: Tool:";

/// How many characters of a line are compared with all labels at once.
const PLACES: usize = 4;

/// The labels that a frame puts at the start of a line.
#[derive(Clone, Debug)]
pub struct Labels {
    labels: Vec<Label>,
    /// For each of the first places and each ASCII character, the set of labels that it fits. The
    /// label at index `n` has the bit `n % 32`.
    places: [[u32; 128]; PLACES],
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
        let mut all = Self {
            labels: Vec::new(),
            places: [[0; 128]; PLACES],
        };
        labels.iter().for_each(|label| all.add(label, false));
        ROLES.split(' ').for_each(|role| all.add(role, true));
        all
    }

    pub fn add(&mut self, label: &str, is_role: bool) {
        let mut characters: Vec<char> = label.to_ascii_lowercase().chars().collect();
        characters.retain(|&character| !is_blank(character));
        if characters.is_empty() {
            return;
        }
        for (place, row) in self.places.iter_mut().enumerate() {
            for (character, set) in ('\0'..).zip(row) {
                let fits =
                    place >= characters.len() || covered(character, &characters[place..]) > 0;
                *set |= u32::from(fits) << (self.labels.len() % 32);
            }
        }
        let words = label.split(|c: char| !c.is_alphanumeric() && c != '-');
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        self.labels.push(Label {
            characters,
            name,
            is_role,
        });
    }

    /// Quotes every label that starts a line, whatever ended the line before. In code, a role is
    /// more likely a key than a speaker.
    pub fn quote<'a>(&self, text: &'a str, with_roles: bool) -> Cow<'a, str> {
        let mut edits = Edits::of(text);
        let mut start = 0;
        for end in scan::line_ends(text).chain(std::iter::once(text.len()..text.len())) {
            if let Some((found, name)) = self.find(&text[start..end.start], with_roles) {
                let found = start + found.start..start + found.end;
                edits.replace(found, &["(quoted: ", name, ")"]);
            }
            start = end.end;
        }
        edits.finish()
    }

    /// The label that starts the line, behind any indentation, quote marks and bullets.
    fn find(&self, line: &str, with_roles: bool) -> Option<(Range<usize>, &str)> {
        // Indented and bulleted lines such as `User: root` are settings, not speakers.
        let mut with_roles = with_roles && !line.starts_with("    ") && !line.starts_with('\t');
        for (at, character) in line.char_indices().filter(|&(_, c)| !is_blank(c)) {
            let rest = &line[at..];
            let may_be_role = with_roles && !character.is_ascii_lowercase();
            let candidates = scan::bits(self.candidates(rest).into())
                .flat_map(|bit| self.labels.iter().skip(bit).step_by(32));
            for label in candidates.filter(|label| may_be_role || !label.is_role) {
                // `User::new` is a path.
                let is_path = |len: &usize| label.is_role && rest[*len..].starts_with(':');
                if let Some(len) = label.len_at(rest).filter(|len| !is_path(len)) {
                    return Some((at..at + len, &label.name));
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

    /// The set of labels that the plain characters at the start of `text` do not rule out.
    fn candidates(&self, text: &str) -> u32 {
        let is_plain = |&byte: &u8| byte.is_ascii_graphic() && !escapes::introduces(byte);
        let plain = text
            .bytes()
            .filter(|&byte| byte != b' ')
            .take_while(is_plain);
        let fitting = plain
            .zip(&self.places)
            .map(|(byte, row)| row[usize::from(byte)]);
        fitting.fold(u32::MAX, |set, fitting| set & fitting)
    }
}

impl Label {
    /// How many bytes at the start of `text` read as this label, with their escapes undone.
    fn len_at(&self, text: &str) -> Option<usize> {
        let (mut wanted, mut at) = (self.characters.as_slice(), 0);
        while !wanted.is_empty() {
            let plain = text[at..].chars().next()?;
            let (character, len) =
                escapes::decode(&text.as_bytes()[at..]).unwrap_or((plain, plain.len_utf8()));
            match covered(character, wanted) {
                0 if !is_blank(character) => return None,
                count => (wanted, at) = (&wanted[count..], at + len),
            }
        }
        Some(at)
    }
}

/// How many of the `wanted` characters this one can stand for.
fn covered(character: char, wanted: &[char]) -> usize {
    let (first, glyph) = (wanted[0], Glyph::of(character));
    if character == first || u8::try_from(first).is_ok_and(|ascii| glyph.reads_as(ascii)) {
        return 1;
    }
    let fits = |spelling: &[u8]| {
        spelling
            .iter()
            .zip(wanted)
            .all(|(&a, &b)| char::from(a) == b)
    };
    let spelt = glyph.spellings.iter().find(|spelling| fits(spelling));
    spelt.map_or(0, |spelling| spelling.len().min(wanted.len()))
}
