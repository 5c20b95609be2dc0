//! Finds the openers and closers that stand around slots.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::template::{Hole, Template};
use crate::reader::text::{
    SPEAKER,
    markers::{ANY, NONCE},
    pattern,
};

/// Stands for a slot in the outline of a template.
const SLOT: char = '\u{E000}';
/// Stands for a variable.
const VARIABLE: char = '\u{E001}';
const LONGEST_MARKER: usize = 200;

const BEGINNINGS: &[&str] = &[
    "begin",
    "begins",
    "beginning",
    "start",
    "starts",
    "open",
    "opens",
    "follows",
    "below",
    "in",
];
const ENDINGS: &[&str] = &[
    "end", "ends", "ended", "close", "closes", "closed", "stop", "stops", "finish", "finished",
    "done", "over", "out", "eot", "fin", "ende",
];
const FILLING: &[&str] = &["of", "the", "here", "above", "this", "is", "a", "to"];

static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"<!--[^\n]*?-->|<+[^<>\n]+>+|\[+[^\[\]\n]+\]+|\{[{%]+[^{}\n]+[}%]+\}|\\(?:begin|end)\{[^{}\n]+\}",
        r"|[⟦«⟪【⟨〈《〔⌈]+[^\n\u{E000}]+?[⟧»⟫】⟩〉》〕⌉]+",
    ))
});
static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:`{3,}|~{3,})[^`~]*$"));
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:-{3,}|\*{3,}|_{3,})$"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#{1,6} "));
static NAME_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Lu}?\p{Ll}+|\p{L}+"));

/// A pair of markers, written with `{nonce}` and `{*}`.
#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    pub opener: String,
    pub closer: String,
    /// The template's variable that is the nonce.
    pub nonce: Option<usize>,
}

/// A template's text with one character for each hole.
struct Outline<'a> {
    template: &'a Template,
    text: String,
    holes: Vec<(usize, Hole)>,
}

/// Text that may be a marker.
#[derive(Clone)]
struct Candidate {
    span: Range<usize>,
    is_line: bool,
}

pub fn find(template: &Template) -> Vec<Found> {
    let outline = Outline::of(template);
    let mut found: Vec<Found> = Vec::new();
    for (opener, closer) in outline.pairs() {
        let pair = outline.write(&opener, &closer);
        if !found.iter().any(|known| {
            known.closer == pair.closer && stretch(&known.opener) == stretch(&pair.opener)
        }) {
            found.push(pair);
        }
    }
    // Frames that differ only in an attribute are one kind of frame.
    let mut merged: Vec<Found> = Vec::new();
    for pair in found {
        match merged.iter_mut().find(|known| known.closer == pair.closer) {
            Some(known) => {
                known.opener = shared_start(&known.opener, &pair.opener)
                    .unwrap_or_else(|| known.opener.clone())
            }
            None => merged.push(pair),
        }
    }
    merged
}

/// The user's markers, with the variable that stands where they say the nonce does.
pub fn stated(template: &Template, markers: &[(String, String)]) -> Vec<Found> {
    let Template { sample, .. } = template;
    let pair = |(opener, closer): &(String, String)| {
        let before = closer
            .split_once(NONCE)
            .and_then(|(before, _)| before.rsplit(ANY).next());
        let nonce = before.and_then(|before| {
            sample
                .variables
                .iter()
                .rposition(|span| sample.text[..span.start].ends_with(before))
        });
        Found {
            opener: opener.clone(),
            closer: closer.clone(),
            nonce,
        }
    };
    markers.iter().map(pair).collect()
}

