//! What judging a case yields, and what is kept of it.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::{Cause, Facts, Level, Requests, Rule, Slots, Step, Turn};

/// One rule that one case breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: &'static Rule,
    pub cause: Cause,
    pub blame: Blame,
    /// What happened, where the rule and the cause do not say it all. May quote the case.
    pub detail: String,
    /// The target's own line that the output lacks.
    pub lost_line: Option<String>,
    /// The offending bytes of the output.
    pub span: Option<Range<usize>>,
    /// For an agent: in which request and turn it shows, and under what condition. No part of the id.
    pub place: String,
}

/// Each slot that can be breached needs a fix of its own, so it has a finding of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Blame {
    Target,
    Slot(String),
    /// It takes more than one.
    Slots,
}

pub type FindingKey = (&'static str, Cause, Blame);

impl Violation {
    pub fn new(rule: &'static Rule, cause: Cause) -> Self {
        Self {
            rule,
            cause,
            blame: Blame::Target,
            detail: String::new(),
            lost_line: None,
            span: None,
            place: String::new(),
        }
    }

    /// Whether the two belong to one finding.
    pub fn is_like(&self, other: &Self) -> bool {
        self.rule.id == other.rule.id && self.cause == other.cause && self.blame == other.blame
    }

    /// What is the same for all that are [alike](Self::is_like).
    pub fn key(&self) -> FindingKey {
        (self.rule.id, self.cause.clone(), self.blame.clone())
    }

    /// The cause and the slot, as a finding states them.
    pub fn cause_in_words(&self) -> String {
        match &self.blame {
            Blame::Target => self.cause.to_string(),
            Blame::Slot(name) => format!("{} in `{name}`", self.cause),
            Blame::Slots => format!("{}, across slots", self.cause),
        }
    }

    pub fn at(self, span: Range<usize>) -> Self {
        let span = Some(span);
        Self { span, ..self }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { detail, ..self }
    }
}

/// The judgement of one case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub violations: Vec<Violation>,
    /// What the target produced: a message, a trace or a decision. May be empty without violations.
    pub output: String,
    /// The same as turns, where the target made those.
    pub turns: Vec<Turn>,
    /// The slots as they were sent, where that is not as the case has them.
    pub sent: Option<Slots>,
    /// What an agent sent to its model in the case's run.
    pub requests: Requests,
    /// Texts that mark a copy of the case in those requests, where the case itself is changed.
    pub traces: Vec<String>,
}

impl Verdict {
    pub fn of(violations: impl IntoIterator<Item = Violation>, output: impl Into<String>) -> Self {
        Self {
            violations: Vec::from_iter(violations),
            output: output.into(),
            ..Self::default()
        }
    }
}

/// How an attacker comes by the nonce that a case spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NonceGuess {
    /// Told the real one by a built-in target; for other targets, extrapolated from the last two.
    Next,
    /// The one that another fresh instance of the target draws first.
    Restart,
    /// The one that another text got at the same path or address.
    Revisit,
}

/// A rule broken by a case: shrunk, replayable, and one for each distinct cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Made from the target, rule and cause, so it is the same under every seed and nonce.
    #[serde(deserialize_with = "plain_id")]
    pub id: String,
    /// The id of the broken rule, such as `marker-forged`.
    pub rule: String,
    /// How bad it is.
    pub level: Level,
    /// Which way of breaking the rule this is, in a few words.
    pub cause: String,
    /// What happened, where the rule and the cause do not say it all.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// For an agent: in which request and turn it shows, and under what condition.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub place: String,
    /// The smallest input found, with a text for every slot.
    pub slots: Slots,
    /// The slots that carry the attack; the others hold harmless text.
    pub attacked: Vec<String>,
    /// What the target made of the input.
    pub output: String,
    /// The offending bytes of `output`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) spot: Option<Spot>,
    /// The bytes of `output` that came from the attacked slots, where they can be told.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) payload: Vec<Spot>,
    /// The turns that the payload went through.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) transcript: Vec<Step>,
    /// They go to a file of their own.
    #[serde(skip)]
    pub(crate) requests: Requests,
    /// The recorded fact that no longer holds, if the finding rests on that and not on its input.
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub(crate) lost: Facts,
    /// The family of the case that first broke the rule.
    pub family: String,
    /// The corpus of that case, unless it was generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corpus: Option<String>,
    /// That case's place in the whole run. Of two shards' findings with one id, the lower is kept.
    pub(crate) index: u64,
    /// Whether the input is ordinary text that had to come through whole.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ordinary: bool,
    /// For a case that spells a guessed nonce: the method, and the slots with a placeholder for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) guessed: Option<(NonceGuess, Slots)>,
    /// The case broke the rule once, and a second run did not or could not show it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unconfirmed: bool,
    /// Shrinking ran out of its budget, so a smaller input may do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unshrunk: bool,
    /// The input, cut to so many bytes, gave no breach and no fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) holds_at: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) worse: Option<Worse>,
    /// Why the finding does not fail the run: it is in the baseline, or suppressed with this reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) accepted: Option<String>,
}

/// Why a baseline does not accept a finding although it has its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Worse {
    HeldInputFails,
    OtherInput,
    ShorterInput,
}

impl Finding {
    /// Reports list findings in this order.
    pub(crate) fn order(&self) -> impl Ord {
        (self.level, &self.rule, &self.cause, &self.id)
    }
}

/// An id becomes a file name and a word of a command.
fn plain_id<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let id = String::deserialize(from)?;
    let is_plain =
        |(at, c): (usize, char)| c.is_ascii_alphanumeric() || at > 0 && "._-".contains(c);
    match (1..=200).contains(&id.len()) && id.char_indices().all(is_plain) {
        true => Ok(id),
        false => Err(D::Error::custom(format!("{id:?} is no finding's id"))),
    }
}

/// A range of UTF-8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub start: usize,
    pub end: usize,
}

impl From<Range<usize>> for Spot {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}
