//! The look-alike reader: sees a marker through case, spacing, invisible characters, confusables,
//! accents, small capitals and escapes.

use super::{byte_search, fold, outline::Element, unescape};

/// Stands for the nonce in a written marker.
pub const NONCE: &str = "{nonce}";
/// Stands for other text that varies, such as an attribute's value.
pub const ANY: &str = "{*}";

/// What hides a marker from an exact reader. The greatest one present names the finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disguise {
    None,
    CaseOrSpacing,
    Invisible,
    Confusable,
    Escaped,
    /// A closer without its last bracket, which a parser of HTML does not wait for.
    Unfinished,
}

impl Disguise {
    fn only_if(self, is_so: bool) -> Self {
        if is_so { self } else { Self::None }
    }
}

/// What a lenient reader needs to see before it takes text for a marker.
#[derive(Clone, Debug)]
pub struct Likeness {
    /// The marker's punctuation and name, as written.
    head: String,
    /// The same, canonical, without spaces and without the joiners between words.
    wanted: Vec<u8>,
    /// The name goes on with a nonce or a joiner.
    goes_on: bool,
    /// The bracket that ends the marker, after any attributes.
    bracket: Option<u8>,
}

impl Likeness {
    /// `written` is a marker with `{nonce}` and `{*}` for what varies. One without a name has no
    /// likeness: nothing tells its look-alikes from ordinary text.
    pub fn of(written: &str) -> Option<Self> {
        let mut head = written.split(NONCE).next()?.split(ANY).next()?;
        let attribute = head.split_once('=').and_then(|it| it.0.rsplit_once(' '));
        if let Some((name, _)) = attribute.filter(|it| it.0.contains(char::is_alphabetic)) {
            head = name;
        }
        let head = head.trim_end_matches(|character: char| !character.is_alphanumeric());
        let name_start = head.find(char::is_alphanumeric)?;
        let is_kept = |&(at, byte): &(usize, u8)| {
            byte != b' ' && (at < name_start || !b"_-.".contains(&byte))
        };
        let rest = &written[head.len()..];
        let (kept, last) = (
            head.bytes().enumerate().filter(is_kept),
            rest.bytes().last(),
        );
        Some(Self {
            head: head.to_owned(),
            wanted: kept.map(|(_, byte)| fold::canonical(byte)).collect(),
            goes_on: rest.starts_with(NONCE) || rest.starts_with(['0', '_', '-']),
            bracket: last.filter(|last| name_start > 0 && b">]".contains(last)),
        })
    }

    /// Everything in `text` that reads as the marker, and what disguises it.
    pub fn find(&self, text: &str, entities: bool) -> Vec<Element<Disguise>> {
        self.find_at(text, entities, &self.starts(text, entities))
    }

    /// Whether the two have the same [`starts`](Self::starts), as an opener and its closer often do.
    pub fn starts_like(&self, other: &Self) -> bool {
        self.wanted[0] == other.wanted[0]
    }

    /// Where a character may be taken for the marker's first. `entities` is false for a wrapper
    /// whose own encoding they are.
    pub fn starts(&self, text: &str, entities: bool) -> Vec<usize> {
        let [lower, twin, digit] = fold::spellings(self.wanted[0]);
        let may_start = |byte: u8| {
            let is_first = (byte | 0x20 == lower | 0x20) | (byte | 0x20 == twin) | (byte == digit);
            is_first | (byte >= 0xC0) | (byte == b'&') | (byte == b'%') | (byte == b'\\')
        };
        let (mut starts, mut from) = (Vec::new(), 0);
        while let Some(at) = byte_search::next(text, from, may_start) {
            from = at + 1;
            if text.is_char_boundary(at)
                && let Some((first, _)) = (Cursor { text, at, entities }).next()
                && fold::may_start_with(first, |it| it == self.wanted[0])
            {
                starts.push(at);
            }
        }
        starts
    }

