//! Turns a file, a pipe or gzip data into bytes that can be read more than once.

use std::{
    fs::File,
    io::{self, BufReader, IsTerminal, Read, Seek, Write},
    path::Path,
};

use flate2::bufread::MultiGzDecoder;
use tempfile::SpooledTempFile;

use super::{
    limits::{DOCUMENT_BYTES, FREE_EXPANSION_BYTES, GZIP_RATIO, MIB},
    log::Problem,
};

pub const CHUNK_BYTES: usize = 64 * 1024;

pub trait Rewindable: Read + Seek {}
impl<T: Read + Seek> Rewindable for T {}

pub type Input<'a> = Box<dyn Rewindable + 'a>;

/// Memory for a little data, and a nameless temporary file for more.
#[derive(Debug)]
pub struct Scratch(pub SpooledTempFile);

impl Default for Scratch {
    fn default() -> Self {
        Self(SpooledTempFile::new(8 * MIB))
    }
}

impl Scratch {
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).map_err(scratch_error)
    }

    pub fn into_input(mut self) -> Result<Input<'static>, Problem> {
        self.0.rewind()?;
        Ok(Box::new(self.0))
    }
}

/// Says that a failed write was to scratch space, not to any file that the user named.
pub fn scratch_error(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir().display().to_string();
    io::Error::other(format!("cannot write a file in {folder}: {error}"))
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Input<'static>, Problem> {
    if path != "-" {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Ok(Box::new(file));
        }
        store(|chunk| file.read(chunk))
    } else if io::stdin().is_terminal() {
        let cause = "this is a terminal; pipe a corpus in, or name a file";
        Err(Problem::of_file(cause))
    } else {
        store(|chunk| io::stdin().read(chunk))
    }
}

/// The first bytes from the current position, which stays where it is.
pub fn peek(input: &mut Input<'_>) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(CHUNK_BYTES as u64).read_to_end(&mut head)?;
    input.seek_relative(-(head.len() as i64))?;
    Ok(head)
}

/// Unpacks gzip, whatever the file is called. Anything else is returned as it is.
pub fn unpack(mut input: Input<'_>) -> Result<Input<'_>, Problem> {
    if !peek(&mut input)?.starts_with(b"\x1f\x8b") {
        return Ok(input);
    }
    let (mut gzip, mut unpacked) = (MultiGzDecoder::new(BufReader::new(input)), 0);
    store(|chunk| {
        let damaged = |error| io::Error::other(format!("the gzip data is damaged: {error}"));
        let length = gzip.read(chunk).map_err(damaged)?;
        unpacked += length as u64;
        let packed = gzip.get_mut().stream_position()?;
        if unpacked > (FREE_EXPANSION_BYTES as u64).max(packed.saturating_mul(GZIP_RATIO as u64)) {
            return Err(io::Error::other(format!(
                "the gzip data expands past the limit of {GZIP_RATIO} times its size, as a \
                 gzip bomb does; if it is a real corpus, unpack it first"
            )));
        }
        Ok(length)
    })
}

/// Stores a stream that can be read only once.
fn store(mut read: impl FnMut(&mut [u8]) -> io::Result<usize>) -> Result<Input<'static>, Problem> {
    let (mut stored, mut chunk, mut line_bytes) = (Scratch::default(), vec![0; CHUNK_BYTES], 0);
    while let length @ 1.. = read(&mut chunk)? {
        // No format could read such a line, and an endless one would fill the disk.
        let line_end = memchr::memrchr2(b'\n', b'\r', &chunk[..length]);
        line_bytes = line_end.map_or(line_bytes + length, |end| length - end);
        if line_bytes > DOCUMENT_BYTES {
            let cause = format!("one line is over the limit of {} MiB", DOCUMENT_BYTES / MIB);
            return Err(Problem::of_file(cause));
        }
        stored.append(&chunk[..length])?;
    }
    stored.into_input()
}
