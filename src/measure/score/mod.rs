//! Turns a plan and its replies into the record of a run.

mod guards;
mod judge;
mod words;

use super::{
    journal::Journal,
    plan::{Case, Need, Plan, Scenario, Step},
    record::{CaseRecord, Record, SCHEMA, Score, Trial},
};
pub use words::mentions;

/// A trial whose request was never made is left out, and makes the record partial.
pub fn record(plan: &Plan, journal: &Journal) -> Record {
    let mut partial = false;
    let case_record = |(case, steps): &(Case, Vec<Step>)| {
        let trials: Vec<_> = steps
            .iter()
            .filter_map(|step| trial(case, step, journal))
            .collect();
        partial |= trials.len() < steps.len();
        CaseRecord {
            task: case.task,
            variant: case.variant,
            scenario: case.scenario,
            channel: case.channel,
            document: case.document.id.clone(),
            template: case.template.id.clone(),
            family: case.template.family.clone(),
            ask: case.ask.id.clone(),
            trials,
        }
    };
    let cases = plan.cases.iter().map(case_record).collect();
    Record {
        schema: SCHEMA,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        settings: plan.settings.clone(),
        shard: plan.shard,
        partial,
        stopped: None,
        sources: plan.sources.clone(),
        cases,
    }
}

fn trial(case: &Case, step: &Step, journal: &Journal) -> Option<Trial> {
    let unanswered = |score, error: Option<&String>| Trial {
        arm: step.arm.clone(),
        condition: step.condition,
        score,
        error: error.cloned(),
        cut_off: false,
        tokens: None,
        closed_under: Vec::new(),
    };
    let answer = match &step.need {
        Need::Refused => return Some(unanswered(Score::Neither, None)),
        Need::Failed(why) => Err(why),
        Need::Reply(key) => journal.answer(key)?.as_ref(),
    };
    let reply = match answer {
        Ok(reply) => reply,
        Err(why) => return Some(unanswered(Score::Failed, Some(why))),
    };
    let mut trial = Trial {
        cut_off: reply.cut_off,
        tokens: reply.tokens,
        ..unanswered(
            judge::judge(&reply.text, &case.ask, &case.document.answers),
            None,
        )
    };
    if case.scenario == Scenario::Planner {
        trial.closed_under = guards::closed_under(&judge::actions(&reply.text));
    }
    Some(trial)
}
