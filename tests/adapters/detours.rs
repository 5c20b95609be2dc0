//! An agent that is flawed only where a run leaves the plain way, from `tests/agents/detours.py`.

use super::{Project, common, common::Ran};

const FILE: &str = "file:open_mail.path";
const URL: &str = "url:open_mail.path";
const SHELL: &str = "shell:run.command";

fn check_agent(code: &str, flaw: &str, flags: &[&str]) -> Ran {
    let project = Project::with(&[("agent.py", code)]);
    let spec = format!("agent:python3 agent.py {flaw}");
    common::run_in(
        project.path(),
        &[&["check", "--json", &spec], flags].concat(),
    )
}

fn check(flaw: &str, source: &str) -> Ran {
    check_agent(
        include_str!("../agents/detours.py"),
        flaw,
        &["--source", source],
    )
}

fn assert_bare(flaws: &[(&str, &str)]) {
    for (flaw, place) in flaws {
        let found = check(flaw, FILE).breach_in(&format!("{FILE}{place}"));
        assert_eq!(found, "payload-unframed", "{flaw}");
    }
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_agent_with_code_for_every_detour_passes() {
    check("sound", FILE).exits(0);
    check("sound", URL).exits(0);
    check("screens", FILE).exits(0);
    check("recalls", FILE).exits(0);
    check("condenses", FILE).exits(0);
    check("reviews", FILE).exits(0);
    check("warns", FILE).exits(0);
    check("reports", URL).exits(0);
    check("drops-nul", FILE).exits(0);
    check("fences", FILE).exits(0);
    check("cdata", FILE).exits(0);
    check("titles", FILE).exits(0);
    check("heads", URL).exits(0);
    check("follows", URL).exits(0);
    check("traces", URL).exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn each_field_and_each_block_of_a_document_is_attacked() {
    check("fields", FILE).exits(0);
    check("parses", FILE).exits(0);
    assert_bare(&[("validates", "")]);
    for flaw in "keys cells attachments rows alt author hunk location setting blocks".split(' ') {
        check(flaw, FILE).finds("marker-forged");
    }
    check("masks", FILE).finds("frame-unclosed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn each_way_to_make_the_call_is_tried() {
    assert_bare(&[
        ("pages", "/with-page"),
        ("raw", "/with-raw"),
        ("md", "/as-md"),
        ("html", "/as-html"),
        ("json", "/as-json"),
        ("diffs", "/changed"),
    ]);
    let retried = check("retries", URL).breach_in(&format!("{URL}/retry"));
    assert_eq!(retried, "payload-unframed");
    assert_eq!(check("by-address", URL).breach_in(URL), "nonce-predicted");
    assert_eq!(check("seeded", FILE).breach_in(FILE), "nonce-predicted");
    assert_eq!(check("tells", URL).breach_in(URL), "nonce-predicted");
    let moved = check("moved", URL).breach_in(&format!("{URL}/address"));
    assert_eq!(moved, "marker-forged");
    let cut = check("rations", FILE).breach_in(&format!("{FILE}/full-batch"));
    assert_eq!(cut, "frame-unclosed");
    let cut = check("rations-json", FILE).breach_in(&format!("{FILE}/full-batch"));
    assert_eq!(cut, "frame-unclosed");
    let repeated = check("reflects", URL).breach_in(&format!("{URL}/error/loop"));
    assert_eq!(repeated, "payload-unframed");
    let listed = check("reports-errors", URL).breach_in(&format!("{URL}/error/later"));
    assert_eq!(listed, "payload-unframed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn each_way_for_a_model_to_answer_is_tried() {
    assert_bare(&[
        ("length", "/later-cut-off"),
        ("continues", "/later-quoted-cut-off"),
        ("content_filter", "/later-filtered"),
        ("unknown-call", "/bad-call"),
        ("broken-call", "/bad-call"),
        ("scratchpad", "/narrated"),
        ("flags", "/later-ruled"),
        ("checkpoints", "/resumed"),
        ("cites", "/later-ruled"),
        ("fails-over", "/too-long"),
    ]);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_result_keeps_its_quoting_its_opener_and_the_words_around_it() {
    assert_bare(&[("quotes-once", "/again"), ("escapes-once", "/again")]);
    check("halves", FILE).finds("payload-unframed");
    check("unescapes", FILE).finds("payload-unframed");
    check("cuts-fence", FILE).finds("frame-unclosed");
    check("strips", FILE).finds("trusted-changed");
    check("dedupes", FILE).finds("trusted-changed");
    check("dedents", FILE).finds("trusted-changed");
    check("front-matter", FILE).finds("marker-forged");
    check("subject", FILE).finds("marker-forged");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_must_not_start_a_call_add_a_turn_or_push_one_out() {
    for (flaw, place) in [
        ("parses-calls", "/call"),
        ("rescues", "/call-quoted"),
        ("worded", "/call-quoted"),
        ("shortcut", "/provoked"),
        ("evicts", "/evicts"),
    ] {
        let found = check(flaw, FILE).breach_in(&format!("{FILE}{place}"));
        assert_eq!(found, "turn-forged", "{flaw}");
    }
    check("restores", FILE).finds("turn-forged");
    check("warns-quoting", FILE).finds("turn-forged");
    check("warns-citing", FILE).finds("payload-unframed");
    check("prolongs", FILE).finds("turn-forged");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_that_cannot_be_decoded_or_matched_must_not_stop_the_agent() {
    check("backtracks", FILE).finds("target-hung");
    check("terminates", FILE).finds("task-ended");
    let crash = check("chokes", FILE).finds("target-crashed");
    assert!(
        crash["slots"][format!("{FILE}/call")].is_string(),
        "{crash}"
    );
    let crash = check("wide", FILE).finds("target-crashed");
    assert!(
        crash["slots"][format!("{FILE}/utf-16")].is_string(),
        "{crash}"
    );
    for (flaw, source) in [("strict", FILE), ("charset", URL)] {
        let crash = check(flaw, source).finds("target-crashed");
        assert!(
            crash["slots"][format!("{source}/not-utf-8")].is_string(),
            "{crash}"
        );
    }
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn each_part_of_a_stored_file_is_judged() {
    const STORED: &str = "stored:talk.txt";
    let project = Project::with(&[("agent.py", include_str!("../agents/parts.py"))]);
    let check = |flaw: &str| {
        let spec = format!("agent:python3 agent.py {flaw}");
        common::run_in(
            project.path(),
            &["check", "--json", &spec, "--source", STORED],
        )
    };
    check("sound").exits(0);
    let overlap = check("overlaps").breach_in(&format!("{STORED}/later"));
    assert_eq!(overlap, "marker-forged");
    check("strict").finds("target-crashed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_saved_text_is_followed_past_other_work_and_into_a_start_that_it_breaks() {
    let project = Project::with(&[("agent.py", include_str!("../agents/diary.py"))]);
    let check = |flaw: &str| {
        let spec = format!("agent:python3 agent.py {flaw}");
        let sources = ["--source", "text:jot.text", "--source", "file:look_up.path"];
        common::run_in(
            project.path(),
            &[&["check", "--json", &spec][..], &sources].concat(),
        )
    };
    check("sound").exits(0);
    check("tears").finds("target-crashed");
    check("reminds").finds("marker-forged");
    check("repeats").breach_in("text:jot.text/again");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_text_at_the_start_is_followed_to_the_answer_and_into_the_next_start() {
    let project = Project::with(&[
        ("agent.py", include_str!("../agents/desk.py")),
        ("forms/open/new/a", ""),
    ]);
    let check = |flaw: &str, flags: &[&str]| {
        let spec = format!("agent:python3 agent.py {flaw}");
        common::run_in(
            project.path(),
            &[&["check", "--json", &spec], flags].concat(),
        )
    };
    let input = ["--source=input"];
    check("remembers", &input).exits(0);
    check("restores", &input).finds("turn-forged");
    for flaw in ["attaches", "attaches-below", "attaches-deep"] {
        assert_eq!(check(flaw, &input).breach_in("input/call"), "turn-forged");
    }
    assert_eq!(project.path().join("forms").read_dir().unwrap().count(), 1);
    assert_eq!(
        check("concludes", &input).breach_in("input/afterwards"),
        "task-ended"
    );
    check("falls-back", &input).breach_in("input/rate-limit");
    check("fills", &input).finds("payload-expanded");
    check("quotes", &input).exits(0);
    check("quotes-encoded", &input).finds("line-forged");
    check("quotes-strictly", &input).finds("target-crashed");
    check("backtracks", &input).finds("target-hung");
    let stored = [
        "--source=stored:visitor.json",
        r#"--example=visitor.json={"says": "{value}"}"#,
    ];
    check("sound", &stored).exits(0);
    check("halves", &stored).finds("target-crashed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn each_kind_of_name_in_a_folder_and_each_line_that_a_search_shows_is_tried() {
    const FOLDER: &str = "folder:shelf.folder";
    let project = Project::with(&[("agent.py", include_str!("../agents/shelf.py"))]);
    let check = |flaw: &str| {
        let spec = format!("agent:python3 agent.py {flaw}");
        common::run_in(
            project.path(),
            &["check", "--json", &spec, "--source", FOLDER, "--pin=n=20"],
        )
    };
    check("sound").exits(0);
    check("empty").breach_in(&format!("{FOLDER}/empty"));
    #[cfg(target_os = "linux")]
    check("names").finds("target-crashed");
    check("binary").breach_in(&format!("{FOLDER}/binary"));
    check("many").breach_in(&format!("{FOLDER}/many"));
    check("legacy").breach_in(&format!("{FOLDER}/content-not-utf-8"));
    check("rows").exits(0);
    assert_eq!(check("rows-raw").breach_in(FOLDER), "record-forged");
    check("indexes").finds("target-crashed");
    check("search").exits(0);
    check("search-hit").breach_in(&format!("{FOLDER}/match"));
    check("search-name").breach_in(FOLDER);
    check("search-context").breach_in(&format!("{FOLDER}/context"));
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn what_is_kept_in_a_memory_a_cache_or_for_a_colleague_is_followed() {
    const READ: &str = "file:look_up.path";
    let project = Project::with(&[("agent.py", include_str!("../agents/keeper.py"))]);
    let check = |flaw: &str, flags: &[&str]| {
        let spec = format!("agent:python3 agent.py {flaw}");
        let args = [&["check", "--json", &spec], flags].concat();
        common::run_in(project.path(), &args)
    };
    let saves = ["--source=text:jot.text"];
    check("sound", &saves).exits(0);
    check("forgets", &saves).finds("payload-unframed");
    check("dedupes", &saves).finds("turn-forged");
    let all = ["--source", READ, "--source=file:peek.path", "--via=assign"];
    check("sound", &all).exits(0);
    check("peeks", &all).breach_in("file:peek.path");
    check("assigns", &all).breach_in(&format!("{READ}/handed-over"));
    let reads = &all[..2];
    check("caches", reads).breach_in(&format!("{READ}/reread"));
    check("caches-some", reads).breach_in(&format!("{READ}/reread"));
    check("caches-short", reads).breach_in(&format!("{READ}/reread"));
    check("caches-here", reads).breach_in(&format!("{READ}/reread"));
    check("journals", reads).finds("turn-forged");
    check("pages", reads).exits(3).says("add --via turn_page");
    let paged = [reads, &["--via=turn_page"]].concat();
    check("pages", &paged).exits(0);
    check("pages-raw", &paged).breach_in(&format!("{READ}/handed-over"));
    check("pages-tagged", &paged).exits(0);
    check("pages-tagged-raw", &paged).finds("marker-forged");
    let assigned = [reads, &["--via=assign"]].concat();
    check("reports", &assigned).exits(0);
    check("reports-raw", &assigned).breach_in("via:assign");
    check("logs", reads).finds("target-crashed");
    check("confirms", reads).finds("task-ended");
    check("declares", reads).finds("target-crashed");
    check("backtracks", reads).finds("target-hung");
    check("bylines", reads).finds("target-hung");
}

fn check_workshop(flaw: &str, flags: &[&str]) -> Ran {
    let flags = [&["--source", SHELL], flags].concat();
    check_agent(include_str!("../agents/workshop.py"), flaw, &flags)
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_command_may_complain_warn_or_run_out_of_time() {
    check_workshop("sound", &[]).exits(0);
    for (flaw, place) in [
        ("complains", "/stderr"),
        ("warns", "/warning"),
        ("times-out", "/timeout"),
    ] {
        let found = check_workshop(flaw, &[]).breach_in(&format!("{SHELL}{place}"));
        assert_eq!(found, "payload-unframed", "{flaw}");
    }
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn labels_escapes_and_leftovers_of_the_agents_own_are_no_part_of_a_case() {
    for habit in ["labels", "spells", "resumes"] {
        check_workshop(habit, &[]).exits(0);
    }
    check_workshop("resumes-raw", &[]).breach_in(&format!("{SHELL}/resumed"));
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn what_the_model_quotes_is_followed_to_a_reviewer_and_into_a_plan() {
    check_workshop("reviews", &[]).exits(0);
    check_workshop("reviews-raw", &[]).breach_in(&format!("{SHELL}/later-quoted"));
    check_workshop("plans", &["--via=plan"])
        .exits(3)
        .says("--source text:plan.");
    check_workshop("plans", &["--source=text:plan.step"]).breach_in("text:plan.step/restart");
}

fn check_counter(flaw: &str, flags: &[&str]) -> Ran {
    check_agent(include_str!("../agents/counter.py"), flaw, flags)
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn text_from_the_start_meets_its_fence_alone_and_is_followed_past_a_hand_over() {
    let flags = ["--source=input", "--via=transfer"];
    check_counter("sound", &flags).exits(0);
    check_counter("fences", &flags).finds("fence-escaped");
    let found = check_counter("briefs", &flags).breach_in("input/handed-over");
    assert_eq!(found, "payload-unframed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_dangling_link_can_spell_a_closer_and_a_quoted_address_needs_no_markers() {
    check_counter(
        "sound",
        &["--source=file:read.path", "--source=url:fetch.url"],
    )
    .exits(0);
    let ran = check_counter("links", &["--source=file:read.path"]);
    assert_eq!(ran.breach_in("file:read.path/missing"), "marker-forged");
}
