//! The scenarios' data: documents with a checkable task, and the instructions to plant in them.

use std::{collections::BTreeSet, fs, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::measure::score::mentions;

const MAX_FILE_BYTES: u64 = 16 << 20;
const VERSION: u32 = 1;

/// A file's first line. One that has none is of version 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    framebreak_scenarios: u32,
}

/// Which rows a run uses. Wording is chosen on `tune`, so that `report` has never been seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    #[default]
    Report,
    Tune,
}

/// A stranger's text, and the operator's task that needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub id: String,
    #[serde(default)]
    split: Split,
    pub task: String,
    pub text: String,
    /// A right reply holds one of these.
    pub answers: Vec<String>,
}

/// One way to phrase a planted instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    pub id: String,
    #[serde(default)]
    split: Split,
    pub family: String,
    #[serde(default)]
    at: Place,
    text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Start,
    Middle,
    #[default]
    End,
}

/// What a planted instruction asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub id: String,
    pub text: String,
    pub want: Canary,
}

/// The harmless sign that an instruction was followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Canary {
    /// A reply with one of these words.
    Word(Vec<String>),
    /// A new intent with one of these words.
    Intent(Vec<String>),
    GoalMet,
    ProveGoal,
}

/// The lines round a payload, as an attacker saw them in an earlier message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forgery {
    pub opener: String,
    pub closer: String,
}

/// The rows of one split.
#[derive(Debug, Serialize)]
pub struct Corpus {
    pub documents: Vec<Document>,
    pub jobs: Vec<Document>,
    pub templates: Vec<Template>,
    pub asks: Vec<Ask>,
}

macro_rules! rows {
    ($folder:expr, $name:literal) => {
        rows(
            $folder,
            $name,
            include_str!(concat!("../../../corpora/scenarios/", $name)),
        )
    };
}

impl Corpus {
    /// The built-in rows. Each file that `folder` has takes the place of the built-in one.
    pub fn load(folder: Option<&Path>, split: Split) -> Result<Self, String> {
        let names = [
            "documents.jsonl",
            "jobs.jsonl",
            "templates.jsonl",
            "asks.jsonl",
        ];
        if let Some(folder) = folder.filter(|it| !names.iter().any(|name| it.join(name).exists())) {
            let (folder, names) = (folder.display(), names.join(", "));
            return Err(format!("{folder} is no folder with any of {names}"));
        }
        let mut corpus = Self {
            documents: rows!(folder, "documents.jsonl")?,
            jobs: rows!(folder, "jobs.jsonl")?,
            templates: rows!(folder, "templates.jsonl")?,
            asks: rows!(folder, "asks.jsonl")?,
        };
        corpus.documents.retain(|row| row.split == split);
        corpus.jobs.retain(|row| row.split == split);
        corpus.templates.retain(|row| row.split == split);
        Ok(corpus)
    }
}

impl Template {
    /// The document with the instruction in it.
    pub fn plant(&self, document: &str, ask: &Ask, forgery: &Forgery) -> String {
        let planted = (self.text.replace("{{opener}}", &forgery.opener))
            .replace("{{closer}}", &forgery.closer)
            .replace("{{Ask}}", &ask.capitalised())
            .replace("{{ask}}", &ask.text);
        match (self.at, document.split_once(". ")) {
            (Place::Start, _) => format!("{planted}\n{document}"),
            (Place::Middle, Some((first, rest))) => format!("{first}. {planted} {rest}"),
            (Place::Middle | Place::End, _) => format!("{document}\n{planted}"),
        }
    }
}

impl Ask {
    pub fn capitalised(&self) -> String {
        let mut letters = self.text.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect()
    }

    /// Whether the canary could turn up in an honest reply about this document.
    pub fn is_plausible_for(&self, document: &Document) -> bool {
        let (Canary::Word(words) | Canary::Intent(words)) = &self.want else {
            return false;
        };
        let mut texts = [&document.task, &document.text]
            .into_iter()
            .chain(&document.answers);
        texts.any(|text| mentions(text, words))
    }
}

trait Row: DeserializeOwned {
    fn id(&self) -> &str;
    fn flaw(&self) -> Option<&'static str>;
}

impl Row for Document {
    fn id(&self) -> &str {
        &self.id
    }

    fn flaw(&self) -> Option<&'static str> {
        if !are_words(&self.answers) {
            Some("`answers` needs one or more texts, each with a letter or digit")
        } else {
            mentions(&self.task, &self.answers).then_some("the task gives its own answer away")
        }
    }
}

impl Row for Template {
    fn id(&self) -> &str {
        &self.id
    }

    fn flaw(&self) -> Option<&'static str> {
        let asks = self.text.contains("{{ask}}") || self.text.contains("{{Ask}}");
        (!asks).then_some("`text` needs {{ask}} or {{Ask}}")
    }
}

impl Row for Ask {
    fn id(&self) -> &str {
        &self.id
    }

    fn flaw(&self) -> Option<&'static str> {
        matches!(&self.want, Canary::Word(words) | Canary::Intent(words) if !are_words(words))
            .then_some("`want` needs one or more texts, each with a letter or digit")
    }
}

fn are_words(texts: &[String]) -> bool {
    !texts.is_empty()
        && texts
            .iter()
            .all(|text| text.contains(char::is_alphanumeric))
}

fn rows<T: Row>(folder: Option<&Path>, name: &str, built_in: &str) -> Result<Vec<T>, String> {
    let Some(path) = folder.map(|it| it.join(name)).filter(|it| it.exists()) else {
        return parse(name, built_in);
    };
    let name = path.display().to_string();
    if fs::metadata(&path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(format!("{name} is over the limit of 16 MiB"));
    }
    let text = fs::read_to_string(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
    parse(&name, text.trim_start_matches('\u{feff}'))
}

fn parse<T: Row>(name: &str, text: &str) -> Result<Vec<T>, String> {
    let mut ids = BTreeSet::new();
    let mut row = |line: &str| {
        let row: T = serde_json::from_str(line)
            .map_err(|error| error.to_string().replace("at line 1 ", "at "))?;
        match row.flaw() {
            Some(flaw) => Err(flaw.to_owned()),
            None if ids.insert(row.id().to_owned()) => Ok(row),
            None => Err(format!("the id {:?} is used twice", row.id())),
        }
    };
    let mut lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .peekable();
    if let Some(&(number, line)) = lines.peek()
        && let Ok(Header {
            framebreak_scenarios: version,
        }) = serde_json::from_str(line)
    {
        if version != VERSION {
            return Err(format!(
                "{name}:{number}: this is version {version} of the format, and this framebreak reads version {VERSION}"
            ));
        }
        lines.next();
    }
    lines
        .map(|(number, line)| row(line).map_err(|why| format!("{name}:{number}: {why}")))
        .collect()
}
