//! Keeps imported rows in scratch space, so that a corpus of any size is parsed once, takes little
//! memory, and cannot change during a run.

use std::{
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, PoisonError},
};

use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use super::{
    CorpusError, Row,
    bytes::{CHUNK_BYTES, scratch, scratch_error},
};

/// A line of the store: id, family, text, benign, placeholders and the index of the corpus's name.
type Stored<S> = (S, S, S, bool, bool, usize);

pub struct StoreWriter {
    file: BufWriter<SpooledTempFile>,
    corpora: Vec<Arc<str>>,
    hash: Sha256,
}

impl StoreWriter {
    pub fn new() -> Self {
        Self {
            file: BufWriter::with_capacity(CHUNK_BYTES, scratch()),
            corpora: Vec::new(),
            hash: Sha256::new(),
        }
    }

    pub fn push(&mut self, row: &Row) -> io::Result<()> {
        for text in [&row.family, &row.text] {
            self.hash.update((text.len() as u64).to_le_bytes());
            self.hash.update(text);
        }
        self.hash
            .update([u8::from(row.benign), u8::from(row.placeholders)]);
        if self.corpora.last() != Some(&row.corpus) {
            self.corpora.push(row.corpus.clone());
        }
        let corpus = self.corpora.len() - 1;
        let stored: Stored<&str> = (
            &row.id,
            &row.family,
            &row.text,
            row.benign,
            row.placeholders,
            corpus,
        );
        let written = serde_json::to_writer(&mut self.file, &stored).map_err(io::Error::from);
        written
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(scratch_error)
    }

    pub fn finish(self) -> Result<Store, CorpusError> {
        let failed = |error: io::IntoInnerError<_>| {
            CorpusError(scratch_error(error.into_error()).to_string())
        };
        Ok(Store {
            file: Mutex::new(self.file.into_inner().map_err(failed)?),
            corpora: self.corpora,
            digest: hex::encode(self.hash.finalize()),
        })
    }
}

#[derive(Debug)]
pub struct Store {
    file: Mutex<SpooledTempFile>,
    corpora: Vec<Arc<str>>,
    digest: String,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            file: Mutex::new(scratch()),
            corpora: Vec::new(),
            digest: String::new(),
        }
    }
}

impl Store {
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row, CorpusError>> + Send {
        let reader = Reader {
            file: &self.file,
            position: 0,
        };
        BufReader::with_capacity(CHUNK_BYTES, reader)
            .lines()
            .map(|line| {
                let row = line.and_then(|line| self.row(&line));
                row.map_err(|error| {
                    CorpusError(format!("cannot read back a temporary file: {error}"))
                })
            })
    }

    fn row(&self, line: &str) -> io::Result<Row> {
        let (id, family, text, benign, placeholders, corpus): Stored<String> =
            serde_json::from_str(line)?;
        let corpus = self
            .corpora
            .get(corpus)
            .ok_or(io::ErrorKind::InvalidData)?
            .clone();
        Ok(Row {
            id,
            family,
            text,
            benign,
            placeholders,
            corpus,
        })
    }
}

/// Has a position of its own, so that several can read at once.
struct Reader<'a> {
    file: &'a Mutex<SpooledTempFile>,
    position: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let length = file.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}
