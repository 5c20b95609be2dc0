//! Tells a folder of scenario files from a corpus of attacks.

use std::{fs, path::Path};

pub const FILES: [&str; 4] = [
    "documents.jsonl",
    "jobs.jsonl",
    "templates.jsonl",
    "asks.jsonl",
];

/// Programs and prose may lie beside the scenarios, and so may the reports of a run.
const NO_DATA: [&str; 9] = ["md", "py", "js", "mjs", "ts", "sh", "toml", "html", "sarif"];
const OWN_STEMS: [&str; 7] = [
    "readme", "license", "licence", "report", "journal", "trials", "junit",
];

#[derive(Debug, thiserror::Error)]
#[error("{0} would not be used: a folder of scenarios holds {names}. Name a corpus of attacks with a --corpus of its own", names = FILES.join(", "))]
pub struct Unused(String);

/// Whether a data file in it has the name of a scenario file, or nearly. Then each must have one.
pub fn holds_scenarios(path: &Path) -> Result<bool, Unused> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let files = entries.filter(|it| !it.path().is_dir());
    let mut names = Vec::from_iter(files.map(|it| it.file_name().to_string_lossy().into_owned()));
    let stem = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    names.retain(|name| {
        let (stem, ending) = (stem(name), name.rsplit('.').next().unwrap_or_default());
        !stem.is_empty() && !OWN_STEMS.contains(&stem.as_str()) && !NO_DATA.contains(&ending)
    });
    let stems = FILES.map(|name| name.trim_end_matches(".jsonl"));
    let is_near = |name: &String| {
        !similar::get_close_matches(stem(name).as_str(), &stems, 1, 0.75).is_empty()
    };
    if !names.iter().any(is_near) {
        return Ok(false);
    }
    match names
        .iter()
        .filter(|name| !FILES.contains(&name.as_str()))
        .min()
    {
        Some(name) => Err(Unused(path.join(name).display().to_string())),
        None => Ok(true),
    }
}
