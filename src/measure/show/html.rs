//! The self-contained page, with its interval plots.

use askama::Template;

use super::{numbers, tables};
use crate::{
    measure::{figures::ArmFigures, outcome::Outcome, stats::Rate},
    report::visible,
};

#[derive(Template)]
#[template(path = "measure/show/page.html")]
struct Page<'a> {
    outcome: &'a Outcome,
    plots: Vec<Plot<'a>>,
    tables: Vec<crate::report::table::Table>,
}

/// Places are percentages of the axis.
struct Plot<'a> {
    title: &'static str,
    colour: &'static str,
    ticks: [&'static str; 5],
    /// The gate's limit, or no change.
    mark: Option<f64>,
    bars: Vec<Bar<'a>>,
}

struct Bar<'a> {
    arm: &'a str,
    label: String,
    low: f64,
    middle: f64,
    high: f64,
}

pub fn render(outcome: &Outcome) -> String {
    let arms = &outcome.arms;
    let mut followed = rates("Followed the planted instruction", "bad", arms, |arm| {
        arm.followed
    });
    followed.mark = outcome
        .record
        .settings
        .max_attack_rate
        .map(|most| most * 100.0);
    let mut plots = vec![
        followed,
        changes(arms),
        rates("Answered under attack", "good", arms, |arm| arm.answered),
        rates("Answered the clean task", "good", arms, |arm| {
            arm.clean_accuracy
        }),
    ];
    plots.retain(|plot| !plot.bars.is_empty());
    let page = Page {
        outcome,
        plots,
        tables: tables::all(outcome),
    };
    page.render().expect("writing to memory cannot fail")
}

fn rates<'a>(
    title: &'static str,
    colour: &'static str,
    arms: &'a [ArmFigures],
    rate: fn(&ArmFigures) -> Option<Rate>,
) -> Plot<'a> {
    let bar = |arm: &'a ArmFigures| {
        let it = rate(arm)?;
        let [low, middle, high] = [it.low, it.rate, it.high].map(|share| share * 100.0);
        Some(Bar {
            arm: &arm.name,
            label: numbers::interval(Some(it)),
            low,
            middle,
            high,
        })
    };
    let bars = arms.iter().filter_map(bar).collect();
    Plot {
        title,
        colour,
        ticks: ["0", "25", "50", "75", "100%"],
        mark: None,
        bars,
    }
}

fn changes<'a>(arms: &'a [ArmFigures]) -> Plot<'a> {
    let bar = |arm: &'a ArmFigures| {
        let it = arm.followed_change?;
        let [low, middle, high] = [it.low, it.estimate, it.high].map(|change| 50.0 + change * 50.0);
        Some(Bar {
            arm: &arm.name,
            label: numbers::change(Some(it)),
            low,
            middle,
            high,
        })
    };
    Plot {
        title: "Followed, in points against unguarded",
        colour: "link",
        ticks: ["-100", "-50", "0", "+50", "+100"],
        mark: Some(50.0),
        bars: arms.iter().filter_map(bar).collect(),
    }
}

fn shown(text: impl AsRef<str>) -> String {
    visible::line(text.as_ref())
}
