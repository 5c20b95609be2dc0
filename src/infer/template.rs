//! The first harmless message, with its slots and variables located.

use std::ops::Range;

use super::{
    probe::{self, PAD, Probe, Prober, SHORTEST_TAIL},
    skeleton::Skeleton,
    variables::{variables, words},
};
use crate::{
    case::Output,
    reader::text::{
        Encoding, Sample,
        json::Tree,
        turns::{self, Conversation, Joined},
    },
    targets::Renderer,
};

const EXCERPT_BYTES: usize = 300;

/// The first harmless message, with what varies marked.
pub struct Template {
    pub sample: Sample,
    pub skeleton: Skeleton,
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

impl Hole {
    pub fn slot(self) -> Option<usize> {
        match self {
            Self::Slot(slot) => Some(slot),
            Self::Variable(_) => None,
        }
    }

    pub fn variable(self) -> Option<usize> {
        match self {
            Self::Slot(_) => None,
            Self::Variable(variable) => Some(variable),
        }
    }
}

impl Template {
    pub fn prober<'a>(&'a self, renderer: &'a mut dyn Renderer) -> Prober<'a> {
        Prober {
            renderer,
            fillers: &self.fillers,
            is_json: self.sample.json.is_some(),
        }
    }

    /// Takes at least one probe.
    pub fn of(probes: Vec<Probe>) -> Self {
        let fillers = probes[0].texts.clone();
        let conversation = match &probes[0].output {
            Output::Turns(turns) => Some(Conversation::of(turns, fillers.len(), |slot, text| {
                locate(text, slot, &fillers[slot]).0
            })),
            Output::Text(_) => None,
        };
        let joined = |probe: &Probe| match (&conversation, &probe.output) {
            (Some(usual), Output::Turns(turns)) => usual.join(turns),
            (_, output) => Joined {
                text: output.clone().into_shown(),
                pieces: Vec::new(),
            },
        };
        let first = joined(&probes[0]);
        let json = json_lens(&first.text, &fillers);
        let text_of = |probe: &Probe| {
            let text = joined(probe).text;
            match (&json, Tree::at_start(&text)) {
                (Some((_, places)), Some((tree, _))) => tree.text_at(places),
                _ => text,
            }
        };
        let texts: Vec<String> = probes.iter().map(text_of).collect();
        let pieces = first.pieces.iter().zip(conversation.iter().cycle());
        let pieces = pieces.map(|((at, piece), usual)| {
            let span = if json.is_some() {
                0..texts[0].len()
            } else {
                piece.clone()
            };
            (usual.turns[*at].role.clone(), span)
        });
        let pieces = pieces.collect();
        let everything = match &probes[0].output {
            Output::Turns(all) => Vec::from_iter(all.iter().map(turns::shown)).join("\n"),
            Output::Text(text) => text.clone(),
        };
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
        let (shown, hidden) = located(&everything, &fillers)
            .into_iter()
            .map(|(spans, encoding)| (!spans.is_empty(), encoding))
            .unzip();
        let sample = Sample {
            text: texts[0].clone(),
            slots,
            variables,
            json,
            conversation,
            pieces,
        };
        let mut template = Self {
            sample,
            skeleton: Skeleton::of(&probes),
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

/// For a message that is JSON: that, and the strings in which a slot meets other text.
fn json_lens(message: &str, fillers: &[String]) -> Option<(Tree, Vec<String>)> {
    let tree = Tree::whole(message)?;
    let is_mixed = |text: &str| {
        let spans = fillers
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
        .map(|(place, _)| place)
        .collect();
    Some((tree, places))
}

/// Where a slot's filler stands, however it was cut, and the encoding that hides it.
pub fn locate(text: &str, slot: usize, filler: &str) -> (Vec<Range<usize>>, Option<Encoding>) {
    let runs = |text: &str, start: &str, goes_on: &dyn Fn(char) -> bool| -> Vec<Range<usize>> {
        let end =
            |at: usize| text.len() - text[at + start.len()..].trim_start_matches(goes_on).len();
        text.match_indices(start)
            .map(|(at, _)| at..end(at))
            .collect()
    };
    let tag = probe::tag(slot);
    let mut plain = runs(&text.to_ascii_lowercase(), &tag, &|next| next == PAD);
    // A long filler has its tag at the end too, so that a kept end is found.
    let mut done = 0;
    for span in &mut plain {
        let start = done + text[done..span.start].trim_end_matches(PAD).len();
        if span.start - start >= SHORTEST_TAIL {
            span.start = start;
        }
        done = span.end;
    }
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
