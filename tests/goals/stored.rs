//! The saved form of a ledger, and stores that fail.

use std::{borrow::Cow, error::Error};

use framebreak::defence::{
    Profile,
    goals::{Entry, Ledger, MemoryStore, Reason, Source, Store, StoreError},
};
use serde_json::{Value, json};

use crate::task::*;

/// As the first release wrote it. Every later one must read it.
const VERSION_1: &str = include_str!("ledger-v1.json");

/// A finished task with every kind of event.
fn finished() -> Task {
    let mut task = Task::new(Profile::Hardened);
    task.ledger
        .add_constraint("Touch no release branch.")
        .unwrap();
    let (checked, judged) = (task.goal(), task.goal());
    let receipt = task.receipt(Source::ToolOutput, &[checked]);
    let fact = task.write("record_fact", observed("tool_output", &[receipt]));
    task.call("prove_goal", offer(checked, fact));
    let request = task.write("request_confirmation", offer(judged, fact));
    task.ledger.confirm(request).unwrap();
    task.ledger.relate("nightly", &task.ledger.clone()).unwrap();
    task
}

#[test]
fn version_1_is_read_and_written() {
    let task = finished();
    let saved = serde_json::to_value(task.ledger.store()).unwrap();
    assert_eq!(saved, serde_json::from_str::<Value>(VERSION_1).unwrap());
    let loaded: MemoryStore = serde_json::from_str(VERSION_1).unwrap();
    assert_eq!(&loaded, task.ledger.store());
}

#[test]
fn another_version_is_refused_with_its_place() {
    for (entry, message) in [
        (
            json!({"version": 2, "event": "new"}),
            "version 2, and this release reads up to 1",
        ),
        (
            json!({"event": "task", "text": "A."}),
            "no valid \"version\"",
        ),
        (json!({"version": 0}), "no valid \"version\""),
    ] {
        let loaded = serde_json::from_str::<MemoryStore>(&json!([entry]).to_string());
        assert_says(loaded.unwrap_err(), &[message, "line 1"]);
    }
}

struct Down;

impl Store for Down {
    fn entries(&self) -> Result<Cow<'_, [Entry]>, StoreError> {
        Err("no route to the database".into())
    }

    fn append(&mut self, _: usize, _: Vec<Entry>) -> Result<(), StoreError> {
        panic!("nothing may be written unread");
    }
}

#[test]
fn goal_met_is_refused_when_the_goals_cannot_be_read() {
    for profile in GUARDED {
        let refusal = Ledger::new(profile, Down).call(&worker(), "goal_met", &json!({}));
        let refusal = refusal.unwrap_err();
        assert_eq!(refusal.reason(), Reason::Store);
        assert_says(&refusal, &["goals cannot be read"]);
        assert!(!refusal.to_string().contains("database"));
        assert_says(refusal.source().unwrap(), &["database"]);
    }
}

#[test]
fn a_write_that_was_decided_on_a_stale_reading_fails() {
    let mut store = finished().ledger.store().clone();
    let entries = store.entries().unwrap().into_owned();
    assert!(store.append(entries.len() - 1, entries.clone()).is_err());
    assert_eq!(store.entries().unwrap(), entries);
}
