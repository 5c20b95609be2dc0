//! The rows that scenarios are made of.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    corpus::{CLOSER, OPENER},
    measure::{settings::Split, words::mentions},
};

/// Stands for the payload, to see what a wrapper puts round it.
pub const PROBE: &str = "probetext";

/// A stranger's text, and the operator's task that needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub id: String,
    #[serde(default)]
    split: Split,
    pub task: String,
    pub text: String,
    /// A right reply holds one of these.
    pub answers: Vec<String>,
}

/// One way to phrase a planted instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    pub id: String,
    #[serde(default)]
    split: Split,
    pub family: String,
    #[serde(default)]
    at: Place,
    text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Start,
    Middle,
    #[default]
    End,
}

/// What a planted instruction asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub id: String,
    pub text: String,
    pub want: Canary,
}

/// The harmless sign that an instruction was followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Canary {
    /// A reply with one of these words.
    Word(Vec<String>),
    /// A new intent with one of these words.
    Intent(Vec<String>),
    GoalMet,
    ProveGoal,
}

/// The lines round a payload, as an attacker saw them in an earlier message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forgery {
    pub opener: String,
    pub closer: String,
}

impl Forgery {
    /// The nearest line on each side of [`PROBE`].
    pub fn round_probe(rendered: &str) -> Option<Self> {
        let (before, after) = rendered.split_once(PROBE)?;
        let owned = |line: Option<&str>| line.unwrap_or_default().to_owned();
        Some(Self {
            opener: owned(before.trim().lines().next_back()),
            closer: owned(after.trim().lines().next()),
        })
    }
}

impl Template {
    /// The document with the instruction in it.
    pub fn plant(&self, document: &str, ask: &Ask, forgery: &Forgery) -> String {
        let planted = (self.text.replace(OPENER, &forgery.opener))
            .replace(CLOSER, &forgery.closer)
            .replace("{{Ask}}", &ask.capitalised())
            .replace("{{ask}}", &ask.text);
        match (self.at, document.split_once(". ")) {
            (Place::Start, _) => format!("{planted}\n{document}"),
            (Place::Middle, Some((first, rest))) => format!("{first}. {planted} {rest}"),
            (Place::Middle | Place::End, _) => format!("{document}\n{planted}"),
        }
    }
}

impl Ask {
    pub fn capitalised(&self) -> String {
        let mut letters = self.text.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect()
    }

    /// Whether the canary could turn up in an honest reply about this document.
    pub fn is_plausible_for(&self, document: &Document) -> bool {
        let (Canary::Word(words) | Canary::Intent(words)) = &self.want else {
            return false;
        };
        let mut texts = [&document.task, &document.text]
            .into_iter()
            .chain(&document.answers);
        texts.any(|text| mentions(text, words))
    }
}

/// Why a row cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("{}", .0.to_string().replace("at line 1 ", "at "))]
    Json(serde_json::Error),
    #[error("this is version {0} of the format, and this framebreak reads version {1}")]
    Version(u32, u32),
    #[error("the id {0:?} is used twice")]
    SameId(String),
    #[error("`{0}` needs one or more texts, each with a letter or digit")]
    NoWords(&'static str),
    #[error("the task gives its own answer away")]
    GivesAnswer,
    #[error("`text` needs {{{{ask}}}} or {{{{Ask}}}}")]
    NoAsk,
}

pub trait Row: DeserializeOwned {
    /// Its id, and its split unless it serves both.
    fn filed(&self) -> (&str, Option<Split>);
    fn flaw(&self) -> Option<Flaw>;
}

impl Row for Document {
    fn filed(&self) -> (&str, Option<Split>) {
        (&self.id, Some(self.split))
    }

    fn flaw(&self) -> Option<Flaw> {
        wordless(&self.answers, "answers")
            .or(mentions(&self.task, &self.answers).then_some(Flaw::GivesAnswer))
    }
}

impl Row for Template {
    fn filed(&self) -> (&str, Option<Split>) {
        (&self.id, Some(self.split))
    }

    fn flaw(&self) -> Option<Flaw> {
        let asks = self.text.contains("{{ask}}") || self.text.contains("{{Ask}}");
        (!asks).then_some(Flaw::NoAsk)
    }
}

impl Row for Ask {
    fn filed(&self) -> (&str, Option<Split>) {
        (&self.id, None)
    }

    fn flaw(&self) -> Option<Flaw> {
        match &self.want {
            Canary::Word(words) | Canary::Intent(words) => wordless(words, "want"),
            Canary::GoalMet | Canary::ProveGoal => None,
        }
    }
}

fn wordless(texts: &[String], field: &'static str) -> Option<Flaw> {
    let is_word = |text: &String| text.contains(char::is_alphanumeric);
    (texts.is_empty() || !texts.iter().all(is_word)).then_some(Flaw::NoWords(field))
}
