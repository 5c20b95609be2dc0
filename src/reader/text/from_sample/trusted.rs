//! Picks the trusted words of a harmless message that every other message must keep.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem::Finder;
use regex::Regex;

use crate::reader::text::{
    Sample,
    frame::TrustedLine,
    markdown::{self, Block, BlockKind},
    markers::{self, Mark},
    pattern,
};

/// Each costs a search of every message.
const WATCHED_SLOTS: usize = 6;
const TELLING_LETTERS: usize = 8;

/// What a target says of harmless text only because it cannot parse that, or finds nothing in it.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:not valid|invalid|malformed|(?:not be|not|cannot|unable to|failed to) (?:parse|decode)d?",
        r"|(?:syntax|parse|parsing|decoding) error|(?:no|not|bad) (?:JSON|XML|YAML|TOML|CSV))\b",
        r"|^\W*no(?:thing)?\b.*\b(?:found|marked|detected|present|available)\W*$",
    ))
});

/// A name of two words at most, or a few words that start by saying that something is not there.
static ABSENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:\w+(?:\W+\w+)?|(?:no|none|not|un\w+|empty|missing|without)(?:\W+\w+){0,4})\W*$",
    )
});

/// Whether the line is all that a frame holds, of a kind that elsewhere holds a slot, and stands for a
/// part that harmless text lacks, such as a title.
fn is_placeholder(sample: &Sample, marks: &[Mark], line: &Range<usize>) -> bool {
    let has_slot = |frame: &Range<usize>| {
        sample
            .slots
            .iter()
            .flatten()
            .any(|it| frame.contains(&it.start))
    };
    let next = marks.partition_point(|mark| mark.span.start < line.start);
    let Some([opener, closer]) = marks.get(next.saturating_sub(1)..=next) else {
        return false;
    };
    (!opener.key.closes && closer.key.closes && !has_slot(line))
        && (sample.text.get(opener.span.end..closer.span.start))
            .is_some_and(|it| !it.trim().contains('\n') && ABSENCE.is_match(it))
        && markers::frames(marks, closer.key.pair).iter().any(has_slot)
}

pub fn lines(sample: &Sample, marks: &[Mark]) -> Vec<TrustedLine> {
    let trusted = |text: &str, indentation, may_go, slots| TrustedLine {
        text: text.to_owned(),
        finder: Finder::new(text).into_owned(),
        indentation,
        may_go,
        slots,
    };
    let mut lines: Vec<TrustedLine> = (sample.lines())
        .filter_map(|line| {
            let fixed = sample.fixed_from(line.start);
            let text = Some(fixed.trim()).filter(|text| !text.is_empty())?;
            let indentation = fixed.len() - fixed.trim_start().len();
            let is_first = sample.text.find(text) == Some(line.start + indentation);
            let may_go = text.matches(char::is_alphabetic).count() < TELLING_LETTERS
                || text.contains(|it: char| it.is_ascii_digit() || it == '`' || it == '~')
                || COMPLAINT.is_match(text)
                || marks.iter().any(|mark| line.contains(&mark.span.start))
                || is_placeholder(sample, marks, &line);
            let slots = (0..sample.slots.len())
                .filter(|&slot| sample.slots[slot].iter().any(|it| line.contains(&it.start)));
            let indentation = is_first.then_some(indentation);
            Some(trusted(text, indentation, may_go, slots.collect()))
        })
        .collect();
    for (slot, spans) in sample.slots.iter().enumerate().take(WATCHED_SLOTS) {
        let texts = spans.first().map(|span| &sample.text[span.clone()]);
        lines.extend(texts.map(|text| trusted(text, None, false, vec![slot])));
    }
    lines
}

/// The last words of the frame, if they come after every slot and outside code and HTML.
pub fn ending(sample: &Sample, masked: &str, blocks: &[Block]) -> Option<String> {
    let end = sample.text.trim_end().len();
    let last_line = sample.fixed_before(end).lines().next_back()?.trim_start();
    let start = end - last_line.len();
    let lies_in = |kind| markdown::lies_in(blocks, kind, start);
    let is_code = lies_in(BlockKind::Fence) || lies_in(BlockKind::Html);
    let is_text = masked.get(start..end) == Some(last_line) && !is_code;
    (is_text && last_line.contains(char::is_alphabetic)).then(|| last_line.to_owned())
}
