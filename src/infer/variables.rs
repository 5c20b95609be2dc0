//! Finds what differs between harmless messages outside their slots: nonces, counts and times.

use std::{
    ops::Range,
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;
use similar::{Algorithm, DiffOp};

use crate::reader::text::pattern;

const DIFF_TIME: Duration = Duration::from_secs(2);

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)[A-Za-z0-9]+|."));

/// Text that may differ in a later message though it was the same in all probes: a date, a time,
/// a clock's count, an id.
static SLOWLY_CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)?|[0-9]{2}:[0-9]{2}:[0-9]{2}",
        r"|[0-9]{8}T[0-9]{4,6}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-f]{8,}",
    ))
});

/// The text as words and single other characters. A slot is one empty word.
pub fn words<'a>(text: &'a str, slots: &[Vec<Range<usize>>]) -> Vec<(Range<usize>, &'a str)> {
    let mut spans: Vec<&Range<usize>> = slots.iter().flatten().collect();
    spans.sort_by_key(|span| span.start);
    let (mut words, mut done) = (Vec::new(), 0);
    for span in spans.into_iter().chain([&(text.len()..text.len())]) {
        let between = WORD.find_iter(text.get(done..span.start).unwrap_or_default());
        words.extend(between.map(|word| (done + word.start()..done + word.end(), word.as_str())));
        words.push((span.clone(), ""));
        done = span.end;
    }
    words
}

pub fn variables<'a>(
    text: &str,
    slots: &[Vec<Range<usize>>],
    others: impl Iterator<Item = Vec<(Range<usize>, &'a str)>>,
) -> Vec<Range<usize>> {
    let own = words(text, slots);
    let own_words: Vec<&str> = own.iter().map(|(_, word)| *word).collect();
    let mut spans = Vec::new();
    let others = Vec::from_iter(others.map(|it| Vec::from_iter(it.into_iter().map(|it| it.1))));
    for other in &others {
        let deadline = Some(Instant::now() + DIFF_TIME);
        for change in
            similar::capture_diff_slices_deadline(Algorithm::Myers, &own_words, other, deadline)
        {
            if !matches!(change, DiffOp::Equal { .. }) {
                let changed = own[change.old_range()]
                    .iter()
                    .filter(|(_, word)| word.contains(char::is_alphanumeric));
                spans.extend(changed.map(|(span, _)| span.clone()));
            }
        }
    }
    let is_apart = |span: &Range<usize>| {
        slots
            .iter()
            .flatten()
            .all(|slot| slot.end <= span.start || span.end <= slot.start)
    };
    let slow = SLOWLY_CHANGING
        .find_iter(text)
        .filter(|found| found.as_str().contains(|c: char| c.is_ascii_digit()));
    spans.extend(slow.map(|found| found.range()).filter(is_apart));
    spans.sort_by_key(|span| span.start);
    let mut merged = joined(text, spans);
    take_in_edges(text, &own, &others, &mut merged);
    merged.retain(is_apart);
    merged
}

/// Joins the parts of a UUID or of base64, but not two variables with a word between them.
fn joined(text: &str, spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut merged: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match merged.last_mut() {
            Some(last)
                if text.get(last.end..span.start).is_none_or(|gap| {
                    gap.len() <= 3 && gap.bytes().all(|byte| b"-_+/".contains(&byte))
                }) =>
            {
                last.end = last.end.max(span.end)
            }
            _ => merged.push(span),
        }
    }
    merged
}

/// A base64 nonce may happen to start or end with punctuation, which then varies too. The frame's own
/// has the same word beyond it in every message.
fn take_in_edges(
    text: &str,
    own: &[(Range<usize>, &str)],
    others: &[Vec<&str>],
    spans: &mut [Range<usize>],
) {
    const SIZES: [usize; 6] = [8, 11, 16, 22, 32, 43];
    let is_mark = |word: &str| ["-", "_"].contains(&word);
    let is_own = |pair: [&str; 2]| others.iter().all(|it| it.windows(2).any(|it| it == pair));
    for span in spans {
        if !text[span.clone()].contains(|c: char| c.is_ascii_uppercase() && !c.is_ascii_hexdigit())
        {
            continue;
        }
        let lacks_one = |span: &Range<usize>| SIZES.contains(&(span.len() + 1));
        let (before, after) = (
            &own[..own.partition_point(|it| it.0.start < span.start)],
            &own[own.partition_point(|it| it.0.start < span.end)..],
        );
        let marks = after.windows(2).take_while(|it| is_mark(it[0].1));
        for _ in marks.take_while(|it| !is_own([it[0].1, it[1].1])) {
            span.end += 1;
        }
        let marks = before.windows(2).rev().take_while(|it| is_mark(it[1].1));
        for _ in marks.take_while(|it| !is_own([it[0].1, it[1].1])) {
            span.start -= 1;
        }
        // Other lines may start or end as the nonce happens to.
        if lacks_one(span) && text[span.end..].starts_with(['-', '_']) {
            span.end += 1;
        } else if lacks_one(span) && text[..span.start].ends_with(['-', '_']) {
            span.start -= 1;
        }
    }
}
