//! What a target's messages look like under harmless text: the outline that every case must keep.

use std::ops::Range;

use base64::{Engine, engine::general_purpose};
use memchr::memmem::Finder;
use regex::Regex;

use super::{
    hidden::Passes,
    lines::{self, Label, Labelled, Row},
    markdown::{BlockKind, Parsed},
    markers::{Mark, Pair},
    outline::Element,
    records::Record,
    turns::Conversation,
};
use crate::case::Cause;

/// What is known about a frame beyond what a sample shows.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// Openers and closers, in place of those that probes would show.
    pub markers: Option<Vec<(String, String)>>,
    pub labels: Vec<String>,
    pub heading_depth: Option<u8>,
    /// Every slot is meant to lie between markers, even one that is kept to a single line.
    pub all_framed: bool,
    /// Role lines such as `System:` count as forgeries, though the frame has none of its own.
    pub guards_roles: bool,
}

/// What a target does to the text of one slot, on purpose.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Behaviour {
    /// The text shows in the message at all.
    pub is_shown: bool,
    /// A sentence comes through, as against a name with all but a few characters removed.
    pub is_free_text: bool,
    /// A line feed stays one.
    pub keeps_lines: bool,
    /// Spaces and tabs stay as they are.
    pub keeps_spaces: bool,
    /// What is put before each further line.
    pub line_prefix: Option<String>,
    pub encodings: Vec<Encoding>,
    /// Longer text, in bytes, may be cut.
    pub cap: Option<usize>,
    /// How many characters a cut keeps of the text's end.
    pub tail: Option<usize>,
    pub fills: Vec<Fill>,
    /// The tags after which the rest of the text is dropped.
    pub erasers: Vec<String>,
    pub passes: Passes,
}

/// A placeholder that the target fills even where payload spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fill {
    pub placeholder: String,
    /// What a probe got for it.
    pub value: String,
    pub cause: Cause,
}

impl Behaviour {
    /// Whether each line is marked as a quote, which no one does by accident.
    pub fn quotes_lines(&self) -> bool {
        (self.line_prefix.as_ref()).is_some_and(|it| it.starts_with(['>', '|']))
    }

    /// The encoding that leaves no word of the slot readable, if there is one.
    pub fn opaque_encoding(&self) -> Option<Encoding> {
        let mut encodings = self.encodings.iter().copied();
        encodings.find(|encoding| Encoding::OPAQUE.contains(encoding))
    }
}

/// A reversible way to write a slot's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Entities,
    Json,
    Backslashes,
    Percent,
    Base64,
    Base64Url,
    Hex,
}

impl Encoding {
    /// Those that leave no word readable.
    pub const OPAQUE: [Self; 3] = [Self::Base64, Self::Base64Url, Self::Hex];

    /// The text in an opaque encoding, without padding.
    pub fn hide(self, text: &str) -> Option<String> {
        match self {
            Self::Base64 => Some(general_purpose::STANDARD_NO_PAD.encode(text)),
            Self::Base64Url => Some(general_purpose::URL_SAFE_NO_PAD.encode(text)),
            Self::Hex => Some(hex::encode(text.as_bytes())),
            _ => None,
        }
    }
}

/// What holds a slot's text. If it shows in several places, the weakest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Among the frame's own lines.
    Open,
    Quotes,
    Fence,
    /// In JSON that stands among other text.
    JsonValue,
    Markers,
    /// Alone in a turn or in a string of a JSON message, opaquely encoded, or not shown at all.
    Apart,
}

/// What it means that no markers hold a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// A divider, a record or a tool's turn holds it instead.
    Held,
    /// That depends on what else the message has.
    #[default]
    Plain,
    /// In another shape the same input does get markers.
    BareShape,
    InSystemTurn,
}

