//! The markers reader: the target's own openers and closers, exactly, and what lies between them.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem;
use regex::{Captures, Regex};

pub use super::lookalike::{ANY, NONCE};
use super::{enclosures::STRING, lookalike::Likeness, outline::Element};
use crate::case::Cause;

/// More decoys than this are not weighed against each other.
const MOST_CANDIDATES: usize = 16;

/// An opener or a closer.
#[derive(Clone, Debug)]
pub struct Marker {
    /// With [`NONCE`] and [`ANY`] for what varies.
    pub written: String,
    pub likeness: Option<Likeness>,
    /// The stretch that identifies the marker: the one with the nonce, or else the first.
    before_nonce: String,
    after_nonce: Option<String>,
    /// Finds `before_nonce`.
    finder: memmem::Finder<'static>,
}

impl Marker {
    /// `outline` is `written`, with [`ANY`] for all that need not be the same each time.
    fn new(written: &str, outline: &str) -> Self {
        let stretches = || outline.split(ANY).filter(|stretch| !stretch.is_empty());
        let stretch = stretches()
            .find(|stretch| stretch.contains(NONCE))
            .or(stretches().next())
            .unwrap_or(written);
        let mut around = stretch.split(NONCE);
        let before_nonce = around.next().unwrap_or_default();
        Self {
            finder: memmem::Finder::new(before_nonce).into_owned(),
            written: written.to_owned(),
            likeness: Likeness::of(written),
            before_nonce: before_nonce.to_owned(),
            after_nonce: around.next().map(str::to_owned),
        }
    }

    pub fn has_nonce(&self) -> bool {
        self.after_nonce.is_some()
    }

    /// The whole marker, with this nonce and with something for whatever else varies.
    pub fn spelt(&self, nonce: &str) -> String {
        self.written.replace(NONCE, nonce).replace(ANY, "a")
    }

    /// The bytes that an exact reader looks for.
    pub fn needle(&self, nonce: &str) -> String {
        match &self.after_nonce {
            Some(after) => [&self.before_nonce, nonce, after].concat(),
            None => self.before_nonce.clone(),
        }
    }

    /// Each place of `needle`, which is this marker's with some nonce.
    fn places(&self, text: &str, needle: &str) -> Vec<Range<usize>> {
        let (bytes, span) = (text.as_bytes(), |start| start..start + needle.len());
        if self.before_nonce.len() < 2 {
            return memmem::find_iter(bytes, needle).map(span).collect();
        }
        // Making a finder for each nonce would take longer than the search.
        let (mut places, mut from) = (Vec::new(), 0);
        while let Some(start) = self.finder.find(&bytes[from..]).map(|offset| from + offset) {
            from = start + 1;
            if bytes[start..].starts_with(needle.as_bytes()) {
                places.push(span(start));
                from = start + needle.len();
            }
        }
        places
    }

    /// A marker of punctuation alone, such as `-----`, means something only as a whole line.
    fn is_bare(&self) -> bool {
        let is_mark = |byte: u8| byte.is_ascii_punctuation() || byte == b' ';
        !self.has_nonce() && self.written.bytes().all(is_mark)
    }

    fn nonce_finder(&self, nonce: &str) -> Option<NonceFinder> {
        let start = match &*self.before_nonce {
            "" => r"(?-u:\b{start-half})",
            _ => "^",
        };
        let after = self.after_nonce.as_ref()?;
        let end = match &**after {
            "" => r"(?-u:\b{end-half})",
            text => &regex::escape(text),
        };
        Some(NonceFinder {
            before: self.finder.clone(),
            rest: Regex::new(&format!("{start}(?:{nonce}){end}")).ok()?,
            after: after.len(),
        })
    }
}

/// Finds one marker with any nonce.
#[derive(Clone, Debug)]
struct NonceFinder {
    before: memmem::Finder<'static>,
    /// The nonce and what follows it. Tied to the end of `before`, it needs no search backwards.
    rest: Regex,
    /// How many bytes follow the nonce.
    after: usize,
}

