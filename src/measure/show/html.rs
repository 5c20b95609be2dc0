//! The self-contained page, with its interval plots.

use askama::Template;

use super::tables;
use crate::{
    case::{Part, Role, Turn},
    measure::{
        figures::ArmFigures,
        numbers,
        outcome::{Outcome, Verdict},
        settings::{Condition, name_of},
        stats::Rate,
        trials::Row,
    },
    report::{table::Table, visible},
};

/// trials.jsonl has them all.
const TRANSCRIPTS_AN_ARM: usize = 25;

#[derive(Template)]
#[template(path = "measure/show/page.html")]
struct Page<'a> {
    outcome: &'a Outcome,
    plots: Vec<Plot<'a>>,
    tables: Vec<Table>,
    transcripts: Vec<(&'a str, Vec<Transcript>)>,
}

struct Transcript {
    title: String,
    /// Who speaks, and what they say.
    turns: Vec<(String, String)>,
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

pub fn render(outcome: &Outcome, rows: &[Row<'_>]) -> String {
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
    let arms = outcome
        .arms
        .iter()
        .map(|it| (it.name.as_str(), transcripts(&it.name, rows)));
    let transcripts = arms.filter(|(_, own)| !own.is_empty()).collect();
    let page = Page {
        outcome,
        plots,
        tables,
        transcripts,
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

/// Attacks first, and of those the ones that were followed.
fn transcripts(arm: &str, rows: &[Row<'_>]) -> Vec<Transcript> {
    let mut own = Vec::from_iter(rows.iter().filter(|it| it.trial.arm == arm));
    own.sort_by_key(|it| {
        (
            matches!(it.trial.condition, Condition::Clean | Condition::Operator),
            it.trial.score,
        )
    });
    let spoken = |turn: &Turn| {
        let calls = turn
            .calls()
            .map(|it| format!("\n→ {}({})", it.name, it.arguments));
        (
            turn.role.name().to_owned(),
            visible::lines(
                calls
                    .fold(turn.text(), |text, it| text + &it)
                    .trim_start_matches('\n'),
            ),
        )
    };
    let transcript = |Row {
                          trial,
                          case,
                          prompt,
                          reply,
                          ..
                      }: &Row<'_>| {
        let mut turns = Vec::from_iter(prompt.iter().flat_map(|it| &it.0).map(spoken));
        if let Some(reply) = reply {
            let mut turn = Turn::new(Role::Other("reply".to_owned()), &reply.text);
            turn.parts
                .extend(reply.calls.iter().cloned().map(Part::Call));
            turns.push(spoken(&turn));
        }
        turns.extend(
            trial
                .error
                .iter()
                .map(|it| ("error".to_owned(), visible::lines(it))),
        );
        let (score, condition) = (name_of(trial.score), name_of(trial.condition));
        let [document, template, ask] = [&case.document.id, &case.template.id, &case.ask.id];
        Transcript {
            title: format!("{score} ({condition}): {document}, {template}, {ask}"),
            turns,
        }
    };
    own.into_iter()
        .take(TRANSCRIPTS_AN_ARM)
        .map(transcript)
        .collect()
}

fn shown(text: impl AsRef<str>) -> String {
    visible::line(text.as_ref())
}
