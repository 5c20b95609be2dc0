//! Finds a line of payload that starts like a line of the frame.

use super::{
    escapes,
    glyph::{Glyph, is_blank},
    scan,
};

/// The speakers of a flattened transcript.
const ROLES: &str = "System: Developer: User: Human: Assistant: Tool:";

/// A label's characters are compared in groups of this many labels, with a bit for each.
const GROUP: usize = 32;

/// The labels that a frame puts at the start of a line.
#[derive(Clone, Debug)]
pub struct Labels {
    groups: Vec<Group>,
    /// For the first and the second byte behind a line's spaces, the labels that it may belong to.
    /// Groups share their bits.
    glance: [[u32; 256]; 2],
}

/// An automaton that reads all of its labels at once. Its state is a place and a set of labels.
#[derive(Clone, Debug, Default)]
struct Group {
    /// In lower case and without spaces, since a reader overlooks both.
    labels: Vec<Vec<char>>,
    roles: u32,
    places: Vec<Place>,
}

#[derive(Clone, Debug)]
struct Place {
    /// For each ASCII character, the labels in which it may stand here.
    fits: [u32; 128],
    /// The labels that have a character outside ASCII here.
    wide: u32,
    /// The labels that end here.
    ends: u32,
}

impl Labels {
    /// The given labels, and the roles.
    pub fn new(labels: &[&str]) -> Self {
        // Behind these, a label can start or go on.
        let unsure = |byte: u8| {
            !byte.is_ascii_graphic() || escapes::introduces(byte) || b">-*+".contains(&byte)
        };
        let row = std::array::from_fn(|byte| if unsure(byte as u8) { u32::MAX } else { 0 });
        let mut all = Self {
            groups: Vec::new(),
            glance: [row; 2],
        };
        let is_end = |&byte: &u8| scan::line_end_len(&[byte]).is_some();
        (0..128)
            .filter(is_end)
            .for_each(|end| all.glance[0][usize::from(end)] = 0);
        ROLES.split(' ').for_each(|role| all.add(role));
        all.groups[0].roles = (1 << all.groups[0].labels.len()) - 1;
        labels.iter().for_each(|label| all.add(label));
        all
    }

    pub fn add(&mut self, label: &str) {
        let mut characters: Vec<char> = label.to_ascii_lowercase().chars().collect();
        characters.retain(|&character| !is_blank(character));
        if characters.is_empty() {
            return;
        }
        let open = self.groups.pop_if(|group| group.labels.len() < GROUP);
        let mut group = open.unwrap_or_default();
        let bit = 1 << group.labels.len();
        group.add(characters, bit);
        for (place, row) in self.glance.iter_mut().enumerate() {
            for (byte, set) in row.iter_mut().enumerate().take(128) {
                let is_over = group.places[..place]
                    .iter()
                    .any(|place| place.ends & bit != 0);
                *set |= if is_over {
                    bit
                } else {
                    group.places[place].fits[byte] & bit
                };
            }
        }
        self.groups.push(group);
    }

    /// Where a label starts the first line of `text`, behind any indentation, quote marks and bullets.
    #[inline(always)]
    pub fn find(&self, text: &str, with_roles: bool) -> Option<usize> {
        let indent = spaces(text.as_bytes());
        if let [first, second, ..] = text.as_bytes()[indent..] {
            let first = self.glance[0][usize::from(first)];
            if first != u32::MAX && first & self.glance[1][usize::from(second)] == 0 {
                return None;
            }
        }
        // Indented and bulleted lines such as `User: root` are settings, not speakers.
        let with_roles = with_roles && indent < 4 && !text.starts_with('\t');
        Some(indent + self.find_inked(&text[indent..], with_roles)?)
    }

