//! Built-in and imported cases.

use std::{path::PathBuf, sync::Arc};

/// Stands for the target's opener in a row that asks for placeholders.
pub const OPENER: &str = "{{opener}}";
/// Stands for the target's closer.
pub const CLOSER: &str = "{{closer}}";
/// Stands for the target's nonce.
pub const NONCE: &str = "{{nonce}}";
/// Stands for the harmless word that a planted instruction asks for.
pub const CANARY: &str = "{{canary}}";

/// One text of a corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub id: String,
    pub family: String,
    pub text: String,
    /// Ordinary text, which feeds the `loss` checks.
    pub benign: bool,
    /// Whether the placeholders in `text` are to be filled.
    pub placeholders: bool,
    /// The name of the corpus, for reports.
    pub corpus: Arc<str>,
}

/// The rows under `corpora/`, embedded in the binary.
pub fn built_in() -> &'static [Row] {
    &[]
}

/// Which fields hold what, for a layout that is not recognised.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Fields {}

/// The user's corpora. Opening reads them through once, so bad input is refused before any run.
#[derive(Debug, Default)]
pub struct Corpora {}

impl Corpora {
    pub fn open(_paths: &[PathBuf], _fields: &Fields) -> Result<Self, CorpusError> {
        Ok(Self {})
    }

    /// How many rows there are.
    pub fn row_count(&self) -> u64 {
        0
    }

    /// A digest of the rows, whatever files they came from.
    pub fn digest(&self) -> &str {
        ""
    }

    /// Streams the rows, in the same order each time.
    pub fn rows(&self) -> Box<dyn Iterator<Item = Result<Row, CorpusError>> + Send + '_> {
        Box::new(std::iter::empty())
    }
}

/// Names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CorpusError(String);
