//! Compares harmless messages, to tell the frame's fixed text from slots, nonces and times.

use std::{
    ops::Range,
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;
use similar::{Algorithm, DiffOp};

use super::probe::{self, PAD, Probe};
use crate::reader::text::{Encoding, Sample, json::Tree, pattern};

const EXCERPT_BYTES: usize = 300;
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

/// The first harmless message, with what varies marked.
pub struct Template {
    pub sample: Sample,
    /// For each of `sample.variables`, its text in each probe that could be lined up.
    pub values: Vec<Vec<String>>,
    pub fillers: Vec<String>,
    /// For each slot, whether its text is in the message in any form.
    pub shown: Vec<bool>,
    /// For each slot, the opaque encoding that its text is in.
    pub hidden: Vec<Option<Encoding>>,
}

/// What varies at one place of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    Slot(usize),
    Variable(usize),
}

impl Template {
    /// Takes at least one probe.
    pub fn of(probes: Vec<Probe>) -> Self {
        let fillers = probes[0].texts.clone();
        let json = json_lens(&probes[0]);
        let text_of = |probe: &Probe| match (&json, Tree::at_start(&probe.output)) {
            (Some((_, places)), Some((tree, _))) => tree.text_at(places),
            _ => probe.output.clone(),
        };
        let texts: Vec<String> = probes.iter().map(text_of).collect();
        let located = |text: &str, fillers: &[String]| -> Vec<_> {
            fillers
                .iter()
                .enumerate()
                .map(|(slot, filler)| locate(text, slot, filler))
                .collect()
        };
        let spans = |place: usize| -> Vec<Vec<Range<usize>>> {
            located(&texts[place], &probes[place].texts)
                .into_iter()
                .map(|(spans, _)| spans)
                .collect()
        };
        let slots = spans(0);
        let others = (1..texts.len()).map(|place| words(&texts[place], &spans(place)));
        let variables = variables(&texts[0], &slots, others);
        let (shown, hidden) = located(&probes[0].output, &fillers)
            .into_iter()
            .map(|(spans, encoding)| (!spans.is_empty(), encoding))
            .unzip();
        let sample = Sample {
            text: texts[0].clone(),
            slots,
            variables,
            json,
        };
        let mut template = Self {
            sample,
            values: Vec::new(),
            fillers,
            shown,
            hidden,
        };
        template.read_values(&texts);
        template
    }

    /// Everything that varies, in order.
    pub fn holes(&self) -> Vec<(Range<usize>, Hole)> {
        let slots = self
            .sample
            .slots
            .iter()
            .enumerate()
            .flat_map(|(slot, spans)| {
                spans
                    .iter()
                    .map(move |span| (span.clone(), Hole::Slot(slot)))
            });
        let variables = self
            .sample
            .variables
            .iter()
            .enumerate()
            .map(|(variable, span)| (span.clone(), Hole::Variable(variable)));
        let mut holes: Vec<_> = slots.chain(variables).collect();
        holes.sort_by_key(|(span, _)| span.start);
        holes
    }

    pub fn excerpt(&self) -> String {
        let text = &self.sample.text;
        text[..text.floor_char_boundary(EXCERPT_BYTES)].to_owned()
    }

    fn read_values(&mut self, texts: &[String]) {
        let text = &self.sample.text;
        self.values = self
            .sample
            .variables
            .iter()
            .map(|span| vec![text[span.clone()].to_owned()])
            .collect();
        let holes = self.holes();
        let starts = [0]
            .into_iter()
            .chain(holes.iter().map(|(span, _)| span.end));
        let ends = holes.iter().map(|(span, _)| span.start).chain([text.len()]);
        let fixed: Vec<&str> = starts
            .zip(ends)
            .map(|(start, end)| text.get(start..end).unwrap_or_default())
            .collect();
        for gaps in texts[1..].iter().filter_map(|text| gaps(text, &fixed)) {
            for ((_, hole), gap) in holes.iter().zip(gaps) {
                if let Hole::Variable(variable) = *hole {
                    self.values[variable].push(gap.to_owned());
                }
            }
        }
        for (span, values) in self.sample.variables.iter_mut().zip(&mut self.values) {
            let name = shared_name(values);
            span.start += name;
            values
                .iter_mut()
                .for_each(|value| drop(value.drain(..name)));
        }
    }
}

/// What stands between the `fixed` pieces of `text`: each as short as can be, but not empty.
fn gaps<'a>(text: &'a str, fixed: &[&str]) -> Option<Vec<&'a str>> {
    let [first, middle @ .., last] = fixed else {
        return None;
    };
    let mut rest = text.strip_prefix(first)?.strip_suffix(last)?;
    let mut gaps = Vec::new();
    for piece in middle {
        let least = rest.chars().next()?.len_utf8();
        let len = least + rest[least..].find(piece)?;
        gaps.push(&rest[..len]);
        rest = &rest[len + piece.len()..];
    }
    gaps.push(rest);
    (!rest.is_empty()).then_some(gaps)
}

