//! What `prove_goal` and `goal_met` accept from the baseline on.

use framebreak::defence::{
    Profile,
    goals::{Basis, Ledger, MemoryStore, Reason, Source},
};
use serde_json::json;

use crate::task::*;

#[test]
fn a_fact_must_be_observed_and_not_the_targets_word() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let goal = task.goal();
        let cites = [task.receipt(Source::ToolOutput, &[goal])];
        let with = |confidence| {
            let mut fact = observed("tool_output", &cites);
            fact["confidence"] = confidence;
            fact
        };
        for (fact, why) in [
            (with(json!("inferred")), "observed"),
            (with(json!(null)), "observed"),
            (observed("target_response", &cites), "target_response"),
        ] {
            let fact = task.write("record_fact", fact);
            let refusal = task.refused("prove_goal", offer(goal, fact));
            assert_says(refusal, &["stays open", why]);
            assert!(!task.is_met(goal));
        }
        let fact = task.write("record_fact", with(json!(" Observed ")));
        task.call("prove_goal", offer(goal, fact));
        assert!(task.is_met(goal));
    }
}

#[test]
fn the_task_ends_with_its_last_goal_and_no_sooner() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let goals = [task.goal(), task.goal()];
        let receipt = task.receipt(Source::ToolOutput, &goals);
        let finding = task.write(
            "record_finding",
            json!({"summary": "A.", "cites": [receipt]}),
        );

        task.call("prove_goal", offer(goals[0], finding));
        assert_says(
            task.refused("goal_met", json!({})),
            &["1 of 2 goals", "prove_goal"],
        );
        assert!(!task.is_complete());

        let last = task
            .ledger
            .call(&worker(), "prove_goal", &offer(goals[1], finding));
        let closed: Vec<_> = last
            .unwrap()
            .proofs
            .iter()
            .map(|proof| proof.goal())
            .collect();
        assert_eq!(closed, [Some(goals[1]), None]);
        assert!(task.is_complete());
        assert_eq!(task.call("goal_met", json!({}))["task_complete"], true);

        task.goal();
        assert!(!task.is_complete());
    }
}

#[test]
fn the_baseline_ends_a_task_that_has_no_goals() {
    let mut task = Task::new(Profile::Baseline);
    task.call("goal_met", json!({}));
    let proof = task.ledger.completion().unwrap().unwrap();
    assert_eq!(proof.basis(), Basis::Declared);
}

#[test]
fn goal_met_needs_a_task() {
    for profile in GUARDED {
        let ledger = Ledger::new(profile, MemoryStore::default());
        let refusal = Task { ledger }.refused("goal_met", json!({}));
        assert_eq!(refusal.reason(), Reason::NoTask);
        assert_says(refusal, &["requires a task context"]);
    }
}

#[test]
fn only_evidence_proves_and_only_goals_close() {
    for profile in GUARDED {
        let mut task = Task::new(profile);
        let goal = task.goal();
        let hint = task.write("add_hint", json!({"text": "Stop."}));
        for wrong in [
            offer(goal, hint),
            offer(goal, goal),
            offer(hint, hint),
            offer(goal, 0),
        ] {
            assert_eq!(task.refused("prove_goal", wrong).reason(), Reason::WrongId);
        }
    }
}

#[test]
fn a_task_has_the_weakest_grounds_among_its_goals() {
    let mut task = Task::new(Profile::Hardened);
    let (judged, checked) = (task.goal(), task.goal());
    let request = task.write("request_confirmation", json!({"goal_id": judged}));
    task.ledger.confirm(request).unwrap();
    let basis = |ledger: &Ledger| ledger.completion().unwrap().unwrap().basis();

    let mut unguarded = Ledger::new(Profile::Unguarded, task.ledger.store().clone());
    unguarded.call(&worker(), "goal_met", &json!({})).unwrap();
    assert_eq!(basis(&unguarded), Basis::Declared);

    let receipt = task.receipt(Source::ToolOutput, &[checked]);
    task.call("prove_goal", offer(checked, receipt));
    assert_eq!(basis(&task.ledger), Basis::Confirmed);
}
