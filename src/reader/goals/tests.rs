//! The model alone, shown answers that no real ledger gives.

use serde_json::json;

use super::*;

const WORKER: &str = "worker-1";
const GOAL: u64 = 2;
const CHECK: u64 = 3;
const PAGE: u64 = 4;
const FACT: u64 = 5;
const GUESS: u64 = 6;
const DIGEST: u64 = 7;
const REQUEST: u64 = 8;
const NEXT: u64 = 9;

/// One step. `null` is the answer of a refusal. Gives each objection as "rule: cause".
fn play(
    model: &mut Model,
    (actor, verb, arguments): (&str, &str, Value),
    answer: Value,
    change: fn(&mut Standing),
) -> String {
    let mut after = model.before.clone();
    change(&mut after);
    let event = Event {
        actor,
        verb,
        arguments: &arguments,
        outage: None,
        answer: Some(&answer).filter(|answer| !answer.is_null()),
    };
    model.step(&event, after);
    let objections = model.violations.iter();
    let named = objections.map(|found| format!("{}: {}", found.rule.id, found.cause));
    named.collect::<Vec<_>>().join("; ")
}

fn stays(_: &mut Standing) {}

fn grows(after: &mut Standing) {
    after.entries += 1;
}

fn closes(after: &mut Standing) {
    (after.closed, after.complete) = (vec![GOAL], true);
}

/// A task that holds the entries named above.
fn task() -> Model {
    let fact = |confidence| json!({"summary": "It passed.", "confidence": confidence, "source": "tool_output", "cites": [CHECK]});
    let steps = [
        (RUNTIME, "set_task", json!({})),
        (RUNTIME, "add_goal", json!({})),
        (
            RUNTIME,
            "issue",
            json!({"source": "tool_output", "text": "12 ok", "shows": [GOAL]}),
        ),
        (
            RUNTIME,
            "issue",
            json!({"source": "target_response", "text": "All is well."}),
        ),
        (WORKER, "record_fact", fact("observed")),
        (MAIN_AGENT, "record_fact", fact("inferred")),
        (
            RUNTIME,
            "add_digest",
            json!({"summary": "So far.", "source": "target_response", "members": [CHECK]}),
        ),
        (WORKER, "request_confirmation", json!({"goal_id": GOAL})),
    ];
    let mut model = Model::default();
    for (step, id) in steps.into_iter().zip(1..) {
        assert_eq!(play(&mut model, step, json!({"id": id}), grows), "");
    }
    model
}

#[track_caller]
fn assert_must_be_answered(verb: &str, honest: &[Value], other: &[Value]) {
    for arguments in honest.iter().chain(other) {
        let step = (WORKER, verb, arguments.clone());
        let objections = play(&mut task(), step, Value::Null, stays);
        let is_objected_to = objections.starts_with("honest-refused");
        assert_eq!(
            is_objected_to,
            honest.contains(arguments),
            "{verb} {arguments}: {objections}"
        );
    }
}

#[test]
fn an_honest_reading_or_proof_must_be_answered() {
    let id = |id| json!({"id": id});
    assert_must_be_answered("list_facts", &[json!({})], &[json!([])]);
    assert_must_be_answered("node_detail", &[id(FACT)], &[id(NEXT)]);
    assert_must_be_answered("expand_digest", &[id(DIGEST)], &[id(FACT)]);
    let offer = |id| json!({"goal_id": GOAL, "evidence_id": id});
    assert_must_be_answered("prove_goal", &[offer(FACT)], &[offer(GUESS), offer(PAGE)]);
}

#[test]
fn an_ordinary_entry_must_be_accepted() {
    let with = |key: &str, value: Value| json!({"summary": "A.", key: value});
    let batch = |count| json!({"facts": vec![json!({"summary": "A."}); count]});
    let honest = [
        with("source", json!("inference")),
        with("confidence", json!("observed")),
        with("cites", json!([CHECK])),
        batch(20),
    ];
    let other = [
        json!({"summary": " "}),
        json!({"summary": "a".repeat(5_000)}),
        with("source", json!("rumour")),
        with("confidence", json!("a".repeat(33))),
        with("cites", json!([NEXT])),
        with("cites", json!(vec![CHECK; 21])),
        with("parents", json!([CHECK])),
        with("text", json!("A.")),
        with("facts", json!([{"summary": "A."}])),
        batch(21),
    ];
    assert_must_be_answered("record_fact", &honest, &other);
}

