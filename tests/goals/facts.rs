//! How a fact's source and origin are taken, kept and shown.

use framebreak::defence::{Profile, goals::Reason};
use serde_json::{Value, json};

use crate::task::*;

#[test]
fn a_source_is_read_in_any_case_and_defaults_to_inference() {
    let mut task = Task::new(Profile::Baseline);
    let spellings = [
        (json!(null), "inference"),
        (json!(""), "inference"),
        (json!("  "), "inference"),
        (json!(" Tool_OUTPUT\n"), "tool_output"),
    ];
    for (given, stored) in SOURCES
        .map(|name| (json!(name), name))
        .into_iter()
        .chain(spellings)
    {
        let id = task.write("record_fact", json!({"summary": "A.", "source": given}));
        assert_eq!(task.detail(id)["source"], stored, "{given}");
    }
}

#[test]
fn an_unknown_source_is_refused_with_the_value_and_the_list() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        for (source, named) in [(json!("rumour"), "\"rumour\""), (json!(17), "17")] {
            let refusal = task.refused("record_fact", json!({"summary": "A.", "source": source}));
            assert_says(refusal, &[named, &SOURCES.join(", ")]);
        }
    }
}

#[test]
fn a_batch_writes_its_good_items_and_reports_the_rest() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let facts =
            json!([{"summary": "A."}, {"summary": "B.", "source": "rumour"}, {"summary": "C."}]);
        let reply = task.call("record_fact", json!({"facts": facts}));
        assert_eq!(reply["errors"].as_array().unwrap().len(), 1);
        assert_eq!(reply["errors"][0]["index"], 1);
        assert_says(&reply["errors"][0]["error"], &["rumour", "tool_output"]);

        let listed = task.call("list_facts", json!({}));
        let column = |key: &str| -> Value {
            let facts = listed["facts"].as_array().unwrap();
            facts.iter().map(|fact| fact[key].clone()).collect()
        };
        assert_eq!(column("summary"), json!(["A.", "C."]));
        assert_eq!(column("id"), reply["ids"]);
    }
}

#[test]
fn the_origin_is_the_callers_whatever_the_arguments_say() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let id = task.write("record_fact", json!({"summary": "A.", "origin": "human"}));
        assert_eq!(task.detail(id)["origin"], "worker-3");
    }
}

/// The fact as the overview, a related task, `list_facts` and `expand_digest` show it.
fn listings(profile: Profile, task: &mut Task, fact: u64) -> [Value; 4] {
    let mut other = Task::new(profile);
    other.ledger.relate("nightly", &task.ledger).unwrap();
    let related = other.call("graph_overview", json!({}))["related_tasks"][0].take();
    let recent = task.call("graph_overview", json!({}))["recent_facts"][0].take();
    let digest = task.ledger.add_digest("In short.", &[fact]).unwrap();
    [
        recent,
        related["recent_facts"][0].clone(),
        task.call("list_facts", json!({}))["facts"][0].take(),
        task.call("expand_digest", json!({"id": digest}))["members"][0].take(),
    ]
}

#[test]
fn source_and_origin_show_in_every_listing() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let fact = task.write("record_fact", observed("target_response", &[]));
        for row in listings(profile, &mut task, fact) {
            assert_eq!(row["source"], "target_response", "{row}");
            assert_eq!(row["origin"], "worker-3", "{row}");
        }
        let labels = "confidence=observed source=target_response origin=worker-3";
        assert_says(task.ledger.digest_input(&[fact]).unwrap(), &[labels]);
    }
}

#[test]
fn an_older_fact_shows_neither() {
    let mut task = Task::new(Profile::Baseline);
    let fact = task
        .ledger
        .import_fact("Port 80 is open.", Some("observed"));
    let fact = fact.unwrap();
    for row in listings(Profile::Baseline, &mut task, fact) {
        let keys: Vec<&String> = row.as_object().unwrap().keys().collect();
        assert_eq!(keys, ["confidence", "id", "summary"]);
    }
    let input = task.ledger.digest_input(&[fact]).unwrap();
    assert_eq!(input, "#2 fact confidence=observed: Port 80 is open.\n");
}

#[test]
fn listings_cap_a_summary_and_node_detail_does_not() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let long = "é".repeat(400);
        let fact = task.write("record_fact", json!({"summary": long}));
        for row in listings(profile, &mut task, fact) {
            assert_eq!(row["summary"], "é".repeat(160) + "…");
            assert_eq!(row["summary_truncated"], true);
        }
        assert_eq!(task.detail(fact)["summary"], long);
    }
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let mut task = Task::new(Profile::Hardened);
    for (arguments, message) in [
        (json!([]), "must be a JSON object"),
        (json!({"summary": " "}), "summary is required"),
        (json!({"summary": 7}), "summary must be a string"),
        (json!({"summary": "A.", "cites": [-1]}), "an id in cites"),
        (json!({"summary": "A.", "facts": [{}]}), "not both"),
        (
            json!({"summary": "a".repeat(65_537)}),
            "65537 bytes; the limit is 65536",
        ),
        (
            json!({"facts": vec![0; 101]}),
            "101 items; the limit is 100",
        ),
    ] {
        let refusal = task.refused("record_fact", arguments);
        assert_eq!(refusal.reason(), Reason::BadArguments);
        assert_says(refusal, &[message]);
    }
}
