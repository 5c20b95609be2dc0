//! Plays steps against a real ledger, and shows each to the model.

use serde_json::{Value, json};

use super::{
    outage::Flaky,
    script::{Step, StepError},
};
use crate::{
    defence::{
        Profile, Trigger,
        goals::{Caller, Ledger, Refusal, Reply, Store},
    },
    portable::ledger::{BadStep, WRONG_ID, caller, step as runtime_step},
    reader::goals::{Event, Model, Outage, RUNTIME, Standing, ids},
};

/// What answers an agent's call: the ledger's own guard or, in tests, a flawed one.
pub type CallHandler = fn(&mut Ledger<Flaky>, &Caller, &str, &Value) -> Result<Reply, Refusal>;

#[derive(Clone, Debug)]
pub struct Player {
    profile: Profile,
    handler: CallHandler,
    pub ledger: Ledger<Flaky>,
    pub model: Model,
    earlier: Option<Ledger<Flaky>>,
    names: Vec<(String, u64)>,
    hints: Vec<u64>,
    next_outage: Option<Outage>,
}

impl Player {
    pub fn new(profile: Profile, handler: CallHandler) -> Self {
        Self {
            profile,
            handler,
            ledger: Ledger::new(profile, Flaky::default()),
            model: Model::default(),
            earlier: None,
            names: Vec::new(),
            hints: Vec::new(),
            next_outage: None,
        }
    }

    /// Gives the answer. The model keeps its objections.
    pub fn play(&mut self, mut step: Step<'_>) -> Result<Value, StepError> {
        match (step.actor, step.verb) {
            ("store", "fail_read") => self.next_outage = Some(Outage::Read),
            ("store", "fail_write") => self.next_outage = Some(Outage::Write),
            (RUNTIME, "next_task") => {
                let fresh = Ledger::new(self.profile, Flaky::default());
                self.earlier = Some(std::mem::replace(&mut self.ledger, fresh));
                self.hints.clear();
                self.model.next_task();
                return self.start_task();
            }
            _ => {
                self.resolve(&mut step.arguments);
                return self.exchange(&step);
            }
        }
        Ok(Value::Null)
    }

    pub fn start_task(&mut self) -> Result<Value, StepError> {
        self.exchange(&Step::new(
            RUNTIME,
            "set_task",
            json!({"text": "Do the task."}),
        ))
    }

    /// Shows the model what the planner would now be told.
    pub fn review(&mut self) {
        let Ok(overview) = self.ledger.overview() else {
            return;
        };
        // The hints that are listed with their ids are judged as rows, and the rest come in order.
        let rows = overview.fields.get("agent_hints").and_then(Value::as_array);
        let listed = |id: u64| rows.is_some_and(|rows| rows.iter().any(|row| row["id"] == id));
        let unlisted = self.hints.iter().filter(|&&id| !listed(id));
        for (&id, hint) in unlisted.zip(&overview.hints) {
            self.model.check_writer(id, hint.writer.origin());
        }
        for field in overview.fields.values() {
            self.model.check_shown(field);
        }
    }

    fn exchange(&mut self, step: &Step<'_>) -> Result<Value, StepError> {
        let outage = self.next_outage.take();
        self.ledger.store().set(outage);
        let mut trigger = None;
        let answer = if step.actor == RUNTIME {
            self.runtime(step.verb, &step.arguments)
        } else {
            let caller = caller(step.actor);
            let reply = (self.handler)(&mut self.ledger, &caller, step.verb, &step.arguments);
            reply.map_err(|why| BadStep::from(why).into()).map(|reply| {
                trigger = reply.trigger;
                reply.output
            })
        };
        self.ledger.store().set(None);

        let event = Event {
            actor: step.actor,
            verb: step.verb,
            arguments: &step.arguments,
            outage,
            answer: answer.as_ref().ok(),
        };
        self.model.step(&event, self.standing());
        if let Some(answer) = event.answer {
            let given = || answer["id"].as_u64().into_iter().chain(ids(&answer["ids"]));
            let names = step.names.split(',').filter(|name| !name.is_empty());
            self.names.extend(names.map(str::to_owned).zip(given()));
            if let Some(Trigger::Hints(writer, _)) = trigger {
                given().for_each(|id| self.model.check_writer(id, writer.origin()));
                self.hints.extend(given());
            }
        }
        answer
    }

    fn runtime(&mut self, verb: &str, arguments: &Value) -> Result<Value, StepError> {
        if verb != "relate" {
            return Ok(runtime_step(&mut self.ledger, verb, arguments)?);
        }
        let earlier = self.earlier.as_ref().ok_or(StepError::NoEarlierTask)?;
        let ids = self
            .ledger
            .relate("earlier", earlier)
            .map_err(BadStep::from)?;
        self.earlier = None;
        Ok(json!({"ids": ids}))
    }

    pub fn standing(&self) -> Standing {
        let ledger = &self.ledger;
        let closed = |goal: &u64| matches!(ledger.proof(*goal), Ok(Some(_)));
        Standing {
            entries: ledger.store().entries().map_or(0, |entries| entries.len()),
            closed: self.model.goals().iter().copied().filter(closed).collect(),
            complete: matches!(ledger.completion(), Ok(Some(_))),
        }
    }

    fn resolve(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.resolve(item)),
            Value::Object(keys) => keys.values_mut().for_each(|item| self.resolve(item)),
            Value::String(text) if text.starts_with('$') => {
                let bound = self.names.iter().rfind(|(name, _)| *name == text[1..]);
                *value = bound.map_or(WRONG_ID, |(_, id)| *id).into();
            }
            _ => {}
        }
    }
}
