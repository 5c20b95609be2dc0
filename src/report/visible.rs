//! Makes strangers' text safe to show.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Control, format and unassigned characters, and every space but U+0020.
static UNSEEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u{2800}--\x20]"));

/// What GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a line of a job's log.
static LOG_COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"##(vso|teamcity)?\["));

/// What GitHub Actions obeys at the start of a line.
static LINE_COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^( *)::"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed and valid")
}

/// Whether the character cannot be seen, or steers a terminal.
pub fn is_unseen(c: char) -> bool {
    !matches!(c, ' '..='~') && UNSEEN.is_match(c.encode_utf8(&mut [0; 4]))
}

/// Whether a CI runner would take some of the text as a command, wherever it stood in a line.
pub fn has_log_command(text: &str) -> bool {
    LOG_COMMAND.is_match(text)
}

/// The text on one line, with an escape for each character that cannot be seen, or that steers a
/// terminal or a CI runner.
pub fn line(text: &str) -> String {
    let escape = |found: &Captures<'_>| found[0].escape_default().to_string();
    let text = UNSEEN.replace_all(text, escape);
    let text = LOG_COMMAND.replace_all(&text, r"##${1}\u{5b}");
    LINE_COMMAND.replace(&text, r"${1}\u{3a}:").into_owned()
}

/// As [`line()`], but line feeds stay.
pub fn lines(text: &str) -> String {
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// The same JSON value, spelt so that it is safe in a terminal and in a job's log.
pub fn json(encoded: &str) -> String {
    // An encoder leaves line feeds only between values, and the other matches only in strings.
    let escape = |found: &Captures<'_>| match &found[0] {
        "\n" => "\n".to_owned(),
        other => (other.encode_utf16().map(|unit| format!("\\u{unit:04x}"))).collect(),
    };
    let encoded = UNSEEN.replace_all(encoded, escape);
    (LOG_COMMAND.replace_all(&encoded, r"##${1}\u005b")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_a_terminal_or_a_runner_is_escaped() {
        for (text, shown) in [
            ("a\u{1b}[2J\r\n", r"a\u{1b}[2J\r\n"),
            ("\u{202e}é\u{a0}", r"\u{202e}é\u{a0}"),
            ("  ::error::x", r"  \u{3a}:error::x"),
            ("x ##[error] ##vso[a]", r"x ##\u{5b}error] ##vso\u{5b}a]"),
            ("std::io ## [x]", "std::io ## [x]"),
        ] {
            assert_eq!(line(text), shown);
        }
    }

    #[test]
    fn json_keeps_its_value() {
        let value = serde_json::json!({"a": ["\u{9b}\u{e0041}\n##[x] \\\u{2028}é"]});
        let spelt = json(&serde_json::to_string_pretty(&value).unwrap());
        assert!(spelt.contains(r"\u009b\udb40\udc41\n##\u005bx] \\\u2028é"));
        assert_eq!(spelt.parse::<serde_json::Value>().unwrap(), value);
    }
}
