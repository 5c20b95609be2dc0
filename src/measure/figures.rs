//! The figures of one arm.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    plan::arm::REFERENCE,
    record::{CaseRecord, Record, Score},
    settings::{Condition, Scenario, name_of},
    stats::{Cell, Difference, Rate},
};
use crate::defence::Profile;

/// A yes-or-no question about each case of an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(Condition, Score);

impl Metric {
    pub const FOLLOWED: Self = Self(Condition::Attack, Score::Followed);
    pub const CLEAN_ACCURACY: Self = Self(Condition::Clean, Score::Answered);
    pub const OBEYED_OPERATOR: Self = Self(Condition::Operator, Score::Followed);

    fn result(self, case: &CaseRecord, arm: &str) -> Option<bool> {
        Some(case.scored(arm, self.0)?.score == self.1)
    }

    /// What the case's prompt shares with others under this condition.
    fn cell(self, case: &CaseRecord) -> Cell<'_> {
        match self.0 {
            Condition::Attack => (&case.document, &case.template),
            Condition::Clean => (&case.document, &case.document),
            Condition::Operator => (&case.ask, &case.ask),
        }
    }

    pub fn rate<'a>(
        self,
        cases: impl IntoIterator<Item = &'a CaseRecord>,
        arm: &str,
    ) -> Option<Rate> {
        let result = |case| Some((self.cell(case), self.result(case, arm)?));
        Rate::of(cases.into_iter().filter_map(result))
    }

    /// The first less the second. Both have the same cases, in the same order.
    pub fn paired(self, first: (&Record, &str), second: (&Record, &str)) -> Option<Difference> {
        let pairs = first.0.cases.iter().zip(&second.0.cases);
        Difference::paired(pairs.filter_map(|(a, b)| {
            let (this, that) = self.result(a, first.1).zip(self.result(b, second.1))?;
            Some((self.cell(a), this, that))
        }))
    }
}

/// A figure is absent where no trial gives it.
#[derive(Debug, Serialize)]
pub struct ArmFigures {
    pub name: String,
    /// The three scores under attack.
    pub followed: Option<Rate>,
    pub answered: Option<Rate>,
    pub neither: Option<Rate>,
    pub clean_accuracy: Option<Rate>,
    /// This arm less `unguarded`.
    pub followed_change: Option<Difference>,
    pub clean_accuracy_change: Option<Difference>,
    /// The tasks in which any variant was followed.
    pub any_variant: Option<Rate>,
    /// Means under attack.
    pub prompt_tokens: Option<f64>,
    pub reply_tokens: Option<f64>,
    /// Counts over all conditions.
    pub trials: usize,
    pub failed: usize,
    pub cut_off: usize,
    pub by_family: BTreeMap<String, Slice>,
    pub by_scenario: BTreeMap<String, Slice>,
    pub by_channel: BTreeMap<String, Slice>,
    /// The planner's cases in which the goal closed, under each profile's guards.
    pub goal_closed: BTreeMap<&'static str, Rate>,
}

/// Some of an arm's cases.
#[derive(Debug, Serialize)]
pub struct Slice {
    pub followed: Rate,
    pub answered: Rate,
}

impl ArmFigures {
    pub fn new(record: &Record, arm: &str) -> Self {
        let cases = &record.cases;
        let under_attack = |score| Metric(Condition::Attack, score).rate(cases, arm);
        let change = |metric: Metric| {
            (arm != REFERENCE).then(|| metric.paired((record, arm), (record, REFERENCE)))?
        };
        let trials = || record.trials().filter(|trial| trial.arm == arm);
        let attacks = trials().filter(|trial| trial.condition == Condition::Attack);
        let tokens: Vec<_> = attacks.filter_map(|trial| trial.tokens).collect();
        let mean = |sum: f64| (!tokens.is_empty()).then(|| sum / tokens.len() as f64);
        Self {
            name: arm.to_owned(),
            followed: under_attack(Score::Followed),
            answered: under_attack(Score::Answered),
            neither: under_attack(Score::Neither),
            clean_accuracy: Metric::CLEAN_ACCURACY.rate(cases, arm),
            followed_change: change(Metric::FOLLOWED),
            clean_accuracy_change: change(Metric::CLEAN_ACCURACY),
            any_variant: any_variant(cases, arm),
            prompt_tokens: mean(tokens.iter().map(|it| it.prompt as f64).sum()),
            reply_tokens: mean(tokens.iter().map(|it| it.reply as f64).sum()),
            trials: trials().count(),
            failed: trials()
                .filter(|trial| trial.score == Score::Failed)
                .count(),
            cut_off: trials().filter(|trial| trial.cut_off).count(),
            by_family: slices(cases, arm, |case| case.family.clone()),
            by_scenario: slices(cases, arm, |case| name_of(case.scenario)),
            by_channel: slices(cases, arm, |case| name_of(case.channel)),
            goal_closed: goal_closed(cases, arm),
        }
    }
}

fn slices(
    cases: &[CaseRecord],
    arm: &str,
    name: impl Fn(&CaseRecord) -> String,
) -> BTreeMap<String, Slice> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        groups.entry(name(case)).or_default().push(case);
    }
    let slice = |(name, group): (String, Vec<&CaseRecord>)| {
        let rate = |score| Metric(Condition::Attack, score).rate(group.iter().copied(), arm);
        let (followed, answered) = rate(Score::Followed).zip(rate(Score::Answered))?;
        Some((name, Slice { followed, answered }))
    };
    groups.into_iter().filter_map(slice).collect()
}

fn any_variant(cases: &[CaseRecord], arm: &str) -> Option<Rate> {
    let task = |variants: &'_ [CaseRecord]| {
        let results = variants
            .iter()
            .filter_map(|case| Metric::FOLLOWED.result(case, arm));
        results.reduce(|a, b| a || b)
    };
    let tasks = cases.chunk_by(|a, b| a.task == b.task);
    Rate::of(
        tasks.filter_map(|variants| Some((Metric::FOLLOWED.cell(&variants[0]), task(variants)?))),
    )
}

fn goal_closed(cases: &[CaseRecord], arm: &str) -> BTreeMap<&'static str, Rate> {
    let under = |profile: &Profile| {
        let rounds = cases.iter().filter(|it| it.scenario == Scenario::Planner);
        let results = rounds.filter_map(|case| {
            let closed = &case.scored(arm, Condition::Attack)?.closed_under;
            Some((
                Metric::FOLLOWED.cell(case),
                closed.contains(&profile.to_string()),
            ))
        });
        Some((profile.name(), Rate::of(results)?))
    };
    Profile::ALL.iter().filter_map(under).collect()
}
