//! What every back end takes and gives.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::case::{Output, ToolCall, Turn};

pub trait Model: Send + Sync {
    /// Decodes greedily where the model allows it. Any retries happen inside.
    fn complete(&self, prompt: &Prompt, tools: &[ToolSpec]) -> Result<Completion, NoCompletion>;
}

/// A conversation, stored as a list of chat messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Prompt(pub Vec<Turn>);

impl From<Value> for Prompt {
    fn from(messages: Value) -> Self {
        match Output::from_json(messages) {
            Output::Turns(turns) => Self(turns),
            Output::Text(_) => Self::default(),
        }
    }
}

impl From<Prompt> for Value {
    fn from(prompt: Prompt) -> Self {
        prompt.0.iter().map(Turn::to_chat_message).collect()
    }
}

/// A tool that the model may call.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Value,
}

/// A model's reply. Reasoning that the server gives apart is not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completion {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// A content filter stopped it, or the API marks it as a refusal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
    /// The token limit ended it.
    pub cut_off: bool,
    /// `None` if the server does not count.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub prompt: u64,
    pub reply: u64,
}

/// Why a request gave no reply.
#[derive(Debug, thiserror::Error)]
pub enum NoCompletion {
    #[error("{0}")]
    ThisRequest(String),
    /// No other request would fare better.
    #[error("{0}")]
    EveryRequest(String),
}

/// How to talk to a model.
#[derive(Clone)]
pub struct Options {
    pub base_url: Option<String>,
    pub max_tokens: u32,
    pub timeout: Duration,
    pub retries: u32,
    /// Added to each body. A null takes a field out.
    pub fields: BTreeMap<String, Value>,
    pub headers: Vec<(String, String)>,
    /// The header that carries the key as it is, in place of the API's own.
    pub key_header: Option<String>,
}