impl NonceFinder {
    /// The first nonce from `from` on, and the end of its marker.
    fn next<'a>(&self, text: &'a str, mut from: usize) -> Option<(&'a str, usize)> {
        let (start, found) = match self.before.needle().len() {
            0 => (0, self.rest.find_at(text, from)?),
            len => loop {
                let at = from + self.before.find(&text.as_bytes()[from..])?;
                match self.rest.find(&text[at + len..]) {
                    Some(found) => break (at + len, found),
                    None => from = at + 1,
                }
            },
        };
        let nonce = &found.as_str()[..found.len() - self.after];
        (start + found.end() > from).then_some((nonce, start + found.end()))
    }
}

/// The two markers of one kind of frame.
#[derive(Clone, Debug)]
pub struct Pair {
    pub opener: Marker,
    pub closer: Marker,
    nonce_finder: Option<NonceFinder>,
    /// How many different nonces one message holds.
    nonce_count: usize,
    whole_lines: bool,
}

/// One marker in a message.
pub type Mark = Element<Side>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    pub pair: usize,
    pub closes: bool,
}

impl Pair {
    /// `nonce_pattern` is a regular expression for the nonces that the target draws, and `clean`
    /// is a message with harmless text.
    pub fn new(opener: &str, closer: &str, nonce_pattern: &str, clean: &str) -> Self {
        let outline = (opener != closer).then(|| without_values(opener));
        let outline = without_counts(outline.as_deref().unwrap_or(opener));
        let opener = Marker::new(opener, &without_serial(&outline, closer));
        let closer = Marker::new(closer, &without_counts(closer));
        let is_line = clean.lines().any(|line| line.trim() == closer.written);
        let mut pair = Self {
            nonce_finder: [&opener, &closer]
                .iter()
                .find_map(|it| it.nonce_finder(nonce_pattern)),
            nonce_count: 1,
            whole_lines: closer.is_bare() && is_line,
            opener,
            closer,
        };
        let nonces = pair.candidates(clean).into_iter();
        pair.nonce_count = nonces
            .filter(|it| pair.is_complete(clean, it))
            .count()
            .max(1);
        pair
    }

