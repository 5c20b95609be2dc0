//! A finding in a file of its own, with all that `replay` needs.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored::Stored;
use crate::case::{Finding, TargetReport};

pub const FOLDER: &str = "findings";

/// The content of `findings/ID.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    schema: u32,
    kind: String,
    /// The release that made the finding.
    pub version: String,
    /// The target's name, as on the command line.
    pub target: String,
    /// How the target was called.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub settings: serde_json::Value,
    pub finding: Finding,
}

impl Saved {
    pub fn new(version: &str, target: &TargetReport, finding: &Finding) -> Self {
        Self {
            schema: Self::SCHEMA,
            kind: Self::KIND.to_owned(),
            version: version.to_owned(),
            target: target.name.clone(),
            settings: target.settings.clone(),
            finding: finding.clone(),
        }
    }
}

impl Stored for Saved {
    const KIND: &str = "finding";
    const SCHEMA: u32 = 1;
}

/// The finding's file, from the `--out` folder.
pub(super) fn file_name(id: &str) -> String {
    format!("{FOLDER}/{id}.json")
}

/// The shell command that runs a saved finding again.
pub(super) fn replay_command(out: &Path, id: &str) -> String {
    let path = out.join(file_name(id)).to_string_lossy().into_owned();
    let dashes = if path.starts_with('-') { "-- " } else { "" };
    let quoted = shlex::try_quote(&path).unwrap_or_default();
    format!("framebreak replay {dashes}{quoted}")
}
