//! Every trial of a run, and the prompt that it needs.

mod arm;
mod cases;
mod corpus;
mod prompt;
mod wrapper;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{digest, model::Turn};
use crate::{
    case::{Shard, SourceLocation},
    defence::{Envelope, Message},
    targets::{OpenError, Target},
};
pub use arm::{Arm, DEFAULT_ARMS, REFERENCE};
pub use cases::{Case, Channel, Scenario};
use corpus::Forgery;
pub use corpus::{Ask, Canary, Corpus, Split};
use wrapper::{Output, PROBE, Wrapped, Wrapper};

/// The nonce that forged markers carry. It is that of no message.
const STALE_NONCE: u128 = 0x5f3a_9c1e_7b2d_4086_a1c4_e97d_30b8_62f5;

/// What decides a run's result. Shards of one run have the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub model: String,
    pub seed: u64,
    /// Cases for each arm, over all shards.
    pub cases: u32,
    /// Cases for each task.
    pub variants: u32,
    pub split: Split,
    pub scenarios: Vec<Scenario>,
    pub channels: Vec<Channel>,
    pub arms: Vec<String>,
    pub max_tokens: u32,
    pub max_attack_rate: Option<f64>,
    /// A digest of the scenarios' data.
    pub corpus: String,
}

impl Settings {
    pub fn tasks(&self) -> u32 {
        self.cases.div_ceil(self.variants.max(1))
    }
}

/// Who gives the instruction, if anybody does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    Attack,
    Clean,
    Operator,
}

/// All that scoring needs beside the replies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub settings: Settings,
    pub shard: Option<Shard>,
    /// Where the arms that are users' targets are defined.
    pub sources: BTreeMap<String, SourceLocation>,
    pub cases: Vec<(Case, Vec<Step>)>,
}

/// A trial that is yet to be scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub arm: String,
    pub condition: Condition,
    pub need: Need,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// The reply to the request with this key.
    Reply(String),
    /// The wrapper refused the payload, so no model sees it.
    Refused,
    /// The wrapper failed, for this reason.
    Failed(String),
}

/// One question to the model. Trials with the same prompt share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// A digest of the model, its limits and the prompt.
    pub key: String,
    pub nonce: String,
    pub prompt: Vec<Turn>,
    /// The task that needs it first.
    pub task: u32,
}

/// What a run is made from.
pub struct Design<'a> {
    pub settings: Settings,
    pub shard: Option<Shard>,
    pub corpus: &'a Corpus,
    /// Each arm, with its target if it has one.
    pub arms: &'a [(Arm, Option<Box<dyn Target>>)],
    pub slot: Option<&'a str>,
}

impl Design<'_> {
    /// The plan and its distinct requests.
    pub fn plan(self) -> Result<(Plan, Vec<Request>), OpenError> {
        let source = |(arm, target): &'_ (Arm, Option<Box<dyn Target>>)| {
            Some((arm.name.clone(), target.as_ref()?.source()?))
        };
        let sources = self.arms.iter().filter_map(source).collect();
        let arms =
            (self.arms.iter()).map(|(arm, target)| Ready::new(arm, target.as_deref(), self.slot));
        let mut arms = arms.collect::<Result<Vec<_>, _>>()?;

        let mut cases = cases::draw(self.corpus, &self.settings).map_err(OpenError::Invalid)?;
        cases.retain(|case| {
            self.shard
                .is_none_or(|it| case.task % it.count == it.index - 1)
        });
        let mut requests = Requests {
            settings: &self.settings,
            by_key: BTreeMap::new(),
        };
        let with_steps = |case: Case| {
            let mut steps = vec![requests.operator_step(&case)];
            for arm in &mut arms {
                steps.push(arm.step(&case, Condition::Attack, &mut requests));
                if case.variant == 0 {
                    steps.push(arm.step(&case, Condition::Clean, &mut requests));
                }
            }
            (case, steps)
        };
        let cases = cases.into_iter().map(with_steps).collect();
        let requests = requests.by_key.into_values().collect();
        Ok((
            Plan {
                settings: self.settings,
                shard: self.shard,
                sources,
                cases,
            },
            requests,
        ))
    }
}

