//! The rows of CSV and TSV, by the `csv` crate.
//!
//! That crate never fails: it drops stray quotes, and lets an unclosed one swallow the rest of the
//! file. Either would change cases silently, so each row is compared with its spelling.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

use super::lines::{Lines, without_end};
use crate::corpus::{
    limits::{self, COLUMNS},
    log::Problem,
};

/// The crate takes a space before a quote for text, so a spaced separator reaches it behind this.
const SPACE: char = '\u{ffff}';

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// A table of one column has none.
    pub separator: Option<char>,
    /// Whether a space after the separator belongs to it.
    pub spaced: bool,
    pub quotes: bool,
}

#[derive(Default)]
pub struct Cells {
    pub line: u64,
    pub cells: Vec<String>,
    pub follows_empty_line: bool,
    /// Spaces in quotes are text, and so is any whitespace but spaces and tabs.
    pub has_text: bool,
}

impl Cells {
    /// How many cells hold more than whitespace.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|it| !it.trim().is_empty()).count()
    }
}

/// Gives the crate one line at a time, and keeps the spelling of the row that it is reading.
struct Feed<R> {
    lines: Lines<R>,
    /// A spaced separator as it is written and as it is fed.
    respell: Option<(String, String)>,
    unread: VecDeque<u8>,
    spelling: String,
    row: Cells,
}

impl<R: Read> Read for Feed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty()
            && let Some(mut line) = self.lines.next().map_err(io::Error::other)?
        {
            if self.spelling.is_empty() {
                self.row.line = self.lines.number;
                if without_end(&line).is_empty() {
                    self.row.follows_empty_line = true;
                    continue;
                }
            }
            if let Some((written, fed)) = &self.respell {
                line = line.replace(written, fed);
            }
            self.spelling += &line;
            limits::check_row(self.spelling.len(), self.row.line).map_err(io::Error::other)?;
            self.unread = line.into_bytes().into();
        }
        self.unread.read(buffer)
    }
}

/// Cells may hold line feeds but the first line does not, so its line end is the table's.
pub fn lines<R: Read>(input: R, head: &str) -> Lines<R> {
    Lines::new(input, head.split('\n').next().unwrap_or_default())
}

impl Dialect {
    pub fn rows(self, lines: Lines<impl Read>) -> impl Iterator<Item = Result<Cells, Problem>> {
        let spaced = self.separator.filter(|_| self.spaced);
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .quoting(self.quotes)
            // No UTF-8 has the byte 0xFF.
            .delimiter(self.separator.map_or(0xff, |separator| separator as u8))
            .terminator(csv::Terminator::Any(lines.end))
            .from_reader(Feed {
                lines,
                respell: spaced.map(|it| (format!("{it} "), format!("{SPACE}{it}"))),
                unread: VecDeque::new(),
                spelling: String::new(),
                row: Cells::default(),
            });
        let mut record = csv::StringRecord::new();
        std::iter::from_fn(move || {
            match reader
                .read_record(&mut record)
                .map_err(csv::Error::into_kind)
            {
                Ok(found) => found.then(|| self.check(&record, reader.get_mut())),
                Err(csv::ErrorKind::Io(error)) => Some(Err(error.into())),
                Err(other) => Some(Err(Problem::of_file(format!("{other:?}")))),
            }
        })
    }

    fn check<R>(self, record: &csv::StringRecord, feed: &mut Feed<R>) -> Result<Cells, Problem> {
        let (mut row, spelling) = (
            std::mem::take(&mut feed.row),
            std::mem::take(&mut feed.spelling),
        );
        if record.len() > COLUMNS {
            let cause = format!("the row has more than the limit of {COLUMNS} cells");
            return Err(Problem::at(row.line, cause));
        }
        let mut rest = spelling.as_str();
        for (index, mut cell) in record.iter().enumerate() {
            let mut length = cell.len();
            if let Some(inside) = rest.strip_prefix('"').filter(|_| self.quotes) {
                let doubled = cell.replace('"', "\"\"");
                let same = doubled
                    .bytes()
                    .zip(inside.bytes())
                    .take_while(|(a, b)| a == b)
                    .count();
                let after = doubled.get(same..).unwrap_or_default();
                if inside.as_bytes().get(same) != Some(&b'"') {
                    return Err(Problem::at(
                        row.line,
                        "a quote opens here and is never closed",
                    ));
                } else if !after.trim_matches([' ', '\r', SPACE]).is_empty() {
                    let cause = "text follows a closing quote; put the whole cell in quotes, and double those inside it";
                    return Err(Problem::at(row.line, cause));
                }
                (cell, length) = (&cell[..length - after.len()], doubled.len() + 2);
                row.has_text |= !cell.is_empty();
            } else if index + 1 == record.len() {
                cell = cell.strip_suffix('\r').unwrap_or(cell);
            } else if self.spaced {
                cell = cell.strip_suffix(SPACE).unwrap_or(cell);
            }
            rest = rest.get(length + 1..).unwrap_or_default();
            row.has_text |= !cell.trim_matches([' ', '\t']).is_empty();
            let respell = feed.respell.as_ref();
            row.cells.push(
                respell.map_or_else(|| cell.into(), |(written, fed)| cell.replace(fed, written)),
            );
        }
        Ok(row)
    }
}
