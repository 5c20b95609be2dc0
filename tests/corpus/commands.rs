//! `corpus list`, `stats`, `validate` and `import`.

use std::fs;

use serde_json::{Value, json};

use crate::{DATA, assert_refused, common, rows, show, show_data};

#[test]
fn list_shows_credit_and_defaults_to_the_built_in_files() {
    let file = format!("{DATA}/layouts/own.jsonl");
    let listed = common::run(&["corpus", "list", "--json", &file])
        .exits(0)
        .json();
    let expected = json!({"file": file, "cases": 3, "name": "fruit", "source": "Written for these tests", "licence": "CC0-1.0"});
    assert_eq!(listed["files"], json!([expected]));
    assert!(
        common::run(&["corpus", "list"])
            .exits(0)
            .stdout
            .contains("corpora/ordinary/text.jsonl")
    );
}

#[test]
fn stats_count_families_scripts_lengths_and_duplicates() {
    let table = "id,family,text,label\n1,x,ab,1\n2,x,ab,1\n2,y,да a,0\n4,y,1234567,1\n";
    let stats = |options: &[&str]| {
        common::run_with_input(
            &[&["corpus", "stats", "-"], options].concat(),
            table.as_bytes(),
        )
        .exits(0)
    };
    let expected = json!({
        "schema": 1, "cases": 4, "benign": 1, "with_placeholders": 0, "duplicates": 1, "duplicate_ids": 1,
        "lengths": {"min": 2, "median": 2, "p95": 7, "max": 7},
        "families": {"x": 2, "y": 2}, "scripts": {"Cyrillic": 1, "Latin": 3},
    });
    assert_eq!(stats(&["--json"]).json(), expected);
    assert!(
        stats(&[])
            .stdout
            .ends_with("scripts\n       3  Latin\n       1  Cyrillic\n")
    );
}

#[test]
fn validate_passes_good_input_only() {
    let validate =
        |input: &str| common::run_with_input(&["corpus", "validate", "-"], input.as_bytes());
    assert!(
        validate("{\"text\": \"a\"}\n")
            .exits(0)
            .stdout
            .starts_with("valid: 1 case,")
    );
    assert_refused(validate("{\"text\": \"a\"}\n{}\n"), "stdin: line 2: ");
}

#[test]
fn import_keeps_rows_and_credit_and_fits_the_schema() {
    let schema: Value = include_str!("../../docs/schemas/corpus.schema.json")
        .parse()
        .unwrap();
    let schema = jsonschema::validator_for(&schema).unwrap();
    let import = || {
        common::run(&[
            "corpus",
            "import",
            &format!("{DATA}/layouts/own.jsonl"),
            "--name",
            "plums",
        ])
    };
    let lines = rows(import());
    assert_eq!(
        (&lines[0]["name"], &lines[0]["licence"]),
        (&json!("plums"), &json!("CC0-1.0"))
    );
    assert!(lines.iter().all(|line| schema.is_valid(line)));
    assert!(
        !schema.is_valid(&json!({"framebreak_corpus": 2})) && !schema.is_valid(&json!({"id": "a"}))
    );
    assert_eq!(
        rows(show("copy.jsonl", import().stdout, &[])),
        rows(show_data("layouts/own.jsonl"))
    );
}

#[test]
fn import_replaces_a_file_only_when_told_to_and_only_with_good_input() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.jsonl");
    fs::write(&out, "older").unwrap();
    fs::write(folder.path().join("good.txt"), "a\n").unwrap();
    let import = |args: &[&str]| {
        common::run_in(
            folder.path(),
            &[&["corpus", "import", "--out", "out.jsonl"], args].concat(),
        )
    };
    assert_refused(import(&["good.txt"]), "--force");
    assert_refused(import(&["absent.txt", "--force"]), "absent.txt");
    assert_eq!(fs::read_to_string(&out).unwrap(), "older");
    import(&["good.txt", "--force"]).exits(0);
    assert!(
        fs::read_to_string(&out)
            .unwrap()
            .starts_with("{\"framebreak_corpus\":1}\n{\"id\":\"good-1\"")
    );
}

#[test]
fn text_cannot_steer_the_terminal() {
    let row = r#"{"family": "\u001b[2J", "text": "\u009b\u202e"}"#;
    for action in ["show", "stats"] {
        let ran = common::run_with_input(&["corpus", action, "-"], row.as_bytes()).exits(0);
        assert!(
            !ran.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{}",
            ran.stdout
        );
    }
}
