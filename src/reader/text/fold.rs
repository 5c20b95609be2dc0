//! How a lenient reader takes one character.
//!
//! It goes by Unicode's character names and properties, where the defences keep tables of their
//! own, so a letter that those tables miss shows up as a finding.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::pattern;

const CACHE_LIMIT: usize = 20_000;

static UNSEEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{Default_Ignorable_Code_Point}\p{Mark}\p{Control}]"));

/// The name of an upright Latin letter with any decoration.
static LATIN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:REGIONAL INDICATOR SYMBOL|MODIFIER|(?:NEGATIVE |CIRCLED |SQUARED |PARENTHESIZED )*LATIN(?: SMALL| CAPITAL)*)",
        r" LETTER(?: SMALL| CAPITAL| DOTLESS)* ([A-Z])(?:$| WITH )",
    ))
});

/// What one character outside ASCII may be taken for.
#[derive(Default)]
struct Folded {
    /// Each in canonical ASCII.
    readings: Vec<Vec<u8>>,
    unseen: bool,
}

/// One spelling for the ASCII characters that are easily taken for each other.
pub fn canonical(byte: u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'i' | b'1' => b'l',
        b'0' => b'o',
        other => other,
    }
}

/// How many bytes at the start of `wanted`, which is canonical, the character can stand for.
pub fn stands_for(character: char, wanted: &[u8]) -> Option<usize> {
    if let Ok(ascii @ 0..=0x7F) = u8::try_from(character) {
        return (wanted.first() == Some(&canonical(ascii))).then_some(1);
    }
    let mut buffer = [0; 4];
    let own = character.encode_utf8(&mut buffer).as_bytes();
    let folded = folded(character);
    let mut readings = std::iter::once(own).chain(folded.readings.iter().map(Vec::as_slice));
    readings
        .find(|reading| wanted.starts_with(reading))
        .map(<[u8]>::len)
}

/// Whether the character shows nothing of its own, and is no space either.
pub fn is_unseen(character: char) -> bool {
    match character {
        _ if character.is_whitespace() => false,
        '\0'..='\x7F' => character.is_ascii_control(),
        _ => folded(character).unseen,
    }
}

/// Whether the character joins the words of a name, as `_` does.
pub fn is_joiner(character: char) -> bool {
    [b"_", b"-", b"."]
        .iter()
        .any(|joiner| stands_for(character, *joiner).is_some())
}

fn folded(character: char) -> Rc<Folded> {
    thread_local!(static CACHE: RefCell<HashMap<char, Rc<Folded>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if cache.len() > CACHE_LIMIT {
            cache.clear();
        }
        cache
            .entry(character)
            .or_insert_with(|| Rc::new(fold(character)))
            .clone()
    })
}

fn fold(character: char) -> Folded {
    let text = character.to_string();
    if UNSEEN.is_match(&text) {
        return Folded {
            unseen: true,
            ..Folded::default()
        };
    }
    let bare = |form: String| UNSEEN.replace_all(&form, "").into_owned();
    let decomposed = bare(text.nfkd().collect());
    let forms = [
        &text,
        &decomposed,
        &decomposed.to_uppercase(),
        &decomposed.to_lowercase(),
    ];
    let confusable = forms.map(|form| {
        if form.is_ascii() {
            form.clone()
        } else {
            bare(unicode_security::skeleton(form).collect())
        }
    });
    let mut readings: Vec<Vec<u8>> = (confusable.into_iter().chain(named_letter(character)))
        .filter(|reading| reading.is_ascii() && !reading.is_empty())
        .map(|reading| reading.bytes().map(canonical).collect())
        .collect();
    readings.dedup();
    Folded {
        readings,
        unseen: false,
    }
}

fn named_letter(character: char) -> Option<String> {
    let name = unicode_names2::name(character)?.to_string();
    // "D WITH SMALL LETTER Z" is two letters.
    let letter = LATIN_NAME
        .captures(&name)
        .filter(|_| !name.contains("WITH SMALL LETTER"))?;
    Some(letter[1].to_owned())
}
