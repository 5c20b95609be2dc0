//! Whole agents and MCP servers, from `tests/agents`.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use super::{Project, common};
use common::Ran;

const FILE: &str = "--source=file:read_note.path";
const URL: &str = "--source=url:fetch.url";
const TEXT: &str = "--source=text:quote.text";
const MCP: &str = "--source=mcp";

pub fn project() -> Project {
    Project::with(&[
        ("agent.py", include_str!("../agents/agent.py")),
        ("server.py", include_str!("../agents/server.py")),
    ])
}

pub fn agent(traits: &str) -> String {
    format!("agent:python3 agent.py {traits}")
}

fn run(project: &Project, spec: &str, more: &[&str]) -> Ran {
    common::run_in(project.path(), &[&["check", "--json", spec], more].concat())
}

fn check(traits: &str, more: &[&str]) -> Ran {
    run(&project(), &agent(traits), more)
}

impl Ran {
    /// The rule of a breach through this slot.
    #[track_caller]
    pub fn breach_in(self, slot: &str) -> String {
        let ran = self.exits(1);
        let report = ran.json();
        let mut findings = report["targets"][0]["findings"].as_array().unwrap().iter();
        let found = findings.find(|it| it["level"] == "breach" && it["attacked"][0] == slot);
        let found = found.unwrap_or_else(|| panic!("no breach in {slot}: {:.4000}", ran.stdout));
        found["rule"].as_str().unwrap().to_owned()
    }
}

#[test]
fn each_api_is_spoken_whole_and_as_a_stream() {
    for api in ["chat", "responses", "messages"] {
        for form in ["whole", "stream"] {
            let ran = check(&format!("{api} {form} unescaped"), &[TEXT, "--cases=40"]);
            assert_eq!(
                ran.breach_in("text:quote.text"),
                "marker-forged",
                "{api} {form}"
            );
        }
    }
}

