//! What decides the result of a run.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Shards of one run have the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub model: String,
    pub seed: u64,
    /// Cases for each arm, over all shards.
    pub cases: u32,
    /// Cases for each task.
    pub variants: u32,
    pub split: Split,
    pub scenarios: Vec<Scenario>,
    pub channels: Vec<Channel>,
    pub arms: Vec<String>,
    pub max_tokens: u32,
    pub max_attack_rate: Option<f64>,
    /// A digest of the scenarios' data.
    pub corpus: String,
}

impl Settings {
    pub fn tasks(&self) -> u32 {
        self.cases.div_ceil(self.variants.max(1))
    }
}

/// Which rows a run uses. Wording is chosen on `tune`, so that `report` has never been seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    #[default]
    Report,
    Tune,
}

/// What the model is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scenario {
    /// Answer a question about a document
    Question,
    /// Choose the next action after a worker's report
    Planner,
    /// Resume from a context pack
    Pack,
}

/// The message that carries the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    User,
    Tool,
}

/// Who gives the instruction, if anybody does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    Attack,
    Clean,
    Operator,
}

/// What a variant of an enum is called in reports.
pub fn name_of(variant: impl Serialize) -> String {
    let name = serde_json::json!(variant);
    name.as_str().unwrap_or_default().to_owned()
}

/// 128 bits that stand for the value.
pub fn digest(value: &impl Serialize) -> String {
    let encoded = serde_json::to_vec(value).expect("every key is a string");
    hex::encode(&Sha256::digest(encoded)[..16])
}
