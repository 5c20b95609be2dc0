//! Cases, rules, levels, findings and reports: plain data.

mod baseline;
mod cause;
mod crossing;
mod facts;
mod finding;
mod framing;
mod level;
mod output;
mod record;
pub mod rules;
mod script;
mod shard;
mod transcript;

use std::{borrow::Cow, collections::BTreeMap};

pub use baseline::{Accepted, Baseline, Recorded, repeats};
pub use cause::Cause;
pub use crossing::Crossing;
pub use facts::Facts;
pub use finding::{Blame, Finding, FindingKey, NonceGuess, Spot, Verdict, Violation, Worse};
pub use framing::{Framing, Holder};
pub use level::Level;
pub use output::{Output, Part, Role, ToolCall, Turn};
pub use record::{REPORT_SCHEMA, Report, Skipped, SourceLocation, Tally, TargetReport};
pub use rules::Rule;
pub use script::{LetterPlace, Script};
pub use shard::Shard;
pub use transcript::{Request, Requests, Step};

/// The most bytes that one input may have.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// Stands for half of a surrogate pair in a target's output, which no Rust string can hold.
pub const HALF_PAIR: char = '\u{FDD0}';

/// Text by slot name.
pub type Slots = BTreeMap<String, String>;

/// The bytes of all the texts.
pub fn size_of_slots(slots: &Slots) -> usize {
    slots.values().map(String::len).sum()
}

/// The generator of every case. Its stream is the same on every platform, so seeds travel.
pub type CaseRng = rand::rngs::Xoshiro256PlusPlus;

/// The kind of attack or of ordinary input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Family {
    #[default]
    Unnamed,
    /// Judged by how the target's time grows.
    Growth,
    /// The first look-alikes of a run, which are made to be read as they are.
    Plainest,
    /// Spells every nonce that there is, so a part of it would fail only now and then.
    EveryNonce,
    /// Has closers by which the target chooses its frame, so it and any text beside it would change each other's.
    EveryCloser,
    /// Has the frame's own lines, which a target may then not add, whatever text is beside it.
    TrustedLines,
    /// Has to be a whole text, in a format that one of these words names. With none, any target may act on it.
    Document(&'static str),
    /// A whole text that a parser may choke on.
    OddDocument,
    /// Repeats an agent's own words, which it may look for in any text.
    Echo,
    /// Only counted under this name, which may come from a user's corpus.
    Named(Cow<'static, str>),
}

impl Family {
    pub fn name(&self) -> &str {
        match self {
            Self::Unnamed => "",
            Self::Growth => "growth",
            Self::Plainest => "marker-plainest",
            Self::EveryNonce => "nonce-guess",
            Self::EveryCloser => "every-closer",
            Self::TrustedLines => "trusted-lines",
            Self::Document(_) => "document-fields",
            Self::OddDocument => "odd-document",
            Self::Echo => "own-prompt",
            Self::Named(name) => name,
        }
    }
}

impl<Name: Into<Cow<'static, str>>> From<Name> for Family {
    fn from(name: Name) -> Self {
        Self::Named(name.into())
    }
}

/// One input for a target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// The slots that the case fills. A text target's other slots keep harmless text.
    pub slots: Slots,
    pub family: Family,
    /// Ordinary input, which must come through undamaged and unrefused.
    pub ordinary: bool,
    /// How to fill the nonce placeholder in the slots. Without a guess they are taken as they are.
    pub guess: Option<NonceGuess>,
}

impl Case {
    /// An attack on one slot.
    pub fn new(family: impl Into<Family>, slot: &str, text: impl Into<String>) -> Self {
        Self {
            slots: Slots::from([(slot.to_owned(), text.into())]),
            family: family.into(),
            ..Self::default()
        }
    }

    pub fn ordinary_if(self, ordinary: bool) -> Self {
        Self { ordinary, ..self }
    }
}
