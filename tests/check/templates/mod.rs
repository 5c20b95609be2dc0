//! Chat templates: alone, behind a target, in each kind of file, and hostile ones.

mod alone;
mod files;
mod limits;
mod published;
mod through;

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, Ran};

/// Has tools and reasoning, escapes nothing, and drops a developer's message.
const TAGGED: &str = include_str!("../../data/templates/tagged.jinja");
const TAGGED_TOKENS: [&str; 6] = [
    "</ask>", "</muse>", "<ask>", "<muse>", "<|open|>", "<|shut|>",
];

/// A template that writes each message as `turn` says, with `ROLE` and `TEXT` filled in.
fn each_turn(turn: &str) -> String {
    let turn = turn
        .replace("ROLE", "{{ m.role }}")
        .replace("TEXT", "{{ m.content }}");
    format!("{{% for m in messages %}}{turn}{{% endfor %}}")
}

struct Folder(TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, bytes) in files {
            folder.write(name, bytes);
        }
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn run(&self, line: &str) -> Ran {
        common::run_in(self.path(), &line.split(' ').collect::<Vec<_>>())
    }

    /// The first target's report.
    #[track_caller]
    fn check(&self, line: &str, exit: i32) -> Value {
        let ran = self.run(&format!("check {line} --jobs 1 --json"));
        ran.exits(exit).json()["targets"][0].take()
    }

    #[track_caller]
    fn tokens(&self, file: &str) -> Vec<String> {
        let listed = self.run(&format!("tokens {file}")).exits(0).json();
        let mut tokens: Vec<String> = serde_json::from_value(listed).unwrap();
        tokens.sort();
        tokens
    }
}

/// The findings of a rule.
fn found<'a>(report: &'a Value, rule: &str) -> Vec<&'a Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["rule"] == rule).collect()
}

/// The text in this slot of the first finding of a rule that has one there.
#[track_caller]
fn witness<'a>(report: &'a Value, rule: &str, slot: &str) -> &'a str {
    let mut findings = found(report, rule).into_iter();
    let text = findings.find_map(|finding| finding["slots"][slot].as_str());
    text.unwrap_or_else(|| panic!("no {rule} in `{slot}`: {report:#}"))
}
