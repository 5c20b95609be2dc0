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
    terminal::style::{self, BAD, BOLD, DIM, GOOD, PLAIN, Page, WARNING},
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
    for table in tables::all(outcome) {
        let styled =
            |style, cells: Vec<String>| cells.into_iter().map(|cell| (style, cell)).collect();
        let rows = table.rows.into_iter().map(|row| styled(PLAIN, row));
        page.section(
            table.title,
            &table.remark,
            [styled(DIM, table.head)].into_iter().chain(rows),
        );
    }
    page.gap();
    for note in &outcome.notes {
        page.field(0, "note", note);
    }
    let tone = match outcome.verdict {
        Status::Pass => GOOD,
        Status::Fail => BAD,
        Status::Inconclusive => WARNING,
    };
    let verdict = style::paint(tone.bold(), &outcome.verdict.to_string());
    page.gap();
    page.line(format!(
        "{verdict}: {}",
        style::paint(PLAIN, &outcome.summary)
    ));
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
    let escaped =
        |cells: &Vec<String>| Vec::from_iter(cells.iter().map(|cell| markdown::text(cell)));
    for table in tables::all(outcome) {
        text += &format!("**{}** ({})\n\n", table.title, table.remark);
        text += &markdown::table(
            escaped(&table.head).iter().map(String::as_str),
            table.rows.iter().map(escaped),
        );
    }
    text.extend(
        outcome
            .notes
            .iter()
            .map(|note| format!("- {}\n", markdown::text(note))),
    );
    text
}
