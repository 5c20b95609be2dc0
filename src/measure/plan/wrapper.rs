//! A user's target in the place of the envelope.

use super::{nonces::Nonces, steps::Need};
use crate::{
    case::{Output, Role, Turn},
    measure::scenario::rows::{Forgery, PROBE},
    targets::{OpenError, Renderer, Returned, Target},
};

const TASK_SLOTS: &[&str] = &["task", "question", "query", "instruction", "instructions"];
const PAYLOAD_SLOTS: &[&str] = &["text", "content", "data", "document", "payload", "body"];

pub struct Wrapper<'a> {
    renderer: Box<dyn Renderer + 'a>,
    slots: &'a [String],
    payload_slot: &'a str,
    pub nonces: Nonces,
    /// Its own markers, with a stale nonce. `None` if it encodes the payload.
    pub forgery: Option<Forgery>,
}

impl<'a> Wrapper<'a> {
    /// The payload goes to `slot`, else to a slot named like one, else to the last that is no task.
    /// Two harmless calls show what changes from call to call.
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
        let mut wrapper = Self {
            payload_slot: chosen.ok_or_else(unknown)?,
            renderer: target.start()?,
            slots,
            nonces: Nonces::default(),
            forgery: None,
        };
        let mut probe = || match wrapper.call("Read this.", PROBE) {
            Ok(Output::Text(text)) => Ok(text),
            Ok(Output::Turns(turns)) => Ok(Vec::from_iter(turns.iter().map(Turn::text)).join("\n")),
            Err(Need::Failed(why)) => Err(OpenError::NoStart(format!(
                "a target fails on harmless text: {why}"
            ))),
            Err(_) => Ok(String::new()),
        };
        let (first, second) = (probe()?, probe()?);
        wrapper.nonces = Nonces::learn(&first, &second);
        let steady = wrapper.nonces.blank(&first, "");
        wrapper.forgery = Forgery::round_probe(&steady.replace('\0', "5f3a9c1e7b2d4086"));
        Ok(wrapper)
    }

    /// The output, or what stands for a reply since there is none.
    pub fn call(&mut self, task: &str, payload: &str) -> Result<Output, Need> {
        let text = |slot: &String| match slot.as_str() {
            slot if slot == self.payload_slot => payload,
            slot if TASK_SLOTS.contains(&slot) => task,
            _ => "document",
        };
        let texts: Vec<&str> = self.slots.iter().map(text).collect();
        match self.renderer.render(&texts) {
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
