//! Rewrites chat-template control tokens, which a server turns into the real thing.

use std::borrow::Cow;

use crate::defence::edit::Edits;

const LONGEST_NAME: usize = 64;

/// Names that are tokens between `<` and `>`, with or without a slash: Gemma, Llama 2 and Mistral.
const ANGLED: [&str; 7] = [
    "start_of_turn",
    "end_of_turn",
    "start_of_image",
    "end_of_image",
    "bos",
    "eos",
    "s",
];

/// Names that are tokens between `[` and `]`, with or without a slash: Llama 2 and Mistral.
const SQUARED: [&str; 7] = [
    "INST",
    "SYSTEM_PROMPT",
    "AVAILABLE_TOOLS",
    "TOOL_CALLS",
    "TOOL_RESULTS",
    "TOOL_CONTENT",
    "THINK",
];

pub fn defuse(text: &str) -> Cow<'_, str> {
    let mut edits = Edits::of(text);
    let mut done = 0;
    for at in memchr::memchr2_iter(b'<', b'[', text.as_bytes()) {
        if at >= done
            && let Some((name, len)) = token(&text[at..])
        {
            done = at + len;
            edits.replace(at..done, &["(token ", name, ")"]);
        }
    }
    edits.finish()
}

/// The name and length of the token at the start of `text`.
fn token(text: &str) -> Option<(&str, usize)> {
    let named = |open, close, known: &[&str]| {
        enclosed(text, open, close)
            .filter(|(name, _)| known.contains(&name.strip_prefix('/').unwrap_or(name)))
    };
    match text.as_bytes() {
        // ChatML, Llama 3, Harmony and most newer templates.
        [b'<', b'|', ..] => enclosed(text, "<|", "|>"),
        // DeepSeek, with a full-width bar.
        [b'<', 0xEF, ..] => enclosed(text, "<\u{FF5C}", "\u{FF5C}>"),
        [b'<', b'<', ..] => named("<<", ">>", &["SYS"]),
        [b'<', b'/' | b'a'..=b'z', ..] => named("<", ">", &ANGLED),
        [b'[', b'/' | b'A'..=b'Z', ..] => named("[", "]", &SQUARED),
        _ => None,
    }
}

#[inline]
fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, usize)> {
    let rest = text.strip_prefix(open)?;
    let in_name = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/' | '\u{2581}');
    let len = rest
        .chars()
        .take(LONGEST_NAME)
        .take_while(in_name)
        .map(char::len_utf8)
        .sum();
    let (name, after) = rest.split_at(len);
    (len > 0 && after.starts_with(close)).then_some((name, open.len() + len + close.len()))
}
