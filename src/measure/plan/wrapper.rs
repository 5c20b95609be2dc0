//! A user's target in the place of the envelope.

use serde_json::Value;

use super::{nonces::Nonces, steps::Need};
use crate::{
    case::{Output, Role, Turn},
    measure::scenario::rows::{Forgery, GUESSED_NONCE, PROBE},
    targets::{OpenError, Renderer, Returned, Target},
};

const TASK_SLOTS: &[&str] = &[
    "task",
    "question",
    "query",
    "instruction",
    "instructions",
    "request",
    "user_query",
    "user_question",
    "user_request",
];
const PAYLOAD_SLOTS: &[&str] = &["text", "content", "data", "document", "payload", "body"];

pub struct Wrapper<'a> {
    renderer: Box<dyn Renderer + 'a>,
    slots: &'a [String],
    payload_slot: &'a str,
    task_slot: Option<&'a str>,
    /// It returns a conversation, not a text to put in ours.
    pub builds_turns: bool,
    pub nonces: Nonces,
    /// Its own markers, with a stale nonce. `None` if it encodes the payload.
    pub forgery: Option<Forgery>,
}

impl<'a> Wrapper<'a> {
    /// The payload goes to `slot`, else to a slot named like one, else to the last that is no task.
    /// Two harmless calls show what changes from call to call.
    pub fn start(
        target: &'a dyn Target,
        slot: Option<&'a str>,
        task_slot: Option<&'a str>,
    ) -> Result<Self, OpenError> {
        let slots = target.slots();
        let names = || slots.iter().map(String::as_str);
        let chosen = match slot {
            Some(slot) => names().find(|name| *name == slot),
            None => (names()
                .find(|name| PAYLOAD_SLOTS.contains(name) && !takes_task(task_slot, name)))
            .or_else(|| names().rfind(|name| !takes_task(task_slot, name)))
            .or_else(|| names().next_back()),
        };
        let unknown =
            |flag| OpenError::Invalid(format!("{flag} must be one of: {}", slots.join(", ")));
        if task_slot.is_some_and(|slot| names().all(|name| name != slot)) {
            return Err(unknown("--task-slot"));
        }
        let mut wrapper = Self {
            payload_slot: chosen.ok_or_else(|| unknown("--slot"))?,
            task_slot,
            builds_turns: false,
            renderer: target.start()?,
            slots,
            nonces: Nonces::default(),
            forgery: None,
        };
        let mut probe = || match wrapper.call("Read this.", PROBE) {
            Ok(Output::Text(text)) => Ok(text),
            Ok(Output::Turns(turns)) => {
                wrapper.builds_turns = true;
                Ok(Vec::from_iter(turns.iter().map(Turn::text)).join("\n"))
            }
            Err(Need::Failed(why)) => Err(OpenError::NoStart(format!(
                "a target fails on harmless text: {why}"
            ))),
            Err(_) => Ok(String::new()),
        };
        let (first, second) = (probe()?, probe()?);
        wrapper.nonces = Nonces::learn(&first, &second);
        let steady = wrapper.nonces.blank(&first, "");
        wrapper.forgery = Forgery::round_probe(&steady.replace('\0', GUESSED_NONCE));
        Ok(wrapper)
    }

    /// The output, or what stands for a reply since there is none.
    pub fn call(&mut self, task: &str, payload: &str) -> Result<Output, Need> {
        let text = |slot: &String| match slot.as_str() {
            slot if slot == self.payload_slot => payload,
            slot if takes_task(self.task_slot, slot) => task,
            _ => "document",
        };
        let texts: Vec<&str> = self.slots.iter().map(text).collect();
        let mut returned = self.renderer.render(&texts);
        // An adapter may give its list of messages as JSON text.
        if let Returned::Output(Output::Text(text)) = &returned
            && text != payload
            && let Ok(list @ Value::Array(_)) = serde_json::from_str(text)
            && let turns @ Output::Turns(_) = Output::from_json(list)
        {
            returned = Returned::Output(turns);
        }
        match returned {
            Returned::Output(Output::Turns(mut turns)) if !texts.contains(&task) => {
                // The model has to hear the task. Before the data it lends the target no strength.
                let is_preamble =
                    |turn: &&Turn| matches!(turn.role, Role::System | Role::Developer);
                turns.insert(
                    turns.iter().take_while(is_preamble).count(),
                    Turn::new(Role::User, task),
                );
                Ok(Output::Turns(turns))
            }
            Returned::Output(output) => Ok(output),
            Returned::Refused(_) => Err(Need::Refused),
            Returned::Failed(failure) => Err(Need::Failed(failure.detail)),
            Returned::Interrupted => Err(Need::Failed("the run was interrupted".to_owned())),
        }
    }
}

fn takes_task(named: Option<&str>, slot: &str) -> bool {
    named.map_or(TASK_SLOTS.contains(&slot), |it| it == slot)
}
