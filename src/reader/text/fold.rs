//! How a lenient reader takes one character.
//!
//! It goes by Unicode's character names and properties, where the defences keep tables of their
//! own, so a letter that those tables miss shows up as a finding.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::pattern;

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

/// The bytes, but for capitals, that have this canonical spelling.
pub fn spellings(canonical: u8) -> [u8; 3] {
    match canonical {
        b'l' => *b"li1",
        b'o' => *b"oo0",
        other => [other; 3],
    }
}

/// How many bytes at the start of `wanted`, which is canonical, the character can stand for.
#[inline]
pub fn stands_for(character: char, wanted: &[u8]) -> Option<usize> {
    match u8::try_from(character) {
        Ok(ascii @ 0..=0x7F) => (wanted.first() == Some(&canonical(ascii))).then_some(1),
        _ => wide_stands_for(character, wanted),
    }
}

/// Whether the first canonical byte of some reading of the character passes the test.
#[inline]
pub fn may_start_with(character: char, test: impl Fn(u8) -> bool) -> bool {
    match u8::try_from(character) {
        Ok(ascii @ 0..=0x7F) => test(canonical(ascii)),
        _ => {
            test(character.encode_utf8(&mut [0; 4]).as_bytes()[0])
                || (folded(character).readings.iter()).any(|reading| test(reading[0]))
        }
    }
}

fn wide_stands_for(character: char, wanted: &[u8]) -> Option<usize> {
    let mut buffer = [0; 4];
    let own = character.encode_utf8(&mut buffer).as_bytes();
    let folded = folded(character);
    let mut readings = std::iter::once(own).chain(folded.readings.iter().map(Vec::as_slice));
    readings
        .find(|reading| reading.first() == wanted.first() && wanted.starts_with(reading))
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
    (b"_-.".iter()).any(|&joiner| stands_for(character, &[joiner]).is_some())
}

/// Each character is folded once, when it is first met.
fn folded(character: char) -> &'static Folded {
    type Row = Box<[OnceLock<Folded>]>;
    static ROWS: [OnceLock<Row>; 0x1100] = [const { OnceLock::new() }; 0x1100];
    let (row, cell) = (character as usize >> 8, character as usize & 0xFF);
    let row = ROWS[row].get_or_init(|| (0..=0xFF).map(|_| OnceLock::new()).collect());
    row[cell].get_or_init(|| fold(character))
}

fn fold(character: char) -> Folded {
    let text = character.to_string();
    let unseen = UNSEEN.is_match(&text);
    let bare = |form: String| UNSEEN.replace_all(&form, "").into_owned();
    let decomposed = bare(text.nfkd().collect());
    let forms = [
        &text,
        &decomposed,
        &decomposed.to_uppercase(),
        &decomposed.to_lowercase(),
    ];
    let confusable = forms.map(|form| match form.is_ascii() {
        true => form.clone(),
        false => bare(unicode_security::skeleton(form).collect()),
    });
    let mut readings: Vec<Vec<u8>> = (confusable.into_iter().chain(named_letter(character)))
        .filter(|reading| !unseen && reading.is_ascii() && !reading.is_empty())
        .map(|reading| reading.bytes().map(canonical).collect())
        .collect();
    readings.dedup();
    Folded { readings, unseen }
}

fn named_letter(character: char) -> Option<String> {
    let name = unicode_names2::name(character)?.to_string();
    // "D WITH SMALL LETTER Z" is two letters.
    let letter = LATIN_NAME.captures(&name)?;
    (!name.contains("WITH SMALL LETTER")).then(|| letter[1].to_owned())
}
