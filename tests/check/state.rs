//! Wrappers that keep something from one call to the next.

use std::{collections::VecDeque, sync::Mutex};

use framebreak::{Check, Level};

fn frame(body: &str) -> String {
    format!("<log>\n{body}\n</log>\n")
}

/// Shows the last `kept` texts, of which only the first `escaped` are safe.
fn history(kept: usize, escaped: usize) -> impl Fn(&str) -> String + Send + Sync {
    let recent = Mutex::new(VecDeque::new());
    move |text| {
        let mut recent = recent.lock().unwrap();
        recent.push_front(text.to_owned());
        recent.truncate(kept);
        let shown = |(age, old): (usize, &String)| match age < escaped {
            true => frame(&old.replace('<', "&lt;")),
            false => frame(old),
        };
        recent.iter().enumerate().map(shown).collect()
    }
}

fn breaches(wrap: impl Fn(&str) -> String + Send + Sync) -> Vec<String> {
    let checked = Check::new().cases(2_500).run(wrap).unwrap();
    let found = checked.findings().iter();
    found
        .filter(|finding| finding.level == Level::Breach)
        .map(|finding| finding.cause.clone())
        .collect()
}

#[test]
fn a_history_of_escaped_texts_is_sound() {
    assert_eq!(breaches(history(3, 3)), [""; 0]);
}

#[test]
fn a_text_that_comes_back_raw_later_is_a_breach() {
    assert_eq!(
        breaches(history(3, 2)),
        ["the closer gets through in `text[-2]`"]
    );
}

#[test]
fn a_closer_can_be_split_over_two_calls() {
    let carried = Mutex::new(String::new());
    let found = breaches(move |text| {
        let clean = text.replace("</log>", "(/log)");
        let end = clean[clean.floor_char_boundary(clean.len().saturating_sub(8))..].to_owned();
        frame(&(std::mem::replace(&mut *carried.lock().unwrap(), end) + &clean))
    });
    assert!(found.iter().any(|cause| cause.ends_with("across slots")));
}

#[test]
fn a_history_that_never_forgets_cannot_be_judged() {
    let why = Check::new()
        .run(history(usize::MAX, usize::MAX))
        .unwrap_err();
    assert!(why.to_string().contains("known state"), "{why}");
}
