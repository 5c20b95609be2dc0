//! Shards, baselines, suppressions and signals on real runs of `check`.

use serde_json::Value;

use crate::{Folder, assert_follows_schema, assert_has};

const TARGETS: &str = "baseline/envelope baseline/pack unguarded/goals";
/// Its frames carry a fresh nonce, and it has breaches.
const PLANNER: &str = "check baseline/planner --cases 5000";

fn without_times(mut report: Value) -> Value {
    for target in report["targets"].as_array_mut().unwrap() {
        target["seconds"].take();
    }
    report
}

#[test]
fn three_merged_shards_equal_the_unsharded_run() {
    let folder = Folder::new();
    let check = format!("check {TARGETS} --seed 7 --cases 6000");
    let whole = folder.run(&format!("{check} --json")).exits(1).json();
    for index in 1..=3 {
        folder.run(&format!("{check} --shard {index}/3 --out {index}"));
        assert_ne!(
            folder.json(&format!("{index}/report.json"))["targets"][0]["cases"],
            0
        );
    }
    let merged = folder.run("merge 2 3 1 --out all --json").exits(1).json();
    assert_follows_schema(&merged);
    assert_eq!(without_times(merged), without_times(whole));

    let id = folder.json("all/report.json")["targets"][1]["findings"][0]["id"].take();
    let saved = format!("all/findings/{}.json", id.as_str().unwrap());
    assert_follows_schema(&folder.json(&saved));
    folder.run(&format!("replay {saved}")).exits(1);
}

#[test]
fn a_baseline_holds_under_another_seed() {
    let folder = Folder::new();
    folder
        .run(&format!("{PLANNER} --seed 1 --out known"))
        .exits(1);
    folder
        .run(&format!("{PLANNER} --seed 2 --baseline known/report.json"))
        .exits(0);
    let text = format!("\u{FEFF}{}", folder.json("known/report.json"));
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path("known/report.json"), utf_16).unwrap();
    folder
        .run("check baseline/pack --cases 3000 --baseline known")
        .exits(1);
}

#[test]
fn suppressions_need_a_reason_and_stale_ones_are_listed() {
    let folder = Folder::new();
    let found = folder
        .run(&format!("{PLANNER} --seed 1 --json"))
        .exits(1)
        .json();
    let findings = found["targets"][0]["findings"].as_array().unwrap();
    let ids = findings
        .iter()
        .map(|it| it["id"].as_str().unwrap())
        .chain(["gone"]);
    let entries: String = ids
        .map(|id| format!("[[suppress]]\nid = '{id}'\nreason = 'by design'\n"))
        .collect();
    folder.write("framebreak.toml", entries);

    let checked = folder
        .run(&format!(
            "{PLANNER} --seed 1 --shard 1/1 --out one --verbose"
        ))
        .exits(0);
    let merged = folder.run("merge one --verbose").exits(0);
    for text in [checked.stdout, merged.stdout] {
        assert_has(&text, "suppressed: by design");
        assert_has(&text, "gone  by design");
    }
    folder.write("framebreak.toml", "[[suppress]]\nid = 'gone'\n");
    assert_has(&folder.run(PLANNER).exits(2).stderr, "reason");
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_a_partial_report_that_is_no_pass() {
    use std::{
        process::{Command, Stdio},
        thread,
        time::Duration,
    };

    for signal in ["-INT", "-TERM"] {
        let folder = Folder::new();
        let mut check = crate::common::command();
        check.args([
            "check",
            "hardened/envelope",
            "--time",
            "60s",
            "--out",
            "out",
        ]);
        let mut run = check
            .current_dir(folder.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while !folder.path("out").exists() && run.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(20));
        }
        thread::sleep(Duration::from_millis(500));
        Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", run.id())])
            .status()
            .unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(3));

        let report = folder.json("out/report.json");
        assert_follows_schema(&report);
        assert_eq!(report["partial"], true);
        assert_eq!(report["verdict"], "inconclusive");
        for name in ["report.html", "junit.xml", "report.sarif", "summary.md"] {
            assert_has(
                &folder.read(&format!("out/{name}")),
                "this report is partial",
            );
        }
    }
}
