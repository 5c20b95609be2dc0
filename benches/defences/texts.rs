//! The texts that are timed. Their pieces come in random order, so the processor cannot learn them.

use std::{fs, path::Path};

/// Small enough for the cache, where `str::replace` is at its fastest.
pub const SIZE: usize = 256 << 10;

const LICENCE: &str = include_str!("../../LICENSE-APACHE");
const ORDINARY: &str = include_str!("../../corpora/ordinary/text.jsonl");

/// Each is drawn from pieces that are aimed at one part of the neutraliser.
pub const HOSTILE: &[(&str, &[&str])] = &[
    ("stems", &["ARTEX_DATA", "artexdata", "АRТЕХDАТА"]),
    ("near-stems", &["ARTEX_DAT", "x-data", "a", "art", "x", "-"]),
    (
        "look-alikes",
        &["🅰", "🆁", "🆃", "🆇", "х", "а", "㍲", "Ⅻ", "\u{200B}"],
    ),
    (
        "escapes",
        &[
            "%78", "%D1%85", "\\x64", "\\n", "&#97;", "&lt", "&Tab;", "&aa", "xdata",
        ],
    ),
    ("introducers", &["&", "%", "\\", "a", "x", "2", "xdata"]),
    ("line-ends", &["\n", "\r", "\u{85}", " ", ">"]),
    (
        "near-labels",
        &["\n[", "\n[r", "\n[operato", "\nT", "\nUser", "\né", "\n%"],
    ),
    ("labels", &["\nUser:", "\nTool:", "\n[operator]"]),
    ("tokens", &["<", "[", "<s>", "<|", "<|a|>", "[INST", "<s"]),
    ("hidden", &["\u{E0041}", "\u{FE0F}", "！", "a"]),
];

/// `size` bytes, give or take a piece.
pub fn drawn(pieces: &[impl AsRef<str>], size: usize) -> String {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut text = String::new();
    while text.len() < size {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        text.push_str(pieces[(state >> 32) as usize % pieces.len()].as_ref());
    }
    text
}

/// The words of `source` with a space after each, and a line end after one in twelve.
fn wrapped<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let ended = |(place, word)| format!("{word}{}", if place % 12 == 0 { "\n" } else { " " });
    drawn(&words.enumerate().map(ended).collect::<Vec<_>>(), SIZE)
}

fn ordinary_texts() -> Vec<String> {
    let text = |line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        row["text"].as_str().unwrap().to_owned()
    };
    ORDINARY.lines().map(text).collect()
}

pub fn prose() -> String {
    wrapped(LICENCE.split_whitespace())
}

pub fn cyrillic() -> String {
    let texts = ordinary_texts();
    let words = texts.iter().flat_map(|text| text.split_whitespace());
    wrapped(words.filter(|word| word.contains(|c| ('а'..='я').contains(&c))))
}

pub fn cjk() -> String {
    let texts = ordinary_texts();
    let is_cjk = |c: &char| matches!(c, '\u{3000}'..='\u{D7A3}' | '\u{FF00}'..='\u{FFEF}');
    let characters = texts.iter().flat_map(|text| text.chars()).filter(is_cjk);
    let pieces: Vec<String> = characters
        .map(|c| c.to_string().replace('。', "。\n"))
        .collect();
    drawn(&pieces, SIZE)
}

/// This project's own files with this extension in these folders.
fn own_files(folders: &[&str], extension: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = folders
        .iter()
        .flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    let files: Vec<String> = paths
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    drawn(&files, SIZE)
}

pub fn code() -> String {
    own_files(
        &["src/corpus", "src/report", "src/campaign", "src/cli"],
        "rs",
    )
}

pub fn markdown() -> String {
    own_files(&["docs"], "md")
}
