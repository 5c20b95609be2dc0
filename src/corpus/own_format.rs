//! Our own format: JSON Lines, after an optional header. See `docs/schemas/corpus.schema.json`.

use serde::Serialize;

use super::{
    Row,
    log::{Problem, quoted},
    node::Node,
};

const VERSION: u64 = 1;

/// What a corpus says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, clap::Args)]
pub struct About {
    /// The name of the corpus in reports
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where the corpus comes from, and who made it
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The licence of the corpus, such as CC-BY-4.0
    #[arg(long, alias = "license")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub licence: Option<String>,
}

impl About {
    /// What `record` says, if it is a header.
    pub(super) fn from_header(record: &Node) -> Result<Option<Self>, Problem> {
        let Some(version) = record.get("framebreakcorpus") else {
            return Ok(None);
        };
        let version = version.word().unwrap_or_default();
        let word = |name| record.get(name).and_then(Node::word).map(str::to_owned);
        let cause = match version.trim_end_matches(".0").parse() {
            Ok(VERSION) if record.get("text").is_some() => {
                "the header cannot be a case too; put the text on the next line".to_owned()
            }
            Ok(VERSION) => {
                let licence = word("licence").or_else(|| word("license"));
                return Ok(Some(Self {
                    name: word("name"),
                    source: word("source"),
                    licence,
                }));
            }
            Ok(newer) if newer > VERSION => {
                format!(
                    "the corpus has format version {newer}, and this framebreak reads version {VERSION}; upgrade it"
                )
            }
            _ => format!(
                "the format version must be {VERSION}, not {}",
                quoted(version)
            ),
        };
        Err(Problem::at(record.line, cause))
    }

    /// The first line of a file in our format.
    pub fn header(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Header<'a> {
            framebreak_corpus: u64,
            #[serde(flatten)]
            about: &'a About,
        }
        Header {
            framebreak_corpus: VERSION,
            about: self,
        }
    }
}

impl Row {
    /// The row as a line of our format.
    pub fn record(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Record<'a> {
            id: &'a str,
            family: &'a str,
            text: &'a str,
            benign: bool,
            placeholders: bool,
        }
        Record {
            id: &self.id,
            family: &self.family,
            text: &self.text,
            benign: self.benign,
            placeholders: self.placeholders,
        }
    }
}
