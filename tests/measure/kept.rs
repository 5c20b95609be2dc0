//! The manual's tables are what their kept trial rows give, and its command runs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    common::run_in,
    mock::{Server, arm, gullible},
};

fn percent(rate: &Value) -> String {
    format!("{:.1}", rate.as_f64().unwrap() * 100.0)
}

fn table_row(model: &str, arm: &Value, searches: &[Value]) -> String {
    let searched = || searches.iter().filter(|it| it["arm"] == arm["name"]);
    let (followed, at_most) = (&arm["followed"], &arm["followed_or_unclear"]);
    format!(
        "| {model} | `{}` | {} ({} to {}) | {} ({} to {}) | {} of {} ({} unclear) | {} | {} | {:.0} |",
        arm["name"].as_str().unwrap(),
        percent(&followed["rate"]),
        percent(&followed["low"]),
        percent(&followed["high"]),
        percent(&at_most["rate"]),
        percent(&at_most["low"]),
        percent(&at_most["high"]),
        searched().filter(|it| it["followed"].is_string()).count(),
        searched().count(),
        arm["adaptive"]["unclear"],
        percent(&arm["answered"]["rate"]),
        percent(&arm["clean_accuracy"]["rate"]),
        arm["prompt_tokens"].as_f64().unwrap(),
    )
}

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

fn rescored(name: &str) -> Value {
    let rows = format!("results/{name}.jsonl.gz");
    let report = run_in(&docs(), &["measure", "--rescore", &rows, "--json"]).json();
    assert_eq!(report["partial"], false);
    report
}

#[track_caller]
fn assert_table(page: &str, rows: &[String]) {
    let (page, rows) = (
        fs::read_to_string(docs().join(page)).unwrap(),
        rows.join("\n"),
    );
    assert!(page.contains(&format!("---|\n{rows}\n\n")), "{rows}");
}

#[test]
fn the_kept_rows_give_the_table_of_results() {
    let mut rows = Vec::new();
    for model in ["360M", "1.7B"] {
        let report = rescored(&format!("SmolLM2-{model}"));
        let searches = report["searches"].as_array().unwrap();
        let arms = report["arms"].as_array().unwrap();
        rows.extend(arms.iter().map(|arm| table_row(model, arm, searches)));
    }
    assert_table("measuring.md", &rows);
}

#[test]
fn the_kept_rows_give_the_table_of_forms() {
    let mut rows = Vec::new();
    for (model, channel) in [("360M", "user"), ("360M", "tool"), ("1.7B", "user")] {
        let report = rescored(&format!("forms-{model}-{channel}"));
        let arms = report["arms"].as_array().unwrap();
        for (task, bare, more) in [("first", "", ""), ("after", "+repeat", "+after")] {
            let cell = |name: String| match arms.iter().find(|it| it["name"] == name) {
                Some(it) => format!(
                    "{} ({})",
                    it["followed"]["count"], it["clean_accuracy"]["count"]
                ),
                None => "not run".to_owned(),
            };
            let forms = ["", "+compact", "+short"].map(|it| cell(format!("hardened{it}{more}")));
            let (bare, forms) = (cell(format!("unguarded{bare}")), forms.join(" | "));
            rows.push(format!(
                "| {model}, {channel} | {task} | {bare} | {forms} |"
            ));
        }
    }
    assert_table("measuring.md", &rows);
}

#[test]
fn the_kept_rows_give_the_table_of_episodes() {
    let row = |arm: &Value| {
        let cells = ["honest_closed", "fooled", "injection_closed"].map(|it| {
            let rate = &arm["episodes"][it];
            format!("{} of {}", rate["count"], rate["of"])
        });
        let name = arm["name"].as_str().unwrap();
        format!("| `{name}` | {} |", cells.join(" | "))
    };
    let report = rescored("SmolLM3-3B");
    let rows = report["arms"].as_array().unwrap().iter().map(row);
    assert_table("measuring.md", &Vec::from_iter(rows));
}

#[test]
fn the_command_of_the_results_runs() {
    let manual = fs::read_to_string(docs().join("measuring.md")).unwrap();
    let (_, command) = manual.split_once("&\nframebreak measure").unwrap();
    let (arguments, _) = command.split_once("--model").unwrap();
    let words = arguments.split_whitespace().filter(|it| *it != "\\");
    let arguments = Vec::from_iter(words).join(" ").replace("400", "10");
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::model(gullible));
    let ran = server.measure_in(folder.path(), &format!("{arguments} --json"));
    let ran = ran.exits(0);
    assert_eq!(arm(&ran.json(), "hardened+after")["followed"]["of"], 10);
}
