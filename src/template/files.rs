//! Finds and reads the files that transformers keeps a template and its tokens in.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use super::{
    gguf,
    model::{DEFAULT, Found, Model, invalid},
    normaliser::Normaliser,
};
use crate::targets::OpenError;

/// A model's files. A template in an earlier one overrides that in a later one.
const MODEL_FILES: [&str; 5] = [
    "chat_template.jinja",
    "chat_template.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
];
const NAMED_TEMPLATES: &str = "additional_chat_templates";
const MAX_FILE_BYTES: u64 = 128 << 20;

/// `path` may end in `#NAME`, to choose one of several templates.
pub fn load(path: &Path) -> Result<Model, OpenError> {
    let named = path.to_str().and_then(|path| path.rsplit_once('#'));
    let (path, name) = match named.filter(|_| !path.exists()) {
        Some((path, name)) => (Path::new(path), Some(name)),
        None => (path, None),
    };
    if path.is_dir() {
        return read_folder(path, None)?.into_model(path, name);
    }
    let mut found = open(path)?;
    // Any other file may have nothing to do with its neighbours.
    if MODEL_FILES.iter().any(|name| path.ends_with(name)) {
        found.add(read_folder(&path.with_file_name(""), Some(path))?);
    }
    found.into_model(path, name)
}

fn read_folder(folder: &Path, except: Option<&Path>) -> Result<Found, OpenError> {
    let mut found = Found::default();
    for file in with_extension(&folder.join(NAMED_TEMPLATES), "jinja") {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        for (_, source) in open(&file)?.templates.into_values() {
            found.add_template(&name, &file, source);
        }
    }
    for file in MODEL_FILES.map(|name| folder.join(name)) {
        // A link that leads nowhere is an error, not a file that the model lacks.
        if file.symlink_metadata().is_ok() && except != Some(&file) {
            found.add(open(&file)?);
        }
    }
    if found.templates.is_empty() && except.is_none() {
        match with_extension(folder, "gguf").as_slice() {
            [] => {}
            [only] => return open(only),
            _ => return Err(invalid(folder, "it has several GGUF files; name one")),
        }
    }
    Ok(found)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    (paths.filter(|path| has_extension(path, extension))).collect()
}

fn open(path: &Path) -> Result<Found, OpenError> {
    let unread = |error| invalid(path, error);
    // A pipe would block, and the process that renders could not read it again.
    if !fs::metadata(path).map_err(unread)?.is_file() {
        return Err(invalid(path, "this is not a regular file"));
    }
    read(path, BufReader::new(File::open(path).map_err(unread)?))
}

pub fn read(path: &Path, mut input: impl BufRead) -> Result<Found, OpenError> {
    let unread = |error| invalid(path, error);
    let start = input.fill_buf().map_err(unread)?;
    if start.starts_with(b"version https://git-lfs") {
        let cause = "this is a Git LFS pointer, not the file; run `git lfs pull`";
        return Err(invalid(path, cause));
    }
    if start.starts_with(gguf::MAGIC) || has_extension(path, "gguf") {
        return gguf::read(path, input);
    }
    let mut bytes = Vec::new();
    let size = input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    if size.map_err(unread)? as u64 > MAX_FILE_BYTES {
        let cause = format!("over the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(invalid(path, cause));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text
            .split('\u{FFFD}')
            .next()
            .unwrap_or_default()
            .split('\n');
        let cause = format!("line {}: not {}", line.count(), encoding.name());
        return Err(invalid(path, cause));
    }
    match serde_json::from_str::<Settings>(&text) {
        Ok(settings) => Ok(settings.into_found(path)),
        Err(error) if has_extension(path, "json") => Err(invalid(path, error)),
        Err(_) => {
            let mut found = Found::default();
            found.add_template(DEFAULT, path, text.into_owned());
            Ok(found)
        }
    }
}

/// Any of a model's JSON files.
#[derive(Deserialize)]
#[serde(expecting = "a tokenizer's settings")]
struct Settings {
    chat_template: Option<Templates>,
    added_tokens: Option<Vec<Added>>,
    added_tokens_decoder: Option<BTreeMap<String, Added>>,
    normalizer: Option<Normaliser>,
    /// Named so that the vocabulary, which is most of `tokenizer.json`, is not kept in `others`.
    #[serde(rename = "model")]
    _model: Option<serde::de::IgnoredAny>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`chat_template` is neither text nor a list of named templates"
)]
enum Templates {
    One(String),
    Listed(Vec<Named>),
    ByName(BTreeMap<String, String>),
}

#[derive(Deserialize)]
struct Named {
    name: String,
    template: String,
}

#[derive(Deserialize)]
struct Added {
    content: String,
    special: Option<bool>,
    normalized: Option<bool>,
}

/// A token is saved as its text, or as an object with its text as `content`.
fn spelling(token: &Value) -> Option<String> {
    let text = token.as_str().or(token["content"].as_str());
    text.map(str::to_owned)
}

impl Settings {
    fn into_found(self, file: &Path) -> Found {
        let mut found = Found::default();
        let templates = match self.chat_template {
            None => BTreeMap::new(),
            Some(Templates::One(source)) => [(DEFAULT.to_owned(), source)].into(),
            Some(Templates::Listed(all)) => {
                all.into_iter().map(|it| (it.name, it.template)).collect()
            }
            Some(Templates::ByName(all)) => all,
        };
        for (name, source) in templates {
            found.add_template(&name, file, source);
        }
        found.tokenizer.normaliser = self.normalizer;
        let decoded = self.added_tokens_decoder.unwrap_or_default().into_values();
        for token in decoded.chain(self.added_tokens.into_iter().flatten()) {
            if token.normalized == Some(true) {
                found.tokenizer.normalised.insert(token.content.clone());
            }
            match token.special {
                Some(false) => found.tokenizer.added.push(token.content),
                _ => found.tokenizer.special.push(token.content),
            }
        }
        for (key, value) in self.others {
            match value {
                token if key.ends_with("_token") => {
                    found.variables.extend(spelling(&token).map(|it| (key, it)));
                }
                Value::Array(tokens) if key.ends_with("_special_tokens") => {
                    (found.tokenizer.special).extend(tokens.iter().filter_map(spelling));
                }
                Value::Object(tokens) if key.ends_with("_special_tokens") => {
                    let named = |(name, token)| Some((name, spelling(&token)?));
                    found.variables.extend(tokens.into_iter().filter_map(named));
                }
                _ => {}
            }
        }
        found
    }
}