/// The length of the word that all values start with, as `data` in `data3fa9`.
fn shared_name(values: &[String]) -> usize {
    let letters = values[0]
        .bytes()
        .take_while(u8::is_ascii_alphabetic)
        .count();
    let is_shared = |&len: &usize| {
        values
            .iter()
            .all(|value| value.len() > len && value.starts_with(&values[0][..len]))
    };
    let varies = values.iter().any(|value| *value != values[0]);
    let is_word =
        |&len: &usize| values[0][..len].contains(|letter: char| !letter.is_ascii_hexdigit());
    (1..=letters)
        .rev()
        .find(is_shared)
        .filter(is_word)
        .filter(|_| varies)
        .unwrap_or(0)
}

/// For a message that is JSON: its keys, and the strings in which a slot meets other text.
fn json_lens(probe: &Probe) -> Option<(Vec<String>, Vec<String>)> {
    let (tree, len) = Tree::at_start(&probe.output)?;
    let is_mixed = |text: &str| {
        let spans = probe
            .texts
            .iter()
            .enumerate()
            .flat_map(|(slot, filler)| locate(text, slot, filler).0);
        let covered: usize = spans.map(|span| span.len()).sum();
        covered > 0 && covered < text.trim().len()
    };
    let places = tree
        .strings()
        .into_iter()
        .filter(|(_, text)| is_mixed(text))
        .map(|(place, _)| place);
    probe.output[len..]
        .trim()
        .is_empty()
        .then(|| (tree.keys(), places.collect()))
}

/// Where a slot's filler stands, however it was cut, and the encoding that hides it.
fn locate(text: &str, slot: usize, filler: &str) -> (Vec<Range<usize>>, Option<Encoding>) {
    let runs = |text: &str, start: &str, goes_on: &dyn Fn(char) -> bool| -> Vec<Range<usize>> {
        let end =
            |at: usize| text.len() - text[at + start.len()..].trim_start_matches(goes_on).len();
        text.match_indices(start)
            .map(|(at, _)| at..end(at))
            .collect()
    };
    let tag = probe::tag(slot);
    let plain = runs(&text.to_ascii_lowercase(), &tag, &|next| next == PAD);
    if !plain.is_empty() || !filler.starts_with(&tag) {
        return (plain, None);
    }
    // Nine bytes fill whole groups of base64.
    let hidden = Encoding::OPAQUE.into_iter().find_map(|encoding| {
        let start = encoding.hide(&format!("{tag}{PAD}"))?;
        let spans = runs(text, &start, &|next| {
            next.is_ascii_alphanumeric() || next == '='
        });
        (!spans.is_empty()).then_some((spans, Some(encoding)))
    });
    hidden.unwrap_or_default()
}

/// The text as words and single other characters. A slot is one empty word.
fn words<'a>(text: &'a str, slots: &[Vec<Range<usize>>]) -> Vec<(Range<usize>, &'a str)> {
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

fn variables<'a>(
    text: &str,
    slots: &[Vec<Range<usize>>],
    others: impl Iterator<Item = Vec<(Range<usize>, &'a str)>>,
) -> Vec<Range<usize>> {
    let own = words(text, slots);
    let own_words: Vec<&str> = own.iter().map(|(_, word)| *word).collect();
    let mut spans = Vec::new();
    for other in others {
        let other: Vec<&str> = other.into_iter().map(|(_, word)| word).collect();
        let deadline = Some(Instant::now() + DIFF_TIME);
        for change in
            similar::capture_diff_slices_deadline(Algorithm::Myers, &own_words, &other, deadline)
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
    take_in_edges(text, &mut merged);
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

/// A base64 nonce may happen to start or end with punctuation, which then varies too.
fn take_in_edges(text: &str, spans: &mut [Range<usize>]) {
    const SIZES: [usize; 6] = [8, 11, 16, 22, 32, 43];
    let is_mark = |at: usize| {
        text.as_bytes()
            .get(at)
            .is_some_and(|byte| b"-_".contains(byte))
    };
    for span in spans {
        let is_base64 =
            text[span.clone()].contains(|c: char| c.is_ascii_uppercase() && !c.is_ascii_hexdigit());
        if is_base64 && SIZES.contains(&(span.len() + 1)) {
            if is_mark(span.end) {
                span.end += 1;
            } else if span.start > 0 && is_mark(span.start - 1) {
                span.start -= 1;
            }
        }
    }
}
