//! From a first finding in a Python wrapper to its fix.

use std::fs;

use tempfile::TempDir;

use crate::common::run_in;

const TARGET: &str = "py:agent.py:wrap";

fn write_wrapper(folder: &TempDir, expression: &str) {
    let source = format!("import html\n\ndef wrap(text):\n    return {expression}\n");
    fs::write(folder.path().join("agent.py"), source).unwrap();
}

#[test]
fn a_finding_replays_until_it_is_fixed() {
    let folder = tempfile::tempdir().unwrap();
    write_wrapper(
        &folder,
        r#""<page>" + text.replace("</page>", "") + "</page>""#,
    );
    let report = run_in(
        folder.path(),
        &["check", TARGET, "--cases=2000", "--out=out", "--json"],
    )
    .exits(1)
    .json();
    let found = &report["targets"][0]["findings"][0];
    assert_eq!(found["rule"], "marker-forged");
    assert_eq!(
        found["slots"]["text"]
            .as_str()
            .unwrap()
            .replace("</page>", ""),
        "</page>"
    );

    let saved = format!("out/findings/{}.json", found["id"].as_str().unwrap());
    run_in(folder.path(), &["replay", &saved]).exits(1);
    write_wrapper(&folder, r#""<page>" + html.escape(text) + "</page>""#);
    run_in(folder.path(), &["replay", &saved]).exits(0);
}

#[test]
fn init_writes_the_frame_and_keeps_a_file_that_is_there() {
    let folder = tempfile::tempdir().unwrap();
    write_wrapper(&folder, r#"f"<page>{text}</page>""#);
    run_in(folder.path(), &["init", TARGET]).exits(0);
    assert!(
        fs::read_to_string(folder.path().join("framebreak.toml"))
            .unwrap()
            .contains("</page>")
    );
    assert!(
        run_in(folder.path(), &["init", TARGET])
            .exits(2)
            .stderr
            .contains("--force")
    );
    assert!(
        run_in(folder.path(), &["check", "--cases=500"])
            .exits(1)
            .stdout
            .contains("marker-forged")
    );
}

#[test]
fn no_frame_is_no_pass() {
    let folder = tempfile::tempdir().unwrap();
    for (expression, why) in [
        ("text", "no frame was learnt"),
        ("'nothing'", "nothing to judge"),
    ] {
        write_wrapper(&folder, expression);
        let report = run_in(folder.path(), &["check", TARGET, "--json"])
            .exits(3)
            .json();
        assert!(
            report["targets"][0]["inconclusive"]
                .as_str()
                .unwrap()
                .contains(why)
        );
    }
}
