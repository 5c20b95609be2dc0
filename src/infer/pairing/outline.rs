//! A template as one text, and the stretches of it that enclose its slots.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::Found;
use crate::{
    infer::template::{Hole, Template},
    reader::text::{
        markers::{ANY, NONCE},
        pattern,
    },
};

/// Stands for a slot in the outline of a template.
pub const SLOT: char = '\u{E000}';
/// Stands for a variable.
pub const VARIABLE: char = '\u{E001}';
pub const LONGEST_MARKER: usize = 200;

static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"<!--[^\n]*?-->|<+[^<>\n]+>+|\[+[^\[\]\n]+\]+|\{[{%]+[^{}\n]+[}%]+\}|\\(?:begin|end)\{[^{}\n]+\}",
        r"|[⟦«⟪【⟨〈《〔⌈]+[^\n\u{E000}]+?[⟧»⟫】⟩〉》〕⌉]+",
    ))
});
pub static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:`{3,}|~{3,})[^`~]*$"));

/// A template's text with one character for each hole.
pub struct Outline<'a> {
    template: &'a Template,
    pub text: String,
    holes: Vec<(usize, Hole)>,
}

/// Text that may be a marker.
#[derive(Clone)]
pub struct Candidate {
    pub span: Range<usize>,
    pub is_line: bool,
}

impl<'a> Outline<'a> {
    pub fn of(template: &'a Template) -> Self {
        let source = &template.sample.text;
        let (mut text, mut holes, mut done) = (String::new(), Vec::new(), 0);
        for (span, hole) in template.holes() {
            text += source.get(done..span.start).unwrap_or_default();
            holes.push((text.len(), hole));
            text.push(if matches!(hole, Hole::Slot(_)) {
                SLOT
            } else {
                VARIABLE
            });
            done = span.end;
        }
        Self {
            text: text + &source[done..],
            holes,
            template,
        }
    }

    pub fn at(&self, candidate: &Candidate) -> &str {
        &self.text[candidate.span.clone()]
    }

    pub fn holes_in(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, Hole)> {
        self.holes
            .iter()
            .copied()
            .filter(move |(at, _)| span.contains(at))
    }

    pub fn pairs(&self) -> Vec<(Candidate, Candidate)> {
        let candidates = self.candidates();
        let slots = self
            .holes
            .iter()
            .filter(|(_, hole)| matches!(hole, Hole::Slot(_)));
        let mut pairs = Vec::new();
        let mut loose = Vec::new();
        for &(at, _) in slots {
            let around = self.pairs_around(at, &candidates);
            if around.is_empty() {
                loose.push(at);
            }
            pairs.extend(around);
        }
        let is_in_marker = |at: &usize| {
            pairs
                .iter()
                .any(|(opener, closer): &(Candidate, Candidate)| {
                    opener.span.contains(at) || closer.span.contains(at)
                })
        };
        loose.retain(|at| !is_in_marker(at));
        pairs.extend(loose.into_iter().filter_map(|at| self.neighbours(at)));
        pairs
    }

