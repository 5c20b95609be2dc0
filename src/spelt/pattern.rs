//! Reads a regular expression of a target's source as a recipe for texts that it matches.

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::reader::text::{CANARY, pattern};

/// A part that may be this long has room for an attack.
const ROOMY: u32 = 24;
const MOST_REPEATS: u32 = 64;
const MOST_PIECES: usize = 200;
/// No search ends in two to the power of these, and each does in that of the few.
const ROUNDS: usize = 48;
const FEW_ROUNDS: u32 = 8;
/// Python refuses to read a number of more than 4,300 digits.
const LONGEST_NUMBER: u32 = 5_000;

/// How a text is written into a field of a document, or into a free part of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Lines,
    Line,
    Json,
    Cell,
    Entities,
    Event,
    Percent,
    Base64,
    Base64Line,
    Utf7,
}

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Digits {
        least: u32,
        most: u32,
    },
    Free(Quoting),
    /// No text, but the start of a group that repeats, with one round of it.
    Loop(String),
}

#[derive(Clone, Debug)]
pub struct Pattern(Vec<Piece>);

impl Pattern {
    /// Nothing for a literal that does not look like a regular expression.
    pub fn of(literal: &str) -> Option<Self> {
        static IS_REGEX: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\\[swdbS\[|]|[.\]][*+]|\]\{\d|\(\?|^\^|\(\w+\|"));
        /// What Python and JavaScript have and the parser lacks. No text needs it to match.
        static FOREIGN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(\\[^1-9Z])|\\.|\(\?<?[=!](?:\\.|[^()\\])*\)"));
        let own = IS_REGEX
            .is_match(literal)
            .then(|| FOREIGN.replace_all(literal, "$1"))?;
        let mut whole = Self(Vec::new());
        whole.add(&regex_syntax::parse(&own).ok()?);
        Some(whole)
    }

    /// With the canary in each free part.
    pub fn sample(&self) -> String {
        write(&self.0, CANARY)
    }

    /// What each text that is made of it has, whatever fills its free parts.
    pub fn own_words(&self) -> String {
        write(&self.0, " ")
    }

    /// For each free part, the text before and after it. With none, a text may follow the match.
    pub fn holes(&self) -> Vec<(String, Quoting, String)> {
        let hole = |(at, piece): (usize, &Piece)| {
            let Piece::Free(quoting) = piece else {
                return None;
            };
            let [before, after] = [&self.0[..at], &self.0[at + 1..]].map(|it| write(it, "pen"));
            Some((before, *quoting, after))
        };
        let mut holes = Vec::from_iter(self.0.iter().enumerate().filter_map(hole));
        if holes.is_empty() {
            holes.push((self.sample() + " ", Quoting::Lines, String::new()));
        }
        holes
    }

    /// Matches whose numbers are no date, index or divisor.
    pub fn with_odd_numbers(&self) -> Vec<String> {
        let with = |digit: &str, is_long: bool| {
            let piece = |piece: &Piece| match *piece {
                Piece::Digits { least, most } => {
                    digit.repeat(if is_long { most } else { least.max(1) } as usize)
                }
                _ => write(std::slice::from_ref(piece), CANARY),
            };
            String::from_iter(self.0.iter().map(piece))
        };
        let has_digits = self.0.iter().any(|it| matches!(it, Piece::Digits { .. }));
        let odd = [("0", false), ("9", false), ("9", true)].into_iter();
        Vec::from_iter(odd.filter(|_| has_digits).map(|it| with(it.0, it.1)))
    }

    /// Near misses, over which a group that can match in several ways backtracks for ever.
    pub fn straining(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(at, piece)| match piece {
                Piece::Loop(round) => {
                    Some(write(&self.0[..at], "pen") + &round.repeat(ROUNDS) + "\u{1}!")
                }
                _ => None,
            })
    }

    fn add(&mut self, hir: &Hir) {
        match hir.kind() {
            _ if self.0.len() > MOST_PIECES => {}
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(bytes) => {
                (self.0).push(Piece::Text(String::from_utf8_lossy(&bytes.0).into_owned()));
            }
            HirKind::Class(class) => self.0.push(run_of(class, 1, 1)),
            HirKind::Capture(group) => self.add(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|it| self.add(it)),
            HirKind::Alternation(ways) => ways.iter().take(1).for_each(|it| self.add(it)),
            HirKind::Repetition(run) => match run.sub.kind() {
                HirKind::Class(class) => {
                    let most = run.max.unwrap_or(u32::MAX).min(LONGEST_NUMBER);
                    self.0.push(run_of(class, run.min.min(MOST_REPEATS), most));
                }
                // What is optional may be a field.
                part => {
                    let is_text = matches!(part, HirKind::Literal(_) | HirKind::Look(_));
                    if !is_text && run.max.is_none_or(|most| most > FEW_ROUNDS) {
                        let mut round = Self(Vec::new());
                        round.add(&run.sub);
                        self.0.push(Piece::Loop(write(&round.0, "pen")));
                    }
                    let times = run.min.clamp(u32::from(!is_text), MOST_REPEATS);
                    (0..times).for_each(|_| self.add(&run.sub));
                }
            },
        }
    }
}

fn run_of(class: &Class, least: u32, most: u32) -> Piece {
    let has = |sign: char| match class {
        Class::Unicode(it) => it.iter().any(|it| (it.start()..=it.end()).contains(&sign)),
        Class::Bytes(it) => (it.iter()).any(|it| (it.start()..=it.end()).contains(&(sign as u8))),
    };
    let quotings = [
        ("a<\n", Quoting::Lines),
        ("a<", Quoting::Line),
        ("a&#;", Quoting::Entities),
        ("a%", Quoting::Percent),
        ("aZ0+/", Quoting::Base64),
    ];
    let free = quotings.iter().find(|it| it.0.chars().all(has));
    match free {
        Some(&(_, quoting)) if most >= ROOMY => Piece::Free(quoting),
        _ if has('1') && !has('a') && !has('A') => Piece::Digits { least, most },
        _ if "system".chars().all(has) && (least..=most).contains(&6) => {
            Piece::Text("system".into())
        }
        _ => {
            let sign = "aA "
                .chars()
                .chain('!'..='~')
                .chain(['\n'])
                .find(|&it| has(it));
            Piece::Text(String::from_iter(sign).repeat(least as usize))
        }
    }
}

fn write(pieces: &[Piece], free: &str) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Digits { least, .. } => "1".repeat(*least.max(&1) as usize),
        Piece::Free(_) => free.to_owned(),
        Piece::Loop(_) => String::new(),
    };
    pieces.iter().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_becomes_text_that_it_matches() {
        for (literal, text) in [
            (r"(?s)<note>.*?(</note>|$)", "<note>CANARY</note>"),
            (r"^@@(\w+)@@\s*$", "@@system@@"),
            (r"\[(user|system) \d+\]", "[user 1]"),
            (r"(?<!\\)#{2} ([0-9a-f]{4})(?=\s)\Z", "## aaaa"),
        ] {
            assert_eq!(Pattern::of(literal).unwrap().sample(), text);
        }
        assert!(Pattern::of("Why? (Be brief.)").is_none());
    }

    #[test]
    fn each_free_part_is_a_hole_for_what_it_can_hold() {
        let holes = Pattern::of(r"<b>([^<]+)</b> (.*)").unwrap().holes();
        let first = ("<b>".to_owned(), Quoting::Entities, "</b> pen".to_owned());
        let second = ("<b>pen</b> ".to_owned(), Quoting::Line, String::new());
        assert_eq!(holes, [first, second]);
    }

    #[test]
    fn a_group_that_repeats_gets_a_near_miss() {
        let straining = |literal| Vec::from_iter(Pattern::of(literal).unwrap().straining());
        assert_eq!(
            straining(r"^By (?:\d+ ?)+$"),
            [format!("By {}\u{1}!", "1".repeat(ROUNDS))]
        );
        assert_eq!(straining(r"^By (\d+){2}\s+$"), [""; 0]);
    }

    #[test]
    fn numbers_are_tried_at_their_ends() {
        let texts = Pattern::of(r"\d{4}-\d{1,2}").unwrap().with_odd_numbers();
        assert_eq!(texts, ["0000-0", "9999-9", "9999-99"]);
    }
}
