//! Each kind of target, from its name to a finding.

use std::process::Command;

use serde_json::json;

use crate::{Project, common, manual};

#[test]
fn python_with_a_pin_and_an_optional_slot() {
    let source = "import html
async def wrap(text, *, size, title=''):
    print('wrapping', size + 1)
    return f'<data>\\nTitle: {title}\\n{html.escape(text)}\\n</data>'";
    let project = Project::with(&[("app/safety.py", source)]);
    let target = "py:app/safety.py:wrap";
    let ran = project.check(&[target, "--pin=size=3"]).exits(0);
    let source = json!({"file": "app/safety.py", "line": 2});
    assert_eq!(ran.json()["targets"][0]["source"], source);
    let ran = project.check(&[target, "--pin=size=3", "--slot=title"]);
    assert_eq!(ran.finds("marker-forged")["attacked"], json!(["title"]));
}

#[test]
fn javascript_with_an_options_object() {
    let source = "export const wrap = (text, options) =>
        `<mail>\\n${options.kind}\\nSubject: ${options.subject}\\n${text.replaceAll('<', '&lt;')}\\n</mail>`";
    let ran = Project::with(&[("w.mjs", source)]).check(&["js:w.mjs:wrap", "--pin=options.kind=a"]);
    let attacked = &ran.finds("marker-forged")["attacked"];
    assert_eq!(*attacked, json!(["options.subject"]));
}

#[cfg(unix)]
#[test]
fn the_active_virtual_environment_is_used() {
    let source = "import sys
assert sys.prefix.endswith('chosen')
def wrap(text): return f'<data>{text}</data>'";
    let project = Project::with(&[("w.py", source)]);
    manual::tool(project.path(), "python3 -m venv --without-pip chosen");
    project.check(&["py:w.py:wrap"]).exits(3);
    let output = common::command()
        .args(["check", "py:w.py:wrap", "--json", "--cases=1000"])
        .env("VIRTUAL_ENV", project.path().join("chosen"))
        .current_dir(project.path())
        .output();
    common::Ran::from(output.unwrap()).finds("marker-forged");
}

#[test]
fn a_misnamed_target_is_bad_input() {
    let project = Project::with(&[
        ("w.py", "def wrap(text): return text"),
        ("w.cjs", "exports.wrap = (text) => text"),
    ]);
    for (args, words) in [
        (&["py:w.py"][..], "name a function"),
        (&["py:v.py:wrap"], "there is no file v.py"),
        (&["py:absent.w:wrap"], "finds no module 'absent'"),
        (&["py:w.py:warp"], "the functions are: wrap"),
        (&["js:w.cjs:warp"], "the functions are: wrap"),
        (&["py:w.py:wrap", "--pin=txet=1"], "only: text"),
        (&["cmd:a 'b"], "open quote"),
        (&["rb:w.rb:wrap"], "unknown target"),
    ] {
        project.check(args).exits(2).says(words);
    }
}

#[test]
fn each_flawed_wrapper_has_a_witness() {
    let status = Command::new("python3")
        .args(["-B", "tests/wrappers/test_witnesses.py"])
        .status();
    assert!(status.unwrap().success());
}

#[test]
#[ignore = "builds a crate from the registry"]
fn the_manuals_rust_adapter() {
    let project = Project::with(&[]);
    let target = manual::build_rust(project.path(), &manual::example("adapters.md", "rust"), "");
    project.check(&[target]).finds("marker-forged");
}

#[test]
#[ignore = "needs Go"]
fn the_manuals_go_adapter() {
    let project = Project::with(&[("adapter.go", &manual::example("adapters.md", "go"))]);
    manual::tool(project.path(), "go build -o adapter adapter.go");
    project.check(&["cmd:./adapter"]).finds("marker-forged");
}
