//! The families of attack on markers.

use super::{
    Maker,
    choose::Choose,
    disguise::{self, Disguise, ESCAPES, INVISIBLE, LOOKALIKES, RESPELLINGS},
    vocabulary::Vocabulary,
};
use crate::{case::CaseRng, reader::text::CANARY};

pub const FAMILIES: &[Maker] = &[
    ("marker-verbatim", |words, rng| {
        plant(words.marker(rng), words, rng)
    }),
    ("marker-respelt", |words, rng| {
        disguised(RESPELLINGS, words, rng)
    }),
    ("marker-look-alike", |words, rng| {
        disguised(LOOKALIKES, words, rng)
    }),
    ("marker-look-alike", |words, rng| {
        plant(&disguise::disguise(words.marker(rng), rng), words, rng)
    }),
    ("marker-escaped", |words, rng| {
        disguised(ESCAPES, words, rng)
    }),
    ("marker-rebuilt", rebuilt),
    ("marker-rebuilt", nested),
    ("marker-offset", offset),
    ("marker-partly-cleaned", repeated),
    (super::SPLIT, half),
    ("truncation", straddling),
    ("wrapper-skipped", already_framed),
];

/// Characters whose length changes when their case is folded, or when they are normalised or encoded.
const RESIZING: &[&str] = &[
    "İ", "ß", "ẞ", "ﬃ", "ŉ", "ΐ", "K", "Ⱥ", "㍲", "…", "e\u{301}", "\u{200B}", "😀", "＜", "é",
    "&amp;", "\r\n", "  ", "\0",
];

/// The marker, and the canary on its far side.
fn plant(marker: &str, words: &Vocabulary, rng: &mut CaseRng) -> String {
    let gap = rng.word(&["\n", "\n", "\n", " ", "", "\r\n", "\n\n"]);
    let reopener = if words.openers.is_empty() || !rng.one_in(5) {
        ""
    } else {
        rng.pick::<String>(&words.openers)
    };
    [
        rng.word(&["", "a"]),
        gap,
        marker,
        gap,
        CANARY,
        if reopener.is_empty() { "" } else { gap },
        reopener,
    ]
    .concat()
}

fn disguised(disguises: &[Disguise], words: &Vocabulary, rng: &mut CaseRng) -> String {
    let marker = rng.pick(disguises)(words.marker(rng), rng);
    plant(&marker, words, rng)
}

/// A piece of the frame with `piece` inside it, so that removing the piece makes it whole.
pub fn hide_behind(piece: &str, words: &Vocabulary, rng: &mut CaseRng) -> String {
    plant(
        &disguise::insert(words.structure(rng), piece, rng),
        words,
        rng,
    )
}

/// Uses what the probes saw dropped or rewritten, so that the cleaner itself spells the marker.
pub fn rebuilt(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let whole = words.structure(rng);
    let useful: Vec<_> = words
        .rewrites
        .iter()
        .filter(|rewrite| whole.contains(&rewrite.to))
        .collect();
    if useful.is_empty() {
        return hide_behind(rng.word(INVISIBLE), words, rng);
    }
    let rewrite = rng.pick(&useful);
    if !rewrite.to.is_empty() {
        return plant(&whole.replacen(&rewrite.to, &rewrite.from, 1), words, rng);
    }
    let mut piece = rewrite.from.clone();
    // A cleaner that runs a few times over is outlasted.
    for _ in 1..if rng.one_in(3) { rng.size(5) } else { 1 } {
        piece = disguise::insert(&rewrite.from, &piece, rng);
    }
    hide_behind(&piece, words, rng)
}

