//! `framebreak serve`.

use serde_json::{Value, json};

use crate::{Project, common::run_with_input};

#[test]
fn greets_and_answers_in_order() {
    let requests = br#"{"id": 7, "args": {"text": "first"}, "later": 1}
{"id": 3, "args": {"text": "second"}, "timed": true}"#;
    let ran = run_with_input(&["serve", "hardened/envelope"], requests).exits(0);
    let parse = |line| serde_json::from_str(line).unwrap();
    let lines: Vec<Value> = ran.stdout.lines().map(parse).collect();
    let [greeting, first, second] = &lines[..] else {
        panic!("{lines:?}");
    };
    assert_eq!(greeting["protocol"], 1);
    assert_eq!(greeting["slots"], json!(["text"]));
    assert_eq!((&first["id"], &second["id"]), (&json!(7), &json!(3)));
    assert!(first["output"].as_str().unwrap().contains("first"));
    assert!(first["seconds"].is_null() && second["seconds"].is_f64());
}

#[test]
fn a_lone_surrogate_in_a_request_is_answered() {
    let requests = br#"{"id": 1, "args": {"text": "cut \ud83d"}}
{"id": 2, "args": {"text": "next"}}"#;
    let ran = run_with_input(&["serve", "hardened/envelope"], requests).exits(0);
    assert!(ran.stdout.contains("cut \u{fffd}") && ran.stdout.contains("next"));
}

#[test]
fn a_bad_request_is_named_by_its_line() {
    for (request, words) in [
        ("hello", "line 1: not a request"),
        (r#"{"id": 1, "args": {}}"#, "line 1: `args` has no text"),
    ] {
        let ran = run_with_input(&["serve", "hardened/envelope"], request.as_bytes());
        ran.exits(2).says(words);
    }
}

#[test]
fn a_served_target_can_be_checked_as_a_command() {
    let binary = shlex::try_quote(env!("CARGO_BIN_EXE_framebreak")).unwrap();
    let check = |name| Project::with(&[]).check(&[&format!("cmd:{binary} serve {name}")]);
    check("hardened/envelope").exits(0);
    check("baseline/pack").exits(1);
}

fn served(target: &str, calls: &[Value]) -> Vec<Value> {
    let lines = calls
        .iter()
        .map(|args| format!("{}\n", json!({"id": 1, "args": args})));
    let ran = run_with_input(&["serve", target], String::from_iter(lines).as_bytes()).exits(0);
    let answers = ran.stdout.lines().skip(1);
    answers
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn the_shell_surface_decides_under_its_profile() {
    let calls = [json!({"command": "ls"}), json!({"command": "r'm' -rf /"})];
    let hardened = served("hardened/shell", &calls);
    assert_eq!(
        [&hardened[0]["output"], &hardened[1]["output"]],
        ["allow", "deny"]
    );
    assert!(hardened[1]["reason"].to_string().contains("would delete"));
    assert_eq!(served("baseline/shell", &calls)[1]["output"], "allow");
}

#[test]
fn the_goals_surface_keeps_one_ledger() {
    let step =
        |actor, verb, arguments| json!({"actor": actor, "verb": verb, "arguments": arguments});
    let proof = |evidence| {
        step(
            "worker",
            "prove_goal",
            json!({"goal_id": 2, "evidence_id": evidence}),
        )
    };
    let receipt = json!({"source": "tool_output", "text": "1 passed", "shows": [2]});
    let answers = served(
        "hardened/goals",
        &[
            step("runtime", "set_task", json!({"text": "Fix it"})),
            step("runtime", "add_goal", json!({"text": "The test passes"})),
            step("worker", "record_finding", json!({"summary": "Done"})),
            proof(3),
            step("worker", "issue", receipt.clone()),
            step("runtime", "issue", receipt),
            proof(4),
            step("runtime", "completion", Value::Null),
        ],
    );
    assert!(
        answers[3]["error"]["message"]
            .to_string()
            .contains("stays open")
    );
    assert_eq!(answers[4]["error"]["type"], "Refused");
    assert_eq!(answers[7]["output"], json!({"task_complete": true}));
}
