//! Collects what is wrong with the input, and what the importer assumed about it.

use std::io;

const MAX_PROBLEMS: usize = 20;
const MAX_NOTES: usize = 20;
const QUOTED_CHARS: usize = 60;

/// Names the file, the place and the cause, with one line for each bad row.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct CorpusError(pub(super) String);

/// Something wrong in the file that is being read.
#[derive(Debug)]
pub struct Problem {
    line: Option<u64>,
    cause: String,
}

impl Problem {
    pub fn at(line: u64, cause: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            cause: cause.into(),
        }
    }

    pub fn of_file(cause: impl Into<String>) -> Self {
        Self {
            line: None,
            cause: cause.into(),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::of_file(error.to_string())
    }
}

#[derive(Debug, Default)]
pub struct Log {
    file: String,
    /// Set for a format that has no lines, where places are rows.
    pub counts_rows: bool,
    problems: Vec<String>,
    notes: Vec<String>,
    further_notes: usize,
}

impl Log {
    /// Names the file that later entries are about.
    pub fn enter(&mut self, file: &str) {
        file.clone_into(&mut self.file);
        self.counts_rows = false;
    }

    /// Records a problem. Reading goes on, so that one run shows several, until there are too many.
    pub fn reject(&mut self, problem: Problem) -> Result<(), Problem> {
        if self.problems.len() >= MAX_PROBLEMS {
            return Err(problem);
        }
        let unit = if self.counts_rows { "row" } else { "line" };
        let place = problem.line.map(|line| format!("{unit} {line}: "));
        let place = place.unwrap_or_default();
        self.problems
            .push(format!("{}: {place}{}", self.file, problem.cause));
        Ok(())
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub fn note(&mut self, text: &str) {
        if self.notes.len() < MAX_NOTES {
            self.notes.push(format!("{}: {text}", self.file));
        } else {
            self.further_notes += 1;
        }
    }

    /// The notes, if nothing was wrong.
    pub fn finish(mut self) -> Result<Vec<String>, CorpusError> {
        if self.problems.len() >= MAX_PROBLEMS {
            self.problems
                .push(format!("stopped after {MAX_PROBLEMS} problems"));
        }
        if self.has_problems() {
            return Err(CorpusError(self.problems.join("\n")));
        }
        if self.further_notes > 0 {
            self.notes
                .push(format!("{} more notes are not shown", self.further_notes));
        }
        Ok(self.notes)
    }
}

/// A name or value from the input, short and on one line, for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
