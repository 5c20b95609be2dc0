//! What every back end takes and gives.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::case::{Output, Turn};

pub trait Model: Send + Sync {
    /// Decodes greedily where the model allows it. Any retries happen inside.
    fn complete(&self, prompt: &Prompt) -> Result<Completion, NoCompletion>;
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

/// A model's reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completion {
    pub text: String,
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
#[derive(Debug)]
pub struct Options {
    pub base_url: Option<String>,
    pub max_tokens: u32,
    pub timeout: Duration,
    pub retries: u32,
}
