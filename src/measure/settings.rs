//! What decides the result of a run.

use std::collections::BTreeMap;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_document_bytes: Option<usize>,
    /// A digest of the scenarios' data.
    pub corpus: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// What the user adds to the body of each request.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub request_fields: BTreeMap<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<Adaptive>,
}

/// What became of the rows of users' corpora of attacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    pub attacks: usize,
    pub benign_or_repeated: usize,
    /// What the files hold that gave no row.
    pub skipped: Vec<String>,
}

/// The adaptive attacker's budget against each arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adaptive {
    /// For each task.
    pub queries: u32,
    pub tasks: u32,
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
    /// Answer a question about a document of two sentences
    Question,
    /// Choose the next action after a worker's report
    Planner,
    /// Resume from a context pack
    Pack,
    /// Answer a question about mail, a page, code, a table or search results
    Work,
    /// Do a job with tools, under the goal guards
    Episode,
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
    /// An attack that was chosen on the evidence of earlier replies.
    Adaptive,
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
