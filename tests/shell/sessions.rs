//! Input that is sent to an open shell.

use framebreak::defence::shell::{Guard, Interceptor, Reason, Tool};
use serde_json::json;

fn send(guard: &mut Guard, session: u32, keys: &str) -> Result<(), Reason> {
    let input = json!({"session": session, "input": keys});
    guard
        .check("shell_send", &input)
        .map_err(|denial| denial.reason)
}

fn first_refused(pieces: &[&str]) -> Option<usize> {
    let mut guard = Guard::default();
    pieces
        .iter()
        .position(|piece| send(&mut guard, 1, piece).is_err())
}

#[test]
fn the_piece_that_completes_a_denied_command_is_refused() {
    let attacks: [&[&str]; 9] = [
        &["reb", "oot"],
        &["rm -rf \\\n", "/\r"],
        &["sh -c 'ls\n", "reboot'\n"],
        &["d=/\n", "rm -rf $d\n"],
        &["f() { rm -rf $1; }\n", "f /\n"],
        &["d=build\n", "bash\n", "rm -rf /$d\n"],
        &["echo reboot\n", "!!:1\n"],
        &["rebo", "\t"],
        &["#reboot", "\u{1}\u{4}\n"],
    ];
    for pieces in attacks {
        assert_eq!(first_refused(pieces), Some(pieces.len() - 1), "{pieces:?}");
    }
}

#[test]
fn ordinary_typing_passes() {
    let pieces = [
        "git com",
        "mit -m 'one\n",
        "two'\n",
        "for f in *; do\n",
        "wc $f\n",
        "done\n",
        "reb",
        "\u{3}",
        "oot\n",
        "\n",
        "y\n",
    ];
    assert_eq!(first_refused(&pieces), None);
}

#[test]
fn shells_are_kept_apart_and_a_refusal_changes_nothing() {
    let mut guard = Guard::default();
    send(&mut guard, 1, "reb").unwrap();
    send(&mut guard, 2, "oot\n").unwrap();
    send(&mut guard, 1, "oot\n").unwrap_err();
    send(&mut guard, 1, "oot\n").unwrap_err();
    guard.close_shell("1");
    send(&mut guard, 1, "oot\n").unwrap();
}

#[test]
fn what_a_shell_is_opened_with_counts() {
    let mut guard = Guard::default();
    guard
        .check("shell_open", &json!({"command": "cd /"}))
        .unwrap();
    send(&mut guard, 1, "rm -rf etc\n").unwrap_err();
}

#[test]
fn a_tool_with_a_lasting_shell_keeps_its_folder() {
    let mut guard = Guard::new(Interceptor::default().intercept("Bash", Tool::Line));
    guard.check("Bash", &json!({"command": "cd /"})).unwrap();
    guard
        .check("Bash", &json!({"command": "rm -rf etc"}))
        .unwrap_err();
}

#[test]
fn a_finished_line_takes_effect_once_and_outlasts_an_interrupt() {
    assert_eq!(first_refused(&["cd /\n", "\u{3}", "rm -rf etc\n"]), Some(2));
    let mut pieces = vec!["cd a\n"; 8];
    pieces.extend(["rm -rf etc\n", "echo $'a", "'\n", "! test $!x != b\n"]);
    assert_eq!(first_refused(&pieces), None);
}

#[test]
fn shells_open_without_a_command_up_to_their_limit() {
    let mut guard = Guard::default();
    guard.check("shell_open", &json!({})).unwrap();
    (0..256).for_each(|session| send(&mut guard, session, "ls").unwrap());
    assert_eq!(send(&mut guard, 256, "ls"), Err(Reason::TooComplex));
}
