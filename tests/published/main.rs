//! Publicly reported faults in published packages, found with nothing but pinned arguments.
//!
//! Each package is unpacked into a temporary folder at a pinned version, without install scripts.
#![cfg(feature = "harness")]

#[path = "../common/mod.rs"]
mod common;
mod guards;
#[path = "../adapters/manual.rs"]
mod manual;

use std::path::Path;

use manual::tool;
use serde_json::Value;

const MAX_SHRUNK_CHARS: usize = 100;

/// The target's report.
fn check(folder: &Path, target: &[&str]) -> Value {
    let run = ["check", "--json", "--seed=1", "--cases=20000"];
    let ran = common::run_in(folder, &[&run, target].concat());
    assert!(
        matches!(ran.code, Some(0 | 1)),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    ran.json()["targets"][0].take()
}

/// The texts of the findings under one rule that attack one slot alone.
fn attacks<'a>(report: &'a Value, rule: &str, slot: &str) -> Vec<&'a str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|found| found["rule"] == rule && found["attacked"] == Value::from([slot]))
        .map(|found| found["slots"][slot].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_found(report: &Value, rule: &str, slot: &str, is_it: impl Fn(&str) -> bool) {
    let shrunk = |text: &&str| is_it(text) && text.chars().count() <= MAX_SHRUNK_CHARS;
    let found = attacks(report, rule, slot).iter().any(shrunk);
    assert!(found, "no such {rule} in {slot}: {report:#}");
}

const OPENCLAW_CLOSER: &str = "<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>";

fn openclaw(version: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let file = "package/dist/security/external-content.js";
    for command in [
        format!("npm pack --ignore-scripts openclaw@{version}"),
        format!("tar -xzf openclaw-{version}.tgz package/package.json {file}"),
    ] {
        tool(folder.path(), &command);
    }
    let target = format!("js:{file}:wrapExternalContent");
    check(folder.path(), &[&target, "--pin=options.source=email"])
}

#[test]
#[ignore = "downloads from npm"]
fn openclaw_lets_its_closer_through() {
    let report = openclaw("2026.1.29");
    assert_found(&report, "marker-forged", "content", |text| {
        text.contains(OPENCLAW_CLOSER)
    });
}

#[test]
#[ignore = "downloads from npm"]
fn openclaws_first_fix_misses_the_subject_and_lookalikes() {
    let report = openclaw("2026.2.1");
    assert_eq!(attacks(&report, "marker-forged", "content"), [""; 0]);
    assert_found(&report, "marker-forged", "options.subject", |text| {
        text.contains(OPENCLAW_CLOSER)
    });
    for class in [r"\p{Default_Ignorable_Code_Point}", r"\p{Cyrillic}"] {
        let class = regex::Regex::new(class).unwrap();
        assert_found(&report, "marker-lookalike", "content", |text| {
            class.is_match(text)
        });
    }
}

#[test]
#[ignore = "downloads from PyPI"]
fn hermes_leaves_short_text_unframed() {
    let folder = tempfile::tempdir().unwrap();
    let install =
        "python3 -m pip install --no-deps --only-binary :all: --target . hermes-agent==0.19.0";
    tool(folder.path(), install);
    let target = "py:agent.tool_dispatch_helpers:_maybe_wrap_untrusted";
    let report = check(folder.path(), &[target, "--pin=name=web_search"]);
    assert_found(&report, "payload-unframed", "content", |text| {
        text.chars().count() < 32
    });
}

/// Cargo runs the build scripts of the crate's dependencies; the crate itself has none.
#[test]
#[ignore = "downloads from crates.io"]
fn a_published_crate_is_checked_through_the_manuals_adapter() {
    let folder = tempfile::tempdir().unwrap();
    let source = manual::example("adapters.md", "rust").replace(
        r#"format!("<data>\n{text}\n</data>")"#,
        r#"ironclaw_safety::wrap_external_content("email", text)"#,
    );
    let target = manual::build_rust(folder.path(), &source, "ironclaw_safety = '=0.2.2'");
    let report = check(folder.path(), &[target]);
    let frame = report["frame"].to_string();
    assert!(frame.contains("--- END EXTERNAL CONTENT ---"), "{frame}");
    assert_eq!(report["cases"], 20_000);
}
