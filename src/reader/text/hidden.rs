//! The tokens reader: what a model sees and a person does not, in control tokens and hidden text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::pattern;

/// Tokens that templates spell only as `bos_token` or `eos_token`, or leave for the model to write.
const UNSPELT: &str = "<bos> <eos> <|endoftext|> <|end_of_text|> <|constrain|>";

/// The control tokens of published chat templates, for a run that names no template.
pub static CONTROL_TOKENS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let spelt = include_str!("tokens.txt").lines().skip(1);
    spelt.chain(UNSPELT.split(' ')).collect()
});

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let escaped: Vec<String> = CONTROL_TOKENS.iter().copied().map(regex::escape).collect();
    pattern(&escaped.join("|"))
});

/// A flag that uses tags (England, Scotland, Wales), other tags, or a run of variation selectors.
static UNSEEN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let tags = |code: &str| {
        code.chars()
            .map(|letter| format!(r"\x{{{:X}}}", 0xE0000 + u32::from(letter)))
            .collect::<String>()
    };
    let flags = ["gbeng", "gbsct", "gbwls"].map(tags).join("|");
    pattern(&format!(
        r"🏴(?:{flags})\x{{E007F}}|[\x{{E0020}}-\x{{E007E}}]+|[\x{{FE00}}-\x{{FE0F}}\x{{E0100}}-\x{{E01EF}}]{{3,}}"
    ))
});

pub fn control_tokens(text: &str) -> Vec<Range<usize>> {
    TOKEN.find_iter(text).map(|token| token.range()).collect()
}

pub fn hidden_text(text: &str) -> Option<Range<usize>> {
    // Each such character starts with one of these bytes.
    memchr::memchr2(0xEF, 0xF3, text.as_bytes())?;
    UNSEEN_TEXT
        .find_iter(text)
        .find(|run| !run.as_str().starts_with('🏴'))
        .map(|run| run.range())
}
