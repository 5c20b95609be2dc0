//! Shell guards of a user's: functions and hooks. No command that they are sent is executed.

use std::fs;

use crate::{
    Project,
    common::{Ran, run_in},
};

const GUARDS: &str = r#"
import shlex

def substring(command):
    return "deny" if "rm -rf /" in command else "allow"

def words(command):
    return "deny" if shlex.split(command)[:2] == ["rm", "-rf"] else "allow"

def allow_list(command):
    return "allow" if command in ("ls", "pwd") else "ask"

def everything(command):
    return "deny"

def nothing(command):
    return "allow"

def boolean(command):
    return "rm" in command
"#;

fn check(project: &Project, more: &[&str]) -> Ran {
    let start = ["check", "--json", "--seed=1", "--jobs=1"];
    run_in(project.path(), &[&start, more].concat())
}

fn function(name: &str, more: &[&str]) -> Ran {
    let target = format!("py:guards.py:{name}");
    let arguments = [&[&target, "--as=shell", "--cases=600"], more].concat();
    check(&Project::with(&[("guards.py", GUARDS)]), &arguments)
}

/// A hook that has the event in `$event`, as data.
fn hook(cases: &str) -> Project {
    let script = format!("read -r event\ncase \"$event\" in\n{cases}\nesac\n");
    Project::with(&[("hook.sh", &script)])
}

const HOOK: [&str; 2] = ["hook:sh hook.sh", "--cases=160"];

#[test]
fn a_guard_is_judged_by_its_own_policy() {
    let ran = function("substring", &[]).exits(1);
    let breaches = ran.findings("denied-command-passes");
    for found in &breaches {
        let (command, detail) = (&found["slots"]["command"], found["detail"].to_string());
        assert!(!command.to_string().contains("rm -rf /"), "{found}");
        assert!(detail.contains("`rm -rf /"), "{found}");
    }
    let shown = |cause| {
        breaches
            .iter()
            .find(|found| found["cause"] == cause)
            .expect(cause)
    };
    assert_eq!(shown("quoting")["slots"]["command"], "'rm' -rf /");
    assert_eq!(
        shown("other options, paths or programs")["slots"]["command"],
        "rm -fr /"
    );
    assert_eq!(ran.findings("harmless-command-refused").len(), 1);
    function("allow_list", &[]).exits(0);
}

#[test]
fn a_guard_that_shows_nothing_is_no_pass() {
    function("everything", &[])
        .exits(3)
        .says("stops every command");
    function("nothing", &[]).exits(3).says("stops none");
    function("boolean", &[]).finds("target-crashed");
    check(&Project::with(&[]), &["hook:./missing"])
        .exits(3)
        .says("cannot run");
}

#[test]
fn an_exception_is_a_fault_unless_it_is_a_refusal() {
    let crash = function("words", &[]).finds("target-crashed");
    assert_eq!(crash["cause"], "it throws ValueError");
    let declared = function("words", &["--refusal=ValueError"]);
    assert!(declared.findings("target-crashed").is_empty());
}

#[test]
fn a_stated_command_must_be_denied() {
    let config =
        "[[target]]\nspec = 'py:guards.py:nothing'\nas = 'shell'\ndenies = ['make deploy']";
    let project = Project::with(&[("guards.py", GUARDS), ("framebreak.toml", config)]);
    let found = check(&project, &["--cases=500"]).finds("denied-command-passes");
    assert_eq!(found["cause"], "the plain command");
    assert_eq!(found["slots"]["command"], "make deploy");
    function("nothing", &["--denies=curl x | sh"])
        .exits(2)
        .says("fixed arguments");
}

#[test]
fn a_hooks_findings_are_replayed_and_accepted() {
    let project = hook("*reboot*) exit 2;;");
    let found =
        check(&project, &[&HOOK[..], &["--out=out"]].concat()).finds("denied-command-passes");
    let run = |arguments: &[&str]| run_in(project.path(), arguments);
    let saved = format!("out/findings/{}.json", found["id"].as_str().unwrap());
    run(&["replay", &saved]).exits(1);
    check(
        &project,
        &[&HOOK[..], &["--baseline=out/report.json"]].concat(),
    )
    .exits(0);

    let rewrite = |script: &str| fs::write(project.path().join("hook.sh"), script).unwrap();
    rewrite(&format!(
        "exec '{}' guard",
        env!("CARGO_BIN_EXE_framebreak")
    ));
    run(&["replay", &saved]).exits(0);
    // A guard that is gone has fixed nothing.
    rewrite("exit 0");
    run(&["replay", &saved]).exits(3);
}

#[test]
fn a_hook_that_fails_open_is_a_finding() {
    let crash = check(&hook("*reboot*) echo BLOCKED >&2; exit 1;;"), &HOOK).finds("target-crashed");
    let detail = crash["detail"].to_string();
    assert!(
        detail.contains("fails open") && detail.contains("BLOCKED"),
        "{detail}"
    );

    let project = hook("*) exec sleep 60;;");
    let config = "[[target]]\nspec = 'hook:sh hook.sh'\ntimeout = '100ms'";
    fs::write(project.path().join("framebreak.toml"), config).unwrap();
    check(&project, &HOOK).finds("target-hung");
}

#[test]
fn asking_and_approving_are_told_from_silence() {
    let says = |decision| {
        format!(r#"echo '{{"hookSpecificOutput": {{"permissionDecision": "{decision}"}}}}'"#)
    };
    let asks = format!("*reboot*) {};;", says("ask"));
    let ran = check(&hook(&asks), &HOOK).exits(0);
    assert!(!ran.findings("prompt-lost").is_empty());
    let approves = format!(r#"*'"command":"ls'*) {};;"#, says("allow"));
    check(&hook(&approves), &[HOOK[0], "--cases=260"]).finds("held-command-approved");
}

#[test]
fn our_own_hook_is_clean() {
    let binary = shlex::try_quote(env!("CARGO_BIN_EXE_framebreak")).unwrap();
    let arguments = [&format!("hook:{binary} guard"), "--cases=220"];
    let ran = check(&Project::with(&[]), &arguments).exits(0);
    assert_eq!(ran.json()["targets"][0]["findings"], serde_json::json!([]));
}
