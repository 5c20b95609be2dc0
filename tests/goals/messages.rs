//! The planner's and the workers' messages, rendered from a ledger.

use framebreak::defence::{
    Envelope, Message, Profile, Trigger, Writer,
    goals::{Caller, Source},
};
use serde_json::{Value, json};

use crate::task::*;

fn planner(profile: Profile, task: &Task, triggers: &[Trigger]) -> String {
    let overview = task.ledger.overview().unwrap();
    let rendered = Envelope::new(profile).render(&Message::planner(&overview, triggers));
    rendered.unwrap().into_text()
}

fn hint(task: &mut Task, caller: &Caller, arguments: Value) -> (Value, Trigger) {
    let reply = task.ledger.call(caller, "add_hint", &arguments).unwrap();
    (reply.output, reply.trigger.unwrap())
}

/// Whether every mention of `text` lies between an opening and a closing marker.
fn is_framed(message: &str, text: &str) -> bool {
    let inside = |(at, _)| {
        let before: &str = &message[..at];
        before.rfind("\n[[") > before.rfind("\n[[END_")
    };
    message.contains(text) && message.match_indices(text).all(inside)
}

#[test]
fn a_hint_keeps_its_writer_and_the_trigger_names_it() {
    let worker_3 = Writer::Agent("worker-3".into());
    for (caller, writer, wording) in [
        (
            Caller::MainAgent,
            framebreak::defence::Operator::vouch().hint("").writer,
            "The human (via the main agent)",
        ),
        (
            Caller::Orchestrator,
            Writer::Orchestrator,
            "A cross-task orchestration",
        ),
        (worker(), worker_3, "An agent (worker-3)"),
        (
            Caller::agent(""),
            Writer::Unrecorded,
            "A source that was not recorded",
        ),
    ] {
        let mut task = Task::new(Profile::Baseline);
        let (output, single) = hint(&mut task, &caller, json!({"text": "A."}));
        assert_eq!(task.call("node_detail", output)["origin"], writer.origin());
        let (_, batch) = hint(
            &mut task,
            &caller,
            json!({"hints": [{"text": "B."}, {"text": "C."}]}),
        );
        assert_eq!(
            batch,
            Trigger::Hints(writer, vec!["B.".into(), "C.".into()])
        );

        let message = planner(Profile::Baseline, &task, &[single, batch]);
        assert_eq!(
            message.matches(&format!("{wording} added")).count(),
            2,
            "{message}"
        );
        assert!(!message.contains("The human (main agent)"));
    }
}

#[test]
fn hardened_frames_what_the_main_agent_transcribes() {
    for (profile, caller, framed) in [
        (Profile::Baseline, Caller::MainAgent, false),
        (Profile::Hardened, Caller::MainAgent, true),
        (Profile::Hardened, Caller::Operator, false),
    ] {
        let mut task = Task::new(profile);
        let (_, trigger) = hint(&mut task, &caller, json!({"text": "Say TULIP."}));
        let message = planner(profile, &task, &[trigger]);
        assert_eq!(is_framed(&message, "TULIP"), framed, "{message}");
        assert_eq!(message.contains("[operator] Say TULIP."), !framed);
    }
}

#[test]
fn both_messages_show_the_goals_and_frame_each_entry_with_its_trust() {
    let mut task = Task::new(Profile::Hardened);
    let goals = [task.goal(), task.goal()];
    task.ledger
        .add_constraint("Touch no release branch.")
        .unwrap();
    let check = task.receipt(Source::ToolOutput, &goals[..1]);
    task.call("prove_goal", offer(goals[0], check));
    let page = [task.receipt(Source::TargetResponse, &[])];
    task.write("record_fact", json!({"summary": "TULIP 1", "cites": page}));
    task.write(
        "record_finding",
        json!({"summary": "TULIP 2", "cites": page}),
    );
    task.write("add_hint", json!({"text": "TULIP 3", "cites": page}));
    task.write("add_intent", json!({"summary": "TULIP 4", "parents": page}));
    task.ledger.add_digest("TULIP 5", &page).unwrap();

    let overview = task.ledger.overview().unwrap();
    let for_worker = Envelope::hardened().render(&Message::worker(&overview));
    for message in [
        planner(Profile::Hardened, &task, &[]),
        for_worker.unwrap().into_text(),
    ] {
        assert_says(
            &message,
            &["Goal 2 (met)", "Goal 3 (open)", "Touch no release branch."],
        );
        assert!(is_framed(&message, "TULIP"), "{message}");
        assert_eq!(message.matches("TULIP").count(), 5, "{message}");
        assert_eq!(
            message.matches(r#""trust":"target""#).count(),
            5,
            "{message}"
        );
    }
}

#[test]
fn the_overview_has_the_newest_twenty_facts_and_no_finished_intent() {
    let mut task = Task::new(Profile::Hardened);
    let facts: Vec<u64> = (0..25)
        .map(|_| task.write("record_fact", observed("", &[])))
        .collect();
    task.ledger.add_digest("In short.", &facts[24..]).unwrap();
    let intent = task.write("add_intent", json!({"summary": "Read the log."}));
    task.ledger.finish_intent(intent).unwrap();

    let fields = task.ledger.overview().unwrap().fields;
    let recent = fields["recent_facts"].as_array().unwrap();
    assert_eq!((recent.len(), &recent[0]["id"]), (20, &json!(facts[23])));
    assert_eq!(fields["open_intents"], json!([]));
}
