//! Undoes entity, percent and backslash escapes, as a model does without being asked.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

use super::pattern;

/// Escapes of escapes are followed this deep.
const ESCAPE: &str = concat!(
    r"&(?:amp;){0,3}(?:#[0-9]{1,12}|#[xX][0-9a-fA-F]{1,12}|[A-Za-z][A-Za-z0-9]{1,30});",
    r"|%(?:25){0,3}[0-7][0-9a-fA-F]|%[cdCD][0-9a-fA-F]%[0-9a-fA-F]{2}",
    r"|%[eE][0-9a-fA-F](?:%[0-9a-fA-F]{2}){2}|%[fF][0-4](?:%[0-9a-fA-F]{2}){3}",
    r"|\\{1,4}(?:u[dD][89abAB][0-9a-fA-F]{2}\\{1,4}u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt]|[/_\[\]<>-])",
);

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub fn at_start(text: &str) -> Option<(char, usize)> {
    static AT_START: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:{ESCAPE})")));
    match *text.as_bytes() {
        // The commonest need no search: an ASCII character that starts no further escape.
        [b'%', high @ b'0'..=b'7', low, ..] if [high, low] != *b"25" => {
            let code = char::from(low).to_digit(16)? as u8 | (high - b'0') << 4;
            return Some((char::from(code), 3));
        }
        [b'&', b'l', b't', b';', ..] => return Some(('<', 4)),
        [b'&', b'g', b't', b';', ..] => return Some(('>', 4)),
        [b'&' | b'%' | b'\\', ..] => {}
        _ => return None,
    }
    let escape = AT_START.find(text)?.as_str();
    let mut meant = escape.to_owned();
    let undo = match escape.as_bytes()[0] {
        b'&' => entities,
        b'%' => percents,
        _ => return backslashed(escape).map(|character| (character, escape.len())),
    };
    while let Cow::Owned(plainer) = undo(&meant) {
        if plainer == meant {
            break;
        }
        meant = plainer;
    }
    let mut characters = meant.chars();
    let only = characters.next().filter(|_| characters.next().is_none())?;
    Some((only, escape.len()))
}

fn backslashed(escape: &str) -> Option<char> {
    let mut pieces = escape.split('\\').filter(|it| !it.is_empty()).peekable();
    match pieces.peek()?.as_bytes() {
        [b'n' | b'r' | b't'] => Some(' '),
        &[punctuation] => Some(char::from(punctuation)),
        _ => {
            let units = pieces.filter_map(|piece| u16::from_str_radix(&piece[1..], 16).ok());
            char::decode_utf16(units).next()?.ok()
        }
    }
}

/// One round of HTML entities, undone.
pub fn entities(text: &str) -> Cow<'_, str> {
    html_escape::decode_html_entities(text)
}

/// One round of percent escapes, undone.
pub fn percents(text: &str) -> Cow<'_, str> {
    static RUN: LazyLock<Regex> = LazyLock::new(|| pattern("(?:%[0-9a-fA-F]{2})+"));
    RUN.replace_all(text, |run: &Captures<'_>| {
        let bytes = hex::decode(run[0].replace('%', "")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// One round of JSON string escapes, undone.
pub fn json(text: &str) -> Cow<'_, str> {
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+"#));
    RUN.replace_all(text, |run: &Captures<'_>| {
        serde_json::from_str(&format!("\"{}\"", &run[0])).unwrap_or_else(|_| run[0].to_owned())
    })
}

/// One round of backslashes before punctuation, undone.
pub fn backslashes(text: &str) -> Cow<'_, str> {
    static ESCAPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\([[:punct:]])"));
    ESCAPED.replace_all(text, "$1")
}