    /// Whole lines, and the brackets in lines that are more than their brackets.
    fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut start = 0;
        for whole in self.text.split_inclusive('\n') {
            let at = start + whole.len() - whole.trim_start().len();
            let line = whole.trim();
            start += whole.len();
            let brackets: Vec<Range<usize>> = BRACKETED
                .find_iter(line)
                .map(|found| at + found.start()..at + found.end())
                .collect();
            let is_decorated = |side: Option<&Range<usize>>| {
                side.is_some_and(|span| span.start > at && span.end < at + line.len())
            };
            let has_prose = line.split_whitespace().count() > 12
                || (is_decorated(brackets.first())
                    && line.starts_with(char::is_alphabetic)
                    && line.ends_with('.'));
            let is_only_brackets = brackets.first().is_some_and(|first| first.start == at)
                || brackets
                    .last()
                    .is_some_and(|last| last.end == at + line.len() && line.starts_with(SLOT));
            if !line.is_empty()
                && line.len() <= LONGEST_MARKER
                && !has_prose
                && !is_only_brackets
                && !line.starts_with(SLOT)
                && !FENCE.is_match(line)
            {
                candidates.push(Candidate {
                    span: at..at + line.len(),
                    is_line: true,
                });
            }
            let is_data = |span: &Range<usize>| {
                self.text[span.clone()]
                    .trim_start_matches(['[', '{'])
                    .starts_with('"')
            };
            candidates.extend(
                brackets
                    .into_iter()
                    .filter(|span| !is_data(span))
                    .map(|span| Candidate {
                        is_line: span.len() == line.len(),
                        span,
                    }),
            );
        }
        candidates
    }

    /// Every pair that belongs together and encloses the position, innermost first.
    fn pairs_around(&self, at: usize, candidates: &[Candidate]) -> Vec<(Candidate, Candidate)> {
        let mut pairs: Vec<(Candidate, Candidate)> = Vec::new();
        // A sentence after a fence only talks about the text, which the fence holds.
        let is_remark = |closer: &Candidate| {
            let text = self.at(closer);
            (text.starts_with(char::is_alphabetic) && text.contains(char::is_lowercase))
                && !text.contains(VARIABLE)
                && (self.text[at..closer.span.start].lines()).any(|line| FENCE.is_match(line))
        };
        for closer in candidates
            .iter()
            .filter(|it| it.span.start > at && !is_remark(it))
        {
            let inner = pairs.last().map_or(at..at, |(opener, closer)| {
                opener.span.start..closer.span.end
            });
            let before = candidates
                .iter()
                .rev()
                .filter(|other| other.span.end <= closer.span.start);
            // A line inside the frame may name it too, but does not look like its closer.
            let is_bracketed = |it: &Candidate| BRACKETED.is_match(self.at(it));
            let opener = before
                .take_while(|other| self.at(other) != self.at(closer) || self.belong(other, closer))
                .filter(|opener| self.belong(opener, closer))
                .min_by_key(|opener| is_bracketed(closer) && !is_bracketed(opener));
            if let Some(opener) = opener
                .filter(|opener| opener.span.end <= inner.start && closer.span.start >= inner.end)
            {
                pairs.push((opener.clone(), closer.clone()));
            }
        }
        pairs
    }

    /// The longest variable of the closer that the opener has too.
    pub fn nonce(&self, opener: &Candidate, closer: &Candidate) -> Option<usize> {
        let is_in_opener = |variable: &usize| {
            self.variables(opener)
                .any(|other| self.value(other) == self.value(*variable))
        };
        self.variables(closer)
            .filter(is_in_opener)
            .max_by_key(|&variable| self.value(variable).len())
    }

    fn variables(&self, candidate: &Candidate) -> impl Iterator<Item = usize> {
        self.holes_in(&candidate.span)
            .filter_map(|(_, hole)| hole.variable())
    }

    fn value(&self, variable: usize) -> &str {
        &self.template.values[variable][0]
    }

    pub fn write(&self, opener: &Candidate, closer: &Candidate) -> Found {
        let nonce = self
            .nonce(opener, closer)
            .or_else(|| self.variables(closer).next());
        let written = |candidate: &Candidate| {
            let mut holes = self.holes_in(&candidate.span).map(|(_, hole)| match hole {
                Hole::Variable(variable)
                    if nonce.is_some_and(|nonce| self.value(nonce) == self.value(variable)) =>
                {
                    NONCE
                }
                _ => ANY,
            });
            self.at(candidate)
                .split([SLOT, VARIABLE])
                .flat_map(|fixed| [fixed, holes.next().unwrap_or_default()])
                .collect()
        };
        Found {
            opener: written(opener),
            closer: written(closer),
            nonce,
            are_partners: self.belong(opener, closer),
        }
    }
}