    fn all_nonces<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let (nonce, end) = self.nonce_finder.as_ref()?.next(text, from)?;
            from = end;
            Some(nonce)
        })
    }

    fn candidates<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut nonces = Vec::new();
        for nonce in self.all_nonces(text) {
            if !nonces.contains(&nonce) {
                // The last one is kept too, since decoys can stand before the real markers.
                nonces.truncate(MOST_CANDIDATES);
                nonces.push(nonce);
            }
        }
        nonces
    }

    /// Where `long` ends its frame in the closer's words and some more, such as a note of a cut, only
    /// those words count from now on.
    pub fn learn_longer_closer(&mut self, long: &str, clean: &str) {
        let written = &self.closer.written;
        let words = written.trim_end_matches(|it: char| !it.is_alphanumeric());
        let goes_on = |line: &str| {
            let rest = line
                .strip_prefix(words)
                .filter(|_| !line.contains(written) && !clean.contains(line));
            rest.is_some_and(|it| {
                it.starts_with([',', ';', ':', ' ']) && it.contains(char::is_alphabetic)
            })
        };
        if words.contains(char::is_alphabetic) && long.lines().any(goes_on) {
            self.closer = Marker::new(written, &[words, ANY].concat());
        }
    }

    /// Whether the text has an opener, and a closer after it.
    pub fn is_in(&self, text: &str) -> bool {
        let nonces = self.nonces(text, &[], false);
        nonces.iter().any(|nonce| self.is_complete(text, nonce))
    }

    fn is_complete(&self, text: &str, nonce: &str) -> bool {
        let (opener, closer) = (self.opener.needle(nonce), self.closer.needle(nonce));
        text.split_once(&opener)
            .is_some_and(|(_, rest)| rest.contains(&closer))
    }

    /// The nonces of the target's own markers, as against those that `payloads` brought along.
    /// `is_first` says that no payload stands before this pair's first marker.
    pub fn nonces<'a>(&self, text: &'a str, payloads: &[&str], is_first: bool) -> Vec<&'a str> {
        let leads = is_first && self.opener.has_nonce() && !self.opener.before_nonce.is_empty();
        if self.nonce_finder.is_none() {
            return vec![""];
        } else if leads && self.nonce_count == 1 {
            return Vec::from_iter(self.all_nonces(text).next());
        }
        let mut nonces = self.candidates(text);
        if nonces.len() > self.nonce_count {
            nonces.reverse();
            let is_brought = |nonce: &str| payloads.iter().any(|payload| payload.contains(nonce));
            nonces.sort_by_cached_key(|nonce| (!self.is_complete(text, nonce), is_brought(nonce)));
        }
        nonces.truncate(self.nonce_count);
        nonces
    }

    /// Adds this pair's markers in `text` to `marks`.
    pub fn scan(&self, pair: usize, text: &str, nonces: &[&str], marks: &mut Vec<Mark>) {
        let first = marks.len();
        let mark = |closes, span| Mark::new(Side { pair, closes }, span);
        for nonce in nonces {
            let (opener, closer) = (self.opener.needle(nonce), self.closer.needle(nonce));
            let closers = self.spans(text, &self.closer, &closer);
            if opener == closer {
                // Prose that names the delimiter comes first, so count back from the end.
                let last = closers.len().saturating_sub(1);
                let alternate = closers.into_iter().enumerate();
                marks.extend(alternate.map(|(at, span)| mark((last - at).is_multiple_of(2), span)));
                continue;
            }
            // One marker may be part of the other, as `DATA` is of `END DATA`.
            let openers = self.spans(text, &self.opener, &opener);
            let outer_wins = |spans: &[Range<usize>], others: &[Range<usize>], closes| {
                let is_inside_other = |span: &Range<usize>| {
                    let earlier = &others[..others.partition_point(|it| it.start <= span.start)];
                    earlier.last().is_some_and(|other| other.end >= span.end)
                };
                let own = spans.iter().filter(|span| !is_inside_other(span));
                Vec::from_iter(own.map(|span| mark(closes, span.clone())))
            };
            marks.extend(outer_wins(&openers, &closers, false));
            marks.extend(outer_wins(&closers, &openers, true));
        }
        marks[first..].sort_by_key(|mark| mark.span.start);
        marks.dedup();
    }

    fn spans(&self, text: &str, marker: &Marker, needle: &str) -> Vec<Range<usize>> {
        let is_edge = |side: Option<char>| side.is_none_or(|side| side == '\n' || side == '\r');
        let is_whole_line = |span: &Range<usize>| {
            let after = text[span.end..].trim_start_matches([' ', '\t']);
            is_edge(text[..span.start].chars().next_back()) && is_edge(after.chars().next())
        };
        // A nonce that ends its marker must not be the start of a longer one.
        let ends_in_nonce = marker.after_nonce.as_deref() == Some("");
        let runs_on = |span: &Range<usize>| {
            ends_in_nonce && text[span.end..].starts_with(|next: char| next.is_ascii_digit())
        };
        let mut spans = marker.places(text, needle);
        spans.retain(|span| {
            !needle.is_empty() && !runs_on(span) && (!self.whole_lines || is_whole_line(span))
        });
        spans
    }

    /// Whether the closer is as much the start of what follows, as `---` or `=== Task ===` is.
    pub fn is_divider(&self) -> bool {
        static ENDING: LazyLock<Regex> =
            LazyLock::new(|| super::pattern(r#"(?i)[/"'`]|end|close|stop|finish|done|over"#));
        let (opener, closer) = (&self.opener.written, &self.closer.written);
        let is_alike = opener.chars().next() == closer.chars().next()
            || (opener.starts_with(char::is_uppercase) && closer.starts_with(char::is_uppercase));
        is_alike && !self.closer.has_nonce() && !ENDING.is_match(closer)
    }

    pub fn is_symmetric(&self) -> bool {
        self.opener.needle("") == self.closer.needle("")
    }
}

/// An attribute such as `lines="1"` may differ under attack, though it was the same in each probe.
fn without_values(opener: &str) -> Cow<'_, str> {
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| super::pattern(r#"\b=(?:"[^"]*"|'[^']*'|[\w{][^\s>\]]*)"#));
    VALUE.replace_all(opener, |value: &Captures<'_>| match &value[0] {
        // More attributes may follow it.
        kept if kept.contains(NONCE) && kept.ends_with('"') => format!("{kept}{ANY}"),
        kept if kept.contains(NONCE) => kept.to_owned(),
        _ => format!("={ANY}"),
    })
}