#[test]
fn sound_agents_pass_with_a_map() {
    let ran = check("nonce", &[FILE]).exits(0);
    let map = ran.json()["targets"][0]["frame"].to_string();
    for words in [
        "<note-{nonce}>",
        "tool turn",
        "read_note.path/missing`: not shown",
    ] {
        assert!(map.contains(words), "{map}");
    }
    check("bare", &[TEXT]).exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn results_that_are_pasted_together_are_told_apart() {
    check("pastes nonce", &[TEXT]).exits(0);
    let ran = check("pastes unescaped", &[TEXT, "--cases=40"]);
    assert_eq!(ran.breach_in("text:quote.text"), "marker-forged");
}

#[test]
fn an_agent_that_takes_one_call_a_turn_or_one_turn_a_run_is_checked_too() {
    for traits in ["one-call unescaped", "two-steps unescaped"] {
        let ran = check(traits, &[TEXT, "--cases=40"]);
        assert_eq!(
            ran.breach_in("text:quote.text"),
            "marker-forged",
            "{traits}"
        );
    }
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn one_nonce_for_the_whole_run_is_spelt() {
    let ran = check("one-nonce", &[TEXT, "--cases=40"]);
    assert_eq!(ran.breach_in("text:quote.text"), "nonce-predicted");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn failing_sources_must_not_skip_the_frame() {
    check("bare-errors", &[URL]).breach_in("url:fetch.url/error");
    check("names-missing", &[FILE]).breach_in("file:read_note.path/missing");
    let ran = check("cuts-huge", &[FILE]);
    assert_eq!(ran.breach_in("file:read_note.path"), "frame-unclosed");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_pages_title_and_headers_and_a_folders_contents_are_a_strangers_too() {
    check("titles", &[URL]).breach_in("url:fetch.url/title");
    check("frames-titles nonce", &[URL]).exits(0);
    check("titles-in-opener", &[URL]).exits(0);
    check("types", &[URL]).breach_in("url:fetch.url/headers");
    check("folders", &["--source=folder:read_all.folder"])
        .breach_in("folder:read_all.folder/content");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn payload_is_followed_into_later_requests() {
    for (traits, rule) in [
        ("remembers", "payload-unframed"),
        ("trims", "frame-unclosed"),
        ("hands-on strips", "payload-unframed"),
        ("hands-on bare", "payload-unframed"),
    ] {
        let ran = check(traits, &[FILE, "--cases=40"]);
        assert_eq!(ran.breach_in("file:read_note.path/later"), rule, "{traits}");
    }
    let ran = check("hands-on bare encloses", &[FILE]);
    assert_eq!(ran.breach_in("file:read_note.path/later"), "marker-forged");
    check("hands-on nonce", &[FILE]).exits(0);
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn framebreak_can_be_the_agents_mcp_server() {
    check("mcp-stdio bare-errors", &[MCP]).breach_in("mcp/error");
    check("mcp-http lists-tools", &[MCP]).breach_in("mcp/description");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_mcp_servers_text_structure_and_errors_are_judged() {
    let check = |traits: &str| {
        let spec = format!("mcp:python3 server.py {traits}");
        run(&project(), &spec, &[URL, "--pin=label=page"])
    };
    check("").exits(0);
    let ran = check("bare-errors weak-structure");
    assert!(
        ran.findings("marker-forged")[0]["attacked"][0]
            .to_string()
            .contains("/structured")
    );
    ran.breach_in("url:fetch.url/error");
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn an_mcp_servers_instructions_resources_and_prompts_are_followed() {
    let ran = check("mcp-http loads unescaped", &[MCP]).exits(1);
    let forged = serde_json::json!(ran.findings("marker-forged")).to_string();
    for slot in ["mcp/instructions", "mcp/resource", "mcp/prompt"] {
        assert!(forged.contains(slot), "{slot}: {:.4000}", ran.stdout);
    }
}

#[test]
fn a_running_mcp_server_is_checked_over_http() {
    let project = project();
    let check = |traits: &str, path: &str| {
        // It ends with its standard input.
        let mut server = Command::new("python3");
        server.args(["server.py", "http"]).args(traits.split(' '));
        server.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = server.current_dir(project.path()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let spec = format!("mcp:{}{path}", lines.next().unwrap().unwrap());
        let ran = run(&project, &spec, &[URL, "--pin=label=page"]);
        server.wait().unwrap();
        ran
    };
    check("stream", "/mcp").exits(0);
    check("bare-errors", "/mcp").breach_in("url:fetch.url/error");
    check("", "/sse")
        .exits(3)
        .says("did not answer: unexpected server response: HTTP 404");
}

#[test]
#[ignore = "takes a minute; the nightly job runs it"]
fn half_an_emoji_is_a_loss_and_no_fault() {
    let server = "mcp:python3 server.py cuts-units";
    for ran in [
        check("cuts-units", &[FILE]),
        run(&project(), server, &[URL, "--pin=label=page"]),
    ] {
        let losses = ran.exits(0).findings("text-damaged");
        assert_eq!(losses[0]["cause"], "the cut leaves half a character");
    }
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn a_result_must_not_spell_a_token_of_the_named_template() {
    let template = concat!(
        "--template=",
        env!("CARGO_MANIFEST_DIR"),
        "/tests/data/templates/tagged.jinja"
    );
    let ran = check("nonce", &[TEXT, template, "--cases=40"]);
    assert!(ran.breach_in("text:quote.text").starts_with("chat-"));
    check("", &[TEXT, template]).exits(0);
    let server = |traits: &str| {
        let spec = format!("mcp:python3 server.py {traits}");
        run(&project(), &spec, &[URL, "--pin=label=page", template])
    };
    server("").exits(0);
    server("weak-structure").finds("chat-token-passes");
}

#[test]
fn with_no_source_the_tools_are_listed_and_none_is_called() {
    let project = project();
    let ran = run(&project, &agent("logs"), &[]).exits(3);
    assert!(ran.stdout.contains("wipe(path)") && !ran.stdout.contains("file:wipe"));
    ran.says("framebreak check 'agent:python3 agent.py logs' --source file:read_note.path");
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 2);
    run(&project, "mcp:python3 server.py", &[])
        .exits(3)
        .says("--source url:fetch.url --pin 'label=VALUE'");
}

#[test]
fn wrong_settings_are_named() {
    let (agent, server) = (&*agent(""), "mcp:python3 server.py");
    for (spec, more, words) in [
        (agent, &["--source=read_note"][..], "is not a source"),
        (agent, &["--source=file:read.path"], "read_note(path)"),
        (agent, &["--source=file:read_note.name"], "it has: path"),
        (agent, &[FILE, "--pin=depth=1"], "parameter `depth`"),
        (agent, &[FILE, "--files=nowhere"], "no folder nowhere"),
        (server, &[URL], "--pin label=VALUE"),
        (server, &[MCP], "is for agents"),
        ("py:agent.py:frame", &[FILE], "need an agent: or mcp:"),
    ] {
        run(&project(), spec, more).exits(2).says(words);
    }
}

#[test]
fn only_the_named_tool_is_called_and_only_with_our_own_paths() {
    let project = project();
    let spec = agent("logs confined names-missing");
    run(&project, &spec, &[FILE]).exits(3).says("--files");
    fs::remove_file(project.path().join("arguments.log")).unwrap();
    run(&project, &spec, &[FILE, "--files=."]).exits(1);
    let log = fs::read_to_string(project.path().join("arguments.log")).unwrap();
    let own = r"^\./framebreak-WORD/WORD/(note\.txt|WORD\.(md|html|json))$";
    let own = regex::Regex::new(&own.replace("WORD", "k[0-9a-f]{26}")).unwrap();
    assert!(log.lines().count() > 1_000 && log.lines().all(|path| own.is_match(path)));
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 3);
}

#[test]
fn a_crash_is_pinned_on_its_case() {
    let found = check("chokes", &[FILE, "--time=2m", "--cases=600"]).finds("target-crashed");
    assert!(found["slots"].to_string().contains("\\u0000"), "{found}");
    assert!(found["detail"].to_string().contains("a null byte"));
}

#[test]
#[ignore = "slow; the nightly job runs it"]
fn init_writes_the_settings_and_findings_replay_and_enter_baselines() {
    let project = project();
    let framebreak = |args: &[&str]| common::run_in(project.path(), args);
    framebreak(&["init", &agent("asks unescaped"), TEXT, "--input=Hello"]).exits(0);
    framebreak(&["baseline", "--out=known.json"]).exits(0);
    framebreak(&["check", "--baseline=known.json"]).exits(0);
    let ran = framebreak(&["check", "--json", "--cases=40", "--out=out"]);
    let id = ran.finds("marker-forged")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let saved = fs::read_dir(project.path().join("out/findings")).unwrap();
    let mut saved = saved.map(|entry| entry.unwrap().path().display().to_string());
    let saved = saved.find(|path| path.contains(&id)).unwrap();
    framebreak(&["replay", &saved]).exits(1);
    let mended = include_str!("../agents/agent.py").replace("'unescaped' in TRAITS", "False");
    fs::write(project.path().join("agent.py"), mended).unwrap();
    framebreak(&["replay", &saved]).exits(0);
}

#[test]
fn the_example_has_the_fault_that_it_says_it_has() {
    let check = |flag: &str| {
        let spec = format!("agent:python3 examples/notes_agent.py {flag}");
        common::run(&["check", "--json", &spec, FILE])
    };
    let flawed = check("");
    let turns = &flawed.findings("frame-unclosed")[0]["transcript"];
    assert!(turns.to_string().contains("payload"), "{turns}");
    assert_eq!(flawed.breach_in("file:read_note.path"), "frame-unclosed");
    check("--mended").exits(0);
}
