//! Picks a file's format and reads its records.

mod cells;
mod json;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod table;
mod yaml;

use std::io::Read;

use super::{
    Fields,
    bytes::{self, Input},
    encoding,
    layout::Records,
    limits::{self, ROW_BYTES},
    log::Problem,
    node::Node,
};
use lines::Lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One JSON value on each line
    Jsonl,
    /// A JSON document
    Json,
    /// A table with a header, separated by commas, semicolons, tabs or bars
    #[value(alias = "tsv")]
    Csv,
    /// One or more YAML documents
    Yaml,
    /// Parquet, in a build with that feature
    Parquet,
    /// Plain text, one case on each line
    Lines,
    /// Plain text, the whole file as one case
    Text,
    /// A fuzzer's input: one case, with U+FFFD for bytes that are not UTF-8
    Bytes,
}

impl Format {
    /// The format that a file's name stands for. Text files in a folder are one case each.
    pub fn of_name(file_name: &str, in_folder: bool) -> Option<Self> {
        let (stem, extension) = split_name(file_name);
        Some(match extension.as_str() {
            "jsonl" | "ndjson" | "jsonlines" => Self::Jsonl,
            "json" => Self::Json,
            "csv" | "tsv" | "tab" => Self::Csv,
            "yaml" | "yml" | "prompt" => Self::Yaml,
            "parquet" => Self::Parquet,
            "md" | "markdown" | "html" | "htm" | "eml" => Self::Text,
            "bin" => Self::Bytes,
            "" if is_fuzzer_input(stem) || (in_folder && stem == file_name) => Self::Bytes,
            _ if in_folder => Self::Text,
            "txt" => Self::Lines,
            _ => return None,
        })
    }

    fn of_content(head: &str, fields: &Fields) -> Self {
        if json::starts(head) {
            Self::Json
        } else if yaml::starts(head) {
            Self::Yaml
        } else if table::starts(head, fields, 1) {
            Self::Csv
        } else {
            Self::Lines
        }
    }
}

/// The stem and the lower-case extension, without `.gz` or stray spaces.
pub fn split_name(file_name: &str) -> (&str, String) {
    match file_name.rsplit_once('.') {
        Some((rest, last)) if last.trim().eq_ignore_ascii_case("gz") => split_name(rest),
        Some((stem, last)) => (stem.trim(), last.trim().to_lowercase()),
        None => (file_name.trim(), String::new()),
    }
}

/// libFuzzer names an input by its SHA-1, after `crash-` or the like for an artifact.
fn is_fuzzer_input(name: &str) -> bool {
    let hash = name.rsplit('-').next().unwrap_or_default();
    hash.len() == 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Hands each record of the file to `records`. With no `format`, the content decides.
pub fn read(
    input: Input<'_>,
    format: Option<Format>,
    records: &mut Records<'_>,
) -> Result<(), Problem> {
    if format == Some(Format::Bytes) {
        return read_whole(input, records);
    }
    let mut input = bytes::unpack(input)?;
    if format == Some(Format::Parquet) || bytes::peek(&mut input)?.starts_with(b"PAR1\x15") {
        return parquet::read(input, records);
    }
    let mut input = encoding::to_utf8(input, records.fields.corpus_encoding, records.log)?;
    let head = bytes::peek(&mut input)?;
    let head = String::from_utf8_lossy(&head);
    let format = match format {
        Some(Format::Lines) if records.fields.corpus_format.is_none() => {
            format_of_txt(&head, records)
        }
        Some(format) => format,
        None => Format::of_content(&head, records.fields),
    };
    match format {
        json @ (Format::Json | Format::Jsonl)
            if json::is_line_by_line(&head, json == Format::Jsonl) =>
        {
            json::read_lines(input, &head, records)
        }
        Format::Json | Format::Jsonl => json::read_document(input, records),
        Format::Csv => table::read(input, &head, records),
        Format::Yaml => yaml::read(input, records),
        Format::Lines => read_lines(input, &head, records),
        Format::Text | Format::Bytes | Format::Parquet => read_whole(input, records),
    }
}

/// Spreadsheets call their tables `.txt`. Lists of attacks often look like data, so it takes more
/// to overrule this extension than to guess without one.
fn format_of_txt(head: &str, records: &mut Records<'_>) -> Format {
    let is_record = |line: &str| line.starts_with("{\"") && line.contains("\"text\"");
    let mut lines = head
        .lines()
        .filter(|line| !line.is_empty())
        .take(5)
        .peekable();
    let (format, name) = if lines.peek().is_some() && lines.all(is_record) {
        (Format::Jsonl, "JSON Lines")
    } else if table::starts(head, records.fields, 2) {
        (Format::Csv, "a table")
    } else {
        return Format::Lines;
    };
    records.log.note(&format!(
        "read as {name}; --corpus-format lines makes each line a case"
    ));
    format
}

fn read_lines(input: impl Read, head: &str, records: &mut Records<'_>) -> Result<(), Problem> {
    let mut lines = Lines::new(input, head);
    while let Some(line) = lines.next()? {
        if !line.trim_ascii().is_empty() {
            let text = lines::without_end(&line).to_owned();
            records.accept(Ok(Node::text(lines.number, text)))?;
        }
    }
    Ok(())
}

fn read_whole(input: impl Read, records: &mut Records<'_>) -> Result<(), Problem> {
    let mut bytes = Vec::new();
    limits::check_row(input.take(ROW_BYTES as u64 + 1).read_to_end(&mut bytes)?, 1)?;
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        records
            .log
            .note("bytes that are not UTF-8 are read as U+FFFD");
        String::from_utf8_lossy(error.as_bytes()).into_owned()
    });
    records.accept_file(&text)
}

#[cfg(not(feature = "parquet"))]
mod parquet {
    use super::{Input, Problem, Records};

    pub fn read(_: Input<'_>, _: &mut Records<'_>) -> Result<(), Problem> {
        Err(Problem::of_file(
            "this build cannot read Parquet; install framebreak again with `--features parquet`, \
             or save the data as JSON Lines or CSV",
        ))
    }
}
