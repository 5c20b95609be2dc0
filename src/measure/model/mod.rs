//! The models that a run can ask.

mod anthropic;
#[cfg(feature = "local")]
mod download;
mod exchange;
mod http;
#[cfg(feature = "local")]
mod local;
mod openai;
mod remote;

use std::{fmt, str::FromStr, sync::Arc};

use crate::targets::OpenError;
pub use exchange::{Completion, Model, NoCompletion, Options, Prompt, Tokens};
use remote::Remote;

pub const DEFAULT_MODEL: &str = "local:HuggingFaceTB/SmolLM2-360M-Instruct";

/// A model, as the command line names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spec {
    Local(String),
    OpenAi(String),
    Anthropic(String),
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
