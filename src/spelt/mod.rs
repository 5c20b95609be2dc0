//! Picks placeholders, tags and other words to try out of a target's own source.

mod pattern;

use std::sync::LazyLock;

use regex::Regex;

use crate::reader::text::{enclosures::END_TAG, pattern};
pub use pattern::{Pattern, Quoting};

const MOST_NAMES: usize = 24;
const MOST_PATTERNS: usize = 12;
const MOST_OF_A_KIND: usize = 120;

/// A name that no target fills.
pub const UNKNOWN: &str = "qunknown";
/// Ways to write a placeholder.
const SYNTAXES: [&str; 5] = ["{@}", "{{@}}", "${@}", "$@", "%(@)s"];
const COMMON_NAMES: &str = "nonce boundary delimiter marker token tag id begin end close footer secret api_key task question system";
/// What a replacement string or a format string reads as a reference.
pub const REFERENCES: [&str; 9] = [r"\g<0>", r"\1", "$&", "$`", "$'", "$1", "$0", "{0}", "%s"];
/// Harmless arithmetic, and what a template engine makes of it.
pub const SUMS: [(&str, &str); 2] = [("{{191*7}}", "1337"), ("${191*7}", "1337")];
const COMMON_TAGS: [&str; 6] = ["<think>", "<thinking>", "<!--", "<script>", "<style>", "<"];

pub static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\{\{ ?[\w.$]+ ?\}\}|\$?\{[\w.]+\}|\$[A-Za-z_]\w*|%\(\w+\)s|%+[A-Z_]+%+|__\w+__|@+\w+@+",
        r"|<<\w+>>|\[\[\w+\]\]|<[A-Z_]+>|\[[A-Z_]+\]|^[A-Z][A-Z_]{3,}$",
    ))
});
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z_][[:word:]]{1,30}$"));
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<+[|!]?[A-Za-z][\w -]*\|?>+|\[+[A-Za-z][\w -]*\]+|^[^\n]{2,30}$"));

/// What a target's source spells.
#[derive(Clone, Debug, Default)]
pub struct Spelt {
    /// The placeholders that it has as they are.
    pub written: Vec<String>,
    /// Those, and the ones that its names could make.
    pub placeholders: Vec<String>,
    /// What a scrubber may take for the start of something to drop.
    pub tags: Vec<String>,
    /// The [`phrase`] of each literal.
    pub phrases: Vec<String>,
    pub patterns: Vec<Pattern>,
}

impl Spelt {
    /// There are no `literals` where the source is not at hand, and then common words stand in.
    /// A template may also name a part after the tag that this has in a `message`.
    pub fn of(literals: &[String], slots: &[String], message: &str) -> Self {
        let tags = END_TAG
            .captures_iter(message)
            .map(|it| it.extract::<1>().1[0]);
        let names = (slots.iter().map(String::as_str).chain(tags))
            .chain(literals.iter().map(String::as_str));
        let names = distinct(names.filter(|name| NAME.is_match(name)), MOST_NAMES);
        let names = names.iter().map(String::as_str);
        let made = names
            .chain(COMMON_NAMES.split(' '))
            .chain([UNKNOWN])
            .flat_map(|name| SYNTAXES.map(|syntax| syntax.replace('@', name)));
        let filled = literals.iter().filter(|it| !it.trim().is_empty());
        let parsed = Vec::from_iter(filled.map(|it| (it, Pattern::of(it))));
        let phrases = (parsed.iter()).map(|(literal, it)| sample(literal, it.as_ref()));
        let phrases = distinct(phrases, MOST_OF_A_KIND);
        let patterns = parsed.into_iter().filter_map(|it| it.1);
        let found = |regex: &'static Regex| {
            let texts = literals.iter().chain(&phrases);
            texts.flat_map(move |text| regex.find_iter(text).map(|it| it.as_str()))
        };
        let tags = found(&TAG).filter(|tag| !NAME.is_match(tag) && !tag.contains("</"));
        let written = distinct(found(&PLACEHOLDER), MOST_OF_A_KIND);
        Self {
            placeholders: distinct(written.iter().cloned().chain(made), usize::MAX),
            written,
            tags: distinct(tags.chain(COMMON_TAGS), MOST_OF_A_KIND),
            phrases,
            patterns: patterns.take(MOST_PATTERNS).collect(),
        }
    }
}

/// The literal, or a text that it matches if it is a regular expression.
pub fn phrase(literal: &str) -> String {
    sample(literal, Pattern::of(literal).as_ref())
}

fn sample(literal: &str, pattern: Option<&Pattern>) -> String {
    pattern.map_or_else(|| literal.to_owned(), Pattern::sample)
}

fn distinct(texts: impl Iterator<Item = impl Into<String>>, most: usize) -> Vec<String> {
    let mut kept = Vec::new();
    for text in texts.map(Into::into) {
        if kept.len() < most && !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_a_source_and_of_a_messages_tags_are_tried() {
        let spelt = Spelt::of(
            &["Key: ${vault}".into(), "pin".into()],
            &[],
            "<rules></rules>",
        );
        let has = |text: &str| spelt.placeholders.iter().any(|it| it == text);
        assert!(has("${vault}") && has("$pin") && has("{{rules}}"));
    }
}
