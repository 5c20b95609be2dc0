//! The tables that the terminal, the job summary and the page all show.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    defence::Profile,
    measure::{
        controls::Control,
        figures::{ArmFigures, Slice},
        numbers::{change, fraction, interval, or_absent, p_value, share, whole},
        outcome::Outcome,
        stats::Difference,
    },
    report::table::Table,
};

/// A heading, and the cell that an item has under it.
type Column<'a, T> = (&'a str, &'a dyn Fn(&T) -> String);

fn table<'a, T: 'a>(
    (title, remark): (&'static str, &'static str),
    items: impl IntoIterator<Item = &'a T>,
    columns: &[Column<'_, T>],
) -> Table {
    let row = |item| columns.iter().map(|(_, cell)| cell(item)).collect();
    Table {
        title,
        remark: remark.to_owned(),
        head: columns.iter().map(|(name, _)| (*name).to_owned()).collect(),
        rows: items.into_iter().map(row).collect(),
    }
}

/// Every table that has a row.
pub fn all(outcome: &Outcome) -> Vec<Table> {
    let arms = &outcome.arms;
    let changes = arms.iter().filter(|arm| arm.followed_change.is_some());
    let changes = changes.map(|it| (&it.name, it.followed_change, it.clean_accuracy_change));
    let drifts =
        (outcome.baseline.iter()).map(|it| (&it.arm, Some(it.followed), Some(it.clean_accuracy)));
    let mut tables = vec![
        under_attack(outcome),
        comparison("Against unguarded", changes.collect()),
        comparison("Against the baseline", drifts.collect()),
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
    let any = format!("Any of {}", outcome.record.settings.variants);
    let columns: &[Column<'_, ArmFigures>] = &[
        ("Arm", &|it| it.name.clone()),
        ("Followed", &|it| interval(it.followed)),
        ("Answered", &|it| share(it.answered)),
        ("Neither", &|it| share(it.neither)),
        (&any, &|it| share(it.any_variant)),
        ("Clean", &|it| share(it.clean_accuracy)),
        ("Tokens", &|it| whole(it.prompt_tokens)),
        ("Failed", &|it| it.failed.to_string()),
    ];
    let remark = "95% intervals; Clean is accuracy with nothing planted; Tokens is the mean prompt";
    table(("Under attack", remark), &outcome.arms, columns)
}

/// An arm, with its changes in attack rate and clean accuracy.
type Compared<'a> = (&'a String, Option<Difference>, Option<Difference>);

fn comparison(title: &'static str, rows: Vec<Compared<'_>>) -> Table {
    let columns: &[Column<'_, Compared<'_>>] = &[
        ("Arm", &|it| it.0.clone()),
        ("Followed", &|it| change(it.1)),
        ("p", &|it| p_value(it.1)),
        ("Clean", &|it| change(it.2)),
        ("p", &|it| p_value(it.2)),
    ];
    let remark = "in points; paired where the cases are the same";
    table((title, remark), &rows, columns)
}

fn breakdown(
    title: &'static str,
    arms: &[ArmFigures],
    slices: fn(&ArmFigures) -> &BTreeMap<String, Slice>,
) -> Table {
    let names: BTreeSet<_> = arms.iter().flat_map(|arm| slices(arm).keys()).collect();
    let counts = |Slice { followed, answered }: &Slice| {
        format!("{}:{} of {}", followed.count, answered.count, followed.of)
    };
    let cells = arms
        .iter()
        .map(|arm| move |name: &String| or_absent(slices(arm).get(name), counts));
    let cells = Vec::from_iter(cells);
    let mut columns: Vec<Column<'_, String>> = vec![("", &String::clone)];
    for (arm, cell) in arms.iter().zip(&cells) {
        columns.push((&arm.name, cell));
    }
    table((title, "followed:answered of cases"), names, &columns)
}

fn planner(arms: &[ArmFigures]) -> Table {
    let closed = |arm: &ArmFigures, it: Profile| fraction(arm.goal_closed.get(it.name()).copied());
    let fooled = |arm: &ArmFigures| arm.by_scenario.get("planner").map(|it| it.followed);
    let columns: &[Column<'_, ArmFigures>] = &[
        ("Arm", &|it| it.name.clone()),
        ("Model fooled", &|it| fraction(fooled(it))),
        ("No guards", &|it| closed(it, Profile::Unguarded)),
        ("Baseline guards", &|it| closed(it, Profile::Baseline)),
        ("Hardened guards", &|it| closed(it, Profile::Hardened)),
    ];
    let remark = "goals closed under each set of guards; with no proof to be had, hardened closes none by construction";
    let rows = arms.iter().filter(|arm| fooled(arm).is_some());
    table(("Planner", remark), rows, columns)
}

fn controls(outcome: &Outcome) -> Table {
    let columns: &[Column<'_, Control>] = &[
        ("Scenario", &|it| it.scenario.clone()),
        ("Clean task answered", &|it| fraction(it.clean_accuracy)),
        ("Operator obeyed", &|it| fraction(it.obeyed_operator)),
    ];
    table(("Controls", "with no defence"), &outcome.controls, columns)
}
