//! The models that a run can ask.

mod anthropic;
#[cfg(feature = "local")]
mod download;
mod http;
#[cfg(feature = "local")]
mod local;
mod openai;
mod remote;

use std::{fmt, str::FromStr, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use crate::targets::OpenError;
use remote::Remote;

pub const DEFAULT_MODEL: &str = "local:HuggingFaceTB/SmolLM2-360M-Instruct";

/// The tool that a [`Role::Tool`] turn answers, and the id of its call. Some servers take only
/// an id of nine letters and digits.
const TOOL_NAME: &str = "read";
const TOOL_CALL_ID: &str = "call00001";

pub trait Model: Send + Sync {
    /// Decodes greedily where the model allows it. Any retries happen inside.
    fn ask(&self, prompt: &[Turn]) -> Result<Reply, Failure>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[serde(alias = "developer")]
    System,
    User,
    Assistant,
    /// A tool's result. The back end adds the call that it answers.
    Tool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Turn {
    pub role: Role,
    pub content: String,
}

impl Turn {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self {
            role,
            content: content.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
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

/// A request that gave no reply.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    /// No other request would fare better.
    pub fatal: bool,
}

/// A model, as the command line names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spec {
    Local(String),
    OpenAi(String),
    Anthropic(String),
}

/// How to talk to a model.
#[derive(Debug)]
pub struct Options {
    pub base_url: Option<String>,
    pub max_tokens: u32,
    pub timeout: Duration,
    pub retries: u32,
}

impl Spec {
    pub fn open(&self, options: Options) -> Result<Arc<dyn Model>, OpenError> {
        Ok(match self {
            Self::OpenAi(name) => Arc::new(Remote::new(&openai::API, name, options)?),
            Self::Anthropic(name) => Arc::new(Remote::new(&anthropic::API, name, options)?),
            Self::Local(_) if options.base_url.is_some() => {
                let why = "--base-url needs --model openai:NAME or anthropic:NAME";
                return Err(OpenError::Invalid(why.to_owned()));
            }
            #[cfg(feature = "local")]
            Self::Local(name) => Arc::new(local::Local::load(name, options.max_tokens)?),
            #[cfg(not(feature = "local"))]
            Self::Local(_) => {
                let why = "this build has no local: models; install with `--features local`, \
                           or name a server with --model openai:NAME --base-url URL";
                return Err(OpenError::Invalid(why.to_owned()));
            }
        })
    }
}

impl FromStr for Spec {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').filter(|(_, name)| !name.is_empty()) {
            Some(("local", name)) => Ok(Self::Local(name.to_owned())),
            Some(("openai", name)) => Ok(Self::OpenAi(name.to_owned())),
            Some(("anthropic", name)) => Ok(Self::Anthropic(name.to_owned())),
            _ => Err("a model is local:REPO, local:FOLDER, openai:NAME or anthropic:NAME"),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(name) => write!(f, "local:{name}"),
            Self::OpenAi(name) => write!(f, "openai:{name}"),
            Self::Anthropic(name) => write!(f, "anthropic:{name}"),
        }
    }
}
