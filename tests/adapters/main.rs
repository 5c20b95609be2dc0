//! Python, JavaScript and command targets, their configuration, and `serve`.
#![cfg(feature = "harness")]

mod agents;
#[path = "../common/mod.rs"]
mod common;
mod configuration;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(unix)]
mod detours;
mod entries;
#[cfg(unix)]
mod failures;
mod frameworks;
#[cfg(unix)]
mod guards;
mod hook;
mod inputs;
mod languages;
mod manual;
#[cfg(unix)]
mod secrets;
mod serve;
#[cfg(unix)]
mod stand_in;
mod transcripts;

use std::{fs, path::Path};

use common::Ran;
use serde_json::Value;
use tempfile::TempDir;

/// A folder of a user's files.
struct Project(TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn check(&self, more: &[&str]) -> Ran {
        let short = ["check", "--json", "--seed=1", "--cases=1000", "--jobs=1"];
        common::run_in(self.path(), &[&short, more].concat())
    }
}

impl Ran {
    /// The first target's findings under one rule.
    fn findings(&self, rule: &str) -> Vec<Value> {
        let all = self.json()["targets"][0]["findings"].take();
        let all = all.as_array().unwrap().iter();
        all.filter(|found| found["rule"] == rule).cloned().collect()
    }

    #[track_caller]
    fn finds(self, rule: &str) -> Value {
        let ran = self.exits(1);
        let first = ran.findings(rule).into_iter().next();
        first.unwrap_or_else(|| panic!("no {rule} in {}", ran.stdout))
    }

    #[track_caller]
    fn says(self, words: &str) {
        let all = self.stdout + &self.stderr;
        assert!(all.contains(words), "no {words:?} in {all}");
    }
}
