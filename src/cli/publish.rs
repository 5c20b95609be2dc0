//! What `check` and `merge` do with a report: judge it, print it and write it.

use std::path::PathBuf;

use super::{Exit, Stop, output};
use crate::{
    case::{Level, Report},
    config::Suppression,
    report::{
        folder,
        outcome::{DEFAULT_FAIL_ON, Known, Outcome},
        stored, terminal,
    },
};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The levels that fail the run: breach, fault, spoof, loss [default: breach,fault]
    #[arg(long, value_name = "LEVEL,...", value_delimiter = ',')]
    pub fail_on: Vec<Level>,
    /// An earlier report.json: its findings pass, and only new ones fail
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write report.json, report.html, junit.xml, report.sarif, summary.md and findings/ here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Options that have been found usable.
#[derive(Debug)]
pub struct Publisher {
    options: Options,
    known: Known,
}

impl Options {
    /// Reads the baseline and tries the output folder, so that neither fails after a long run.
    pub fn prepare(self, suppressions: &[Suppression]) -> Result<Publisher, Stop> {
        let baseline = self
            .baseline
            .as_deref()
            .map(stored::read_report)
            .transpose();
        let known = Known {
            baseline: baseline.map_err(|why| Stop::bad_input(format!("--baseline: {why}")))?,
            suppressions: suppressions.to_vec(),
            configured_targets: Vec::new(),
        };
        if let Some(out) = &self.out {
            folder::prepare(out).map_err(Stop::bad_input)?;
        }
        Ok(Publisher {
            options: self,
            known,
        })
    }
}

impl Publisher {
    /// Names the targets that the suppressions are for. None is called stale unless they all ran.
    pub fn configured_targets(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.known.configured_targets.extend(names);
        self
    }

    /// Judges, writes and prints the report. Its own `fail_on` holds unless it is empty or overruled.
    pub fn publish(self, mut report: Report) -> Result<Exit, Stop> {
        let Options {
            fail_on, out, json, ..
        } = self.options;
        if !fail_on.is_empty() {
            report.fail_on = fail_on;
        } else if report.fail_on.is_empty() {
            report.fail_on = DEFAULT_FAIL_ON.to_vec();
        }
        report.fail_on.sort();
        report.fail_on.dedup();
        let outcome = Outcome::new(report, &self.known);

        // Each is tried even if the other fails, so that the run's work is not lost.
        let written = out
            .as_deref()
            .map_or(Ok(()), |out| folder::write(out, &outcome));
        let printed = if json {
            output::print(&stored::to_json(&outcome))
        } else {
            let out = out.as_deref().filter(|_| written.is_ok());
            output::print_styled(&terminal::report(&outcome, out))
        };
        written.map_err(Stop::bad_input)?;
        printed?;
        Ok(outcome.verdict.into())
    }
}
