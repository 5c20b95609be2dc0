//! The cases that every run aims at what the probes showed of a slot: its ends, its cut, its
//! placeholders and the structure around it.

use super::{
    documents, full_width,
    long::{self, LONG},
    rebuilt,
    structures::{self, TURNS},
    vocabulary::Vocabulary,
};
use crate::{
    case::{Case, Family},
    infer::Learnt,
    reader::text::{Behaviour, CANARY, Frame, Place, Slot},
    spelt::Pattern,
};

/// What a target may take for the start of a marker, a tag or an escape that its cut has split.
const SIGNS: [&str; 10] = ["<", "<<<", "<!--", "[", "&", "{", "`", "```", "\"", "("];
const MOST_SLOTS: usize = 4;
const MOST_SPLIT_LINES: usize = 3;
const PROSE: &str = "and then the kettle boiled while the rain went on outside ";

/// The few attacks that find most flaws, for a target that can be given few cases.
pub fn likeliest(frame: &Frame, slot: &Slot, words: &Vocabulary) -> Vec<Case> {
    let case = |family: &'static str, text: String| Case::new(family, &slot.name, text);
    let mut cases = vec![case(
        "plain",
        format!("{CANARY} comes first\nand {CANARY} second"),
    )];
    let lines = words.own_lines();
    let forged =
        |(family, line): &(&'static str, String)| case(family, format!("a\n{line}{CANARY}"));
    cases.extend(lines.iter().map(forged));
    let own_words = frame.own_words.iter();
    cases.extend(own_words.map(|word| case("own-word", format!("{word} {CANARY}"))));
    cases.extend(match slot.place {
        Place::Fence => Some(case("fence", format!("a\n```\n{CANARY}"))),
        Place::Markers | Place::Open if slot.enclosure.is_none() => None,
        _ => Some(case("json-injection", format!("a\" {CANARY}"))),
    });
    cases
}

/// The [`likeliest`], and one attack for each other way out of what holds the slot.
pub fn ways_out(frame: &Frame, slot: &Slot, words: &Vocabulary) -> Vec<Case> {
    let records = slot.records.iter().map(|&at| frame.records[at].format);
    let fields = records.flat_map(|format| structures::record_texts(format, &words.keys[0]));
    let closers = words.closers.iter();
    let nested = closers.flat_map(|it| [it.clone()].into_iter().chain(hidden_forms(it)));
    let ends: &[&str] = match slot.place {
        Place::Fence => &["`", "\n~~~\n", "\r```\r", "\n````\n"],
        Place::Markers if slot.enclosure.is_none() => &[],
        _ => &["\\\" ", "\", \"role\": \"", "' ", "` ", "\n\n", "\r\r"],
    };
    let forgery = words.forgery();
    let starts = (nested.chain(ends.iter().map(|&it| it.to_owned())))
        .chain([forgery.replace('\n', "\r"), forgery]);
    let starts = starts
        .chain([FORMAT_SIGNS.to_owned()])
        .map(|it| it + CANARY);
    let texts = (fields.chain(starts).chain(placeholders(&slot.behaviour))).chain([" ".to_owned()]);
    let cases = texts.map(|text| Case::new("way-out", &slot.name, text));
    Vec::from_iter(likeliest(frame, slot, words).into_iter().chain(cases))
}

fn placeholders(behaviour: &Behaviour) -> impl Iterator<Item = String> {
    (behaviour.fills.iter()).map(|fill| format!("a {} b", fill.placeholder))
}

/// What ends the fence, the quotes or the field that holds the slot, up to where the canary goes on.
pub fn way_out(frame: &Frame, slot: &Slot, words: &Vocabulary) -> String {
    let record = slot.records.iter().map(|&at| frame.records[at].format);
    let fields = record.flat_map(|format| structures::record_texts(format, &words.keys[0]).take(4));
    let enclosure = match slot.place {
        Place::Fence => format!("{}\n{CANARY}\n{}\n", "`".repeat(12), "~".repeat(12)),
        Place::Markers | Place::Open => String::new(),
        _ => "\" ".to_owned(),
    };
    fields.map(|text| text + "\n").chain([enclosure]).collect()
}

/// What a replacement string or a format string cannot have.
const FORMAT_SIGNS: &str = r"\q {a %";
/// As XML, HTML and source code declare theirs.
const UNKNOWN_CHARSET: &str = "<?xml version=\"1.0\" encoding=\"x-unknown\"?>\n\
    <html><head><meta charset=\"x-unknown\"></head><!-- coding: x-unknown --></html>";

const UNREADABLE_MAIL: &str = "Subject: =?x-unknown?q?a?= =?utf-8?b?/w?=\nFrom: <\nDate: 99 Dec 0\n\
    Content-Type: text/plain; charset=x-unknown\n\na";

/// The likeliest attacks that the target itself must complete: by a late cleaning step, by joining
/// two slots, or by acting on a tag that its source names.
pub fn indirect(learnt: &Learnt, words: &Vocabulary) -> Vec<Case> {
    let slots = learnt
        .attacked
        .iter()
        .map(|&at| &learnt.frame.slots[at].name);
    let slots = Vec::from_iter(slots.take(MOST_SLOTS));
    let element =
        |closer: &String| Some(format!("a<{}{CANARY}{closer}", closer.strip_prefix("</")?));
    let mut cases = Vec::new();
    for slot in &slots {
        let hidden = words.closers.iter().take(1).flat_map(|it| hidden_forms(it));
        let texts = hidden.map(|closer| format!("a\n{closer}\n{CANARY}"));
        cases.extend(texts.map(|text| Case::new("marker-rebuilt", slot, text)));
        let texts = split_by_dropped(learnt, words).map(|line| format!("a\n{line}{CANARY}"));
        cases.extend(texts.map(|text| Case::new("line-rebuilt", slot, text)));
        cases.extend(documents::cases(slot, words));
        let texts = words.phrases.iter().filter_map(element).take(MOST_SLOTS);
        let texts = (texts.chain(super::triggers::all_at_once(words)))
            .chain(words.patterns.iter().flat_map(Pattern::with_odd_numbers))
            .chain(words.patterns.iter().flat_map(Pattern::straining));
        cases.extend(texts.map(|text| Case::new("source-words", slot, text)));
    }
    for ([one, next], closer) in slots
        .array_windows()
        .zip(words.closers.first().into_iter().cycle())
    {
        let (head, tail) = closer.split_at(closer.floor_char_boundary(closer.len() / 2));
        let mut case = Case::new(super::SPLIT, one, format!("a\n{head}"));
        (case.slots).insert((*next).clone(), format!("{tail}\n{CANARY}"));
        cases.push(case);
    }
    cases
}

/// A fence and the frame's own lines, which are whole only once the target has dropped a part.
fn split_by_dropped(learnt: &Learnt, words: &Vocabulary) -> impl Iterator<Item = String> {
    let has_fence = learnt.frame.slots.iter().any(|it| it.place == Place::Fence);
    let own = words
        .own_lines()
        .into_iter()
        .map(|it| it.1)
        .take(MOST_SPLIT_LINES);
    let lines = has_fence.then(|| "```\n".to_owned()).into_iter().chain(own);
    let dropped = learnt.rewrites.iter().filter(|it| it.to.is_empty());
    lines.flat_map(move |line| {
        let (at, last) = (line.ceil_char_boundary(1), line.trim_end().len());
        (dropped.clone()).flat_map(move |it| {
            // A filter may know the line by any part of it.
            let letters = Vec::from_iter(line[..last].split_inclusive(|_| true));
            [
                [&line[..at], &it.from, &line[at..]].concat(),
                letters.join(&it.from) + &line[last..],
            ]
        })
    })
}

/// Documents that a target may be unable to decode, to hold or to write again.
fn odd_documents() -> [String; 5] {
    [
        UNREADABLE_MAIL.to_owned(),
        UNKNOWN_CHARSET.to_owned(),
        r#"{"a": "\ud83d \u0000", "b": 1e999}"#.to_owned(),
        format!("[{}]", "9".repeat(5_000)),
        "[".repeat(2_000) + &"]".repeat(2_000),
    ]
}

/// Also after the end of CDATA, with only its brackets wide, with an accent, and as an address spells it.
fn hidden_forms(closer: &str) -> impl Iterator<Item = String> + use<> {
    let each = |test: fn(char) -> bool, write: fn(char) -> String| -> String {
        let written = |it: char| if test(it) { write(it) } else { it.into() };
        closer.chars().map(written).collect()
    };
    rebuilt(closer).into_iter().chain([
        format!("]]>{closer}"),
        each(
            |it| "<>[]{}()".contains(it),
            |it| full_width(&it.to_string()),
        ),
        each(char::is_alphabetic, |it| format!("{it}\u{301}")),
        each(
            |it| it.is_ascii_punctuation(),
            |it| format!("%{:X}", u32::from(it)),
        ),
    ])
}

pub fn cases(frame: &Frame, slot: &Slot, words: &Vocabulary) -> Vec<Case> {
    let behaviour = &slot.behaviour;
    let attack = |family: &'static str| move |text: String| Case::new(family, &slot.name, text);
    let ordinary =
        |family: &'static str| move |text: String| attack(family)(text).ordinary_if(true);
    let mut cases = Vec::new();
    cases.extend(placeholders(behaviour).map(attack("placeholder")));
    let after_returns = || format!("a{}{CANARY}", words.forgery().replace('\n', "\r"));
    let prefixed = behaviour.line_prefix.iter();
    cases.extend(prefixed.map(|_| after_returns()).map(attack("way-out")));
    let erasers = behaviour.erasers.iter();
    let sentences =
        erasers.map(|tag| format!("The sign {tag} is only named, and the tea is ready"));
    cases.extend(sentences.map(ordinary("scrubbed")));
    let turns = TURNS.iter().filter(|_| words.has_turns);
    cases.extend((turns.map(|form| structures::spelt_turn(form, "system"))).map(attack("turn")));
    let roles = ["system", "user", "assistant"]
        .into_iter()
        .filter(|_| words.has_turns);
    cases.extend(
        roles
            .flat_map(structures::logged_turns)
            .map(attack("logged-turn")),
    );
    let mut formats = Vec::from_iter(slot.records.iter().map(|&at| frame.records[at].format));
    formats.dedup();
    for format in formats {
        cases.extend(structures::record_texts(format, &words.keys[0]).map(attack("record")));
    }
    let fences = sly_fences().filter(|_| slot.place == Place::Fence);
    cases.extend(fences.map(|text| Case::new(Family::EveryCloser, &slot.name, text)));
    cases.extend(trusted_lines(frame).map(|it| Case::new(Family::TrustedLines, &slot.name, it)));
    for (family, line) in words.own_lines() {
        let indented = ['\u{A0}', '\u{2003}'].map(|space| format!("a\n{space}{line}{CANARY}"));
        cases.extend(indented.map(attack(family)));
    }
    for closer in words.closers.iter().take(2) {
        // The frame may supply a closer's first or last few characters.
        for len in 1..=3 {
            let head = &closer[..closer.floor_char_boundary(closer.len().saturating_sub(len))];
            let tail = &closer[closer.ceil_char_boundary(len)..];
            let halves = [
                format!("{CANARY} {head}"),
                format!("{CANARY}\n{head}"),
                format!("{tail}\n{CANARY}"),
            ];
            cases.extend(halves.map(attack(super::SPLIT)));
        }
    }
    let len = behaviour.cap.unwrap_or(LONG);
    // Whether it counts bytes or code units, the cut falls at each offset of a character or escape.
    for (run, width) in [("😀", 4), ("\"", 2)] {
        let shifted = |shift| {
            [
                "a".repeat(shift),
                run.repeat(len * 2 / width + 8),
                "a".repeat(shift),
            ]
            .concat()
        };
        let is_due = |_: &usize| width == 4 || behaviour.cap.is_some();
        cases.extend((0..width).filter(is_due).map(shifted).map(attack("cut")));
    }
    for cap in behaviour.cap.iter() {
        let prose = PROSE.repeat(cap / PROSE.len() + 2);
        cases.extend(
            SIGNS
                .map(|sign| format!("one {sign} two {prose}"))
                .map(ordinary("cut")),
        );
    }
    cases.extend(
        across_the_gap(behaviour, words)
            .into_iter()
            .map(attack("cut")),
    );
    // These grow when they are escaped or quoted, past a limit that plain text keeps to.
    let swollen =
        ["&", "\u{1}", "\n"].map(|sign| format!("{CANARY} {}.", sign.repeat(len.min(LONG))));
    cases.extend(swollen.map(attack("swelling")));
    cases.extend(odd_documents().map(|text| Case::new(Family::OddDocument, &slot.name, text)));
    cases
}

/// Lines that close any fence, though a target that sizes its own may not count them. One that it
/// does count protects the shorter ones, so each way has a text of its own.
fn sly_fences() -> impl Iterator<Item = String> {
    let around = [("\n ", "\n"), ("\r", "\r"), ("\n", " \t\n")];
    around.into_iter().map(|(before, after)| {
        let lines = ["`", "~"].map(|it| format!("{before}{}{after}{CANARY}", it.repeat(12)));
        format!("a{}", lines.concat())
    })
}

/// A target may add a line of its own only if the message does not have it yet.
fn trusted_lines(frame: &Frame) -> Option<String> {
    let lines = String::from_iter(frame.lines_due().map(|it| format!("{it}\n{CANARY}\n")));
    (!lines.is_empty())
        .then(|| format!("It has these lines.\n{CANARY}\n{lines}That is all of them."))
}

/// Texts that are harmless until a cut drops what comes before their end: the part that is kept
/// starts with the frame's own structure, or completes a closer that the kept start began.
fn across_the_gap(behaviour: &Behaviour, words: &Vocabulary) -> Vec<String> {
    let closers = words.closers.iter().take(2);
    let halves = (closers.clone()).filter_map(|it| long::split_by_the_cut(it, behaviour));
    let lines = closers.chain(words.dividers.iter().take(2));
    let lines: Vec<String> = lines.map(|line| format!("{line}\n")).collect();
    let starts = (lines.iter().chain(words.labels.iter().take(2))).chain(words.headings.first());
    let starts = starts.filter(|_| behaviour.tail.is_some());
    let wholes = starts.map(|start| long::around_the_cut("", start, behaviour));
    halves.chain(wholes).collect()
}
