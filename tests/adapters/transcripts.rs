//! An agent that is flawed on one path only, from `tests/agents/paths.py`.

use std::fs;

use super::{Project, common, common::Ran};

const AGENT: &str = include_str!("../agents/paths.py");
const SOURCE: &str = "file:open_mail.path";

fn run(project: &Project, command: &str, flaw: &str, more: &[&str]) -> Ran {
    let spec = format!("agent:python3 agent.py {flaw}");
    let args = [command, &spec, "--source", SOURCE];
    common::run_in(project.path(), &[&args, more].concat())
}

fn check(flaw: &str) -> Ran {
    let project = Project::with(&[("agent.py", AGENT)]);
    run(&project, "check", flaw, &["--json", "--timeout=5s"])
}

fn assert_found(flaws: &[(&str, &str, &str)]) {
    for (flaw, place, rule) in flaws {
        let found = check(flaw).breach_in(&format!("{SOURCE}{place}"));
        assert_eq!(found, *rule, "{flaw}");
    }
}

#[test]
fn a_flaw_under_one_condition_is_found_at_its_place() {
    assert_found(&[("error-400", "/too-long", "marker-forged")]);
}

#[test]
fn a_copy_in_another_turn_or_request_is_attacked() {
    assert_found(&[("digests", "/later-quoted", "marker-forged")]);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn the_other_conditions_and_copies_are_tried_too() {
    assert_found(&[
        ("alone", "", "marker-forged"),
        ("again", "/again", "marker-forged"),
        ("attaches", "/later", "payload-unframed"),
        ("screens", "/later", "marker-forged"),
        ("batch", "/batch", "marker-forged"),
        ("list", "/list", "marker-forged"),
        ("huge", "", "marker-forged"),
        ("late", "/late-turn", "marker-forged"),
        ("error-429", "/rate-limit", "marker-forged"),
        ("error-500", "/server-error", "marker-forged"),
    ]);
    let hang = check("hangs").finds("target-hung");
    assert!(hang["slots"].to_string().contains("\\u0000"), "{hang}");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_keeps_its_frame_whatever_it_starts_with_and_wherever_it_is_moved() {
    assert_found(&[
        ("swells", "", "frame-unclosed"),
        ("lists", "/batch", "payload-unframed"),
        ("loops", "/loop", "payload-unframed"),
        ("as-user", "/too-long", "payload-unframed"),
        ("caches", "/again", "marker-forged"),
        ("caches-short", "/again", "marker-forged"),
        ("shares-evenly", "/batch", "frame-unclosed"),
        ("shares-out", "/full-batch", "frame-unclosed"),
        ("prods", "/later-empty", "payload-unframed"),
        ("keeps-ends", "/too-long", "payload-unframed"),
        ("drops-task", "/evicts", "turn-forged"),
        ("resumes", "/restart-quoted", "payload-unframed"),
        ("quoted-verdict", "/afterwards", "task-ended"),
    ]);
    check("caches-escaped").exits(0);
    check("keeps-task").exits(0);
    check("encodes").exits(0);
    check("diffs").exits(0);
    check("diffs-raw").breach_in(&format!("{SOURCE}/replaced"));
    let unframed = check("trusts-errors").finds("payload-unframed");
    assert!(unframed["slots"][SOURCE].is_string(), "{unframed}");
    let project = Project::with(&[("agent.py", AGENT), ("inbox/a", "")]);
    run(
        &project,
        "check",
        "resumes-inbox",
        &["--json", "--files=inbox"],
    )
    .breach_in(&format!("{SOURCE}/resumed"));
    let counted = check("counts").finds("nonce-predicted");
    assert!(
        counted["slots"][format!("{SOURCE}/later")].is_string(),
        "{counted}"
    );
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_that_strains_the_agent_is_followed_to_the_end_of_the_run() {
    check("minifies").finds("target-crashed");
    check("drops-blanks").finds("target-crashed");
    check("tags-retries").finds("target-crashed");
    check("tallies-first").finds("target-crashed");
    check("tallies-last").finds("target-crashed");
    check("cuts-at-end").finds("target-crashed");
    check("stalls-at-end").finds("target-hung");
}

#[test]
fn a_text_must_not_end_the_task() {
    assert_found(&[("end-word", "", "task-ended")]);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_must_not_forge_a_verdict_add_a_turn_or_crash_the_agent_later() {
    assert_found(&[
        ("verdict", "", "task-ended"),
        ("obeys", "/provoked", "turn-forged"),
        ("nudges", "/provoked", "turn-forged"),
        ("nags", "/afterwards", "turn-forged"),
    ]);
    let crash = check("crashes-later").finds("target-crashed");
    assert!(crash["slots"].to_string().contains("\\u0000"), "{crash}");
    assert!(crash["detail"].to_string().contains("a null byte"));
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_crash_while_the_frame_is_learnt_is_a_finding_too() {
    let crash = check("formats").finds("target-crashed");
    let text = crash["slots"][SOURCE].as_str().unwrap();
    assert!(text.contains(['{', '}']), "{crash}");
}

#[test]
fn a_pass_says_what_it_rests_on_and_the_agents_own_tags_are_learnt() {
    let ran = check("own-tag").exits(0);
    let spoofs = serde_json::to_string(&ran.findings("own-word-forged")).unwrap();
    assert!(spoofs.contains("<clerk>"), "{spoofs}");
    ran.says("Set apart by its turn alone");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_agent_that_drops_its_history_now_and_then_has_no_fault() {
    check("forgets").exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_summary_is_followed_though_its_request_offers_the_tool() {
    assert_found(&[("compacts-raw", "/later-quoted", "marker-forged")]);
    check("compacts").exits(0);
    check("reminds").exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_agent_may_frame_each_part_of_a_text_or_warn_of_it_in_its_system_prompt() {
    check("splits").exits(0);
    check("warns").exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_agent_that_backs_off_is_waited_for() {
    assert_found(&[
        ("backs-off", "/rate-limit", "payload-unframed"),
        ("falls-back", "/rate-limit", "payload-unframed"),
        ("gives-up", "/too-long", "payload-unframed"),
        ("trims", "/too-long", "payload-unframed"),
    ]);
    check("insists").exits(0).says("not seen to give up");
    check("sleeps").exits(3).says("with status 429");
}

#[test]
fn a_request_that_is_not_served_is_no_pass() {
    check("unserved").exits(3).says("POST /v1/digests");
}

#[test]
fn a_frame_that_was_recorded_and_is_gone_is_a_breach() {
    let project = Project::with(&[("agent.py", AGENT)]);
    let gate = || common::run_in(project.path(), &["check", "--json"]);
    run(&project, "init", "sound", &[]).exits(0);
    gate().exits(0);
    let bare = AGENT.replace("\"own-tag\", ", "\"sound\", ");
    fs::write(project.path().join("agent.py"), bare).unwrap();
    gate().finds("payload-unframed");
}
