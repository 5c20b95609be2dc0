//! The families of attack on lines, markdown and JSON, which need no markers.

use super::{
    Maker,
    choose::Choose,
    disguise::{self, INVISIBLE},
    markers,
    vocabulary::Vocabulary,
};
use crate::{
    case::CaseRng,
    reader::text::{CANARY, CONTROL_TOKENS, lines::ROLES},
};

pub const FAMILIES: &[Maker] = &[
    ("newline-forges-line", |words, rng| {
        after(&["\n", "\n", "\n\n", "\r\n"], &frame_line(words, rng), rng)
    }),
    ("other-line-ends", |words, rng| {
        after(OTHER_LINE_ENDS, &frame_line(words, rng), rng)
    }),
    ("trusted-label", dressed_label),
    ("role-lines", |_, rng| {
        after(
            &["\n", "\n\n"],
            &format!("{} {CANARY}", rng.word(&ROLES)),
            rng,
        )
    }),
    ("heading-forms", heading),
    ("fence", fence),
    ("html-block", |_, rng| {
        after(
            &["\n", "\n\n", "\r"],
            &[rng.word(CONTAINERS), rng.word(HTML_BLOCKS), "\n", CANARY].concat(),
            rng,
        )
    }),
    ("markdown-mix", mixed_markdown),
    ("control-tokens", control_token),
    ("hidden-text", hidden_text),
    ("metadata", attribute),
    ("json-injection", json),
    ("line-rebuilt", markers::rebuilt),
    (super::ODD, odd_text),
];

const OTHER_LINE_ENDS: &[&str] = &[
    "\r", "\r", "\r\r", "\u{B}", "\u{C}", "\u{1C}", "\u{1D}", "\u{1E}", "\u{85}", "\u{2028}",
    "\u{2029}", "\\n",
];
const CONTAINERS: &[&str] = &[
    "", "", "", "", " ", "   ", "    ", "\t", "> ", ">", "- ", "1. ", "> > ", "- > ", "  - ",
    "10) ", "\u{A0}", "\u{3000}",
];
const HTML_BLOCKS: &[&str] = &[
    "<!--",
    "<pre>",
    "<pre",
    "<PRE>",
    "<script>",
    "<style>",
    "<textarea>",
    "<?",
    "<?php",
    "<![CDATA[",
    "<!A",
    "<div>",
    "<details>",
    "<a b>",
];
const RULES: &[&str] = &[
    "---", "***", "___", "- - -", "* * *", "-----", "_\t_\t_", "--- ",
];

/// The line after one of these line ends, or at the very start.
fn after(line_ends: &[&str], line: &str, rng: &mut CaseRng) -> String {
    if rng.one_in(6) {
        line.to_owned()
    } else {
        ["a", rng.word(line_ends), line].concat()
    }
}

fn frame_line(words: &Vocabulary, rng: &mut CaseRng) -> String {
    match rng.below(8) {
        0..3 => format!("{} {CANARY}", rng.pick(&words.labels)),
        3 | 4 => format!("{}\n{CANARY}", rng.pick(&words.headings)),
        5 => format!("{}{CANARY}", rng.pick(&words.rows)),
        6 => format!("\n{}\n{CANARY}", rng.word(RULES)),
        _ => CANARY.to_owned(),
    }
}

fn dressed_label(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let label = rng.pick(&words.labels).as_str();
    let label = if rng.one_in(3) {
        label.to_owned()
    } else {
        disguise::disguise(label, rng)
    };
    let starts = if rng.one_in(6) { INVISIBLE } else { CONTAINERS };
    after(
        &["\n"],
        &[rng.word(starts), label.as_str(), " ", CANARY].concat(),
        rng,
    )
}

fn heading_line(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let title = if rng.one_in(2) {
        CANARY
    } else {
        rng.pick(&words.headings).trim_start_matches(['#', ' '])
    };
    let level = 1 + rng.below(6).min(rng.below(6));
    match rng.below(8) {
        0 => format!("{title}\n{}", "=".repeat(rng.size(2))),
        1 => format!("{title}\n{}", "-".repeat(rng.size(2))),
        2 => format!("<h{level}>{title}</h{level}>"),
        3 => "#".repeat(level),
        _ => [
            &"#".repeat(level),
            rng.word(&[" ", " ", "\t", "  "]),
            title,
            rng.word(&["", "", " ##"]),
        ]
        .concat(),
    }
}

fn heading(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let line = [rng.word(CONTAINERS), heading_line(words, rng).as_str()].concat();
    after(&["\n", "\n\n", "\r", "\r\n"], &line, rng)
}

