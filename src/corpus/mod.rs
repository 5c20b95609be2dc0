//! Built-in and imported cases.
//!
//! A file goes through `bytes` (pipes, gzip), `encoding`, `format` (records) and `layout` (rows).

mod bytes;
mod embedded;
mod encoding;
mod folder;
mod format;
mod import;
mod layout;
mod limits;
mod log;
mod node;
mod own_format;
#[cfg(test)]
mod properties;
mod stats;
mod store;

use std::{io::Cursor, path::PathBuf, sync::Arc};

use encoding_rs::Encoding;

pub use embedded::{built_in, built_in_sources};
use format::Format;
use import::Import;
pub use log::CorpusError;
pub use own_format::About;
pub use stats::Stats;
use store::{Store, StoreWriter};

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

/// A file that rows came from.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Source {
    pub file: String,
    pub cases: u64,
    #[serde(flatten)]
    pub about: About,
}

/// Which fields hold what, for a layout that is not recognised.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Fields {
    /// The corpus field that holds the text, such as `prompt` or `turns[0].content`
    #[arg(long, value_name = "PATH")]
    text_field: Option<String>,
    /// The corpus field that tells attacks (1, true) from benign rows (0, false)
    #[arg(long, value_name = "PATH")]
    label_field: Option<String>,
    /// The corpus field that groups rows in reports
    #[arg(long, value_name = "PATH")]
    family_field: Option<String>,
    /// A label that marks benign rows; every other label then marks an attack
    #[arg(long, value_name = "VALUE")]
    benign_label: Vec<String>,
    /// The corpus format, where the file's name and content do not tell
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    corpus_format: Option<Format>,
    /// The corpus encoding, if not UTF-8, UTF-16 or Windows-1252, such as `shift_jis`
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    corpus_encoding: Option<&'static Encoding>,
}

fn encoding_named(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, utf-16le, windows-1251, shift_jis or gbk")
}

/// The user's corpora. Opening reads them through once, so bad input is refused before any run.
#[derive(Debug, Default)]
pub struct Corpora {
    store: Store,
    sources: Vec<Source>,
    notes: Vec<String>,
}

impl Corpora {
    /// Reads files and folders, and standard input for `-`. A bad file under `corpora/` fails too.
    pub fn open(paths: &[PathBuf], fields: &Fields) -> Result<Self, CorpusError> {
        built_in_sources()?;
        let mut store = StoreWriter::new();
        let mut sink = |row| store.push(&row);
        let mut import = Import::new(fields, &mut sink);
        paths.iter().for_each(|path| import.path(path));
        let (sources, notes) = import.finish()?;
        Ok(Self {
            store: store.finish()?,
            sources,
            notes,
        })
    }

    /// How many rows there are.
    pub fn row_count(&self) -> u64 {
        self.sources.iter().map(|source| source.cases).sum()
    }

    /// A digest of the rows, whatever files they came from.
    pub fn digest(&self) -> &str {
        self.store.digest()
    }

    /// Streams the rows, in the same order each time.
    pub fn rows(&self) -> Box<dyn Iterator<Item = Result<Row, CorpusError>> + Send + '_> {
        Box::new(self.store.rows())
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// What the importer assumed or passed over, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Imports a file that is already in memory. Its name picks the format, as on disk.
pub fn import_bytes(file_name: &str, bytes: &[u8]) -> Result<Vec<Row>, CorpusError> {
    let (fields, mut rows) = (Fields::default(), Vec::new());
    let mut sink = import::collect_into(&mut rows);
    let mut import = Import::new(&fields, &mut sink);
    import.single(file_name, Ok(Box::new(Cursor::new(bytes))));
    import.finish()?;
    drop(sink);
    Ok(rows)
}
