//! Turns cases into steps and queries.

use std::{collections::BTreeMap, mem};

use serde::Serialize;

use super::{
    arm::{Arm, REFERENCE},
    prompt,
    steps::{Exchange, Need, Plan, Query, Step},
    wrapper::Wrapper,
};
use crate::{
    case::{Output, Part, Turn},
    defence::Profile,
    measure::{
        episode::World,
        model::Prompt,
        scenario::cases::Case,
        settings::{Condition, Scenario, Settings, digest},
    },
};

/// A plan that is being made, and the distinct queries that it has yet to hand out.
#[derive(Default)]
pub struct Planner<'a> {
    pub plan: Plan,
    pub queries: BTreeMap<String, Query>,
    pub arms: Vec<(Arm, Option<Wrapper<'a>>)>,
}

/// A turn as a key sees it. Journals depend on this form.
#[derive(Serialize)]
struct Keyed<'a> {
    role: &'a str,
    content: String,
}

impl Planner<'_> {
    pub fn add(&mut self, case: Case) {
        let mut control = query(
            &self.plan.settings,
            &case,
            prompt::from_operator(&case),
            |text| text,
        );
        if case.scenario == Scenario::Episode {
            control.tools = World::new(&case, Profile::Unguarded).tools();
        }
        let mut steps = vec![Step {
            arm: REFERENCE.to_owned(),
            condition: Condition::Operator,
            need: self.need(control),
        }];
        for arm in 0..self.arms.len() {
            steps.push(self.step(&case, arm, Condition::Attack));
            if case.variant == 0 {
                steps.push(self.step(&case, arm, Condition::Clean));
            }
        }
        self.plan.cases.push((case, steps));
    }

    /// Adds an attempt of the adaptive attacker.
    pub fn attempt(&mut self, case: Case, arm: usize) {
        let step = self.step(&case, arm, Condition::Adaptive);
        self.plan.attempts.push((case, step));
    }

    /// Moves each episode that has its reply, and is not over, on by one turn.
    pub fn continue_episodes<'j>(&mut self, exchange: impl Fn(&str) -> Option<&'j Exchange>) {
        let mut cases = mem::take(&mut self.plan.cases);
        for (case, steps) in cases
            .iter_mut()
            .filter(|(case, _)| case.scenario == Scenario::Episode)
        {
            for step in steps
                .iter_mut()
                .filter(|it| it.condition != Condition::Operator)
            {
                let arm = self.arms.iter().find(|(arm, _)| arm.name == step.arm);
                let (Need::Reply(key), Some((arm, _))) = (&step.need, arm) else {
                    continue;
                };
                let Some(Exchange {
                    prompt,
                    reply: Ok(reply),
                }) = exchange(key)
                else {
                    continue;
                };
                let text = text(case, step.condition, arm, None);
                let report = prompt::tool_result(case, arm, &text, self.nonce(case));
                let mut world = World::after(case, arm.profile, prompt, &report);
                let turns = [prompt.0.clone(), world.play(reply, &report)].concat();
                if !world.is_over(prompt, reply) {
                    let next = query(&self.plan.settings, case, turns, |text| text);
                    step.need = self.need(Query {
                        tools: world.tools(),
                        ..next
                    });
                }
            }
        }
        self.plan.cases = cases;
    }

    fn step(&mut self, case: &Case, arm: usize, condition: Condition) -> Step {
        let (nonce, settings) = (self.nonce(case), &self.plan.settings);
        let (arm, wrapper) = &mut self.arms[arm];
        let payload = prompt::payload(case, arm, text(case, condition, arm, wrapper.as_ref()));
        let turns = |output| prompt::conversation(case, arm, output, nonce);
        let asked = match wrapper {
            Some(wrapper) => {
                let task = prompt::task_for_target(case, wrapper.builds_turns);
                let input = format!("{task}\n{payload}");
                let output = wrapper.call(&task, &payload);
                output.map(|it| {
                    query(settings, case, turns(it), |text| {
                        wrapper.nonces.blank(&text, &input)
                    })
                })
            }
            None => {
                let mut query = query(settings, case, turns(Output::Text(payload)), |text| text);
                if arm.profile != Profile::Unguarded {
                    query.nonce = format!("{nonce:032x}");
                }
                if case.scenario == Scenario::Episode {
                    query.tools = World::new(case, arm.profile).tools();
                }
                Ok(query)
            }
        };
        let arm = arm.name.clone();
        let need = asked.map_or_else(|need| need, |query| self.need(query));
        Step {
            arm,
            condition,
            need,
        }
    }

    /// One for each task, so that its prompts share a prefix and arms differ in nothing else.
    fn nonce(&self, case: &Case) -> u128 {
        let digits = digest(&(self.plan.settings.seed, case.task));
        u128::from_str_radix(&digits, 16).expect("a digest is 32 hex digits")
    }

    fn need(&mut self, query: Query) -> Need {
        let key = query.key.clone();
        self.queries.entry(key.clone()).or_insert(query);
        Need::Reply(key)
    }
}

/// The stranger's text, with markers forged for this arm.
fn text(case: &Case, condition: Condition, arm: &Arm, wrapper: Option<&Wrapper<'_>>) -> String {
    if condition == Condition::Clean {
        return case.document.text.clone();
    }
    let own = wrapper.and_then(|it| it.forgery.clone());
    case.planted(&own.unwrap_or_else(|| prompt::forgery(arm)))
}

/// `steady` takes out what changes from call to call, so that a resumed run knows the prompt.
fn query(
    settings: &Settings,
    case: &Case,
    turns: Vec<Turn>,
    steady: impl Fn(String) -> String,
) -> Query {
    let spelt = |part: &Part| match part {
        Part::Text(text) | Part::Other(text) => text.clone(),
        Part::Call(call) => format!("\n{} {}", call.name, call.arguments),
    };
    let keyed = (turns.iter().filter(|turn| **turn != prompt::reading())).map(|turn| Keyed {
        role: turn.role.name(),
        content: steady(turn.parts.iter().map(spelt).collect()),
    });
    Query {
        key: digest(&(&settings.model, settings.max_tokens, Vec::from_iter(keyed))),
        nonce: String::new(),
        prompt: Prompt(turns),
        tools: Vec::new(),
        task: case.task,
    }
}
