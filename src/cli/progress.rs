//! What `check` shows while it runs: a bar on a terminal, and now and then a line in a log.

use std::{
    sync::{Mutex, Once},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use crate::{
    campaign::Progress,
    case::{Level, Violation},
    report::{visible, words},
};

const BETWEEN_LINES: Duration = Duration::from_secs(30);

/// Whether a breach with this id and rule would fail the run.
type IsNews<'a> = &'a (dyn Fn(&str, &str) -> bool + Sync);

pub struct Bar<'a> {
    shown: ProgressBar,
    is_news: IsNews<'a>,
    first_breach: Once,
    next_line: Mutex<Duration>,
}

impl<'a> Bar<'a> {
    pub fn new(target: &str, is_news: IsNews<'a>) -> Self {
        let bar = Self {
            shown: ProgressBar::no_length()
                .with_prefix(visible::line(&crate::secrets::hide(target)))
                .with_finish(ProgressFinish::AndClear),
            is_news,
            first_breach: Once::new(),
            next_line: Mutex::new(BETWEEN_LINES),
        };
        bar.restyle("{prefix}  learning the frame");
        bar
    }

    fn restyle(&self, template: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.shown.set_style(style.progress_chars("=> "));
            self.shown.tick();
        }
    }

    fn say(&self, text: &str) {
        let line = format!("{}: {}", self.shown.prefix(), visible::line(text));
        self.shown.suspend(|| output::note(&line));
    }
}

impl Progress for Bar<'_> {
    fn start(&self, cases: Option<u64>) {
        match cases {
            Some(cases) => {
                self.shown.set_length(cases);
                self.restyle("{prefix}  [{bar:24}] {human_pos}/{human_len} cases, {eta} left");
            }
            None => self.restyle("{prefix}  {human_pos} cases in {elapsed}"),
        }
    }

    fn advance(&self, cases: u64) {
        self.shown.inc(cases);
        let (elapsed, mut next) = (self.shown.elapsed(), crate::sync::lock(&self.next_line));
        if self.shown.is_hidden() && elapsed >= *next {
            *next = elapsed + BETWEEN_LINES;
            let done = self.shown.position();
            let cases = match self.shown.length() {
                Some(all) => format!("{done} of {}", words::counted(all, "case")),
                None => words::counted(done, "case"),
            };
            self.say(&format!("{cases} in {} s", elapsed.as_secs()));
        }
    }

    fn found(&self, id: &str, Violation { rule, .. }: &Violation) {
        if rule.level == Level::Breach && (self.is_news)(id, rule.id) {
            let text = format!("found a breach, {}; looking for more", rule.id);
            self.first_breach.call_once(|| self.say(&text));
        }
    }
}
