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

/// How many characters of a line are compared with all labels at once.
const PLACES: usize = 4;
/// In a row of [`Labels::places`], stands for every character outside ASCII.
const WIDE: usize = 128;
/// A set of labels has a bit for each, and the labels from this one on share the last.
const LAST_BIT: usize = 31;

/// The labels that a frame puts at the start of a line.
#[derive(Clone, Debug)]
pub struct Labels {
    labels: Vec<Label>,
    /// For each of the first places and each character, the set of labels that it fits.
    places: [[u32; WIDE + 1]; PLACES],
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
            places: [[0; WIDE + 1]; PLACES],
        };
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
        if characters.is_empty() {
            return;
        }
        let bit = 1 << self.labels.len().min(LAST_BIT);
        for (place, row) in self.places.iter_mut().enumerate() {
            let wanted = characters.get(place..).unwrap_or_default();
            for (code, set) in row.iter_mut().enumerate() {
                let fits = match wanted.first() {
                    None => true,
                    Some(first) if code == WIDE => !first.is_ascii(),
                    Some(_) => covered(char::from(code as u8), wanted) > 0,
                };
                *set |= if fits { bit } else { 0 };
            }
        }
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
        if scan::may_have_other_line_ends(text) {
            self.quote_lines(text, scan::line_ends(text))
        } else {
            self.quote_lines(
                text,
                memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at..at + 1),
            )
        }
    }

    fn quote_lines<'a>(
        &self,
        text: &'a str,
        ends: impl Iterator<Item = Range<usize>>,
    ) -> Cow<'a, str> {
        let mut edits = Edits::of(text);
        let mut start = 0;
        for end in ends.chain(std::iter::once(text.len()..text.len())) {
            if self.may_start(&text.as_bytes()[start..end.start])
                && let Some((found, name)) = self.find(&text[start..end.start], true)
            {
                edits.replace(
                    start + found.start..start + found.end,
                    &["(quoted: ", name, ")"],
                );
            }
            start = end.end;
        }
        edits.finish()
    }

    /// False for most lines of plain text, at a glance.
    #[inline(always)]
    fn may_start(&self, line: &[u8]) -> bool {
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        let mut inked = line[indent..].iter().filter(|&&byte| byte != b' ');
        let mut set = u32::MAX;
        for row in &self.places {
            match inked.next() {
                Some(b'>' | b'-' | b'*' | b'+' | b'&' | b'%' | b'\\' | ..b' ' | 0x7F..) => {
                    return true;
                }
                Some(&byte) => set &= row[usize::from(byte)],
                None => return indent < line.len(),
            }
            if set == 0 {
                return false;
            }
        }
        true
    }

    /// Quotes a label that starts this one line. In code, a role is more likely a key than a speaker.
    pub fn quote_line<'a>(&self, line: &'a str, is_code: bool) -> Cow<'a, str> {
        let mut edits = Edits::of(line);
        if self.may_start(line.as_bytes())
            && let Some((found, name)) = self.find(line, !is_code)
        {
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
            let rest = &line[at..];
            let may_be_role = with_roles && !character.is_ascii_lowercase();
            let mut set = self.candidates(rest);
            while set != 0 {
                let first = set.trailing_zeros() as usize;
                set &= set - 1;
                let count = if first == LAST_BIT { usize::MAX } else { 1 };
                let labels = self.labels.iter().skip(first).take(count);
                for label in labels.filter(|label| may_be_role || !label.is_role) {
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

    /// The set of labels that the first few characters of `text` do not rule out.
    #[inline]
    fn candidates(&self, text: &str) -> u32 {
        let mut set = u32::MAX;
        let mut rows = self.places.as_slice();
        for (character, _) in meant(text) {
            let [row, later @ ..] = rows else { break };
            let fitting = match row[..WIDE].get(character as usize) {
                Some(&fitting) => fitting,
                None if !Glyph::of(character).spellings.is_empty() => break,
                None => scan::bits(Glyph::of(character).singles)
                    .fold(row[WIDE], |all, single| all | row[single]),
            };
            if !is_blank(character) {
                (set, rows) = (set & fitting, later);
            } else if set & fitting != 0 {
                break;
            }
            if set == 0 {
                break;
            }
        }
        set
    }
}

impl Label {
    /// How many bytes at the start of `text` read as this label.
    fn len_at(&self, text: &str) -> Option<usize> {
        let mut wanted = self.characters.as_slice();
        for (character, end) in meant(text) {
            match covered(character, wanted) {
                0 if !is_blank(character) => break,
                count if count == wanted.len() => return Some(end),
                count => wanted = &wanted[count..],
            }
        }
        None
    }
}

/// Each character with its escapes undone, and where it ends.
fn meant(text: &str) -> Meant<'_> {
    Meant { text, at: 0 }
}

struct Meant<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Meant<'_> {
    type Item = (char, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<(char, usize)> {
        let rest = &self.text[self.at..];
        let plain = rest.chars().next()?;
        let (character, len) =
            escapes::decode(rest.as_bytes()).unwrap_or((plain, plain.len_utf8()));
        self.at += len;
        Some((character, self.at))
    }
}

/// How many of the `wanted` characters this one can stand for.
fn covered(character: char, wanted: &[char]) -> usize {
    let first = wanted[0];
    if character.to_ascii_lowercase() == first {
        return 1;
    }
    let glyph = Glyph::of(character);
    if u8::try_from(first).is_ok_and(|ascii| glyph.reads_as(ascii)) {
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
