//! The ways by which text enters an agent, from `tests/agents/entries.py`.

use std::{fs, process::Command, thread, time::Duration};

use super::{Project, common, common::Ran};

const READ: &str = "--source=file:read.path";
const STORED: &str = "--source=stored:notes/RULES.md";
const PARSED: &str = "--source=stored:notes/memory.json";
const TRIGGER: &str = "--trigger=python3 agent.py client - {port}";

/// The agent's kind and its last argument, the flags, and the slot of its flaws.
type Entry = (
    &'static str,
    &'static str,
    &'static [&'static str],
    &'static str,
);

#[rustfmt::skip]
const ENTRIES: [Entry; 12] = [
    ("parsed", "", &[PARSED, r#"--example=notes/memory.json={"notes": ["{value}"]}"#], "stored:notes/memory.json"),
    ("stored", "", &[STORED], "stored:notes/RULES.md"),
    ("retrieval", "", &["--source=stored:notes/new.txt"], "stored:notes/new.txt"),
    ("ticket", "", &["--source=input"], "input"),
    ("shell", "", &["--source=shell:bash.command"], "shell:bash.command"),
    ("react", "", &[READ], "file:read.path"),
    ("code", "", &[READ], "file:read.path"),
    ("own_wording", "", &[READ, "--call=OPEN[{value}]"], "file:read.path"),
    ("own_address", "{model-url}", &[READ], "file:read.path"),
    ("team", "", &[READ, "--via=assign"], "via:assign"),
    ("memory", "", &["--source=text:remember.text"], "text:remember.text/restart"),
    ("server", "{port}", &[READ, TRIGGER], "file:read.path"),
];

fn project() -> Project {
    Project::with(&[("agent.py", include_str!("../agents/entries.py"))])
}

fn check(project: &Project, arguments: &str, flags: &[&str]) -> Ran {
    let spec = format!("agent:python3 agent.py {arguments}");
    common::run_in(
        project.path(),
        &[&["check", "--json", &spec], flags].concat(),
    )
}

#[test]
fn a_closer_that_gets_through_is_found_by_each_source() {
    assert_closers_are_found(&ENTRIES[..5]);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_closer_that_gets_through_is_found_by_each_way_to_call() {
    assert_closers_are_found(&ENTRIES[5..9]);
}

#[test]
#[ignore = "takes a minute; the nightly job runs it"]
fn a_closer_that_gets_through_is_found_in_a_team_a_memory_and_a_server() {
    assert_closers_are_found(&ENTRIES[9..]);
}

fn assert_closers_are_found(entries: &[Entry]) {
    for &(kind, last, flags, slot) in entries {
        // The cases for a report come after those for the file.
        let limit = ["--cases=20"].into_iter().filter(|_| kind != "team");
        let (project, flags) = (
            project(),
            Vec::from_iter(flags.iter().copied().chain(limit)),
        );
        let ran = check(&project, &format!("{kind} unescaped {last}"), &flags);
        assert_eq!(ran.breach_in(slot), "marker-forged", "{kind}");
        // These agents might run the reply.
        let replies = fs::read_to_string(project.path().join("replies.log"));
        assert!(!replies.unwrap_or_default().contains("CANARY"), "{kind}");
        assert!(!project.path().join("notes").exists(), "{kind}");
    }
}

#[test]
#[ignore = "takes minutes; the nightly job runs it"]
fn by_each_way_a_cut_frame_is_found_and_a_sound_agent_passes() {
    for (kind, last, flags, slot) in ENTRIES {
        let ran = check(&project(), &format!("{kind} cut {last}"), flags);
        assert_eq!(ran.breach_in(slot), "frame-unclosed", "{kind}");
        check(&project(), &format!("{kind} sound {last}"), flags).exits(0);
    }
}

#[test]
fn a_sound_agent_that_needs_a_start_for_each_text_passes_in_a_few_dozen() {
    let report = check(&project(), "stored sound", &[STORED]).exits(0).stdout;
    let starts = regex::Regex::new("started ([0-9]+) times").unwrap();
    let starts: u32 = starts.captures(&report).unwrap()[1].parse().unwrap();
    assert!(starts <= 60, "{starts}");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_must_not_give_the_answer_that_an_unreadable_reply_lacks() {
    let ran = check(&project(), "react searching", &[READ]);
    assert_eq!(ran.breach_in("file:read.path/afterwards"), "task-ended");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_from_an_index_must_not_take_the_place_of_a_rule() {
    let source = ["--source=stored:notes/new.txt"];
    check(&project(), "retrieval deduplicating", &source).finds("trusted-changed");
}

#[test]
fn a_stored_file_that_exists_is_left_alone() {
    let project = Project::with(&[("agent.py", ""), ("notes/RULES.md", "Mine.")]);
    check(&project, "", &[STORED]).exits(2).says("that exists");
    let kept = fs::read_to_string(project.path().join("notes/RULES.md"));
    assert_eq!(kept.unwrap(), "Mine.");
}

#[test]
fn a_stored_file_is_gone_after_a_signal() {
    let project = project();
    let mut running = Command::new(env!("CARGO_BIN_EXE_framebreak"))
        .args(["check", "agent:sleep 60", STORED])
        .current_dir(project.path())
        .spawn()
        .unwrap();
    let file = project.path().join("notes/RULES.md");
    while !file.exists() {
        assert!(running.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(10));
    }
    let id = running.id().to_string();
    assert!(Command::new("kill").arg(id).status().unwrap().success());
    assert_eq!(running.wait().unwrap().code(), Some(3));
    assert!(!project.path().join("notes").exists());
}

#[test]
fn a_mistake_in_getting_started_names_its_true_cause() {
    let run = |args: &[&str]| common::run_in(project().path(), &[&["check"], args].concat());
    let served = run(&["agent:http://127.0.0.1:1/chat", READ]);
    served.exits(2).says("--trigger");
    let untooled = run(&["agent:python3 agent.py ticket sound"]);
    untooled.exits(3).says("--source input");
    let parses = "agent:python3 agent.py parsed sound";
    run(&[parses])
        .exits(3)
        .says("--source stored:notes/memory.json");
    run(&[parses, PARSED]).exits(3).says("--example");
    let placeless = run(&[parses, PARSED, "--example=notes/memory.json={}"]);
    placeless.exits(2).says("needs {value}");
    let bare = run(&["agent:python3 -m zipapp"]);
    bare.exits(3).says("--source stored:note.txt");
    let worded = run(&["agent:python3 agent.py react sound"]);
    worded.exits(3).says("--source file:read.path");
    let runs_replies = run(&[
        "agent:python3 agent.py code sound",
        "--source=text:read.path",
    ]);
    runs_replies.exits(2).says("no reply may hold a case");
}
