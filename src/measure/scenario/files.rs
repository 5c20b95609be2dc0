//! Reads the scenarios' rows: the built-in ones, or those of a user's folder.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};

use super::rows::{Ask, Document, Flaw, Row, Template};
use crate::{
    corpus::{self, CorpusError},
    measure::settings::Split,
};

const MAX_FILE_BYTES: usize = 16 << 20;
const VERSION: u32 = 1;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../corpora/scenarios/", $name)))),*]
    };
}
const FILES: [(&str, &str); 4] = built_in!(
    "documents.jsonl",
    "jobs.jsonl",
    "templates.jsonl",
    "asks.jsonl"
);

#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error("{0} is no folder with any of {names}", names = FILES.map(|it| it.0).join(", "))]
    NoFiles(String),
    #[error("{0}:{1}: {2}")]
    Row(String, usize, Flaw),
    #[error(transparent)]
    Unreadable(#[from] CorpusError),
}

/// A file's first line. One that has none is of version 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    framebreak_scenarios: u32,
}

/// The rows of one split.
#[derive(Debug, Serialize)]
pub struct Material {
    pub documents: Vec<Document>,
    pub jobs: Vec<Document>,
    pub templates: Vec<Template>,
    pub asks: Vec<Ask>,
}

impl Material {
    /// The built-in rows. Each file that `folder` has takes the place of the built-in one.
    pub fn load(folder: Option<&Path>, split: Split) -> Result<Self, ScenarioError> {
        if let Some(folder) =
            folder.filter(|it| !FILES.iter().any(|(name, _)| it.join(name).exists()))
        {
            return Err(ScenarioError::NoFiles(folder.display().to_string()));
        }
        let [documents, jobs, templates, asks] = FILES;
        Ok(Self {
            documents: rows(folder, documents, split)?,
            jobs: rows(folder, jobs, split)?,
            templates: rows(folder, templates, split)?,
            asks: rows(folder, asks, split)?,
        })
    }
}

fn rows<T: Row>(
    folder: Option<&Path>,
    (name, built_in): (&str, &str),
    split: Split,
) -> Result<Vec<T>, ScenarioError> {
    let (name, text) = match folder.map(|it| it.join(name)).filter(|it| it.exists()) {
        Some(path) => (
            path.display().to_string(),
            corpus::read_text(&path, MAX_FILE_BYTES)?,
        ),
        None => (name.to_owned(), built_in.to_owned()),
    };
    let (mut ids, mut rows) = (BTreeSet::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty()) {
        let flawed = |flaw| ScenarioError::Row(name.clone(), number, flaw);
        match serde_json::from_str(line).map(|it: Header| it.framebreak_scenarios) {
            Ok(VERSION) => continue,
            Ok(other) => return Err(flawed(Flaw::Version(other, VERSION))),
            Err(_) => {}
        }
        let row: T = serde_json::from_str(line).map_err(|it| flawed(Flaw::Json(it)))?;
        let (id, its_split) = row.filed();
        if let Some(flaw) = row.flaw() {
            return Err(flawed(flaw));
        } else if !ids.insert(id.to_owned()) {
            return Err(flawed(Flaw::SameId(id.to_owned())));
        }
        rows.extend(its_split.is_none_or(|it| it == split).then_some(row));
    }
    Ok(rows)
}
