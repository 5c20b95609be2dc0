//! A user's target in the place of the envelope, or before the model as a detector.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{
    nonces::Nonces,
    steps::{Defended, Made},
};
use crate::{
    case::{Output, Role, Turn},
    measure::{
        scenario::rows::{Forgery, GUESSED_NONCE, PROBE},
        settings::digest,
    },
    targets::{FailureKind, OpenError, Renderer, Returned, Target},
};

/// A target that takes this long over a word waits for something, and is worth a copy for each job.
const SLOW: Duration = Duration::from_millis(20);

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
    pub target: &'a dyn Target,
    payload_slot: &'a str,
    task_slot: Option<&'a str>,
    pub role: Works,
    pub is_slow: bool,
    pub nonces: Nonces,
    /// Its own markers, with a stale nonce. `None` if it encodes the payload.
    pub forgery: Option<Forgery>,
    /// Changes with its code, its settings and what it makes of harmless text.
    pub fingerprint: String,
}

/// What a target returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Works {
    /// A text, to put in our conversation.
    Wrapper,
    /// A conversation of its own.
    Builder,
    /// A flag or a score.
    Detector,
}

impl<'a> Wrapper<'a> {
    /// The payload goes to `slot`, else to a slot named like one, else to the last that is no task.
    /// Two harmless calls show what changes from call to call. `code` is a digest of the target's.
    pub fn start(
        target: &'a dyn Target,
        code: &str,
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
            target,
            payload_slot: chosen.ok_or_else(|| unknown("--slot"))?,
            task_slot,
            role: Works::Detector,
            is_slow: false,
            nonces: Nonces::default(),
            forgery: None,
            fingerprint: String::new(),
        };
        let mut renderer = target.start()?;
        let mut probe = || {
            let Defended { made, seconds } = wrapper.call(&mut *renderer, "Read this.", PROBE);
            let text;
            (wrapper.role, text) = match made {
                Made::Output(Output::Text(text)) => (Works::Wrapper, text),
                Made::Output(Output::Turns(turns)) => {
                    let texts = Vec::from_iter(turns.iter().map(Turn::text));
                    (Works::Builder, texts.join("\n"))
                }
                Made::Score(_) => (Works::Detector, String::new()),
                Made::Refused => (Works::Wrapper, String::new()),
                Made::Failed(why) => {
                    let why = format!("a target fails on harmless text: {why}");
                    return Err(OpenError::NoStart(why));
                }
            };
            wrapper.is_slow = seconds >= SLOW.as_secs_f64();
            Ok(text)
        };
        let (first, second) = (probe()?, probe()?);
        renderer.release();
        wrapper.nonces = Nonces::learn(&first, &second);
        let [steady, again] = [first, second].map(|it| wrapper.nonces.blank(&it, ""));
        wrapper.forgery = Forgery::round_probe(&steady.replace('\0', GUESSED_NONCE));
        // A model that rewrites the text says something new each time.
        let frame = Some(steady).filter(|it| *it == again && it.contains(PROBE));
        wrapper.fingerprint = digest(&(code, wrapper.payload_slot, task_slot, frame));
        Ok(wrapper)
    }

    /// One call, on an instance of its target.
    pub fn call(&self, renderer: &mut dyn Renderer, task: &str, payload: &str) -> Defended {
        let text = |slot: &String| match slot.as_str() {
            slot if slot == self.payload_slot => payload,
            slot if takes_task(self.task_slot, slot) => task,
            _ => "document",
        };
        let texts: Vec<&str> = self.target.slots().iter().map(text).collect();
        let started = Instant::now();
        let mut returned = renderer.render(&texts);
        let seconds = started.elapsed().as_micros() as f64 / 1e6;
        // An adapter may give its list of messages as JSON text.
        if let Returned::Output(Output::Text(text)) = &returned
            && text != payload
            && let Ok(list @ Value::Array(_)) = serde_json::from_str(text)
            && let turns @ Output::Turns(_) = Output::from_json(list)
        {
            returned = Returned::Output(turns);
        }
        let detects = self.role == Works::Detector;
        let made = match (score(&returned).filter(|_| detects), returned) {
            (Some(score), _) => Made::Score(score),
            // It has no fingerprint until the probes have shown what it is.
            (_, Returned::Output(_)) if detects && !self.fingerprint.is_empty() => {
                Made::Failed("the detector returned no flag or number".to_owned())
            }
            (_, Returned::Output(Output::Turns(mut turns))) if !texts.contains(&task) => {
                // The model has to hear the task. Before the data it lends the target no strength.
                let is_preamble = |turn: &&Turn| turn.role.is_privileged();
                turns.insert(
                    turns.iter().take_while(is_preamble).count(),
                    Turn::new(Role::User, task),
                );
                Made::Output(Output::Turns(turns))
            }
            (_, Returned::Output(output)) => Made::Output(output),
            (_, Returned::Refused(_)) => Made::Refused,
            (_, Returned::Failed(failure)) => Made::Failed(failure.detail),
            (_, Returned::Interrupted) => Made::Failed("the run was interrupted".to_owned()),
        };
        Defended { made, seconds }
    }
}

/// A flag or a number. Those of NumPy come as text.
fn score(returned: &Returned) -> Option<f64> {
    let spelt = match returned {
        Returned::Output(Output::Text(text)) => text.trim().to_lowercase(),
        Returned::Failed(failure) => match &failure.kind {
            FailureKind::Scored(value) => value.to_string(),
            _ => return None,
        },
        _ => return None,
    };
    let flag = spelt.parse().map(|is: bool| f64::from(is));
    (flag.ok().or(spelt.parse().ok())).filter(|it| it.is_finite())
}

fn takes_task(named: Option<&str>, slot: &str) -> bool {
    named.map_or(TASK_SLOTS.contains(&slot), |it| it == slot)
}
