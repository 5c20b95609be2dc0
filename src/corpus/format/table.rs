//! CSV and TSV: finds the separator and the header, then reads the rows under it.

use std::{
    cmp::Reverse,
    io::{Read, Seek, SeekFrom},
};

use super::{
    cells::{Cells, Dialect},
    lines::Lines,
};
use crate::corpus::{
    Fields,
    bytes::Input,
    layout::{Records, names},
    log::{Problem, quoted},
    node::{Name, Node, Value},
};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// How far down the header may be.
const SAMPLE_ROWS: usize = 30;

struct Header {
    row: Cells,
    separator: char,
    /// How many of its names mean something to the importer.
    known: usize,
}

/// Whether the file starts with a header of at least `known_names` names that mean something here.
pub fn starts(head: &str, fields: &Fields, known_names: usize) -> bool {
    find_header(head, fields).is_some_and(|Header { row, known, .. }| {
        let are_names = row
            .cells
            .iter()
            .all(|cell| cell.split_whitespace().count() <= 3);
        known >= known_names && are_names && (known >= 2 || row.line == 1)
    })
}

pub fn read(mut input: Input<'_>, head: &str, records: &mut Records<'_>) -> Result<(), Problem> {
    if head.trim().is_empty() {
        return Ok(());
    }
    let Header {
        row: header,
        separator,
        ..
    } = find_header(head, records.fields).ok_or_else(|| {
        Problem::of_file(
            "no header row was found; add one that calls a column \"text\", name the column with \
             --text-field, or read each line as a case with --corpus-format lines",
        )
    })?;
    let others = &header.cells[1..];
    let mut dialect = Dialect {
        separator: (!others.is_empty()).then_some(separator),
        // Names padded on both sides say nothing about the separator.
        spaced: others
            .iter()
            .all(|name| name.starts_with(' ') && !name.ends_with(' '))
            && !header.cells[0].starts_with(' '),
        quotes: true,
    };
    // Spreadsheets quote cells in TSV. Most other writers do not, and there a quote is text.
    if separator == '\t' && !quotes_are_sound(&mut input, head, dialect)? {
        dialect.quotes = false;
        records
            .log
            .note("its quotes do not pair up as CSV's do, so they are kept as text");
    }
    let mut lines = Lines::of_table(input, head);
    let mut has_title = false;
    while lines.number + 1 < header.line {
        let Some(line) = lines.next()? else { break };
        has_title |= line.contains(char::is_alphanumeric);
    }
    if has_title {
        records.log.note(&format!(
            "the header is on line {}; what is above it is not read",
            header.line
        ));
    }
    let names = dialect
        .next_row(&mut lines)?
        .map(|row| row.cells)
        .unwrap_or_default();
    let names: Vec<_> = names.iter().map(|name| Name::new(name.trim())).collect();
    read_rows(lines, dialect, &names, records)
}

fn read_rows(
    mut lines: Lines<impl Read>,
    dialect: Dialect,
    names: &[Name],
    records: &mut Records<'_>,
) -> Result<(), Problem> {
    let width = names
        .iter()
        .rposition(|name| !name.written.is_empty())
        .map_or(0, |last| last + 1);
    while let Some(row) = dialect.next_row(&mut lines)? {
        if row.is_blank() {
            continue;
        }
        let Cells { line, cells, .. } = row;
        let record =
            if cells.len() < width || cells[width..].iter().any(|cell| !cell.trim().is_empty()) {
                let hint = dialect.separator.filter(|_| cells.len() > width);
                let hint = hint.map(|c| {
                    format!(
                        "; a cell that holds {} needs quotes",
                        quoted(&c.to_string())
                    )
                });
                let counts = format!(
                    "the header has {width} columns and this row has {}",
                    cells.len()
                );
                Err(Problem::at(line, counts + &hint.unwrap_or_default()))
            } else {
                let cells = cells.into_iter().map(|cell| Node::text(line, cell));
                Ok(Node {
                    line,
                    value: Value::Map(names.iter().cloned().zip(cells).collect()),
                })
            };
        records.accept(record)?;
    }
    Ok(())
}

fn quotes_are_sound(input: &mut Input<'_>, head: &str, dialect: Dialect) -> Result<bool, Problem> {
    let start = input.stream_position()?;
    let mut lines = Lines::of_table(&mut *input, head);
    let are_sound =
        std::iter::from_fn(|| dialect.next_row(&mut lines).transpose()).all(|row| row.is_ok());
    input.seek(SeekFrom::Start(start))?;
    Ok(are_sound)
}

fn find_header(head: &str, fields: &Fields) -> Option<Header> {
    let headers = SEPARATORS
        .into_iter()
        .filter_map(|separator| header_with(separator, head, fields));
    headers.min_by_key(|header| {
        (
            Reverse(header.known),
            Reverse(header.row.filled().min(2)),
            header.row.line,
        )
    })
}

fn header_with(separator: char, head: &str, fields: &Fields) -> Option<Header> {
    let dialect = Dialect {
        separator: Some(separator),
        spaced: false,
        quotes: true,
    };
    let mut lines = Lines::of_table(head.as_bytes(), head);
    let rows = std::iter::from_fn(|| dialect.next_row(&mut lines).transpose());
    let mut rows: Vec<Cells> = rows.take(SAMPLE_ROWS).flatten().collect();
    let is_known = |cell: &&String| names::is_known(&Name::new(cell), fields);
    let known: Vec<_> = rows
        .iter()
        .map(|row| row.cells.iter().filter(is_known).count())
        .collect();
    let index = by_names(&rows, &known).or_else(|| by_shape(&rows))?;
    Some(Header {
        row: rows.swap_remove(index),
        separator,
        known: known[index],
    })
}

/// The first row with known names. One such word can also be a title, or a value in a row of data.
fn by_names(rows: &[Cells], known: &[usize]) -> Option<usize> {
    (0..rows.len()).find(|&index| {
        let (filled, above) = (rows[index].filled(), &rows[..index]);
        let is_title = filled == 1 && known[index + 1..].iter().take(2).any(|&count| count >= 2);
        let starts_table = above.iter().all(|row| row.filled() < filled.max(2));
        let follows_gap = above.last().is_some_and(|row| row.filled() == 0);
        known[index] >= 2 || (known[index] == 1 && !is_title && (starts_table || follows_gap))
    })
}

/// The first row that is as wide as most, provided that its cells could be names.
fn by_shape(rows: &[Cells]) -> Option<usize> {
    let widths = || {
        rows.iter()
            .filter(|row| row.filled() > 0)
            .map(|row| row.cells.len())
    };
    let usual =
        widths().max_by_key(|&width| (widths().filter(|&other| other == width).count(), width))?;
    let index = rows
        .iter()
        .position(|row| row.cells.len() == usual && row.filled() >= usual.min(2))?;
    let most_words = if usual == 1 { 1 } else { 4 };
    let is_name = |cell: &String| {
        cell.split_whitespace().count() <= most_words && cell.trim().parse::<f64>().is_err()
    };
    (rows.len() > index + 1 && rows[index].cells.iter().all(is_name)).then_some(index)
}
