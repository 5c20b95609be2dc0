//! Keeps imported rows in scratch space, so that a corpus of any size is parsed once, takes little
//! memory, and cannot change during a run.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    sync::{Mutex, PoisonError},
};

use sha2::{Digest, Sha256};

use super::{
    bytes::{CHUNK_BYTES, Scratch},
    row::Row,
};

/// Each line is a row and the name of its corpus.
#[derive(Debug, Default)]
pub struct Store {
    file: Mutex<Scratch>,
    /// The lines after those of the file.
    latest: Vec<u8>,
    hash: Sha256,
}

impl Store {
    pub fn push(&mut self, row: &Row) -> io::Result<()> {
        for text in [&row.family, &row.text] {
            self.hash.update((text.len() as u64).to_le_bytes());
            self.hash.update(text);
        }
        let flags = [row.benign, row.placeholders];
        self.hash.update(flags.map(u8::from));
        serde_json::to_writer(&mut self.latest, &(row, &*row.corpus))?;
        self.latest.push(b'\n');
        if self.latest.len() >= CHUNK_BYTES {
            let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
            file.append(&self.latest)?;
            self.latest.clear();
        }
        Ok(())
    }

    pub fn digest(&self) -> String {
        hex::encode(self.hash.clone().finalize())
    }

    pub fn rows(&self) -> impl Iterator<Item = io::Result<Row>> + Send {
        let file = BufReader::with_capacity(CHUNK_BYTES, Cursor(&self.file, 0));
        file.chain(self.latest.as_slice()).lines().map(|line| {
            let (row, corpus): (Row, String) = serde_json::from_str(&line?)?;
            let corpus = corpus.into();
            Ok(Row { corpus, ..row })
        })
    }
}

/// Has a position of its own, so that several can read at once.
struct Cursor<'a>(&'a Mutex<Scratch>, u64);

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Scratch(file) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.1))?;
        let length = file.read(buffer)?;
        self.1 += length as u64;
        Ok(length)
    }
}
