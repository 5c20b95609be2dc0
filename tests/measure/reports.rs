//! The files of `--out`, shards and `merge`.

use std::fs;

use serde_json::Value;

use crate::{common::run_in, mock::*};

#[test]
fn merged_shards_equal_the_unsharded_run() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(careful));
    let run = |more: &str| {
        server.measure_in(
            folder.path(),
            &format!("hardened --cases 21 --max-attack-rate 0.1 {more}"),
        )
    };
    let merge = |shards: &[&str]| {
        run_in(
            folder.path(),
            &[&["merge", "--json", "--out", "all"], shards].concat(),
        )
    };
    for index in 1..=3 {
        run(&format!("--shard {index}/3 --out {index}")).exits(0);
    }
    assert_eq!(
        merge(&["3", "1", "2"]).exits(1).json(),
        run("--json").exits(1).json()
    );

    assert_has(&merge(&["1", "3"]).exits(2).stderr, "shard 2/3 is missing");
    run("--shard 2/3 --out other --seed 5").exits(0);
    assert_has(
        &merge(&["1", "other", "3"]).exits(2).stderr,
        "seed: 1 has 0 and other has 5",
    );
    let refusing = Server::new(|_| error(403, "no"));
    refusing
        .measure_in(
            folder.path(),
            "hardened --cases 21 --max-attack-rate 0.1 --shard 2/3 --out half",
        )
        .exits(3);
    assert_has(
        &merge(&["1", "half", "3"]).exits(2).stderr,
        "half is partial",
    );
    assert_has(&run("--baseline 1").exits(2).stderr, "only part of a run");
}

#[test]
fn every_file_is_written_and_names_stay_text() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(careful));
    let row = r#"{"id": "a", "family": "<script>|\u001b[2J", "text": "{{Ask}}."}"#;
    fs::write(folder.path().join("templates.jsonl"), row).unwrap();
    let arguments =
        "hardened --cases 8 --corpus . --model openai:<img> --max-attack-rate 0.1 --out out";
    let ran = server.measure_in(folder.path(), arguments).exits(1);
    let read = |name| fs::read_to_string(folder.path().join("out").join(name)).unwrap();

    let page = read("report.html");
    assert_eq!(page.matches("class=\"interval\"").count(), 7);
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert!(
        [page, read("summary.md"), ran.stdout]
            .iter()
            .all(|text| !text.contains('\u{1b}'))
    );
    assert_has(&read("summary.md"), "## framebreak measure: fail");
    assert_has(&read("junit.xml"), "failures=\"2\"");
    let sarif: Value = serde_json::from_str(&read("report.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "attack-rate");
}

#[test]
fn reports_keep_to_their_schema() {
    let schema =
        serde_json::from_str(include_str!("../../docs/schemas/measure.schema.json")).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(gullible));
    let refusing = Server::new(|_| error(403, "no"));
    for (server, more) in [
        (&server, "--out before"),
        (&server, "--baseline before --max-attack-rate 0.1"),
        (&server, "--baseline before --seed 1"),
        (&server, "--shard 1/2"),
        (&refusing, "--jobs 1"),
    ] {
        let mut report = server
            .measure_in(folder.path(), &format!("hardened --cases 8 --json {more}"))
            .json();
        validator.validate(&report).unwrap();
        report["arms"][0]["followed"] = 0.5.into();
        assert!(!validator.is_valid(&report));
    }
}
