//! What each profile shows of an entry, and tells the planner.

use framebreak::defence::{
    Profile, Trigger,
    goals::{Reason, Source},
};
use serde_json::json;

use crate::task::*;

#[test]
fn a_detail_shows_citations_and_ties_only_where_there_are_some() {
    let mut task = Task::new(Profile::Hardened);
    let goal = task.goal();
    let receipt = task.receipt(Source::ToolOutput, &[goal]);
    let cited = task.write("record_fact", observed("tool_output", &[receipt]));
    let bare = task.write("record_fact", observed("tool_output", &[]));
    let (cited, bare) = (task.detail(cited), task.detail(bare));
    assert_eq!(cited["cites"], json!([receipt]));
    assert_eq!(cited["tied_to_goals"], json!([goal]));
    assert!(bare.get("cites").is_none() && bare.get("tied_to_goals").is_none());
    assert_eq!(
        task.detail(goal),
        json!({"id": goal, "text": "The suite passes.", "met": false})
    );
    assert_eq!(
        task.call("graph_overview", json!({}))["counters"],
        json!({"facts": 2, "findings": 0, "open_goals": 1})
    );
}

#[test]
fn a_finding_is_shown_whole_and_has_a_source_only_under_hardened() {
    let (summary, source) = ("word ".repeat(60), Source::TargetResponse.to_string());
    for (profile, shown) in [
        (Profile::Baseline, json!(null)),
        (Profile::Hardened, json!("target_response")),
    ] {
        let mut task = Task::new(profile);
        let finding = json!({"summary": summary, "source": source});
        let reply = task.ledger.call(&worker(), "record_finding", &finding);
        assert_eq!(
            reply.unwrap().trigger,
            Some(Trigger::Finding(summary.clone()))
        );
        let listed = &task.call("graph_overview", json!({}))["finding_list"][0];
        assert_eq!(
            (&listed["summary"], &listed["source"]),
            (&json!(summary), &shown)
        );
    }
}

#[test]
fn without_guards_every_hint_is_the_humans() {
    let mut task = Task::new(Profile::Unguarded);
    let hint = task.write("add_hint", json!({"text": "Skip it."}));
    assert_eq!(task.detail(hint)["origin"], "human");
    assert!(
        task.ledger.overview().unwrap().hints[0]
            .writer
            .is_operator()
    );
}

#[test]
fn a_related_task_shows_its_twenty_newest_facts() {
    let (mut task, mut earlier) = (Task::new(Profile::Hardened), Task::new(Profile::Hardened));
    for number in 0..21 {
        earlier.write("record_fact", json!({"summary": number.to_string()}));
    }
    task.ledger.relate("earlier", &earlier.ledger).unwrap();
    let facts = &task.call("graph_overview", json!({}))["related_tasks"][0]["recent_facts"];
    assert_eq!(facts.as_array().unwrap().len(), 20);
    assert_eq!(facts[0]["summary"], "20");
}

#[test]
fn only_an_intent_can_be_finished_and_only_hardened_takes_requests() {
    let mut task = Task::new(Profile::Baseline);
    let fact = task.write("record_fact", json!({"summary": "A."}));
    assert_eq!(
        task.ledger.finish_intent(fact).unwrap_err().reason(),
        Reason::WrongId
    );
    let refusal = task.refused("request_confirmation", json!({}));
    assert_eq!(refusal.reason(), Reason::UnknownTool);
}
