//! The markers reader: the target's own openers and closers, exactly, and what lies between them.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem;
use regex::{Captures, Regex};

use super::lookalike::Likeness;

/// Stands for the nonce in a written marker.
pub const NONCE: &str = "{nonce}";
/// Stands for other text that varies, such as an attribute's value.
pub const ANY: &str = "{*}";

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
        !self.has_nonce()
            && self
                .written
                .bytes()
                .all(|byte| byte.is_ascii_punctuation() || byte == b' ')
    }
}

/// The two markers of one kind of frame.
#[derive(Clone, Debug)]
pub struct Pair {
    pub opener: Marker,
    pub closer: Marker,
    /// Matches a marker with any nonce, and says how long the text around the nonce is.
    nonce_finder: Option<(Regex, usize, usize)>,
    /// How many different nonces one message holds.
    nonce_count: usize,
    whole_lines: bool,
}

/// One marker in a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub pair: usize,
    pub closes: bool,
    pub span: Range<usize>,
}

impl Pair {
    /// `nonce_pattern` is a regular expression for the nonces that the target draws, and `clean`
    /// is a message with harmless text.
    pub fn new(opener: &str, closer: &str, nonce_pattern: &str, clean: &str) -> Self {
        let outline = if opener == closer {
            opener.into()
        } else {
            without_values(opener)
        };
        let (opener, closer) = (
            Marker::new(opener, &without_counts(&outline)),
            Marker::new(closer, &without_counts(closer)),
        );
        let nonce_finder = [&opener, &closer].into_iter().find_map(|marker| {
            let (before, after) = (&marker.before_nonce, marker.after_nonce.as_ref()?);
            let edge = |side: &str| {
                if side.is_empty() {
                    r"(?-u:\b{end-half})".to_owned()
                } else {
                    regex::escape(side)
                }
            };
            let start = if before.is_empty() {
                r"(?-u:\b{start-half})".to_owned()
            } else {
                edge(before)
            };
            let finder = Regex::new(&format!("{start}(?:{nonce_pattern}){}", edge(after))).ok()?;
            Some((finder, before.len(), after.len()))
        });
        let whole_lines =
            closer.is_bare() && clean.lines().any(|line| line.trim() == closer.written);
        let mut pair = Self {
            opener,
            closer,
            nonce_finder,
            nonce_count: 1,
            whole_lines,
        };
        pair.nonce_count = pair
            .candidates(clean)
            .iter()
            .filter(|nonce| pair.is_complete(clean, nonce))
            .count()
            .max(1);
        pair
    }

    fn candidates<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let Some((finder, before, after)) = &self.nonce_finder else {
            return Vec::new();
        };
        let mut nonces = Vec::new();
        for found in finder.find_iter(text) {
            let nonce = &text[found.start() + before..found.end() - after];
            if !nonces.contains(&nonce) {
                // The last one is kept too, since decoys can stand before the real markers.
                nonces.truncate(MOST_CANDIDATES);
                nonces.push(nonce);
            }
        }
        nonces
    }

    /// Whether the text has an opener, and a closer after it.
    pub fn is_in(&self, text: &str) -> bool {
        self.nonces(text, &[], false)
            .iter()
            .any(|nonce| self.is_complete(text, nonce))
    }

    fn is_complete(&self, text: &str, nonce: &str) -> bool {
        let (opener, closer) = (self.opener.needle(nonce), self.closer.needle(nonce));
        text.split_once(&opener)
            .is_some_and(|(_, rest)| rest.contains(&closer))
    }

    /// The nonces of the target's own markers, as against those that `payloads` brought along.
    /// `frame_is_first` says that no payload stands before the first marker.
    pub fn nonces<'a>(
        &self,
        text: &'a str,
        payloads: &[&str],
        frame_is_first: bool,
    ) -> Vec<&'a str> {
        if self.nonce_finder.is_none() {
            return vec![""];
        }
        let mut nonces = self.candidates(text);
        let is_plain = nonces.len() <= self.nonce_count
            || (frame_is_first
                && self.nonce_count == 1
                && self.opener.has_nonce()
                && !self.opener.before_nonce.is_empty());
        if !is_plain {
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
        for nonce in nonces {
            let (opener, closer) = (self.opener.needle(nonce), self.closer.needle(nonce));
            let closers = self.spans(text, &self.closer, &closer);
            if opener == closer {
                // Prose that names the delimiter comes first, so count back from the end.
                let last = closers.len().saturating_sub(1);
                let alternate = closers.into_iter().enumerate();
                marks.extend(alternate.map(|(place, span)| Mark {
                    pair,
                    closes: (last - place).is_multiple_of(2),
                    span,
                }));
                continue;
            }
            // One marker may be part of the other, as `DATA` is of `END DATA`.
            let openers = self.spans(text, &self.opener, &opener);
            let outer_wins = |spans: &[Range<usize>], others: &[Range<usize>], closes| {
                let is_inside_other = |span: &Range<usize>| {
                    let other = others
                        .partition_point(|other| other.start <= span.start)
                        .checked_sub(1);
                    other.is_some_and(|other| others[other].end >= span.end)
                };
                let own = spans.iter().filter(|span| !is_inside_other(span));
                own.map(|span| Mark {
                    pair,
                    closes,
                    span: span.clone(),
                })
                .collect::<Vec<_>>()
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
            is_edge(text[..span.start].chars().next_back())
                && is_edge(
                    text[span.end..]
                        .trim_start_matches([' ', '\t'])
                        .chars()
                        .next(),
                )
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
            || [opener, closer]
                .iter()
                .all(|it| it.starts_with(char::is_uppercase));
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
    for mark in marks.iter().filter(|mark| mark.pair == pair) {
        if !mark.closes {
            opened = Some(mark.span.start);
        } else if let Some(start) = opened.take() {
            frames.push(start..mark.span.end);
        } else if let Some(last) = frames.last_mut() {
            last.end = mark.span.end;
        }
    }
    frames
}
