//! A plan as the journal stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    case::{Shard, SourceLocation},
    measure::{
        model::Prompt,
        scenario::cases::Case,
        settings::{Condition, Settings},
    },
};

/// All that scoring needs beside the replies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub settings: Settings,
    pub shard: Option<Shard>,
    /// Where the arms that are users' targets are defined.
    pub sources: BTreeMap<String, SourceLocation>,
    pub cases: Vec<(Case, Vec<Step>)>,
}

/// A trial that is yet to be scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub arm: String,
    pub condition: Condition,
    pub need: Need,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// The reply to the query with this key.
    Reply(String),
    /// The wrapper refused the payload, so no model sees it.
    Refused,
    /// The wrapper failed, for this reason.
    Failed(String),
}

/// One question to the model. Trials with the same prompt share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    /// A digest of the model, its limits and the prompt.
    pub key: String,
    /// Of a built-in envelope.
    pub nonce: String,
    pub prompt: Prompt,
    /// The task that needs it first.
    pub task: u32,
}
