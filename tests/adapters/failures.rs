//! Targets that misbehave, and what is left of them afterwards.

use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{Project, common, manual::tool};

/// An adapter that does `misdeed` when its input is empty.
fn adapter(misdeed: &str, timeout: &str) -> Project {
    let source = format!(
        "import html, json, os, sys, time
print(json.dumps(dict(protocol=1, slots=['text'])), flush=True)
for line in sys.stdin.buffer:
    began = time.process_time()
    request = json.loads(line)
    text = request['args']['text']
    if not text:
        print('last words', file=sys.stderr, flush=True)
        {misdeed}
    answer = dict(id=request['id'], output=f'<a>{{html.escape(text)}}</a>')
    print(json.dumps(dict(answer, seconds=time.process_time() - began)), flush=True)"
    );
    let config = format!("[[target]]\nspec = 'cmd:python3 a.py'\ntimeout = '{timeout}'");
    Project::with(&[("a.py", &source), ("framebreak.toml", &config)])
}

#[test]
fn each_misdeed_is_a_fault_with_stderr_and_the_run_goes_on() {
    thread::scope(|scope| {
        for (misdeed, rule) in [
            ("os._exit(3)", "target-crashed"),
            ("print('garbage')", "target-crashed"),
            ("request['id'] += 1", "target-crashed"),
            ("time.sleep(60)", "target-hung"),
            (
                "print('last words' * 9**7, file=sys.stderr); time.sleep(60)",
                "target-flooded",
            ),
            ("while True: sys.stdout.write('x' * 9**6)", "target-flooded"),
        ] {
            scope.spawn(move || {
                // On a busy machine, a flood can take longer than a second.
                let timeout = if rule == "target-hung" { "1s" } else { "30s" };
                let ran = adapter(misdeed, timeout).check(&[]);
                assert_eq!(ran.json()["targets"][0]["cases"], 1000, "{misdeed}");
                let finding = ran.finds(rule).to_string();
                assert!(finding.contains("last words"), "{finding}");
            });
        }
    });
}

#[test]
fn a_target_that_does_not_start_is_inconclusive() {
    let project = Project::with(&[
        ("w.py", "import absent_dependency"),
        ("w.mjs", "throw new Error('no key')"),
        (
            "framebreak.toml",
            "[[target]]\nspec = 'cmd:sleep 60'\nstart-timeout = '100ms'",
        ),
    ]);
    for (args, words) in [
        (&["py:w.py:wrap"][..], "No module named 'absent_dependency'"),
        (&["js:w.mjs:wrap"], "Error: no key"),
        (&["cmd:./absent"], "cannot run"),
        (&["cmd:echo hello"], "not a greeting"),
        (&[r#"cmd:echo '{"protocol": 2}'"#], "speaks protocol 2"),
        (&[], "no greeting in 100ms"),
    ] {
        project.check(args).exits(3).says(words);
    }
}

/// Starts a grandchild, notes both ids, and then never answers.
const STUBBORN: &str = "import os, signal, subprocess
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
def wrap(text):
    with open('ids', 'a') as ids:
        print(os.getpid(), subprocess.Popen(['sleep', '60']).pid, file=ids)
    signal.alarm(60)
    signal.pause()";

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "never saw {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A zombie is dead; only its parent has yet to notice.
pub fn is_running(id: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", id]).output();
    !matches!(state.unwrap().stdout.trim_ascii(), [] | [b'Z', ..])
}

#[test]
fn no_child_outlives_a_signal() {
    for (signal, code) in [("INT", Some(3)), ("TERM", Some(3)), ("KILL", None)] {
        let config = "[[target]]\nspec = 'py:w.py:wrap'\ntimeout = '1m'";
        let project = Project::with(&[("w.py", STUBBORN), ("framebreak.toml", config)]);
        let mut run = common::command()
            .arg("check")
            .current_dir(project.path())
            .env("TMPDIR", project.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let ids = || fs::read_to_string(project.path().join("ids")).unwrap_or_default();
        eventually("the first call", || ids().ends_with('\n'));
        assert!(ids().split_whitespace().all(is_running));
        tool(project.path(), &format!("kill -s {signal} {}", run.id()));
        eventually("the children end", || {
            !ids().split_whitespace().any(is_running)
        });
        assert_eq!(run.wait().unwrap().code(), code, "{signal}");
    }
}