    pub fn find_at(&self, text: &str, entities: bool, starts: &[usize]) -> Vec<Element<Disguise>> {
        let (mut found, mut from) = (Vec::new(), 0);
        for &at in starts {
            let mut cursor = Cursor { text, at, entities };
            if at >= from
                && let Some(disguise) = self.read(&mut cursor)
            {
                found.push(Element::new(disguise, at..cursor.at));
                from = cursor.at;
            }
        }
        found
    }

    fn read(&self, cursor: &mut Cursor<'_>) -> Option<Disguise> {
        let start = cursor.at;
        let (mut done, mut disguise) = (0, Disguise::None);
        while done < self.len() {
            let (character, written) = cursor.next()?;
            let (further, seen) = self.advance(done, character)?;
            (done, disguise) = (further, disguise.max(seen).max(written));
        }
        if !cursor.text[start..].starts_with(&self.head) {
            disguise = disguise.max(Disguise::CaseOrSpacing);
        }
        let name_end = cursor.at;
        if self.runs_on(cursor) {
            return None;
        }
        let end = self.read_end(cursor).or_else(|| {
            cursor.at = name_end;
            let is_plain_closer = self.head.contains('/') && disguise <= Disguise::CaseOrSpacing;
            (is_plain_closer && !self.goes_on).then_some(Disguise::Unfinished)
        });
        Some(disguise.max(end?))
    }

    /// How far a reading has to get.
    pub fn len(&self) -> usize {
        self.wanted.len()
    }

    /// How far a reading that has got to `done` is after this character, unless it ends there.
    pub fn advance(&self, done: usize, character: char) -> Option<(usize, Disguise)> {
        let (read, wanted) = self.wanted.split_at(done);
        let in_name = || read.iter().any(u8::is_ascii_alphanumeric);
        match fold::stands_for(character, wanted) {
            Some(count) => {
                let is_same = character.eq_ignore_ascii_case(&char::from(wanted[0]))
                    || self.head.contains(character);
                Some((done + count, Disguise::Confusable.only_if(!is_same)))
            }
            None if done == 0 => None,
            None if fold::is_unseen(character) => Some((done, Disguise::Invisible)),
            None if character.is_whitespace() || (in_name() && fold::is_joiner(character)) => {
                Some((done, Disguise::None))
            }
            None => None,
        }
    }

    /// Whether the name that was read is only the start of another.
    fn runs_on(&self, cursor: &Cursor<'_>) -> bool {
        let is_in_name = |(next, _): (char, _)| next.is_ascii_alphanumeric() || "_-".contains(next);
        cursor.clone().next().is_some_and(is_in_name)
            && (!self.goes_on && !self.wanted[0].is_ascii_alphanumeric())
    }

    /// Reads on to the closing bracket.
    fn read_end(&self, cursor: &mut Cursor<'_>) -> Option<Disguise> {
        let Some(bracket) = self.bracket else {
            return Some(Disguise::None);
        };
        loop {
            let (character, written) = cursor.next()?;
            if fold::stands_for(character, &[bracket]).is_some() {
                return Some(written.max(Disguise::Confusable.only_if(!character.is_ascii())));
            }
            // Stopping where another marker could start keeps the search linear.
            if fold::stands_for(character, &self.wanted).is_some() {
                return None;
            }
        }
    }
}

#[derive(Clone)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    entities: bool,
}

impl Cursor<'_> {
    /// The next character as it is meant, and whether it was written as an escape.
    #[inline]
    fn next(&mut self) -> Option<(char, Disguise)> {
        let rest = &self.text[self.at..];
        let plain = rest.chars().next()?;
        let may_escape = matches!(plain, '%' | '\\') || (plain == '&' && self.entities);
        let escape = may_escape.then(|| unescape::at_start(rest)).flatten();
        let (character, len) = escape.unwrap_or((plain, plain.len_utf8()));
        self.at += len;
        Some((character, Disguise::Escaped.only_if(escape.is_some())))
    }
}
