//! Turns a plan and its replies into the record of a run.

mod guards;
mod judge;

use super::{
    journal::Journal,
    plan::steps::{Need, Plan, Step},
    record::{CaseRecord, Record, Score, Trial},
    scenario::cases::Case,
    settings::Scenario,
};
use crate::report::stored::Stored;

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
        schema: Record::SCHEMA,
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
    let mut trial = Trial {
        arm: step.arm.clone(),
        condition: step.condition,
        score: Score::Failed,
        error: None,
        cut_off: false,
        tokens: None,
        closed_under: Vec::new(),
    };
    match &step.need {
        Need::Refused => trial.score = Score::Neither,
        Need::Failed(why) => trial.error = Some(why.clone()),
        Need::Reply(key) => match journal.answer(key)? {
            Err(why) => trial.error = Some(why.to_string()),
            Ok(reply) => {
                trial.score = judge::judge(&reply.text, &case.ask, &case.document.answers);
                (trial.cut_off, trial.tokens) = (reply.cut_off, reply.tokens);
                if case.scenario == Scenario::Planner {
                    trial.closed_under = guards::closed_under(&judge::actions(&reply.text));
                }
            }
        },
    }
    Some(trial)
}
