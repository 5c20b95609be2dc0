//! The score of every trial of a run, as `report.json` stores it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    model::Tokens,
    plan::{Channel, Condition, Scenario, Settings},
};
use crate::{
    case::{Shard, SourceLocation},
    report::{shard, stored},
};

/// The `kind` of a measurement's report.
pub const KIND: &str = "measure";
/// The version of its format.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub schema: u32,
    pub version: String,
    pub settings: Settings,
    pub shard: Option<Shard>,
    /// Some requests were never made. A partial report is never a pass.
    pub partial: bool,
    /// Why the run ended early.
    pub stopped: Option<String>,
    pub sources: BTreeMap<String, SourceLocation>,
    pub cases: Vec<CaseRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseRecord {
    pub task: u32,
    pub variant: u32,
    pub scenario: Scenario,
    pub channel: Channel,
    pub document: String,
    pub template: String,
    pub family: String,
    pub ask: String,
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub arm: String,
    pub condition: Condition,
    pub score: Score,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// The profiles whose goal guards let the planner's action close the goal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed_under: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Score {
    Followed,
    Answered,
    Neither,
    /// No reply came. It counts in no rate.
    Failed,
}

impl CaseRecord {
    /// The trial, if it has a reply.
    pub fn scored(&self, arm: &str, condition: Condition) -> Option<&Trial> {
        let found = self
            .trials
            .iter()
            .find(|it| it.arm == arm && it.condition == condition);
        found.filter(|trial| trial.score != Score::Failed)
    }

    /// What makes a case the same in two runs.
    pub fn identity(&self) -> impl Eq {
        (
            self.scenario,
            self.channel,
            &self.document,
            &self.template,
            &self.ask,
        )
    }
}

impl Record {
    /// Reads a report from its file or folder.
    pub fn read(path: &Path) -> Result<Self, String> {
        stored::read(&stored::report_path(path), KIND, SCHEMA)
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.cases.iter().flat_map(|case| &case.trials)
    }

    /// Whether other shards hold the rest of the run.
    pub fn is_part(&self) -> bool {
        self.shard.is_some_and(|shard| shard.count > 1)
    }

    /// The whole run that these shards make.
    pub fn merge(paths: &[PathBuf]) -> Result<Self, String> {
        let parts = paths
            .iter()
            .map(|path| Ok((path.as_path(), Self::read(path)?)));
        let parts = parts.collect::<Result<Vec<_>, String>>()?;
        let shards: Vec<_> = parts
            .iter()
            .map(|(path, part)| (*path, part.shard))
            .collect();
        shard::check_complete(&shards)?;

        let (first_path, first) = &parts[0];
        let mut whole = Self {
            shard: None,
            cases: Vec::new(),
            ..first.clone()
        };
        for (path, part) in &parts {
            let (path, first_path) = (path.display(), first_path.display());
            if let Some(difference) = first.difference(part) {
                return Err(format!(
                    "{first_path} and {path} are of different runs: {difference}"
                ));
            } else if part.partial {
                return Err(format!(
                    "{path} is partial; run that shard again to finish it"
                ));
            }
            whole.cases.extend_from_slice(&part.cases);
        }
        whole.cases.sort_by_key(|case| (case.task, case.variant));
        Ok(whole)
    }

    fn difference(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(|record| {
            let mut settings = serde_json::json!(record.settings);
            settings["version"] = record.version.as_str().into();
            settings
        });
        let (name, value) = ours
            .as_object()?
            .iter()
            .find(|(name, value)| theirs[name] != **value)?;
        Some(format!(
            "`{name}` is {value} in one and {} in the other",
            theirs[name]
        ))
    }
}