/// One input of a target, and where its text goes.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub behaviour: Behaviour,
    pub place: Place,
    pub exposure: Exposure,
    /// The records that hold it, by their places in [`Frame::records`].
    pub records: Vec<usize>,
    /// Where it stands in the sample.
    pub(super) spans: Vec<Range<usize>>,
    /// Whether markdown in the slot's text is read together with the frame's.
    pub(super) meets_markdown: bool,
    /// The pairs whose markers hold the slot: those with a nonce, if there are any.
    pub(super) guards: Vec<usize>,
    /// For each place where it shows, how many markers stand before it.
    pub(super) cells: Vec<usize>,
    /// The frame's text just before the slot, and the character that ends its quotes or its opener.
    pub enclosure: Option<(String, char)>,
    /// The start of the slot's line, if that is a row of a list, a table or a chat.
    pub row: Option<Row>,
}

impl Slot {
    pub fn is_in_record(&self) -> bool {
        !self.records.is_empty()
    }

    pub fn uses(&self, encoding: Encoding) -> bool {
        self.behaviour.encodings.contains(&encoding)
    }
}

/// JSON that holds payload.
#[derive(Clone, Debug)]
pub struct JsonFrame {
    pub keys: Vec<String>,
    pub(super) site: JsonSite,
}

#[derive(Clone, Debug)]
pub(super) enum JsonSite {
    /// The whole message. The strings at these places mix payload with a frame of their own.
    Whole(Vec<String>),
    /// It starts after this text.
    After(String),
}

/// A line that is neither markdown nor a marker, and that divides the message.
#[derive(Clone, Debug)]
pub struct PlainDivider {
    /// The line, with something for whatever varies.
    pub line: String,
    pub(super) pattern: Regex,
    /// Where it stands in the sample.
    pub(super) usual: Vec<Element<()>>,
    /// The slots that nothing else sets apart from it.
    pub(super) slots: Vec<usize>,
    pub cause: Cause,
}

impl PlainDivider {
    pub(super) fn find(&self, text: &str) -> Vec<Element<()>> {
        lines::lines_like(&self.pattern, text)
    }
}

/// Some of the frame's own words, or one slot's harmless text.
#[derive(Clone, Debug)]
pub(super) struct TrustedLine {
    pub text: String,
    pub finder: Finder<'static>,
    /// How far it is indented, if it starts a line.
    pub indentation: Option<usize>,
    /// It is too short, or too much of a marker, to be missed.
    pub may_go: bool,
    /// The slots on its line, with which it may come and go.
    pub slots: Vec<usize>,
}

/// The outline of a target's messages.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub pairs: Vec<Pair>,
    pub labels: Vec<Label>,
    /// Top-level headings and rules, each with the fixed start of its line.
    pub dividers: Vec<Element<(BlockKind, String)>>,
    /// The deepest heading level that belongs to the frame.
    pub heading_depth: Option<u8>,
    pub plain_dividers: Vec<PlainDivider>,
    pub json: Option<JsonFrame>,
    pub records: Vec<Record>,
    pub conversation: Option<Conversation>,
    pub slots: Vec<Slot>,
    /// The words of the program that are no part of its frame: see [`own_words`](super::own_words).
    pub own_words: Vec<String>,
    /// The other frames that the target gives to long text.
    pub long_forms: Vec<Frame>,
    pub(super) all_framed: bool,
    /// The pairs whose frames hold no heading of the target's, so that markdown in them is data.
    pub(super) opaque_pairs: Vec<usize>,
    pub(super) usual: Outline,
}

/// What the readers see in the sample.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub text: String,
    /// All that a model is shown, unless the message is turns.
    pub shown: String,
    pub marks: Vec<Mark>,
    pub lookalikes: Vec<Element<Cause>>,
    pub labels: Vec<Labelled>,
    /// Those with the most fixed text come first, and so claim their lines first.
    pub dividers_by_length: Vec<Element<(BlockKind, String)>>,
    pub minor_headings: Vec<Element<Cause>>,
    /// The last words of the frame, if they come after every slot and outside code and HTML.
    pub ending: Option<String>,
    pub trusted: Vec<TrustedLine>,
    pub markdown: Parsed,
}

impl Frame {
    /// The lines of its own that every message must have.
    pub fn lines_due(&self) -> impl Iterator<Item = &str> {
        let due = (self.usual.trusted.iter()).filter(|it| !it.may_go && it.slots.is_empty());
        due.map(|it| it.text.as_str())
    }
}
