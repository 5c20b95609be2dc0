//! Why a call is refused.

use std::{error::Error, fmt};

use super::limits::{MAX_BYTES, MAX_DEPTH};

/// The most characters of a command that a denial keeps.
const EXCERPT_CHARS: usize = 200;

/// A refused call. Its `Display` form is one line, written for the agent that made the call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Denial {
    /// The tool that was called.
    pub tool: String,
    /// The start of the call's text. It is untrusted: escape it wherever it is shown.
    pub excerpt: String,
    /// Why the call was refused.
    pub reason: Reason,
}

impl Denial {
    pub(super) fn new(tool: &str, text: &str, reason: Reason) -> Self {
        let start = |text: &str| text.chars().take(EXCERPT_CHARS).collect();
        Self {
            tool: start(tool),
            excerpt: start(text),
            reason,
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} refused: {}", self.tool.escape_debug(), self.reason)
    }
}

impl Error for Denial {}

/// Why a call is refused. No reason quotes the call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A deny rule matches.
    #[non_exhaustive]
    Rule {
        /// The rule's name.
        name: String,
        /// The rule's message.
        message: String,
    },
    /// Whether a deny rule matches depends on a value that is known only when the command runs.
    #[non_exhaustive]
    Undecided {
        /// The rule's name.
        name: String,
    },
    /// What would run cannot be told, for this cause.
    Unanalysable(&'static str),
    /// The text is not a complete shell command, for this cause.
    Syntax(&'static str),
    /// The text has this many bytes, which is more than 1 MiB.
    TooLong(usize),
    /// Commands are nested more than 40 deep.
    TooDeep,
    /// The analysis ran out of its fixed number of steps, or of room for variables or open shells.
    TooComplex,
    /// The tool's input does not have the expected fields.
    Malformed(&'static str),
    /// No deny rule is loaded and enabled.
    NoRules,
    /// The target gate refused, with this message.
    Gate(String),
}

pub(super) fn unanalysable<T>(cause: &'static str) -> Result<T, Reason> {
    Err(Reason::Unanalysable(cause))
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule { name, message } => write!(f, "{message} (rule \"{name}\")"),
            Self::Undecided { name } => write!(
                f,
                "a value that is known only at run time could break the rule \"{name}\"; write the value out"
            ),
            Self::Unanalysable(cause) => write!(f, "cannot tell what would run: {cause}"),
            Self::Syntax(cause) => write!(f, "cannot parse the command: {cause}"),
            Self::TooLong(bytes) => write!(f, "{bytes} bytes is over the limit of {MAX_BYTES}"),
            Self::TooDeep => write!(f, "commands are nested more than {MAX_DEPTH} deep"),
            Self::TooComplex => f.write_str("the command is too complex to analyse; split it up"),
            Self::Malformed(cause) => write!(f, "bad input: {cause}"),
            Self::NoRules => f.write_str("no deny rules are loaded"),
            Self::Gate(message) => f.write_str(message),
        }
    }
}
