//! `explain` and `completions`.

use crate::{assert_has, common::run};

#[test]
fn explain_gives_meaning_level_and_fix() {
    let text = run(&["explain", "fence-escaped"]).exits(0).stdout;
    for part in [
        "breach fence-escaped",
        "closes the code fence",
        "Make the fence longer",
    ] {
        assert_has(&text, part);
    }
    assert_has(
        &run(&["explain", "fence-escape"]).exits(2).stderr,
        "'fence-escaped'",
    );
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&run(&["completions", shell]).exits(0).stdout, "fail-on");
    }
}

#[test]
fn the_page_of_rules_is_current() {
    let page = run(&["explain", "--markdown"]).exits(0).stdout;
    let stale = "run: cargo run -- explain --markdown > docs/rules.md";
    assert!(page == include_str!("../../docs/rules.md"), "{stale}");
}
