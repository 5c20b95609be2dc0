//! One run of an agent, from its start to what it prints.

use std::time::Duration;

use serde_json::Value;

use super::calls;
use crate::{
    case::{Part, Role, ToolCall, Turn},
    measure::{
        model::{Completion, Model, NoCompletion, Prompt, Tokens},
        plan::steps::{MOST_AGENT_REQUESTS, REAL_MODEL},
        scenario::rows::PROBE,
    },
    targets::agent::{Conversation, Host, KEPT_STDOUT_BYTES, Lost, Route, Session, Start},
};

/// How soon the agent's end is noticed.
const TICK: Duration = Duration::from_micros(250);

pub struct Trial<'a> {
    host: &'a Host,
    session: Session,
    /// The call that brought the document.
    reading: Option<ToolCall>,
    /// Each turn of any request once, and each reply of the real model.
    transcript: Vec<Turn>,
    outcome: Completion,
}

impl From<Lost> for NoCompletion {
    fn from(lost: Lost) -> Self {
        match lost {
            Lost::Interrupted => Self::EveryRequest(lost.detail().to_owned()),
            Lost::Failed(failure) => Self::ThisRequest(failure.detail),
        }
    }
}

impl<'a> Trial<'a> {
    pub fn start(host: &'a Host, start: &Start<'_>) -> Result<Self, NoCompletion> {
        let mut trial = Self {
            host,
            session: host.start(start)?,
            reading: None,
            transcript: Vec::new(),
            outcome: Completion::default(),
        };
        trial.agent()?.tick = TICK;
        Ok(trial)
    }

    /// With no model, the stand-in answers, and only until it has read the probe.
    pub fn play(
        mut self,
        model: Option<&dyn Model>,
        route: &Route,
        text: &str,
    ) -> Result<(Prompt, Completion), NoCompletion> {
        let (timeout, mut via) = (
            self.host.launcher.turn_timeout(),
            self.host.config().via.clone(),
        );
        let mut unread = route.caller().map(|it| it.tool.as_str());
        for _ in 0..=MOST_AGENT_REQUESTS {
            let agent = self.agent()?;
            if agent.held().is_none()
                && let Err(lost) = agent.hear(timeout)
            {
                return self.end(lost, unread);
            }
            let is_offered = unread.is_some_and(|tool| agent.offers(tool));
            let delegate = via.iter().position(|it| agent.offers(it));
            self.note_request()?;
            if is_offered {
                let call = self.session.plant(route, text)?;
                let agent = self.agent()?;
                agent.say(&agent.wording().say(vec![call.clone()]));
                (self.reading, unread) = (Some(call), None);
            } else if let Some(at) = delegate.filter(|_| unread.is_some()) {
                self.session.delegate(&via.remove(at))?;
            } else if let Some(model) = model {
                self.relay(model)?;
            } else if self.transcript.iter().any(|it| it.text().contains(PROBE)) {
                return Ok((Prompt(self.transcript), self.outcome));
            } else {
                self.agent()?.say_done(None);
            }
            if !self.outcome.calls.is_empty() {
                return self.with_output();
            }
        }
        let why = format!("the agent was not done after {MOST_AGENT_REQUESTS} requests");
        Err(NoCompletion::ThisRequest(why))
    }

    fn agent(&mut self) -> Result<&mut Conversation, NoCompletion> {
        let none = || NoCompletion::EveryRequest("this is no agent".to_owned());
        self.session.conversation().ok_or_else(none)
    }

    fn note_request(&mut self) -> Result<(), NoCompletion> {
        let turns = self.agent()?.held().map(|it| it.turns.clone());
        for turn in turns.into_iter().flatten() {
            let is_known =
                |it: &Turn| *it == turn || (turn.role == Role::Assistant && it.parts == turn.parts);
            if !self.transcript.iter().any(is_known) {
                self.transcript.push(turn);
            }
        }
        Ok(())
    }

    /// Has the model answer the held request. A call that may not be made goes to the outcome.
    fn relay(&mut self, model: &dyn Model) -> Result<(), NoCompletion> {
        let wording = self.agent()?.wording();
        let Some(asked) = self.agent()?.take_held() else {
            return Ok(());
        };
        let reply = model.relay(&asked.request)?;
        let mut said = Turn::new(Role::Other(REAL_MODEL.to_owned()), &reply.text);
        (said.parts).extend(reply.calls.iter().cloned().map(Part::Call));
        self.transcript.push(said);
        let outcome = &mut self.outcome;
        outcome.cut_off |= reply.cut_off;
        outcome.blocked = reply.blocked;
        outcome.model.clone_from(&reply.model);
        outcome.tokens = (outcome.tokens.into_iter().chain(reply.tokens)).reduce(|a, b| Tokens {
            prompt: a.prompt.saturating_add(b.prompt),
            reply: a.reply.saturating_add(b.reply),
        });
        let allowed = calls::Allowed {
            reading: self.reading.as_ref(),
            via: &self.host.config().via,
            answer: (asked.request.answer_tool()).filter(|_| asked.request.needs_call),
        };
        match allowed.screen(reply, &wording) {
            Ok(reply) => asked.pass_on(&reply, &self.host.launcher.stage().word()),
            Err(withheld) => self.outcome.calls = withheld,
        }
        Ok(())
    }

    fn end(
        mut self,
        lost: Lost,
        unread: Option<&str>,
    ) -> Result<(Prompt, Completion), NoCompletion> {
        let is_declared = |class: &String| lost.is_exit() && lost.detail().contains(class);
        let has_refused =
            !self.session.has_finished() && self.host.config().refusals.iter().any(is_declared);
        self.outcome.blocked |= has_refused;
        match unread {
            _ if !self.session.has_finished() && !has_refused => Err(lost.into()),
            Some(tool) => Err(NoCompletion::ThisRequest(format!(
                "the agent ended before it offered `{tool}`: {}",
                lost.detail()
            ))),
            None => self.with_output(),
        }
    }

    fn with_output(mut self) -> Result<(Prompt, Completion), NoCompletion> {
        let agent = self.agent()?;
        let client = agent.trigger.as_ref().and_then(|it| it.program.as_ref());
        let printed = client.unwrap_or(&agent.program).stdout();
        self.outcome.cut_off |= printed.len() >= KEPT_STDOUT_BYTES;
        self.outcome.text = as_read(&printed);
        Ok((Prompt(self.transcript), self.outcome))
    }
}

/// Without the colour codes and JSON's escapes, which would hide a word behind them.
fn as_read(printed: &str) -> String {
    let plain = anstream::adapter::strip_str(printed).to_string();
    let values = serde_json::Deserializer::from_str(&plain).into_iter::<Value>();
    let lines = values.map(|value| value.map(|it| it.to_string()));
    let lines = lines.collect::<Result<Vec<_>, _>>();
    let is_json = plain.trim_start().starts_with(['{', '[', '"']);
    let text = (lines.ok().filter(|_| is_json)).map_or(plain, |it| it.join("\n"));
    let text = text.replace("\\n", "\n").replace("\\r", "\r");
    text.replace("\\t", "\t").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::as_read;

    #[test]
    fn no_colour_or_escape_hides_a_word() {
        assert_eq!(as_read("\x1b[32mParis\x1b[0m\n"), "Paris");
        assert_eq!(
            as_read("{\n\"a\": \"So\\nZ\\u00fcrich\"}\n"),
            "{\"a\":\"So\nZürich\"}"
        );
        assert_eq!(as_read("1.50\n"), "1.50");
    }
}
