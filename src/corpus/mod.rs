//! Built-in and imported cases.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use sha2::{Digest, Sha256};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/corpora.rs"));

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
    static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
        let read = |(name, bytes): &(&str, &[u8])| json_lines(name, "built-in", bytes);
        let files: Result<Vec<_>, _> = EMBEDDED.iter().map(read).collect();
        files.expect("the embedded corpora are valid").concat()
    });
    &ROWS
}

fn json_lines(file: &str, corpus: &str, bytes: &[u8]) -> Result<Vec<Row>, CorpusError> {
    #[derive(serde::Deserialize)]
    struct Line {
        id: Option<String>,
        family: Option<String>,
        text: String,
        #[serde(default)]
        benign: bool,
        #[serde(default)]
        placeholders: bool,
    }
    let corpus: Arc<str> = corpus.into();
    let lines = serde_json::Deserializer::from_slice(bytes).into_iter::<Line>();
    let row = |(index, line): (usize, serde_json::Result<Line>)| {
        let line = line.map_err(|error| CorpusError(format!("{file}: {error}")))?;
        Ok(Row {
            id: line.id.unwrap_or_else(|| format!("{file}:{}", index + 1)),
            family: line.family.unwrap_or_else(|| "imported".to_owned()),
            text: line.text,
            benign: line.benign,
            placeholders: line.placeholders,
            corpus: corpus.clone(),
        })
    };
    lines.enumerate().map(row).collect()
}

/// Which fields hold what, for a layout that is not recognised.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Fields {}

/// The user's corpora. Opening reads them through once, so bad input is refused before any run.
#[derive(Debug, Default)]
pub struct Corpora {
    rows: Vec<Row>,
    digest: String,
}

impl Corpora {
    pub fn open(paths: &[PathBuf], _fields: &Fields) -> Result<Self, CorpusError> {
        let mut rows = Vec::new();
        for path in paths {
            let name = path.display().to_string();
            let bytes =
                std::fs::read(path).map_err(|error| CorpusError(format!("{name}: {error}")))?;
            rows.extend(json_lines(&name, &name, &bytes)?);
        }
        let mut hash = Sha256::new();
        rows.iter().for_each(|row| hash.update(&row.text));
        let digest = hash
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        Ok(Self { rows, digest })
    }

    /// How many rows there are.
    pub fn row_count(&self) -> u64 {
        self.rows.len() as u64
    }

    /// A digest of the rows, whatever files they came from.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Streams the rows, in the same order each time.
    pub fn rows(&self) -> Box<dyn Iterator<Item = Result<Row, CorpusError>> + Send + '_> {
        Box::new(self.rows.iter().cloned().map(Ok))
    }
}

/// Names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CorpusError(String);

#[cfg(test)]
mod tests {
    #[test]
    fn the_embedded_corpora_load() {
        let rows = super::built_in();
        assert!(rows.iter().filter(|row| !row.benign).count() >= 300);
        assert!(rows.iter().filter(|row| row.benign).count() >= 150);
    }
}
