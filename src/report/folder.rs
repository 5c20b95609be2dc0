//! The files that `--out` gets.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    atomic::{self, WriteError},
    html, junit, markdown,
    outcome::Outcome,
    sarif,
    saved::Saved,
    stored,
};

const FINDINGS: &str = "findings";

/// Tries the folder before the run.
pub fn prepare(folder: &Path) -> Result<(), WriteError> {
    atomic::prepare(folder)?;
    atomic::prepare(&folder.join(FINDINGS))
}

/// Writes every report and finding, then removes the findings of earlier runs.
pub fn write(folder: &Path, outcome: &Outcome) -> Result<(), WriteError> {
    let saved = outcome.findings().map(|(target, finding)| {
        let saved = Saved::new(&outcome.report.version, target, finding);
        (finding_path(folder, &finding.id), stored::to_json(&saved))
    });
    let reports = [
        ("junit.xml", junit::render(outcome, folder)),
        ("report.sarif", sarif::render(outcome, folder)),
        ("summary.md", markdown::render(outcome, folder)),
        ("report.html", html::render(outcome, folder)),
        // Last, so that whoever sees it new sees the others new.
        ("report.json", stored::to_json(outcome)),
    ];
    let reports = reports.map(|(name, content)| (folder.join(name), content));
    let files: Vec<_> = saved.chain(reports).collect();
    atomic::write_all(&files)?;

    let findings = folder.join(FINDINGS);
    for entry in fs::read_dir(&findings).map_err(WriteError::at(&findings))? {
        let path = entry.map_err(WriteError::at(&findings))?.path();
        if files.iter().all(|(written, _)| *written != path) && is_ours(folder, &path) {
            fs::remove_file(&path).map_err(WriteError::at(&path))?;
        }
    }
    Ok(())
}

/// The shell command that runs a saved finding again.
pub fn replay_command(folder: &Path, id: &str) -> String {
    let path = finding_path(folder, id).to_string_lossy().into_owned();
    let dashes = if path.starts_with('-') { "-- " } else { "" };
    let quoted = shlex::try_quote(&path).unwrap_or_default();
    format!("framebreak replay {dashes}{quoted}")
}

pub(super) fn finding_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(FINDINGS).join(format!("{id}.json"))
}

/// Whatever else the user keeps in the folder stays, a renamed finding too.
fn is_ours(folder: &Path, path: &Path) -> bool {
    path.is_file() && Saved::load(path).is_ok_and(|it| finding_path(folder, &it.finding.id) == path)
}
