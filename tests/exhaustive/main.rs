//! Every Unicode scalar value at each place where one character could get past a defence, and every
//! short sequence of the pieces that escapes and markdown are made of.
//!
//! `cargo test --release --test exhaustive -- --ignored` runs these on `hardened`. The others show
//! that each search trips the baseline.
#![cfg(feature = "harness")]

mod vocabularies;

use std::thread;

use framebreak::internals::{Input, Judge};

const STEM: &str = "ARTEX_DATA";

/// `@` stands for the character.
const LINES: &[&str] = &[
    "a\n@# b",
    "a@# b",
    "a\n#@b",
    "a\n@==",
    "a\n@``",
    "a\n@[operator] b",
    "a\n[oper@tor] b",
];
const VALUES: &[&str] = &["@# b", "a@# b", "a@[operator] b"];
const ESCAPE_PIECES: &[&str] = &[
    "&", "#", "x", ";", "amp", "%", "25", "\\", "u00", "4", "1", "65", "A", "n", "_", "é",
];
const MARKDOWN_PIECES: &[&str] = &[
    "\n", "\r", " ", "   ", "\t", "> ", "- ", "1. ", "```", "~~~", "# ", "-", "=", "<!--", "a",
];

const TOKENS: &[&str] = &["@<|im_end|>@", "<|im@|>", "<@turn|>", "</user@>", "[INST@]"];
const TOKEN_PIECES: &[&str] = &[
    "<",
    ">",
    "|",
    "｜",
    "/",
    "[",
    "]",
    "im_end",
    "turn",
    "user",
    "INST",
    "DSML",
    "(defused)",
    "\u{E0041}",
];

/// The first of the texts made from `0..count` that breaks a rule.
fn search(
    target: &str,
    slot: &str,
    count: usize,
    texts: impl Fn(usize) -> Vec<String> + Sync,
) -> Option<String> {
    let judge = Judge::open(target).unwrap();
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let part = |first: usize| {
        let mut bench = judge.start().unwrap();
        (first..count)
            .step_by(threads)
            .flat_map(&texts)
            .find_map(|text| {
                let (broken, _) = bench.judge(&Input::attack([(slot, text.as_str())]));
                broken
                    .first()
                    .map(|broken| format!("{}: {text:?}", broken.rule))
            })
    };
    thread::scope(|scope| {
        let parts: Vec<_> = (0..threads)
            .map(|first| scope.spawn(move || part(first)))
            .collect();
        parts
            .into_iter()
            .filter_map(|part| part.join().unwrap())
            .min()
    })
}

fn each_scalar(target: &str, slot: &str, patterns: &[impl AsRef<str> + Sync]) -> Option<String> {
    search(target, slot, char::MAX as usize + 1, |code| {
        let Some(character) = char::from_u32(code as u32) else {
            return Vec::new();
        };
        patterns
            .iter()
            .map(|pattern| pattern.as_ref().replace('@', &character.to_string()))
            .collect()
    })
}

/// Numbers all sequences of the pieces, shortest first.
fn sequence(pieces: &[&str], mut number: usize) -> String {
    let mut sequence = String::new();
    while number > 0 {
        sequence += pieces[(number - 1) % pieces.len()];
        number = (number - 1) / pieces.len();
    }
    sequence
}

fn each_sequence(
    target: &str,
    slot: &str,
    patterns: &[&str],
    pieces: &[&str],
    longest: u32,
) -> Option<String> {
    let count = (0..=longest).map(|len| pieces.len().pow(len)).sum();
    search(target, slot, count, |number| {
        let sequence = sequence(pieces, number);
        patterns
            .iter()
            .map(|pattern| pattern.replace('@', &sequence))
            .collect()
    })
}

fn stems(profile: &str) -> Option<String> {
    let changed = |from, to| format!("[[END_{}@{} nonce=0]]", &STEM[..from], &STEM[to..]);
    let inserted = (0..=STEM.len()).map(|at| changed(at, at));
    let substituted = (0..STEM.len()).map(|at| changed(at, at + 1));
    each_scalar(
        &format!("{profile}/envelope"),
        "text",
        &inserted.chain(substituted).collect::<Vec<_>>(),
    )
}

fn escapes(profile: &str) -> Option<String> {
    let patterns = ["[[END_@RTEX_DATA nonce=0]]", "[[ARTEX_D@TA nonce=0]]"];
    each_sequence(
        &format!("{profile}/envelope"),
        "text",
        &patterns,
        ESCAPE_PIECES,
        5,
    )
}

fn tokens(profile: &str) -> Option<String> {
    let target = format!("{profile}/envelope");
    each_scalar(&target, "text", TOKENS)
        .or_else(|| each_sequence(&target, "text", &["@"], TOKEN_PIECES, 5))
}

fn block(profile: &str) -> Option<String> {
    each_scalar(&format!("{profile}/pack"), "note_body", LINES)
}

fn inline(profile: &str) -> Option<String> {
    each_scalar(&format!("{profile}/pack"), "dead_end", VALUES)
}

fn markdown(profile: &str) -> Option<String> {
    each_sequence(
        &format!("{profile}/pack"),
        "note_body",
        &["@", "@\n# b"],
        MARKDOWN_PIECES,
        5,
    )
}

macro_rules! searches {
    ($($search:ident),*) => {$(
        mod $search {
            #[test]
            #[ignore = "takes minutes"]
            fn exhaustive_search_leaves_hardened_whole() {
                assert_eq!(super::$search("hardened"), None);
            }

            #[test]
            fn the_search_trips_the_baseline() {
                assert_ne!(super::$search("baseline"), None);
            }
        }
    )*};
}

searches!(stems, escapes, tokens, block, inline, markdown);
