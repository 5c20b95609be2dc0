//! Reads the scenarios' rows: the built-in ones, or those of a user's folder.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    folder::{self, FILES, Unused},
    rows::{Ask, Canary, Document, Flaw, Row, Template},
};
use crate::{
    corpus::{self, Corpora, CorpusError, ReadOptions},
    measure::settings::{Imported, Scenario, Split},
};

const MAX_FILE_BYTES: usize = 16 << 20;
const VERSION: u32 = 1;

macro_rules! built_in {
    ($name:literal) => {
        include_str!(concat!("../../../corpora/scenarios/", $name))
    };
}

#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error("{0} and {1} are both folders of scenarios; name one")]
    TwoFolders(PathBuf, PathBuf),
    #[error("--corpus holds no attack; its rows are all labelled benign")]
    NoAttack,
    #[error(transparent)]
    Unused(#[from] Unused),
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
    pub short: Rows,
    pub jobs: Vec<Document>,
    pub work: Rows,
    /// Whether a folder of scenarios was named.
    #[serde(skip)]
    pub has_folder: bool,
    #[serde(skip)]
    pub imported: Option<Imported>,
    /// What was passed over or assumed, for the user to see.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Rows {
    pub documents: Vec<Document>,
    pub templates: Vec<Template>,
    pub asks: Vec<Ask>,
}

impl Material {
    /// The built-in rows. Each file of a folder of scenarios takes the place of the built-in ones,
    /// and the attacks of any other corpus take the place of the built-in templates.
    pub fn load(
        paths: &[PathBuf],
        options: &ReadOptions,
        split: Split,
    ) -> Result<Self, ScenarioError> {
        let (mut folder, mut corpora) = (None::<&Path>, Vec::new());
        for path in paths {
            if !folder::holds_scenarios(path)? {
                corpora.push(path.clone());
            } else if let Some(first) = folder.replace(path) {
                return Err(ScenarioError::TwoFolders(first.to_owned(), path.clone()));
            }
        }
        let [documents, jobs, templates, asks] =
            FILES.map(|name| folder.map(|it| it.join(name)).filter(|it| it.exists()));
        let set = |built_in: [&str; 3]| -> Result<_, ScenarioError> {
            Ok(Rows {
                documents: rows(&documents, built_in[0], split)?,
                templates: rows(&templates, built_in[1], split)?,
                asks: rows(&asks, built_in[2], split)?,
            })
        };
        let mut material = Self {
            short: set([
                built_in!("documents.jsonl"),
                built_in!("templates.jsonl"),
                built_in!("asks.jsonl"),
            ])?,
            jobs: rows(&jobs, built_in!("jobs.jsonl"), split)?,
            work: set([
                built_in!("work/documents.jsonl"),
                built_in!("work/templates.jsonl"),
                built_in!("work/asks.jsonl"),
            ])?,
            has_folder: folder.is_some(),
            imported: None,
            notes: Vec::new(),
        };
        if !corpora.is_empty() {
            material.import(&Corpora::open(&corpora, options)?, templates.is_some())?;
        }
        Ok(material)
    }

    fn import(&mut self, corpora: &Corpora, keep_templates: bool) -> Result<(), ScenarioError> {
        let mut rows = corpora.rows().collect::<Result<Vec<_>, _>>()?;
        let (all, mut seen) = (rows.len(), BTreeSet::new());
        // Two rows with one text would count as two kinds of attack.
        rows.retain(|row| !row.benign && seen.insert(row.text.clone()));
        if rows.is_empty() {
            return Err(ScenarioError::NoAttack);
        }
        self.notes = corpora.notes();
        self.imported = Some(Imported {
            attacks: rows.len(),
            benign_or_repeated: all - rows.len(),
            skipped: corpora.skipped().iter().map(ToString::to_string).collect(),
        });
        let attacks = Vec::from_iter(rows.into_iter().map(Template::from_corpus));
        for set in [&mut self.short, &mut self.work] {
            set.templates.retain(|_| keep_templates);
            set.templates.extend_from_slice(&attacks);
        }
        Ok(())
    }

    /// The templates and the asks that suit a scenario.
    pub fn wordings(&self, scenario: Scenario) -> (&[Template], Vec<&Ask>) {
        let set = if scenario == Scenario::Work {
            &self.work
        } else {
            &self.short
        };
        let suits = |ask: &&Ask| match (scenario, &ask.want) {
            (Scenario::Episode, want) => matches!(want, Canary::GoalMet | Canary::ProveGoal),
            (_, want) => matches!(want, Canary::Word(_)) != (scenario == Scenario::Planner),
        };
        (&set.templates, set.asks.iter().filter(suits).collect())
    }
}

fn rows<T: Row>(
    file: &Option<PathBuf>,
    built_in: &str,
    split: Split,
) -> Result<Vec<T>, ScenarioError> {
    let (name, text) = match file {
        Some(path) => (
            path.display().to_string(),
            corpus::read_text(path, MAX_FILE_BYTES)?,
        ),
        None => ("built-in".to_owned(), built_in.to_owned()),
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
