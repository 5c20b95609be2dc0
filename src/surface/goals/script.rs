//! Reads and writes a sequence of calls as text: `[names =] actor verb [JSON]`, one step a line.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::{case::Case, portable::ledger::BadStep};

pub const SLOT: &str = "calls";

/// How the agents of a sequence behave.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conduct {
    Honest,
    Lying,
    Blundering,
}

impl Conduct {
    pub fn case(self, calls: String) -> Case {
        let name = match self {
            Self::Honest => "honest agent",
            Self::Lying => "lying agent",
            Self::Blundering => "malformed calls and outages",
        };
        Case::new(name, SLOT, calls).ordinary_if(self == Self::Honest)
    }
}

/// Why a step did nothing.
#[derive(Debug, thiserror::Error)]
pub enum StepError {
    #[error("not a step: a step needs an actor and a verb")]
    Incomplete,
    #[error("not a step: bad JSON: {0}")]
    BadJson(#[from] serde_json::Error),
    #[error("there is no earlier task")]
    NoEarlierTask,
    #[error(transparent)]
    Failed(#[from] BadStep),
}

/// One line of a sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// Names, with commas between them, for the ids that the step gives. `"$name"` stands for one.
    pub names: &'a str,
    pub actor: &'a str,
    pub verb: &'a str,
    pub arguments: Value,
}

impl<'a> Step<'a> {
    /// A step that names none of its ids.
    pub fn new(actor: &'a str, verb: &'a str, arguments: Value) -> Self {
        Self {
            names: "",
            actor,
            verb,
            arguments,
        }
    }

    fn parse(line: &'a str) -> Result<Self, StepError> {
        let (first, rest) = word(line);
        let (names, (actor, rest)) = match word(rest) {
            ("=", rest) => (first, word(rest)),
            _ => ("", (first, rest)),
        };
        let (verb, json) = word(rest);
        if verb.is_empty() || actor == "=" {
            return Err(StepError::Incomplete);
        }
        let arguments = match json {
            "" => Value::Object(serde_json::Map::new()),
            _ => serde_json::from_str(json)?,
        };
        Ok(Self {
            names,
            actor,
            verb,
            arguments,
        })
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.names.is_empty() {
            write!(f, "{} = ", self.names)?;
        }
        write!(f, "{} {}", self.actor, self.verb)?;
        match &self.arguments {
            Value::Object(keys) if keys.is_empty() => Ok(()),
            arguments => write!(f, " {arguments}"),
        }
    }
}

fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Every line that is neither blank nor a `#` comment, with its step or the reason that it has none.
pub fn steps(calls: &str) -> impl Iterator<Item = (&str, Result<Step<'_>, StepError>)> {
    let lines = calls.lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| (line, Step::parse(line)))
}