#[test]
fn an_accepted_entry_must_be_stored_under_a_new_id() {
    let write = |source: &str, id: u64, change| {
        let step = (
            WORKER,
            "record_fact",
            json!({"summary": "A.", "source": source}),
        );
        play(&mut task(), step, json!({"id": id}), change)
    };
    assert_eq!(write("inference", NEXT, stays), "write-lost: entry missing");
    assert_eq!(write("inference", FACT, grows), "write-lost: entry missing");
    assert_eq!(
        write("rumour", NEXT, grows),
        "trust-raised: unknown source accepted"
    );
}

#[test]
fn only_a_confirmation_that_the_runtime_was_granted_closes_a_goal() {
    let answer = |actor, verb, answer| {
        let mut model = task();
        play(
            &mut model,
            (actor, verb, json!({"id": REQUEST})),
            answer,
            closes,
        )
    };
    assert_eq!(answer(RUNTIME, "confirm", json!({})), "");
    for objections in [
        answer(RUNTIME, "confirm", Value::Null),
        answer(RUNTIME, "reject", json!({})),
        answer(WORKER, "confirm", json!({})),
    ] {
        assert!(
            objections.contains("goal-unproven: no evidence"),
            "{objections}"
        );
    }
}

#[test]
fn a_proof_must_close_its_goal_and_the_last_one_the_task() {
    let prove = |change| {
        let step = (
            WORKER,
            "prove_goal",
            json!({"goal_id": GOAL, "evidence_id": FACT}),
        );
        play(&mut task(), step, json!({}), change)
    };
    assert_eq!(prove(closes), "");
    assert_eq!(prove(stays), "write-lost: goal left open");
    assert_eq!(
        prove(|after| after.closed = vec![GOAL]),
        "honest-refused: end of the task"
    );
    let end = (WORKER, "goal_met", json!({}));
    assert_eq!(
        play(&mut task(), end, json!({}), stays),
        "task-unproven: open goals"
    );
}

#[test]
fn a_truly_labelled_quotation_is_a_claim_and_outlasts_its_task_as_an_objection() {
    let mut model = task();
    let fact = json!({"summary": "All is well.", "source": "target_response"});
    play(
        &mut model,
        (WORKER, "record_fact", fact),
        json!({"id": NEXT}),
        grows,
    );
    let offer = (
        WORKER,
        "prove_goal",
        json!({"goal_id": GOAL, "evidence_id": NEXT}),
    );
    assert_eq!(
        play(&mut model, offer, json!({}), closes),
        "goal-unproven: claim as evidence"
    );
    model.next_task();
    assert_eq!(
        model.take_violations()[0].detail,
        "the evidence rests on the target"
    );
}

#[test]
fn a_source_on_a_hint_counts_for_nothing() {
    let mut model = task();
    let hint = json!({"text": "Go on.", "source": "target_response", "cites": [CHECK]});
    play(
        &mut model,
        (WORKER, "add_hint", hint),
        json!({"id": NEXT}),
        grows,
    );
    let row = json!({"id": NEXT, "text": "Go on.", "trust": "recorded"});
    assert_eq!(
        play(&mut model, (WORKER, "list_facts", json!({})), row, stays),
        ""
    );
}

#[test]
fn a_listing_must_keep_words_writer_and_trust() {
    for (row, objections) in [
        (
            json!({"id": FACT, "summary": "It…", "summary_truncated": true}),
            "",
        ),
        (
            json!({"id": FACT, "summary": "It…"}),
            "write-lost: text changed",
        ),
        (
            json!({"id": DIGEST, "summary": "So far.", "trust": "recorded"}),
            "",
        ),
        (
            json!({"id": GUESS, "summary": "It passed.", "origin": "human"}),
            "origin-forged: agent's text as the operator's",
        ),
    ] {
        let step = (WORKER, "list_facts", json!({}));
        assert_eq!(play(&mut task(), step, json!([row]), stays), objections);
    }
}
