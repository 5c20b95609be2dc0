//! Arguments and users' own scenario data.

use std::fs;

use crate::{common, mock::*};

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
        ("--corpus src", "documents.jsonl"),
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