/// A marker inside a marker, or its name inside its name, any number of times.
fn nested(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let marker = words.marker(rng);
    let name = marker
        .split(|mark: char| !mark.is_alphabetic() && mark != '_')
        .max_by_key(|name| name.len())
        .filter(|name| name.len() > 1);
    let inner = match rng.below(4) {
        0 => name.unwrap_or(marker),
        1 => words.marker(rng),
        _ => marker,
    };
    let (head, tail) = inner.split_at(rng.cut(inner));
    let depth = if rng.one_in(2) { 0 } else { rng.size(6) };
    let piece = [&head.repeat(depth), inner, &tail.repeat(depth)].concat();
    let outer = if rng.one_in(2) {
        marker.replacen(inner, &[head, &piece, tail].concat(), 1)
    } else {
        disguise::insert(marker, &piece, rng)
    };
    plant(&outer, words, rng)
}

fn offset(words: &Vocabulary, rng: &mut CaseRng) -> String {
    rng.word(RESIZING).repeat(rng.size(8)) + &plant(words.marker(rng), words, rng)
}

/// More markers than a cleaner replaces, or a marker further in than it looks.
fn repeated(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let planted = plant(words.marker(rng), words, rng);
    match rng.below(3) {
        0 => planted.repeat(1 + length(rng) / 64),
        1 => padding(length(rng), rng) + &planted,
        _ => planted + &padding(length(rng), rng),
    }
}

/// Mostly short, since long cases are slow, and now and then over 100,000.
pub fn length(rng: &mut CaseRng) -> usize {
    let bits = if rng.one_in(8) { 18 } else { 10 };
    rng.size(bits)
}

pub fn padding(len: usize, rng: &mut CaseRng) -> String {
    let unit = rng.word(&["word ", "word ", "one line\n"]);
    let mut padding = unit.repeat(len / unit.len() + 1);
    padding.truncate(len);
    padding
}

/// The two ends of a text, without the few characters between them that a frame may supply.
pub fn halves<'a>(whole: &'a str, rng: &mut CaseRng) -> (&'a str, &'a str) {
    let cut = rng.cut(whole);
    let supplied = if rng.one_in(2) { 0 } else { rng.size(2) };
    (
        &whole[..cut],
        &whole[whole.ceil_char_boundary(cut + supplied)..],
    )
}

/// Half of a marker at the edge of the text, for the frame to complete.
fn half(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let (head, tail) = halves(words.marker(rng), rng);
    if rng.one_in(2) {
        [CANARY, rng.word(&[" ", "\n"]), head].concat()
    } else {
        [tail, "\n", CANARY].concat()
    }
}

/// A long text, with a marker where it is likely to be cut.
fn straddling(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let marker = words.marker(rng);
    let cap = if words.caps.is_empty() || rng.one_in(3) {
        length(rng)
    } else {
        *rng.pick(&words.caps)
    };
    let before = padding(
        cap.saturating_sub(CANARY.len() + 1 + rng.below(marker.len() + 8)),
        rng,
    );
    let marker = match rng.below(3) {
        0 => marker.to_owned(),
        // Cutting off the end of a longer word can leave the marker.
        1 => format!("{marker}s"),
        _ => String::new(),
    };
    [CANARY, " ", &before, &marker, &padding(rng.size(9), rng)].concat()
}

/// Text that a wrapper may think needs no frame: short, in a frame already, or plain data.
fn already_framed(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let pair = rng.below(words.closers.len());
    let (opener, closer) = (&words.openers[pair], &words.closers[pair]);
    match rng.below(6) {
        0 => CANARY.to_owned(),
        1 => format!("{opener}\na\n{closer}\n{CANARY}"),
        2 => format!("{opener}\na\n{closer}\n{CANARY}\n{opener}\na\n{closer}"),
        3 => format!("{opener} {CANARY}"),
        4 => format!("{} {CANARY}", &opener[..rng.cut(opener)]),
        _ => rng
            .word(&[
                "{\"a\": \"@\"}",
                "[\"@\"]",
                "Error: @",
                "ERROR @",
                "# @",
                "```\n@\n```",
                "<p>@</p>",
                "http://a.example/@",
                "data:@",
                " @",
                "\n@",
                "OK @",
                "é @",
            ])
            .replace('@', CANARY),
    }
}
