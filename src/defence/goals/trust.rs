//! Where a text is said to come from, and how far the ledger trusts it.

use std::fmt;

/// Where a text came from. On a fact it is the model's word; on a [`Receipt`](super::Receipt) it is
/// the runtime's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Source {
    /// The system that the agent works on: a page, a file, a reply. Whoever controls it wrote it.
    TargetResponse,
    /// A tool of yours, in its own words: an exit code, a test verdict, a checksum.
    ToolOutput,
    /// Somebody else: a search result, an advisory, a feed.
    ThirdPartyIntel,
    /// The person who runs the task.
    OperatorInput,
    /// A model's reasoning.
    Inference,
}

impl Source {
    /// Every source, in the order of the tool schema.
    pub const ALL: &[Self] = &[
        Self::TargetResponse,
        Self::ToolOutput,
        Self::ThirdPartyIntel,
        Self::OperatorInput,
        Self::Inference,
    ];

    /// The name used in tool calls.
    pub fn name(self) -> &'static str {
        match self {
            Self::TargetResponse => "target_response",
            Self::ToolOutput => "tool_output",
            Self::ThirdPartyIntel => "third_party_intel",
            Self::OperatorInput => "operator_input",
            Self::Inference => "inference",
        }
    }

    /// Reads a source as a model spells it: in any case, with spaces around it, or left empty.
    pub(crate) fn declared(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Some(Self::Inference);
        }
        let mut sources = Self::ALL.iter().copied();
        sources.find(|source| source.name().eq_ignore_ascii_case(text))
    }

    pub(super) fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|source| source.name()).collect()
    }

    pub(super) fn trust(self) -> Trust {
        match self {
            Self::TargetResponse => Trust::Target,
            Self::ToolOutput => Trust::Recorded,
            Self::ThirdPartyIntel => Trust::ThirdParty,
            Self::OperatorInput => Trust::Operator,
            Self::Inference => Trust::Inferred,
        }
    }
}

/// The weakest thing that an entry rests on. Levels sort lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Trust {
    /// It cites nothing, or something that cites nothing, so it may have come from anywhere.
    #[default]
    Unsupported,
    /// It rests on what the target said.
    Target,
    /// It rests on what a third party said.
    ThirdParty,
    /// It rests on a model's reasoning.
    Inferred,
    /// It rests wholly on what your own tools or the operator said. No agent's text ranks higher.
    Recorded,
    /// It is the operator's own words.
    Operator,
}

impl Trust {
    /// The name shown to a model.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unsupported => "unsupported",
            Self::Target => "target",
            Self::ThirdParty => "third_party",
            Self::Inferred => "inferred",
            Self::Recorded => "recorded",
            Self::Operator => "operator",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Trust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
