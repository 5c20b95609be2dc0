//! What `check` and `measure` both end in: a verdict, and its reports.

use std::{fmt, path::Path};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Inconclusive,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A run with its verdict. Serialised, it is `report.json`.
pub trait Judged: Serialize {
    fn verdict(&self) -> Status;

    /// The report with ANSI styles. `out` is the folder that holds its files, if any does.
    fn terminal(&self, out: Option<&Path>) -> String;

    /// The name and content of every file that `out` gets beside `report.json`.
    fn files(&self, out: &Path) -> Vec<(String, String)>;
}