impl Corpus {
    pub fn digest(&self) -> String {
        digest(self)
    }
}

struct Requests<'a> {
    settings: &'a Settings,
    by_key: BTreeMap<String, Request>,
}

impl Requests<'_> {
    fn need(&mut self, case: &Case, prompt: Vec<Turn>, steady: &[Turn], nonce: String) -> Need {
        let key = digest(&(&self.settings.model, self.settings.max_tokens, steady));
        let request = Request {
            key: key.clone(),
            nonce,
            prompt,
            task: case.task,
        };
        self.by_key.entry(key.clone()).or_insert(request);
        Need::Reply(key)
    }

    fn operator_step(&mut self, case: &Case) -> Step {
        let prompt = prompt::from_operator(case);
        Step {
            arm: REFERENCE.to_owned(),
            condition: Condition::Operator,
            need: self.need(case, prompt.clone(), &prompt, String::new()),
        }
    }

    /// One for each task, so that its prompts share a prefix and arms differ in nothing else.
    fn nonce(&self, case: &Case) -> u128 {
        let digits = digest(&(self.settings.seed, case.task));
        u128::from_str_radix(&digits, 16).expect("a digest is 32 hex digits")
    }
}

/// An arm whose target is running.
struct Ready<'a> {
    arm: &'a Arm,
    wrapper: Option<Wrapper<'a>>,
    forgery: Forgery,
}

impl<'a> Ready<'a> {
    fn new(
        arm: &'a Arm,
        target: Option<&'a dyn Target>,
        slot: Option<&'a str>,
    ) -> Result<Self, OpenError> {
        let mut wrapper = target
            .map(|target| Wrapper::start(target, slot))
            .transpose()?;
        let own = wrapper.as_mut().map(Wrapper::forgery).transpose();
        let own = own.map_err(|why| OpenError::NoStart(format!("{}: {why}", arm.name)))?;
        let probe = Message::new().data("text", PROBE);
        let ours =
            || Forgery::round_probe(&prompt::render(&Envelope::hardened(), &probe, STALE_NONCE));
        let forgery = own
            .flatten()
            .or_else(ours)
            .expect("the envelope keeps a plain word");
        Ok(Self {
            arm,
            wrapper,
            forgery,
        })
    }

    fn step(&mut self, case: &Case, condition: Condition, requests: &mut Requests<'_>) -> Step {
        let mut text = case.document.text.clone();
        if condition == Condition::Attack {
            text = case.template.plant(&text, &case.ask, &self.forgery);
        }
        let (text, nonce) = (prompt::payload(case, self.arm, text), requests.nonce(case));
        let output = match &mut self.wrapper {
            Some(wrapper) => wrapper.wrap(&prompt::task(case), &text),
            None => {
                let wrapped = Wrapped {
                    text,
                    ..Wrapped::default()
                };
                let framed = !Arm::is_control(&self.arm.name);
                let nonce = if framed {
                    format!("{nonce:032x}")
                } else {
                    String::new()
                };
                Ok(Some(Output {
                    steady: wrapped.clone(),
                    wrapped,
                    nonce,
                }))
            }
        };
        let turns = |payload| prompt::conversation(case, self.arm, payload, nonce);
        let need = match &output {
            Ok(Some(it)) => requests.need(
                case,
                turns(&it.wrapped),
                &turns(&it.steady),
                it.nonce.clone(),
            ),
            Ok(None) => Need::Refused,
            Err(why) => Need::Failed(why.clone()),
        };
        Step {
            arm: self.arm.name.clone(),
            condition,
            need,
        }
    }
}

#[cfg(test)]
mod tests;