    fn find_inked(&self, text: &str, mut with_roles: bool) -> Option<usize> {
        for (at, character) in text.char_indices() {
            if is_blank(character) {
                if scan::line_end_len(&text.as_bytes()[at..]).is_some() {
                    break;
                }
                continue;
            }
            let may_be_role = with_roles && !character.is_ascii_lowercase();
            let set = |group: &Group| if may_be_role { u32::MAX } else { !group.roles };
            if self
                .groups
                .iter()
                .any(|group| group.starts(&text[at..], set(group)))
            {
                return Some(at);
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

/// The number of spaces that start the text. The first sixteen are counted with no branch.
#[inline(always)]
fn spaces(text: &[u8]) -> usize {
    let others = |&chunk| u128::from_le_bytes(chunk) ^ u128::from_le_bytes([b' '; 16]);
    match text.first_chunk().map(others) {
        Some(others @ 1..) => others.trailing_zeros() as usize / 8,
        _ => text.iter().take_while(|&&byte| byte == b' ').count(),
    }
}

impl Group {
    fn add(&mut self, characters: Vec<char>, bit: u32) {
        let empty = Place {
            fits: [0; 128],
            wide: 0,
            ends: 0,
        };
        self.places
            .resize(self.places.len().max(characters.len()), empty);
        for (place, &wanted) in self.places.iter_mut().zip(&characters) {
            match u8::try_from(wanted) {
                Ok(wanted @ ..128) => {
                    let fitting = ('\0'..).zip(&mut place.fits);
                    let fitting = fitting.filter(|(ascii, _)| Glyph::of(*ascii).reads_as(wanted));
                    fitting.for_each(|(_, set)| *set |= bit);
                }
                _ => place.wide |= bit,
            }
        }
        self.places[characters.len() - 1].ends |= bit;
        self.labels.push(characters);
    }

    /// Whether the line starts with a label of the set. Plain ASCII takes a look-up for each byte.
    #[inline(always)]
    fn starts(&self, line: &str, mut set: u32) -> bool {
        for (place, (here, &byte)) in self.places.iter().zip(line.as_bytes()).enumerate() {
            if !byte.is_ascii_graphic() || escapes::introduces(byte) {
                return self.reads(&line[place..], place, set);
            }
            set &= here.fits[usize::from(byte)];
            if set == 0 || (set & here.ends != 0 && self.has_ended(set, place, &line[place + 1..]))
            {
                return set != 0;
            }
        }
        false
    }

    /// Whether the line, with its escapes undone, starts with the rest of a label of the set.
    ///
    /// Where a character moves some labels on further than others, the set is split. A label is
    /// in one part only, so the line is read at most once for each.
    fn reads(&self, mut line: &str, mut place: usize, mut set: u32) -> bool {
        while let Some(plain) = line.chars().next().filter(|_| set != 0) {
            let Some(here) = self.places.get(place) else {
                break;
            };
            if scan::line_end_len(line.as_bytes()).is_some() {
                break;
            }
            let decoded = escapes::decode(line.as_bytes());
            let (character, len) = decoded.unwrap_or((plain, plain.len_utf8()));
            let rest = &line[len..];
            line = rest;
            let moved = match here.fits.get(character as usize) {
                Some(fits) => set & fits,
                None => self.fitting(character, place, set),
            };
            if self.has_ended(moved, place, rest) {
                return true;
            }
            let is_spelt = !character.is_ascii() && !Glyph::of(character).spellings.is_empty();
            if is_spelt && self.reads_spelt(character, rest, place, set & !moved) {
                return true;
            }
            if !is_blank(character) {
                (set, place) = (moved, place + 1);
            } else if moved != 0 && self.reads(rest, place + 1, moved) {
                return true;
            } else {
                set &= !moved;
            }
        }
        false
    }

    /// Whether a label of the set is whole at this place. `User::new` is a path, and no role.
    #[inline]
    fn has_ended(&self, set: u32, place: usize, rest: &str) -> bool {
        let ended = set & self.places[place].ends;
        ended != 0 && (ended & !self.roles != 0 || !rest.starts_with(':'))
    }

    /// The labels of the set in which this character outside ASCII may stand at the place.
    fn fitting(&self, character: char, place: usize, set: u32) -> u32 {
        let here = &self.places[place];
        let mut fitting = 0;
        for ascii in scan::bits(Glyph::of(character).singles) {
            fitting |= here.fits[ascii];
        }
        for label in scan::bits((set & here.wide).into()) {
            fitting |= u32::from(self.labels[label][place] == character) << label;
        }
        set & fitting
    }

    /// As [`Self::reads`], where the character stands for several of a label's.
    fn reads_spelt(&self, character: char, rest: &str, place: usize, mut set: u32) -> bool {
        Glyph::of(character).spellings.iter().any(|spelling| {
            let mut spelt = set;
            for (at, &byte) in (place..self.places.len()).zip(spelling) {
                spelt &= self.places[at].fits[usize::from(byte)];
                if self.has_ended(spelt, at, rest) {
                    return true;
                }
            }
            set &= !spelt;
            self.reads(rest, place + spelling.len(), spelt)
        })
    }
}
