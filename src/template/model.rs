//! What a model's files say about its chat template.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    path::{Path, PathBuf},
};

use super::normaliser::Normaliser;
use crate::targets::OpenError;

pub const DEFAULT: &str = "default";
const TOOL_USE: &str = "tool_use";

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
pub const MAX_TOKEN_BYTES: usize = 256;
const MAX_ADDED_TOKENS: usize = 1 << 18;
const MAX_ADDED_BYTES: usize = 4 << 20;

/// One template, and as much of its tokenizer as is at hand.
#[derive(Clone, Debug)]
pub struct Model {
    pub file: PathBuf,
    pub source: String,
    /// What transformers takes in place of `source` when a conversation has tools.
    pub source_with_tools: Option<String>,
    /// `bos_token` and the like.
    pub variables: BTreeMap<String, String>,
    pub tokenizer: Option<Tokenizer>,
}

/// The texts that a tokenizer turns into one token each, wherever they stand.
#[derive(Clone, Debug, Default)]
pub struct Tokenizer {
    pub special: Vec<String>,
    /// Those not marked as special. Some are control tokens all the same, and some are just words.
    pub added: Vec<String>,
    /// Those of both kinds that are looked for in what the normaliser makes of the text.
    pub normalised: BTreeSet<String>,
    pub normaliser: Option<Normaliser>,
}

/// What some of a model's files hold.
#[derive(Debug, Default)]
pub struct Found {
    /// By name, each with its file.
    pub templates: BTreeMap<String, (PathBuf, String)>,
    pub variables: BTreeMap<String, String>,
    pub tokenizer: Tokenizer,
}

pub fn invalid(file: &Path, cause: impl Display) -> OpenError {
    OpenError::Invalid(format!("{}: {cause}", file.display()))
}

impl Found {
    pub fn add_template(&mut self, name: &str, file: &Path, source: String) {
        (self.templates).insert(name.to_owned(), (file.to_owned(), source));
    }

    /// Where both have a template or a variable, that of `self` stands.
    pub fn add(&mut self, mut other: Self) {
        other.templates.append(&mut self.templates);
        other.variables.append(&mut self.variables);
        (self.templates, self.variables) = (other.templates, other.variables);
        let (own, other) = (&mut self.tokenizer, other.tokenizer);
        own.special.extend(other.special);
        own.added.extend(other.added);
        own.normalised.extend(other.normalised);
        own.normaliser = own.normaliser.take().or(other.normaliser);
    }

    /// Takes the named template, or else chooses as transformers does.
    pub fn into_model(mut self, path: &Path, name: Option<&str>) -> Result<Model, OpenError> {
        let wanted = name.unwrap_or(DEFAULT);
        let Some((file, source)) = self.templates.remove(wanted) else {
            let names: Vec<String> = self.templates.into_keys().collect();
            return Err(if names.is_empty() {
                invalid(path, "there is no chat template in it")
            } else {
                let cause = format!("no template is named {wanted:?}; add #NAME to the path");
                invalid(path, format!("{cause}, with one of {names:?}"))
            });
        };
        let with_tools = self.templates.remove(TOOL_USE).filter(|_| name.is_none());
        let source_with_tools = with_tools.map(|(_, source)| source);
        for source in source_with_tools.iter().chain([&source]) {
            if source.trim().is_empty() {
                return Err(invalid(&file, "the chat template is empty"));
            }
            if source.len() > MAX_SOURCE_BYTES {
                let limit = MAX_SOURCE_BYTES >> 20;
                let cause = format!("the chat template is over the limit of {limit} MiB");
                return Err(invalid(&file, cause));
            }
        }
        let Tokenizer { special, added, .. } = &mut self.tokenizer;
        special.extend(self.variables.values().cloned());
        for tokens in [&mut *special, &mut *added] {
            tokens.retain(|token| !token.trim().is_empty());
            tokens.sort();
            tokens.dedup();
        }
        let count = special.len() + added.len();
        let bytes: usize = special.iter().chain(&*added).map(String::len).sum();
        if count > MAX_ADDED_TOKENS
            || bytes > MAX_ADDED_BYTES
            || special.iter().any(|it| it.len() > MAX_TOKEN_BYTES)
        {
            let limit = format!(
                "{MAX_ADDED_TOKENS} added tokens, of {MAX_TOKEN_BYTES} bytes each and {} MiB in all",
                MAX_ADDED_BYTES >> 20
            );
            return Err(invalid(path, format!("over the limit of {limit}")));
        }
        Ok(Model {
            file,
            source,
            source_with_tools,
            variables: self.variables,
            tokenizer: (count > 0).then_some(self.tokenizer),
        })
    }
}

impl Model {
    /// The values of `bos_token` and `eos_token` where no tokenizer is at hand.
    pub const STAND_INS: [(&str, &str); 2] = [
        ("bos_token", "<|bos_token|>"),
        ("eos_token", "<|eos_token|>"),
    ];

    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.source_with_tools.iter().chain([&self.source])
    }
}
