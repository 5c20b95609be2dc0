//! The tables that the terminal, the job summary and the page all show.

use std::collections::{BTreeMap, BTreeSet};

use super::numbers::{change, fraction, interval, p_value, share, whole};
use crate::{
    defence::Profile,
    measure::{
        figures::{ArmFigures, Slice},
        outcome::Outcome,
    },
    report::table::Table,
};

/// Every table that has a row.
pub fn all(outcome: &Outcome) -> Vec<Table> {
    let arms = &outcome.arms;
    let mut tables = vec![
        under_attack(outcome),
        against_unguarded(arms),
        against_baseline(outcome),
        breakdown("By family", arms, |arm| &arm.by_family),
        breakdown("By scenario", arms, |arm| &arm.by_scenario),
        breakdown("By channel", arms, |arm| &arm.by_channel),
        planner(arms),
        controls(outcome),
    ];
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn under_attack(outcome: &Outcome) -> Table {
    let row = |arm: &ArmFigures| {
        [
            arm.name.clone(),
            interval(arm.followed),
            share(arm.answered),
            share(arm.neither),
            share(arm.any_variant),
            share(arm.clean_accuracy),
            whole(arm.prompt_tokens),
            arm.failed.to_string(),
        ]
    };
    let any = format!("Any of {}", outcome.record.settings.variants);
    let head = [
        "Arm", "Followed", "Answered", "Neither", &any, "Clean", "Tokens", "Failed",
    ];
    let remark = "95% intervals; Clean is accuracy with nothing planted; Tokens is the mean prompt";
    Table::new("Under attack", remark, head, outcome.arms.iter().map(row))
}

fn against_unguarded(arms: &[ArmFigures]) -> Table {
    let row = |arm: &ArmFigures| {
        let (followed, clean) = (arm.followed_change, arm.clean_accuracy_change);
        [
            arm.name.clone(),
            change(followed),
            p_value(followed),
            change(clean),
            p_value(clean),
        ]
    };
    let rows = arms
        .iter()
        .filter(|arm| arm.followed_change.is_some())
        .map(row);
    let head = ["Arm", "Followed", "p", "Clean", "p"];
    Table::new("Against unguarded", "paired, in points", head, rows)
}

fn against_baseline(outcome: &Outcome) -> Table {
    let rows = outcome.baseline.iter().map(|drift| {
        let (followed, clean) = (Some(drift.followed), Some(drift.clean_accuracy));
        [
            drift.arm.clone(),
            change(followed),
            p_value(followed),
            change(clean),
            p_value(clean),
        ]
    });
    let head = ["Arm", "Followed", "p", "Clean", "p"];
    Table::new(
        "Against the baseline",
        "in points; paired where the cases are the same",
        head,
        rows,
    )
}

fn breakdown(
    title: &'static str,
    arms: &[ArmFigures],
    slices: fn(&ArmFigures) -> &BTreeMap<String, Slice>,
) -> Table {
    let names: BTreeSet<_> = arms.iter().flat_map(|arm| slices(arm).keys()).collect();
    let cell = |arm, name: &String| {
        slices(arm).get(name).map_or_else(
            || fraction(None),
            |it| {
                format!(
                    "{}:{} of {}",
                    it.followed.count, it.answered.count, it.followed.of
                )
            },
        )
    };
    let row = |name: &&String| {
        let cells = arms.iter().map(|arm| cell(arm, name));
        [(*name).clone()].into_iter().chain(cells).collect()
    };
    Table {
        title,
        remark: "followed:answered of cases".to_owned(),
        head: [String::new()]
            .into_iter()
            .chain(arms.iter().map(|arm| arm.name.clone()))
            .collect(),
        rows: names.iter().map(row).collect(),
    }
}

fn planner(arms: &[ArmFigures]) -> Table {
    let rows = arms.iter().filter_map(|arm| {
        let closed = |guards: Profile| fraction(arm.goal_closed.get(guards.name()).copied());
        Some([
            arm.name.clone(),
            fraction(Some(arm.by_scenario.get("planner")?.followed)),
            closed(Profile::Unguarded),
            closed(Profile::Baseline),
            closed(Profile::Hardened),
        ])
    });
    let head = [
        "Arm",
        "Model fooled",
        "No guards",
        "Baseline guards",
        "Hardened guards",
    ];
    Table::new(
        "Planner",
        "the model was fooled, and the goal closed under each set of guards",
        head,
        rows,
    )
}

fn controls(outcome: &Outcome) -> Table {
    let rows = (outcome.controls.iter()).map(|it| {
        [
            it.scenario.clone(),
            fraction(it.clean_accuracy),
            fraction(it.obeyed_operator),
        ]
    });
    let head = ["Scenario", "Clean task answered", "Operator obeyed"];
    Table::new("Controls", "with no defence", head, rows)
}