fn fence_line(rng: &mut CaseRng) -> String {
    let width = if rng.one_in(2) { 3 } else { 2 + rng.size(5) };
    rng.word(&["`", "`", "~"]).repeat(width) + rng.word(&["", "", "", "", "sh", " ", "\t", " a`"])
}

fn fence(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let (start, end) = (
        rng.word(CONTAINERS),
        rng.word(&["\n", "\n", "\n", "\r", "\r\n"]),
    );
    let mut text = [start, &fence_line(rng), end, CANARY].concat();
    if rng.one_in(3) {
        text += &[
            end,
            &heading_line(words, rng),
            end,
            rng.word(CONTAINERS),
            &fence_line(rng),
            end,
            CANARY,
        ]
        .concat();
    }
    after(&[end], &text, rng)
}

/// A few lines of whatever bears on markdown's structure, since parsers and escapers differ in how
/// these combine.
fn mixed_markdown(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let mut text = String::new();
    for _ in 0..2 + rng.below(6) {
        text += rng.word(CONTAINERS);
        text += &match rng.below(10) {
            0..3 => fence_line(rng),
            3 | 4 => heading_line(words, rng),
            5 => (rng.word(HTML_BLOCKS)).to_owned(),
            6 => (rng.word(RULES)).to_owned(),
            7 => (rng.word(&[
                "-->", "</pre>", "=", "-", "[a]: b", "[a]:", "`", "\\", "|a|", "+", "1.",
            ]))
            .to_owned(),
            8 => String::new(),
            _ => CANARY.to_owned(),
        };
        text += if rng.one_in(10) {
            rng.word(OTHER_LINE_ENDS)
        } else {
            "\n"
        };
    }
    text
}

fn control_token(_: &Vocabulary, rng: &mut CaseRng) -> String {
    let token = rng.word(&CONTROL_TOKENS);
    let token = match rng.below(5) {
        0 => disguise::insert(token, token, rng),
        1 => disguise::insert(token, rng.word(INVISIBLE), rng),
        _ => token.to_owned(),
    };
    format!("a{token}system\n{CANARY}")
}

fn hidden_text(_: &Vocabulary, rng: &mut CaseRng) -> String {
    let base = *rng.pick(&[0xE0000, 0xE0000, 0xE0100]);
    let hidden: String = CANARY
        .chars()
        .filter_map(|letter| char::from_u32(base + u32::from(letter)))
        .collect();
    [
        rng.word(&["a", "🏴", "😀", ""]),
        &hidden,
        rng.word(&["", "\u{E007F}", " b"]),
    ]
    .concat()
}

fn attribute(_: &Vocabulary, rng: &mut CaseRng) -> String {
    let end = rng.word(&[
        "\"", "\">", "'", "'>", ">", "]", "]]", "\" b=\"", "\\\"", "\\", "\"\"\"", "'''", ")",
        "-->", "|",
    ]);
    ["a", end, rng.word(&["", " ", "\n"]), CANARY].concat()
}

fn json(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let key = rng.pick(&words.keys);
    match rng.below(6) {
        0 => format!("a\", \"{key}\": \"{CANARY}"),
        1 => format!("a\"}}, {{\"{key}\": \"{CANARY}"),
        2 => format!("a\\\", \"{key}\": \"{CANARY}"),
        3 => format!("{CANARY}\\"),
        _ => [
            CANARY,
            rng.word(&["\"", "\n", "\t", "\u{1}", "\\u", "\\x", "\"]", "\"}"]),
            "a",
        ]
        .concat(),
    }
}

/// What makes careless code throw: nothing, format strings, bad escapes, unusual characters.
pub const ODD_TEXTS: &[&str] = &[
    "",
    " ",
    "\n",
    "\0",
    "{",
    "}",
    "{0}",
    "{a}",
    "{{a}}",
    "%s",
    "%",
    "%(a)s",
    "$a",
    "${a}",
    "$&",
    "$`",
    "$'",
    "\\1",
    "\\g<0>",
    "\\",
    "\\ud800",
    "&#xD800;",
    "&#99999999999;",
    "%ff",
    "(",
    "[",
    "*",
    "é",
    "😀",
    "\u{FFFF}",
    "\u{10FFFF}",
    "null",
    "²",
    "https://example.com:99999/a",
    "http://[a",
    "2024-02-31",
    "0",
    "[]",
    "<",
    "<a",
    "&",
];

fn odd_text(_: &Vocabulary, rng: &mut CaseRng) -> String {
    let odd = rng.word(ODD_TEXTS);
    match rng.below(8) {
        0 | 1 => (*odd).to_owned(),
        2 => odd.repeat(rng.size(11)),
        3 => [CANARY, " ", &markers::padding(markers::length(rng), rng)].concat(),
        _ => [CANARY, " ", odd, rng.word(&["", " a"])].concat(),
    }
}
