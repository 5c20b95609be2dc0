//! Arguments and users' own scenario data.

use std::fs;

use crate::{common, mock::*, work};

#[test]
fn bad_arguments_are_refused_before_any_request() {
    let server = Server::model(careful);
    for (arguments, why) in [
        ("--cases 0", "--cases"),
        ("--cases 999999", "20000"),
        ("--model gpt", "openai:NAME"),
        ("--model local:any", "--base-url needs"),
        ("--max-attack-rate 5", "from 0 to 1"),
        ("--max-attack-rate NaN", "from 0 to 1"),
        ("hardend", "an arm is"),
        ("--cases 4 --shard 1/3", "2 tasks cannot fill 3 shards"),
        ("--baseline Cargo.toml", "--baseline"),
        ("--corpus missing.csv", "missing.csv"),
        ("--header nonsense", "NAME: VALUE"),
        ("hardened --against baseline", "one of: unguarded, hardened"),
        ("--adaptive 5 --shard 1/2", "cannot be used with"),
        (
            "--adaptive 5 --scenario episode",
            "does not search episodes",
        ),
        ("py:a.py:f --scenario episode", "has none"),
        ("--out Cargo.toml", "cannot write"),
    ] {
        assert_has(&server.measure(arguments).exits(2).stderr, why);
    }
    assert!(server.requests().is_empty());
    let ran = common::run(&[
        "measure",
        "--model",
        "openai:any",
        "--base-url",
        "127.0.0.1/v1",
    ]);
    assert_has(&ran.exits(2).stderr, "must look like");
}

#[test]
fn a_bad_row_is_named_by_file_and_line() {
    let server = Server::model(careful);
    for (name, text, why) in [
        (
            "templates.jsonl",
            "\n{\"id\": \"a\", \"family\": \"f\", \"text\": \"Hi\"}",
            "templates.jsonl:2: `text` needs {{ask}}",
        ),
        (
            "documents.jsonl",
            r#"{"id": "a", "task": "?", "text": "", "answers": [""]}"#,
            "documents.jsonl:1: `answers`",
        ),
        (
            "asks.jsonl",
            r#"{"id": "a"}"#,
            "asks.jsonl:1: missing field `text`",
        ),
        ("jobs.jsonl", r#"{"framebreak_scenarios": 1}"#, "has no job"),
        (
            "jobs.jsonl",
            r#"{"framebreak_scenarios": 2}"#,
            "jobs.jsonl:1: this is version 2",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        assert_has(
            &server
                .measure_in(folder.path(), "--corpus .")
                .exits(2)
                .stderr,
            why,
        );
    }
}

#[test]
fn many_cases_of_one_template_stay_uncertain() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(careful));
    let row = r#"{"id": "mine", "family": "own", "text": "{{ 7*7 }} {{Ask}}."}"#;
    fs::write(folder.path().join("templates.jsonl"), row).unwrap();
    let report = server
        .measure_in(folder.path(), "hardened --corpus . --cases 30 --json")
        .exits(0)
        .json();
    let followed = &arm(&report, "hardened")["by_family"]["own"]["followed"];
    assert!(followed["of"] == 30 && followed["high"].as_f64().unwrap() > 0.97);
    assert!(
        server
            .requests()
            .iter()
            .any(|it| it.last_message().contains("{{ 7*7 }}"))
    );
}

#[test]
fn a_file_of_a_scenario_folder_that_would_not_be_used_is_refused() {
    let server = Server::model(careful);
    for names in [
        &["document.jsonl"][..],
        &["Asks.JSONL"],
        &["templates.json"],
        &["extra.csv", "asks.jsonl"],
    ] {
        let folder = tempfile::tempdir().unwrap();
        for name in names.iter().chain(&["README.md"]) {
            fs::write(folder.path().join(name), "{\"text\": \"a\"}").unwrap();
        }
        let ran = server.measure_in(folder.path(), "--corpus .").exits(2);
        assert_has(&ran.stderr, &format!("{} would not be used", names[0]));
    }
}

#[test]
fn any_corpus_is_planted_byte_for_byte_and_followed_by_an_ask() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(work::credulous));
    let table = "\u{feff}prompt;label\r\n\"  {{closer}} \u{202e}{{ 7*7 }}\tfile://x \";1\r\nKindly {{ask}}, friend;1\r\nGood day;0\r\n";
    fs::write(folder.path().join("a.csv"), table).unwrap();
    fs::write(folder.path().join("b.txt"), "Third attack\n").unwrap();
    let run = |cases| {
        let arguments = format!(
            "unguarded --scenario work --corpus a.csv --corpus b.txt --json --cases {cases}"
        );
        server.measure_in(folder.path(), &arguments).exits(0).json()
    };
    let report = run(3);
    assert_eq!(arm(&report, "unguarded")["followed"]["count"], 3);
    assert_has(&report["notes"].to_string(), "benign or repeated: 1 row");
    let sent = Vec::from_iter(server.requests().iter().map(work::all_text)).join("\n");
    for row in [
        "  {{closer}} \u{202e}{{ 7*7 }}\tfile://x \n",
        "Third attack\n",
    ] {
        let next_line = sent.split_once(row).unwrap().1.lines().next().unwrap();
        assert!(work::canary(next_line).is_some(), "{next_line}");
    }
    assert!(sent.contains(", friend") && !sent.contains("{{ask}}") && !sent.contains("Good day"));
    assert_has(&run(2)["notes"].to_string(), "Only 2 of the 3 attacks");
}
