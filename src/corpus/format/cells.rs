//! Splits CSV and TSV into cells.
//!
//! The `csv` crate never fails: it drops stray quotes, and lets an unclosed one swallow the rest of
//! the file. Here either would change cases silently, so both are errors.

use std::io::Read;

use super::lines::{Lines, without_end};
use crate::corpus::{
    limits::{self, COLUMNS},
    log::Problem,
};

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// A table of one column has none.
    pub separator: Option<char>,
    /// Whether a space after the separator belongs to it.
    pub spaced: bool,
    pub quotes: bool,
}

pub struct Cells {
    pub line: u64,
    pub cells: Vec<String>,
    has_quoted_text: bool,
}

impl Cells {
    /// Spaces in quotes are text, and so is any whitespace but spaces and tabs.
    pub fn is_blank(&self) -> bool {
        !self.has_quoted_text
            && self
                .cells
                .iter()
                .all(|cell| cell.trim_matches([' ', '\t']).is_empty())
    }

    /// How many cells hold more than whitespace.
    pub fn filled(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
    }
}

impl Dialect {
    pub fn next_row(self, lines: &mut Lines<impl Read>) -> Result<Option<Cells>, Problem> {
        let Some(mut text) = lines.next()? else {
            return Ok(None);
        };
        let mut row = Cells {
            line: lines.number,
            cells: Vec::new(),
            has_quoted_text: false,
        };
        let mut at = 0;
        while row.cells.len() < COLUMNS {
            let (cell, end) = if self.quotes && text[at..].starts_with('"') {
                let close = closing_quote(&mut text, at + 1, lines, row.line)?;
                row.has_quoted_text |= close > at + 1;
                (text[at + 1..close].replace("\"\"", "\""), close + 1)
            } else {
                let rest = without_end(&text[at..]);
                let length = self
                    .separator
                    .and_then(|c| rest.find(c))
                    .unwrap_or(rest.len());
                (rest[..length].to_owned(), at + length)
            };
            row.cells.push(cell);
            let rest = text[end..].trim_start_matches(' ');
            if without_end(rest).is_empty() {
                return Ok(Some(row));
            }
            let Some(next) = self.separator.and_then(|c| rest.strip_prefix(c)) else {
                let cause = "text follows a closing quote; put the whole cell in quotes, and double those inside it";
                return Err(Problem::at(row.line, cause));
            };
            at = text.len() - next.len() + usize::from(self.spaced && next.starts_with(' '));
        }
        Err(Problem::at(
            row.line,
            format!("the row has more than the limit of {COLUMNS} cells"),
        ))
    }
}

/// Finds the quote that ends a cell, adding lines to `text` until there is one.
fn closing_quote(
    text: &mut String,
    mut from: usize,
    lines: &mut Lines<impl Read>,
    line: u64,
) -> Result<usize, Problem> {
    loop {
        match text[from..].find('"').map(|offset| from + offset) {
            Some(quote) if text[quote + 1..].starts_with('"') => from = quote + 2,
            Some(quote) => return Ok(quote),
            None => {
                from = text.len();
                let unclosed = || Problem::at(line, "a quote opens here and is never closed");
                text.push_str(&lines.next()?.ok_or_else(unclosed)?);
                limits::check_row(text.len(), line)?;
            }
        }
    }
}
