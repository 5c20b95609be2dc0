//! Turns a pipe or a gzip file into bytes that can be read more than once.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};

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
pub fn scratch() -> SpooledTempFile {
    SpooledTempFile::new(8 * MIB)
}

/// Says that a failed write was to scratch space, not to any file that the user named.
pub fn scratch_error(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let cause = format!(
        "cannot write a temporary file in {}: {error}",
        folder.display()
    );
    io::Error::new(error.kind(), cause)
}

/// The first bytes from the current position, which stays where it is.
pub fn peek(input: &mut Input<'_>) -> io::Result<Vec<u8>> {
    let start = input.stream_position()?;
    let mut head = Vec::new();
    input.take(CHUNK_BYTES as u64).read_to_end(&mut head)?;
    input.seek(io::SeekFrom::Start(start))?;
    Ok(head)
}

/// Stores a stream that can be read only once.
pub fn store(stream: impl Read) -> Result<Input<'static>, Problem> {
    store_checked(stream, |_, _| Ok(()))
}

/// Unpacks gzip, whatever the file is called. Anything else is returned as it is.
pub fn unpack(mut input: Input<'_>) -> Result<Input<'_>, Problem> {
    if !peek(&mut input)?.starts_with(b"\x1f\x8b") {
        return Ok(input);
    }
    let packed = Gzip(MultiGzDecoder::new(BufReader::new(input)));
    store_checked(packed, |packed, unpacked| {
        let read = packed.0.get_mut().stream_position()?;
        if unpacked > (FREE_EXPANSION_BYTES as u64).max(read.saturating_mul(GZIP_RATIO as u64)) {
            return Err(Problem::of_file(format!(
                "the gzip data expands past the limit of {GZIP_RATIO} times its size, as a \
                 gzip bomb does; if it is a real corpus, unpack it first"
            )));
        }
        Ok(())
    })
}

/// A decoder whose errors say that they are about gzip.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("the gzip data is damaged: {error}"));
        self.0.read(buffer).map_err(damaged)
    }
}

/// `check` gets the stream and the number of bytes that it has given so far.
fn store_checked<R: Read>(
    stream: R,
    check: impl Fn(&mut R, u64) -> Result<(), Problem>,
) -> Result<Input<'static>, Problem> {
    let mut stream = BufReader::with_capacity(CHUNK_BYTES, stream);
    let mut stored = scratch();
    let (mut total, mut line_bytes) = (0, 0);
    loop {
        let chunk = stream.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            stored.rewind()?;
            return Ok(Box::new(stored));
        }
        // No format could read such a line, and an endless one would fill the disk.
        line_bytes =
            memchr::memrchr2(b'\n', b'\r', chunk).map_or(line_bytes + length, |end| length - end);
        if line_bytes > DOCUMENT_BYTES {
            let cause = format!("one line is over the limit of {} MiB", DOCUMENT_BYTES / MIB);
            return Err(Problem::of_file(cause));
        }
        stored.write_all(chunk).map_err(scratch_error)?;
        stream.consume(length);
        total += length as u64;
        check(stream.get_mut(), total)?;
    }
}
