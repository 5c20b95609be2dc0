//! A finding in a file of its own, with all that `replay` needs.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored;
use crate::case::{Finding, TargetReport};

const SCHEMA: u32 = 1;
const KIND: &str = "finding";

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
            schema: SCHEMA,
            kind: KIND.to_owned(),
            version: version.to_owned(),
            target: target.name.clone(),
            settings: target.settings.clone(),
            finding: finding.clone(),
        }
    }

    pub fn load(path: &Path) -> Result<Self, String> {
        stored::read(path, KIND, SCHEMA)
    }
}