/// The slots whose text a closer repeats.
pub fn slots_in_closers(template: &Template) -> Vec<usize> {
    let outline = Outline::of(template);
    let holes = outline
        .pairs()
        .into_iter()
        .flat_map(|(_, closer)| outline.holes_in(&closer.span).collect::<Vec<_>>());
    let mut slots: Vec<usize> = holes
        .filter_map(|(_, hole)| {
            if let Hole::Slot(slot) = hole {
                Some(slot)
            } else {
                None
            }
        })
        .collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

fn stretch(written: &str) -> &str {
    written.split(ANY).next().unwrap_or(written)
}

fn shared_start(one: &str, other: &str) -> Option<String> {
    let len = one
        .char_indices()
        .zip(other.chars())
        .find(|((_, own), theirs)| own != theirs)
        .map(|((at, _), _)| at)?;
    let start = one[..len].trim_end_matches(|last: char| last.is_alphanumeric() || last == '{');
    let end = &one[one.trim_end_matches([']', '>', '"']).len()..];
    start
        .contains(char::is_alphabetic)
        .then(|| format!("{start}{ANY}{end}"))
}

impl<'a> Outline<'a> {
    fn of(template: &'a Template) -> Self {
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

    fn at(&self, candidate: &Candidate) -> &str {
        &self.text[candidate.span.clone()]
    }

    fn holes_in(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, Hole)> {
        self.holes
            .iter()
            .copied()
            .filter(move |(at, _)| span.contains(at))
    }

    fn pairs(&self) -> Vec<(Candidate, Candidate)> {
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
        for closer in candidates.iter().filter(|closer| closer.span.start > at) {
            let inner = pairs.last().map_or(at..at, |(opener, closer)| {
                opener.span.start..closer.span.end
            });
            let before = candidates
                .iter()
                .rev()
                .filter(|other| other.span.end <= closer.span.start);
            let opener = before
                .take_while(|other| self.at(other) != self.at(closer) || self.belong(other, closer))
                .find(|opener| self.belong(opener, closer));
            if let Some(opener) = opener
                .filter(|opener| opener.span.end <= inner.start && closer.span.start >= inner.end)
            {
                pairs.push((opener.clone(), closer.clone()));
            }
        }
        pairs
    }

    fn belong(&self, opener: &Candidate, closer: &Candidate) -> bool {
        let (opening, closing) = (self.at(opener), self.at(closer));
        let slots_of = |candidate: &Candidate| {
            self.holes_in(&candidate.span)
                .filter(|(_, hole)| matches!(hole, Hole::Slot(_)))
                .collect::<Vec<_>>()
        };
        if !slots_of(closer)
            .iter()
            .all(|(_, slot)| slots_of(opener).iter().any(|(_, other)| other == slot))
        {
            return false;
        }
        let shares_nonce = self.nonce(opener, closer).is_some();
        if opening == closing {
            let is_decorated = opener.is_line
                && closer.is_line
                && !opening.starts_with(|first: char| {
                    first.is_alphanumeric() || first == '[' || first == '<'
                });
            let is_markdown = RULE.is_match(opening)
                || HEADING.is_match(opening)
                || opening.starts_with('|')
                || opening.chars().count() < 3;
            return !opening.contains(SLOT) && (shares_nonce || (is_decorated && !is_markdown));
        }
        let (opening_words, closing_words) = (words(opening), words(closing));
        let is_listed = |word: &String, list: &[&str]| list.contains(&word.as_str());
        let ends = |text: &str, words: &[String]| {
            text.trim_start_matches(|first: char| {
                !first.is_alphanumeric() && first != '/' && first != SLOT && first != VARIABLE
            })
            .starts_with('/')
                || words
                    .iter()
                    .any(|word| is_listed(word, ENDINGS) || word.starts_with("end"))
        };
        let mut names = closing_words
            .iter()
            .filter(|word| ![ENDINGS, FILLING].iter().any(|list| is_listed(word, list)))
            .map(|word| word.strip_prefix("end").unwrap_or(word))
            .peekable();
        let is_named_alike = match names.peek() {
            Some(_) if closing.starts_with("</") => {
                opening.starts_with('<') && opening_words.starts_with(&closing_words)
            }
            Some(name) => opening_words.iter().any(|word| word == name),
            None => {
                closing.contains(SLOT)
                    || opening_words.iter().any(|word| is_listed(word, BEGINNINGS))
            }
        };
        let is_prose = |text: &str| {
            text.starts_with(char::is_alphabetic) && text.ends_with('.') && words(text).len() > 6
        };
        let opens =
            !ends(opening, &opening_words[..opening_words.len().min(2)]) && !is_prose(opening);
        opens
            && !is_prose(closing)
            && (shares_nonce || (is_named_alike && ends(closing, &closing_words)))
    }

    /// What stands right before and after a slot, if both look made to mark it.
    fn neighbours(&self, at: usize) -> Option<(Candidate, Candidate)> {
        let end = at + SLOT.len_utf8();
        let (before, after) = (self.text[..at].trim_end(), self.text[end..].trim_start());
        let breaks = [
            &self.text[before.len()..at],
            &self.text[end..self.text.len() - after.len()],
        ]
        .map(|gap| gap.contains('\n'));
        let is_line = breaks[0];
        let is_edge = |character: char| {
            character == '\n' || character == SLOT || (!is_line && character.is_whitespace())
        };
        let opening = if is_line {
            before.rsplit('\n').next()?
        } else {
            before.rsplit(is_edge).next()?
        }
        .trim_start();
        let closing = after.split(is_edge).next()?.trim_end();
        let is_marker = |text: &str| {
            let marks = text
                .chars()
                .filter(|&mark| !mark.is_alphanumeric() && !" .,:'\"()|{}".contains(mark));
            let is_shouted = is_line
                && text.contains(char::is_uppercase)
                && !text.contains(char::is_lowercase)
                && !text.ends_with(':');
            let is_fancy = marks.clone().count() >= 2
                || marks.clone().any(|mark| !mark.is_ascii())
                || text == "\"\"\""
                || text == "'''";
            let is_markdown = FENCE.is_match(text)
                || HEADING.is_match(text)
                || (text.starts_with("**") && text.contains(char::is_alphabetic));
            (is_fancy || is_shouted)
                && !is_markdown
                && !SPEAKER.is_match(text)
                && text.len() <= LONGEST_MARKER
        };
        let is_json = !is_line && closing.starts_with('"') && !closing.starts_with("\"\"\"");
        let is_prose = |text: &str| {
            text.starts_with(char::is_alphabetic)
                && text.contains(char::is_lowercase)
                && words(text).len() > 3
        };
        let is_rule = RULE.is_match(closing) && self.text[end..].starts_with("\n\n");
        let is_pair = breaks[1] == is_line
            && !is_rule
            && is_marker(opening)
            && is_marker(closing)
            && !is_json
            && !is_prose(opening)
            && !is_prose(closing);
        let closer_start = self.text.len() - after.len();
        let candidate = |span| Candidate { span, is_line };
        is_pair.then(|| {
            (
                candidate(before.len() - opening.len()..before.len()),
                candidate(closer_start..closer_start + closing.len()),
            )
        })
    }

    /// The longest variable of the closer that the opener has too.
    fn nonce(&self, opener: &Candidate, closer: &Candidate) -> Option<usize> {
        let is_in_opener = |variable: &usize| {
            self.variables(opener)
                .any(|other| self.value(other) == self.value(*variable))
        };
        self.variables(closer)
            .filter(is_in_opener)
            .max_by_key(|&variable| self.value(variable).len())
    }

    fn variables(&self, candidate: &Candidate) -> impl Iterator<Item = usize> {
        self.holes_in(&candidate.span).filter_map(|(_, hole)| {
            if let Hole::Variable(variable) = hole {
                Some(variable)
            } else {
                None
            }
        })
    }

    fn value(&self, variable: usize) -> &str {
        &self.template.values[variable][0]
    }

    fn write(&self, opener: &Candidate, closer: &Candidate) -> Found {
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
        }
    }
}

fn words(text: &str) -> Vec<String> {
    NAME_PART
        .find_iter(text)
        .map(|word| word.as_str().to_lowercase())
        .collect()
}
