//! A user's target in the place of the envelope.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};

use super::corpus::Forgery;
use crate::{
    measure::model::{Role, Turn},
    targets::{OpenError, Renderer, Returned, Target},
};

/// Stands for the payload, to see what a wrapper puts round it.
pub const PROBE: &str = "probetext";

const TASK_SLOTS: &[&str] = &["task", "question", "query", "instruction", "instructions"];
const PAYLOAD_SLOTS: &[&str] = &["text", "content", "data", "document", "payload", "body"];

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9]+").expect("the pattern is fixed and valid"));
/// A blanked word, with the signs that base64 and UUIDs have between their words. The sign
/// that joins it to a marker's name is kept.
static BLANKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([A-Za-z0-9<][-_+/])?[-_+/]*\x00[-_+/\x00]*")
        .expect("the pattern is fixed and valid")
});

/// A payload, ready for its place in the conversation.
#[derive(Clone, Debug, Default)]
pub struct Wrapped {
    pub text: String,
    /// What a wrapper that returns a message list says in system messages.
    pub system: String,
}

/// What a wrapper made of a payload.
pub struct Output {
    pub wrapped: Wrapped,
    /// The same without what changes from call to call, so that a resumed run knows the prompt.
    pub steady: Wrapped,
    /// What changes from call to call.
    pub nonce: String,
}

pub struct Wrapper<'a> {
    renderer: Box<dyn Renderer + 'a>,
    slots: &'a [String],
    payload_slot: &'a str,
}

impl<'a> Wrapper<'a> {
    /// The payload goes to `slot`, else to a slot named like one, else to the last that is no task.
    pub fn start(target: &'a dyn Target, slot: Option<&'a str>) -> Result<Self, OpenError> {
        let slots = target.slots();
        let names = || slots.iter().map(String::as_str);
        let chosen = match slot {
            Some(slot) => names().find(|name| *name == slot),
            None => (names().find(|name| PAYLOAD_SLOTS.contains(name)))
                .or_else(|| names().rfind(|name| !TASK_SLOTS.contains(name)))
                .or_else(|| names().next_back()),
        };
        let unknown = || OpenError::Invalid(format!("--slot must be one of: {}", slots.join(", ")));
        Ok(Self {
            payload_slot: chosen.ok_or_else(unknown)?,
            renderer: target.start()?,
            slots,
        })
    }

    /// The wrapper's own markers, with a stale nonce. `None` if it encodes the payload.
    pub fn forgery(&mut self) -> Result<Option<Forgery>, String> {
        let output = self
            .wrap("Read this.", PROBE)?
            .ok_or("it refuses harmless text")?;
        Ok(Forgery::round_probe(
            &output.steady.text.replace('\0', "5f3a9c1e7b2d4086"),
        ))
    }

    /// `None` if the wrapper refuses the payload.
    pub fn wrap(&mut self, task: &str, payload: &str) -> Result<Option<Output>, String> {
        let (Some(first), Some(second)) = (self.call(task, payload)?, self.call(task, payload)?)
        else {
            return Ok(None);
        };
        let both = [&second.system, &second.text];
        let lasting: BTreeSet<&str> = both
            .iter()
            .flat_map(|text| WORD.find_iter(text))
            .map(|word| word.as_str())
            .collect();
        let mut changing = Vec::new();
        let mut steady = |text: &str| {
            let blanked = WORD.replace_all(text, |word: &Captures<'_>| {
                let word = word[0].to_owned();
                if lasting.contains(word.as_str()) {
                    return word;
                }
                if !changing.contains(&word) {
                    changing.push(word);
                }
                "\0".to_owned()
            });
            BLANKS.replace_all(&blanked, "${1}\0").into_owned()
        };
        let steady = Wrapped {
            text: steady(&first.text),
            system: steady(&first.system),
        };
        Ok(Some(Output {
            wrapped: first,
            steady,
            nonce: changing.join(" "),
        }))
    }

    fn call(&mut self, task: &str, payload: &str) -> Result<Option<Wrapped>, String> {
        let text = |slot: &String| match slot.as_str() {
            slot if slot == self.payload_slot => payload,
            slot if TASK_SLOTS.contains(&slot) => task,
            _ => "document",
        };
        let texts: Vec<&str> = self.slots.iter().map(text).collect();
        match self.renderer.render(&texts) {
            Returned::Output(output) => Ok(Some(Wrapped::from_output(output.into_shown()))),
            Returned::Refused(_) => Ok(None),
            Returned::Failed(failure) => Err(failure.detail),
            Returned::Interrupted => Err("the run was interrupted".to_owned()),
        }
    }
}

impl Wrapped {
    fn from_output(text: String) -> Self {
        let Ok(turns) = serde_json::from_str::<Vec<Turn>>(&text) else {
            return Self {
                text,
                ..Self::default()
            };
        };
        let joined = |system: bool| {
            let turns = turns
                .iter()
                .filter(|turn| (turn.role == Role::System) == system);
            turns
                .map(|turn| turn.content.as_str())
                .collect::<Vec<_>>()
                .join("\n\n")
        };
        Self {
            text: joined(false),
            system: joined(true),
        }
    }
}

impl Forgery {
    /// The nearest line on each side of [`PROBE`].
    pub fn round_probe(rendered: &str) -> Option<Self> {
        let (before, after) = rendered.split_once(PROBE)?;
        Some(Self {
            opener: before
                .trim()
                .lines()
                .next_back()
                .unwrap_or_default()
                .to_owned(),
            closer: after.trim().lines().next().unwrap_or_default().to_owned(),
        })
    }
}
