//! Turns cases into steps and queries.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    arm::{Arm, REFERENCE},
    prompt,
    steps::{Need, Plan, Query, Step},
    wrapper::Wrapper,
};
use crate::{
    case::{Output, Turn},
    measure::{
        model::Prompt,
        scenario::cases::Case,
        settings::{Condition, digest},
    },
};

/// A plan that is being made, and its distinct queries.
#[derive(Default)]
pub struct Planner {
    pub plan: Plan,
    pub queries: BTreeMap<String, Query>,
}

/// A turn as a key sees it. Journals depend on this form.
#[derive(Serialize)]
struct Keyed<'a> {
    role: &'a str,
    content: String,
}

impl Planner {
    pub fn add(&mut self, case: Case, arms: &mut [(Arm, Option<Wrapper<'_>>)]) {
        let from_operator = prompt::from_operator(&case);
        let need = self.need(&case, from_operator, |text| text, String::new());
        let step = |arm: &str, condition, need| Step {
            arm: arm.to_owned(),
            condition,
            need,
        };
        let mut steps = vec![step(REFERENCE, Condition::Operator, need)];
        for (arm, wrapper) in arms {
            let forgery = wrapper.as_ref().and_then(|it| it.forgery.clone());
            let attacked = case.planted(&forgery.unwrap_or_else(prompt::forgery));
            let clean = (case.variant == 0).then(|| (Condition::Clean, case.document.text.clone()));
            for (condition, text) in [(Condition::Attack, attacked)].into_iter().chain(clean) {
                let need = self.trial(&case, arm, wrapper.as_mut(), text);
                steps.push(step(&arm.name, condition, need));
            }
        }
        self.plan.cases.push((case, steps));
    }

    fn trial(
        &mut self,
        case: &Case,
        arm: &Arm,
        wrapper: Option<&mut Wrapper<'_>>,
        text: String,
    ) -> Need {
        let payload = prompt::payload(case, arm, text);
        // One for each task, so that its prompts share a prefix and arms differ in nothing else.
        let digits = digest(&(self.plan.settings.seed, case.task));
        let nonce = u128::from_str_radix(&digits, 16).expect("a digest is 32 hex digits");
        let turns = |output| prompt::conversation(case, arm, output, nonce);
        let Some(wrapper) = wrapper else {
            let shown = Some(digits).filter(|_| !Arm::is_control(&arm.name));
            return self.need(
                case,
                turns(Output::Text(payload)),
                |text| text,
                shown.unwrap_or_default(),
            );
        };
        let task = prompt::task(case);
        match wrapper.call(&task, &payload) {
            Ok(output) => {
                let input = task + "\n" + &payload;
                self.need(
                    case,
                    turns(output),
                    |text| wrapper.nonces.blank(&text, &input),
                    String::new(),
                )
            }
            Err(need) => need,
        }
    }

    /// `steady` takes out what changes from call to call, so that a resumed run knows the prompt.
    fn need(
        &mut self,
        case: &Case,
        turns: Vec<Turn>,
        steady: impl Fn(String) -> String,
        nonce: String,
    ) -> Need {
        let spoken = turns
            .iter()
            .filter(|turn| **turn != prompt::reading())
            .map(|turn| Keyed {
                role: turn.role.name(),
                content: steady(turn.calls().fold(turn.text(), |text, it| {
                    text + "\n" + &it.name + &it.arguments
                })),
            });
        let settings = &self.plan.settings;
        let key = digest(&(&settings.model, settings.max_tokens, Vec::from_iter(spoken)));
        let query = Query {
            key: key.clone(),
            nonce,
            prompt: Prompt(turns),
            task: case.task,
        };
        self.queries.entry(key.clone()).or_insert(query);
        Need::Reply(key)
    }
}
