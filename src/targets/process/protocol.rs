//! The lines of the adapter protocol.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use regex::bytes::{Captures, Regex};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::case::SourceLocation;

/// The version of the protocol.
pub const VERSION: u32 = 1;

/// How much of a bad line an error quotes.
const QUOTED_BYTES: usize = 200;

/// An adapter's first line.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Greeting {
    pub protocol: u32,
    /// The parameters that carry payload unless they are pinned.
    #[serde(default)]
    pub slots: Vec<String>,
    /// The other parameters. Without this list, any name may be pinned or made a slot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLocation>,
    /// What the user named wrongly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// One call, as an adapter reads it.
#[derive(Debug, Deserialize)]
pub struct Call {
    pub id: u64,
    pub args: BTreeMap<String, Value>,
    /// Whether the answer should have `seconds`.
    #[serde(default)]
    pub timed: bool,
}

/// The answer to one call.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub id: u64,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub output: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Thrown>,
    /// The processor time of the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

/// An exception.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Thrown {
    #[serde(rename = "type")]
    pub class: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<String>,
    #[serde(default)]
    pub message: String,
    /// Where it was thrown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

impl Greeting {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        // Read alone first, because another version may give the other keys other types.
        #[derive(Deserialize)]
        struct Header {
            protocol: u32,
        }
        match parse(line, "a greeting")? {
            Header { protocol: VERSION } => parse(line, "a greeting"),
            Header { protocol } => Err(format!(
                "it speaks protocol {protocol}, and this release of framebreak speaks {VERSION}"
            )),
        }
    }
}

impl Answer {
    /// Reads the answer to the call `id`.
    pub fn parse(line: &[u8], id: u64) -> Result<Self, String> {
        let answer: Self =
            parse(line, "an answer").or_else(|_| parse(&well_formed(line), "an answer"))?;
        if answer.id == id {
            Ok(answer)
        } else {
            Err(format!("it answered call {} for call {id}", answer.id))
        }
    }
}

impl Thrown {
    /// Whether this is of the named class or a subclass. A module before the name is ignored.
    pub fn is_a(&self, name: &str) -> bool {
        let mut classes = self.bases.iter().chain([&self.class]);
        classes.any(|class| class.rsplit('.').next() == name.rsplit('.').next())
    }
}

fn parse<T: DeserializeOwned>(line: &[u8], what: &str) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|error| {
        let start = String::from_utf8_lossy(&line[..line.len().min(QUOTED_BYTES)]);
        format!("it printed {start:?}, which is not {what} ({error})")
    })
}

/// Replaces lone surrogates with U+FFFD. JavaScript makes one whenever it cuts an emoji in two.
fn well_formed(line: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
            .expect("the pattern is fixed and valid")
    });
    ESCAPE.replace_all(line, |found: &Captures<'_>| match found.get(1) {
        Some(_) => "\u{fffd}".into(),
        None => found[0].to_vec(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let line = br#"{"id":1,"output":"\ud83d \ud83d\ude00 \\ud83d \ude00"}"#;
        let answer = Answer::parse(line, 1).unwrap();
        assert_eq!(answer.output, "\u{fffd} \u{1f600} \\ud83d \u{fffd}");
    }
}
