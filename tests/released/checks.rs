//! The files of `check`, and the adapter protocol.

use std::fs;

use serde_json::Value;

use crate::{assert_keeps, common, list, run, stored, stored_json};

fn failing(target: &Value) -> impl Iterator<Item = &Value> {
    let findings = list(&target["findings"]).iter();
    findings.filter(|found| found["level"] == "breach" || found["level"] == "fault")
}

/// Every fault that `recorded` has is met again and accepted. Only a rule that the release did not
/// raise for that target may fail the run.
#[track_caller]
fn assert_accepts(arguments: &str, recorded: &str) {
    let ran = run(&format!("check --json {arguments}"));
    let (now, then) = (ran.json(), stored_json(recorded));
    assert_eq!(list(&now["targets"]).len(), list(&then["targets"]).len());
    // So short a run may be inconclusive.
    let mut exits = [0, 3].as_slice();
    for (now, then) in list(&now["targets"]).iter().zip(list(&then["targets"])) {
        let name = &then["name"];
        assert_eq!(&now["name"], name);
        for old in failing(then) {
            let is_it =
                |new: &Value| new["rule"] == old["rule"] && new["attacked"] == old["attacked"];
            assert!(failing(now).any(is_it), "{name} lost {old:#}");
        }
        for new in failing(now).filter(|new| new["accepted"].is_null()) {
            let known = failing(then).any(|old| old["rule"] == new["rule"]);
            assert!(!known, "{name}: no longer accepted: {new:#}");
            exits = &[1];
        }
    }
    assert!(exits.contains(&ran.code.unwrap()), "{}", now["summary"]);
}

#[test]
fn a_report_accepts_the_same_faults_as_a_baseline() {
    assert_accepts("--cases 1000 --baseline baseline.json", "baseline.json");
}

#[test]
fn a_report_on_the_guards_accepts_the_same_faults_as_a_baseline() {
    assert_accepts(
        "baseline/goals baseline/shell --cases 1000 --baseline guards-baseline.json",
        "guards-baseline.json",
    );
}

#[test]
fn suppressions_accept_the_same_faults() {
    assert_accepts("--cases 1000 --config suppressing.toml", "baseline.json");
}

#[test]
fn a_whole_run_passes_only_with_what_accepts_its_fault() {
    let check = |more| run(&format!("check py:wrappers.py:page --cases 4000 {more}"));
    check("--baseline baseline.json").exits(0);
    check("--config suppressing.toml").exits(0);
    check("--baseline guards-baseline.json").exits(1);
}

#[test]
fn saved_findings_of_every_surface_replay() {
    let files = Vec::from_iter(fs::read_dir(stored("findings")).unwrap());
    assert_eq!(files.len(), 26);
    for file in files {
        let name = format!("findings/{}", file.unwrap().file_name().display());
        let ran = run(&format!("replay {name}"));
        let saved = stored_json(&name);
        let named = ran
            .stdout
            .contains(saved["finding"]["rule"].as_str().unwrap());
        // This opener lies in a JSON string, which makes it a spoof and no breach.
        let is_misjudged = name.ends_with("unguarded-worker.marker-forged.json");
        let again = ran.code == Some(if is_misjudged { 0 } else { 1 }) && named;
        assert!(again, "{name}: {}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn shards_merge_to_the_same_findings() {
    let now = run("merge shards/1 shards/2 --json").exits(1).json();
    let then = stored_json("shards/merged.json");
    for key in ["seed", "verdict"] {
        assert_eq!(now[key], then[key]);
    }
    for key in ["name", "cases", "findings", "corpora"] {
        assert_keeps(&now["targets"][0][key], &then["targets"][0][key], key);
    }
    run("merge shards/1 shards/2 --baseline shards/merged.json").exits(0);
}

fn json_lines(text: &str) -> Value {
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    text.lines().map(parse).collect()
}

#[track_caller]
fn assert_prints(ran: common::Ran, name: &str) {
    let then = fs::read_to_string(stored(name)).unwrap();
    assert_keeps(&json_lines(&ran.exits(0).stdout), &json_lines(&then), name);
}

#[test]
fn a_corpus_has_the_same_rows() {
    assert_prints(run("corpus show corpus.jsonl"), "corpus.shown.jsonl");
}

#[test]
fn serve_gives_the_same_answers() {
    let requests = fs::read(stored("requests.jsonl")).unwrap();
    let ran = common::run_with_input(&["serve", "unguarded/envelope"], &requests);
    assert_prints(ran, "answers.jsonl");
}
