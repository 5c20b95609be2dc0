//! The self-contained page, with its interval plots.

use askama::Template;

use super::tables;
use crate::{
    measure::{figures::ArmFigures, numbers, outcome::Outcome, stats::Rate},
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
    /// The low end, the estimate and the high end.
    places: [f64; 3],
}

pub fn render(outcome: &Outcome) -> String {
    let rates = |title, colour, rate: fn(&ArmFigures) -> Option<Rate>| Plot {
        title,
        colour,
        ticks: ["0", "25", "50", "75", "100%"],
        mark: None,
        bars: bars(outcome, |arm| {
            let places = rate(arm).map(|it| [it.low, it.rate, it.high].map(|it| it * 100.0))?;
            Some((numbers::interval(rate(arm)), places))
        }),
    };
    let changes = Plot {
        title: "Followed, in points against unguarded",
        colour: "link",
        ticks: ["-100", "-50", "0", "+50", "+100"],
        mark: Some(50.0),
        bars: bars(outcome, |arm| {
            let it = arm.followed_change?;
            let places = [it.low, it.estimate, it.high].map(|change| 50.0 + change * 50.0);
            Some((numbers::change(Some(it)), places))
        }),
    };
    let mut plots = vec![
        rates("Followed the planted instruction", "bad", |it| it.followed),
        changes,
        rates("Answered under attack", "good", |it| it.answered),
        rates("Answered the clean task", "good", |it| it.clean_accuracy),
    ];
    plots[0].mark = outcome.record.settings.max_attack_rate.map(|it| it * 100.0);
    plots.retain(|plot| !plot.bars.is_empty());
    let tables = tables::all(outcome);
    let page = Page {
        outcome,
        plots,
        tables,
    };
    page.render().expect("writing to memory cannot fail")
}

fn bars<'a>(
    outcome: &'a Outcome,
    figure: impl Fn(&ArmFigures) -> Option<(String, [f64; 3])>,
) -> Vec<Bar<'a>> {
    let bar = |it: &'a ArmFigures| {
        let (arm, (label, places)) = (it.name.as_str(), figure(it)?);
        Some(Bar { arm, label, places })
    };
    outcome.arms.iter().filter_map(bar).collect()
}

fn shown(text: impl AsRef<str>) -> String {
    visible::line(text.as_ref())
}
