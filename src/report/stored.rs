//! Reads and writes the versioned JSON files.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::visible;
use crate::case::{Finding, REPORT_SCHEMA, Report};

/// The `kind` of the report of a `check` run.
pub const CHECK: &str = "check";

const MAX_FILE_BYTES: u64 = 1 << 30;

/// What every stored file starts with.
#[derive(Deserialize)]
struct Header {
    schema: u32,
    kind: String,
}

/// The value as indented JSON with a final line feed, safe to print.
pub fn to_json(value: &impl Serialize) -> String {
    let encoded = serde_json::to_string_pretty(value).expect("every key of a report is a string");
    visible::json(&encoded) + "\n"
}

/// The report that a path names: itself, or the one in it if it is a folder.
pub fn report_path(path: &Path) -> PathBuf {
    if path.is_dir() {
        path.join("report.json")
    } else {
        path.to_owned()
    }
}

/// What kind of file this is.
pub fn kind(path: &Path) -> Result<String, String> {
    Ok(open(path)?.0.kind)
}

/// Reads a file of this kind, in a version no later than `newest`.
pub fn read<T: DeserializeOwned>(path: &Path, kind: &str, newest: u32) -> Result<T, String> {
    let (header, text) = open(path)?;
    let name = path.display();
    if header.kind != kind {
        let found = header.kind;
        return Err(format!(
            "{name} is a {found:?} file; a {kind:?} file is needed"
        ));
    }
    if header.schema > newest {
        return Err(format!(
            "{name} has schema {}, and this framebreak reads up to {newest}; upgrade it",
            header.schema
        ));
    }
    serde_json::from_str(&text).map_err(|error| format!("{name}: {error}"))
}

/// Reads the report of a `check` run from its file or folder.
pub fn read_report(path: &Path) -> Result<Report, String> {
    let path = report_path(path);
    let report: Report = read(&path, CHECK, REPORT_SCHEMA)?;
    let mut findings = report.targets.iter().flat_map(|target| &target.findings);
    match findings.find(|finding| !has_plain_id(finding)) {
        Some(Finding { id, .. }) => Err(format!("{}: {id:?} is no finding's id", path.display())),
        None => Ok(report),
    }
}

/// An id becomes a file name and a word of a command.
fn has_plain_id(Finding { id, .. }: &Finding) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    id.len() <= 200
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(is_plain)
}

fn open(path: &Path) -> Result<(Header, String), String> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {name}: {error}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("{name} is over the limit of 1 GiB"));
    }
    // Windows PowerShell's `>` writes UTF-16, with a byte order mark.
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("{name} is not valid {}", encoding.name()));
    }
    let text = text.into_owned();
    let header = serde_json::from_str(&text)
        .map_err(|error| format!("{name} is not a file that framebreak wrote: {error}"))?;
    Ok((header, text))
}
