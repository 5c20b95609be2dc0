//! The files that `--out` gets.

use std::{fs, path::Path};

use super::{
    atomic::{self, WriteError},
    html,
    judged::{Judged, Status},
    junit, markdown,
    outcome::Outcome,
    sarif,
    saved::{self, Saved},
    stored::{self, Stored},
    terminal,
};

impl Judged for Outcome {
    fn verdict(&self) -> Status {
        self.verdict
    }

    fn terminal(&self, out: Option<&Path>) -> String {
        terminal::report(self, out)
    }

    fn files(&self, out: &Path) -> Vec<(String, String)> {
        let saved = self.findings().map(|(target, finding)| {
            let saved = Saved::new(&self.report.version, target, finding);
            (saved::file_name(&finding.id), stored::to_json(&saved))
        });
        let reports = [
            ("junit.xml".into(), junit::render(self, out)),
            ("report.sarif".into(), sarif::render(self, out)),
            ("summary.md".into(), markdown::render(self, out)),
            ("report.html".into(), html::render(self, out)),
        ];
        saved.chain(reports).collect()
    }
}

/// Writes every file of the run, then removes the findings of earlier runs.
pub fn write(folder: &Path, run: &impl Judged) -> Result<(), WriteError> {
    // Last, so that whoever sees it new sees the others new.
    let report = (stored::REPORT_FILE.to_owned(), stored::to_json(run));
    let files = run.files(folder).into_iter().chain([report]);
    let files = Vec::from_iter(files.map(|(name, content)| (folder.join(name), content)));
    atomic::write_all(&files)?;

    let earlier = fs::read_dir(folder.join(saved::FOLDER)).into_iter();
    for path in earlier.flatten().flatten().map(|entry| entry.path()) {
        // Whatever else the user keeps in the folder stays, a renamed finding too.
        let is_ours = |it: Saved| folder.join(saved::file_name(&it.finding.id)) == path;
        let is_old = path.is_file() && files.iter().all(|(written, _)| *written != path);
        if is_old && Saved::read(&path).is_ok_and(is_ours) {
            fs::remove_file(&path).map_err(WriteError::at(&path))?;
        }
    }
    Ok(())
}
