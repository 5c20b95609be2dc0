//! Makes strangers' text safe to show.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Control, format and unassigned characters, and every space but U+0020.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u{2800}--\x20]")
        .expect("the pattern is fixed and valid")
});

/// The text on one line, with each character that cannot be seen, or that steers a terminal,
/// written as an escape.
pub fn line(text: &str) -> String {
    let escape = |found: &Captures<'_>| found[0].escape_default().to_string();
    UNSEEN.replace_all(text, escape).into_owned()
}

/// As [`line`], but line feeds stay.
pub fn lines(text: &str) -> String {
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
