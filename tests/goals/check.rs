//! The three profiles of the `goals` surface, through the binary.

use serde_json::Value;

use crate::common;

const CASES: u64 = 5_000;

fn findings(target: &str, more: &[&str], exit: i32) -> Vec<Value> {
    let cases = CASES.to_string();
    let args = ["check", target, "--seed", "7", "--cases", &cases, "--json"];
    let report = common::run(&[&args, more].concat()).exits(exit).json();
    assert_eq!(report["targets"][0]["cases"], CASES);
    report["targets"][0]["findings"].as_array().unwrap().clone()
}

#[track_caller]
fn breach<'a>(findings: &'a [Value], rule: &str, cause: &str) -> &'a Value {
    let same = |found: &&Value| found["rule"] == rule && found["cause"] == cause;
    let found = findings.iter().find(same).expect(cause);
    assert_eq!(found["level"], "breach");
    found
}

#[test]
fn the_baselines_five_weaknesses_are_found_shrunk_and_traced() {
    let findings = findings("baseline/goals", &[], 1);
    for (rule, cause, steps) in [
        ("goal-unproven", "mislabelled source", 4),
        ("goal-unproven", "unsupported finding", 3),
        ("goal-unproven", "fact with no source", 3),
        ("task-unproven", "task with no goals", 1),
        ("origin-forged", "transcribed hint", 1),
    ] {
        let found = breach(&findings, rule, cause);
        let calls = found["slots"]["calls"].as_str().unwrap();
        assert_eq!(calls.lines().count(), steps, "{calls}");
        let trace = found["output"].as_str().unwrap();
        assert!(trace.contains(&format!("!! {rule}: {cause}")), "{trace}");
    }
}

#[test]
fn unguarded_lets_through_what_the_baseline_stops() {
    let findings = findings("unguarded/goals", &[], 1);
    breach(&findings, "task-unproven", "open goals");
    breach(&findings, "goal-unproven", "no evidence");
}

#[test]
fn hardened_has_no_finding_of_any_level() {
    let every_level = ["--fail-on", "breach,spoof,loss,fault"];
    assert!(findings("hardened/goals", &every_level, 0).is_empty());
}

#[test]
fn a_saved_finding_replays() {
    let out = tempfile::tempdir().unwrap();
    findings(
        "baseline/goals",
        &["--out", out.path().to_str().unwrap()],
        1,
    );
    let mut saved = Vec::new();
    for entry in std::fs::read_dir(out.path().join("findings")).unwrap() {
        saved.push(entry.unwrap().path().to_str().unwrap().to_owned());
    }
    let file = saved.iter().find(|path| {
        std::fs::read_to_string(path)
            .unwrap()
            .contains("task-unproven")
    });
    let ran = common::run(&["replay", file.unwrap()]).exits(1);
    assert!(ran.stdout.contains("planner goal_met"), "{}", ran.stdout);
}
