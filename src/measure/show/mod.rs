//! A measurement for people and for programs.

mod ci;
mod html;
pub mod numbers;
mod tables;

use std::path::Path;

use super::outcome::Outcome;
use crate::report::{
    judged::{Judged, Status},
    markdown,
    terminal::style::{self, BOLD, Page},
};

impl Judged for Outcome {
    fn verdict(&self) -> Status {
        self.verdict
    }

    fn terminal(&self, _out: Option<&Path>) -> String {
        terminal(self)
    }

    fn files(&self, out: &Path) -> Vec<(String, String)> {
        vec![
            ("junit.xml".into(), ci::junit(self)),
            ("report.sarif".into(), ci::sarif(self, out)),
            ("summary.md".into(), summary(self)),
            ("report.html".into(), html::render(self)),
        ]
    }
}

fn terminal(outcome: &Outcome) -> String {
    let mut page = Page::default();
    page.line(style::paint(BOLD, &outcome.provenance()));
    tables::all(outcome)
        .into_iter()
        .for_each(|it| page.table(it));
    page.gap();
    for note in &outcome.notes {
        page.field(0, "note", note);
    }
    page.verdict(outcome.verdict, &outcome.summary);
    page.finish()
}

fn summary(outcome: &Outcome) -> String {
    let (grounds, provenance) = (
        markdown::text(&outcome.summary),
        markdown::text(&outcome.provenance()),
    );
    let mut text = format!(
        "## framebreak measure: {}\n\n{grounds}\n\n{provenance}\n\n",
        outcome.verdict
    );
    text.extend(tables::all(outcome).iter().map(markdown::section));
    text.extend(
        outcome
            .notes
            .iter()
            .map(|note| format!("- {}\n", markdown::text(note))),
    );
    text
}
