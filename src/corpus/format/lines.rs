//! Reads UTF-8 line by line, or all at once, within the limits.

use std::io::{BufRead, BufReader, Read};

use crate::corpus::{
    limits::{self, DOCUMENT_BYTES, MIB, ROW_BYTES},
    log::Problem,
};

pub struct Lines<R> {
    input: BufReader<R>,
    end: u8,
    /// The number of the line last read, from 1.
    pub number: u64,
}

impl<R: Read> Lines<R> {
    /// A bare CR is text, unless `head`, the start of the file, has no other line end.
    pub fn new(input: R, head: &str) -> Self {
        let uses_cr = head.trim_end_matches('\r').contains('\r') && !head.contains('\n');
        Self {
            input: BufReader::new(input),
            end: if uses_cr { b'\r' } else { b'\n' },
            number: 0,
        }
    }

    /// Cells may hold line feeds but a header does not, so its line end is the table's.
    pub fn of_table(input: R, head: &str) -> Self {
        Self::new(input, head.split('\n').next().unwrap_or_default())
    }

    /// The next line, with its line end.
    pub fn next(&mut self) -> Result<Option<String>, Problem> {
        let mut line = Vec::new();
        let mut bounded = self.input.by_ref().take((ROW_BYTES + "\r\n".len()) as u64);
        if bounded.read_until(self.end, &mut line)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        let end = line
            .iter()
            .rev()
            .take(2)
            .take_while(|byte| b"\r\n".contains(byte));
        limits::check_row(line.len() - end.count(), self.number)?;
        let changed = |_| Problem::at(self.number, "the file changed while it was read");
        String::from_utf8(line).map(Some).map_err(changed)
    }
}

pub fn without_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

pub fn document(input: impl Read) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    if input
        .take(DOCUMENT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?
        > DOCUMENT_BYTES
    {
        return Err(Problem::of_file(format!(
            "the document is over the limit of {} MiB; JSON Lines and CSV files may be any size",
            DOCUMENT_BYTES / MIB
        )));
    }
    String::from_utf8(bytes).map_err(|_| Problem::of_file("the file changed while it was read"))
}