/// An opener such as `[page 2]` may come again with another number, if the closer has none.
fn without_serial<'a>(opener: &'a str, closer: &str) -> Cow<'a, str> {
    static SERIAL: LazyLock<Regex> =
        LazyLock::new(|| super::pattern(r"^([^\w\s]+[A-Za-z]{3,} #?)[0-9]{1,3}(\W+)$"));
    match closer.contains(|it: char| it.is_ascii_digit()) {
        true => opener.into(),
        false => SERIAL.replace(opener, |it: &Captures<'_>| [&it[1], ANY, &it[2]].concat()),
    }
}

/// A count such as `1 line` may differ under attack too.
pub fn without_counts(marker: &str) -> Cow<'_, str> {
    static COUNT: LazyLock<Regex> =
        LazyLock::new(|| super::pattern(r"\b[0-9]+ (?:line|word|item|token|row|paragraph)s?\b"));
    COUNT.replace_all(marker, ANY)
}

/// Each frame of the pair, from the start of its opener to the end of its closer.
///
/// Prose may spell a marker, so a frame ends at the last closer before the next opener.
pub fn frames(marks: &[Mark], pair: usize) -> Vec<Range<usize>> {
    let mut frames: Vec<Range<usize>> = Vec::new();
    let mut opened = None;
    for mark in marks.iter().filter(|mark| mark.key.pair == pair) {
        if !mark.key.closes {
            opened = Some(mark.span.start);
        } else if let Some(start) = opened.take() {
            frames.push(start..mark.span.end);
        } else if let Some(last) = frames.last_mut() {
            last.end = mark.span.end;
        }
    }
    frames
}

/// Takes out the markers in a JSON string, or behind a backslash that the target put there, if the
/// `usual` number is left without them.
pub fn take_shielded(
    marks: &mut Vec<Mark>,
    usual: usize,
    text: &str,
    is_json: bool,
    is_escaped: bool,
) -> Vec<(Mark, Cause)> {
    if marks.len() <= usual {
        return Vec::new();
    }
    let strings = STRING.find_iter(if is_json { text } else { "" });
    let strings = Vec::from_iter(strings.map(|it| it.range()));
    let shield = |Mark { span, .. }: &Mark| {
        let string = strings.get(strings.partition_point(|it| it.end < span.end));
        let is_behind = is_escaped && text[..span.start].ends_with('\\');
        match string.is_some_and(|string| string.start < span.start) {
            true => Some(Cause::InJsonString),
            false => is_behind.then_some(Cause::BehindBackslash),
        }
    };
    let with_shield = |mark: &Mark| Some((mark.clone(), shield(mark)?));
    let shielded = Vec::from_iter(marks.iter().filter_map(with_shield));
    if marks.len() - shielded.len() < usual {
        return Vec::new();
    }
    marks.retain(|mark| shield(mark).is_none());
    shielded
}
