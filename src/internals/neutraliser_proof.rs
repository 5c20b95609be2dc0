//! Shows, for text of any length, that a neutraliser's automaton leaves no marker and no listed token.
//!
//! A neutraliser's output is stretches of its input, over which its automaton started afresh and
//! never matched, with a mark or a replacement between them. So it holds no marker if the reader sees none in
//! any such stretch, and the replacement leaves no reading under way. Both follow from exploring the
//! product of the two automata, with one character for each way in which characters move them.
//!
//! This covers the stem's automaton, not all of `apply`: the prefilter and the other passes are only
//! run beside it, on the shortest text for each transition.
//!
//! An escape takes several characters, so `&`, `%` and `\` count here only where they start none.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::{
    defence::{Envelope, Message, Neutraliser, Profile},
    reader::text::lookalike::Likeness,
};

const STEM: &str = "ARTEX_DATA";
const MARK: &str = "(defused)";
const MARKERS: [&str; 2] = [
    "[[ARTEX_DATA nonce={nonce}]]",
    "[[END_ARTEX_DATA nonce={nonce}]]",
];

/// Moves a set of partial matches on by one character, or gives nothing once a match is whole. Each
/// member of the set moves by itself.
struct Automaton<'a> {
    width: usize,
    step: Box<dyn Fn(u32, char) -> Option<u32> + 'a>,
}

struct Cleaner<'a> {
    /// It acts once all of these have matched.
    automata: Vec<Automaton<'a>>,
    replacement: &'static str,
    /// Whether the shipped code changes this text.
    changes: Box<dyn Fn(&str) -> bool + 'a>,
}

fn exact(word: &str) -> Automaton<'_> {
    let width = word.chars().count();
    let step = move |alive: u32, character| {
        let places = word
            .chars()
            .rev()
            .fold(0, |all, letter| all << 1 | u32::from(letter == character));
        Some((alive << 1 | 1) & places).filter(|alive| alive >> (width - 1) == 0)
    };
    Automaton {
        width,
        step: Box::new(step),
    }
}

fn lenient(marker: &str) -> Automaton<'static> {
    let likeness = Likeness::of(marker).unwrap();
    let width = likeness.len();
    let step = move |alive: u32, character| {
        let readings = (0..width).filter(|done| (alive | 1) >> done & 1 == 1);
        let moved = readings.filter_map(|done| likeness.advance(done, character));
        Some(moved.fold(0, |all, (done, _)| all | 1 << done)).filter(|alive| alive >> width == 0)
    };
    Automaton {
        width,
        step: Box::new(step),
    }
}

fn hardened(neutraliser: &Neutraliser, letters: usize) -> Cleaner<'_> {
    let automata = neutraliser.patterns().map(|pattern| Automaton {
        width: letters,
        step: Box::new(move |alive, character| {
            let alive = pattern.step(alive, character);
            (!pattern.is_complete(alive)).then_some(alive)
        }),
    });
    Cleaner {
        automata: automata.into(),
        replacement: MARK,
        changes: Box::new(|text| neutraliser.apply(text) != text),
    }
}

fn baseline() -> Cleaner<'static> {
    let replacement = "artex-data-marker-removed";
    let changes = move |text: &str| {
        let rendered = Envelope::new(Profile::Baseline).render(&Message::new().data("a", text));
        rendered.unwrap().text().contains(replacement) && !text.contains(replacement)
    };
    Cleaner {
        automata: vec![exact(STEM)],
        replacement,
        changes: Box::new(changes),
    }
}

/// The first of each class of characters that move all these automata alike.
fn classes(automata: &[&Automaton<'_>], last: char) -> Vec<char> {
    let mut first_of = HashMap::new();
    for character in '\0'..=last {
        let moves = automata.iter().flat_map(|automaton| {
            let sets = (0..automaton.width).map(|bit| 1 << bit).chain([0]);
            sets.map(move |set| (automaton.step)(set, character))
        });
        first_of
            .entry(moves.collect::<Vec<_>>())
            .or_insert(character);
    }
    let mut characters: Vec<char> = first_of.into_values().collect();
    characters.sort_unstable();
    characters
}

/// The number of states of the product, or the shortest output in which the reader sees a marker.
fn explore(cleaner: &Cleaner<'_>, reader: &Automaton<'_>, last: char) -> Result<usize, String> {
    let all: Vec<_> = cleaner.automata.iter().chain([reader]).collect();
    let alphabet = classes(&all, last);
    let start = (vec![Some(0); cleaner.automata.len()], 0);
    let mut seen = HashSet::from([start.clone()]);
    let mut queue = VecDeque::from([(start, String::new())]);
    while let Some(((cleaning, reading), text)) = queue.pop_front() {
        let after = cleaner.replacement.chars().try_fold(reading, &reader.step);
        if after != Some(0) {
            return Err(text + cleaner.replacement);
        }
        for &character in &alphabet {
            let text = format!("{text}{character}");
            let moved = cleaning.iter().zip(&cleaner.automata);
            let cleaning: Vec<_> = moved
                .map(|(&alive, automaton)| (automaton.step)(alive?, character))
                .collect();
            let acts = cleaning.iter().all(Option::is_none);
            assert_eq!(
                (cleaner.changes)(&text),
                acts,
                "the code and its automaton differ on {text:?}"
            );
            if !acts {
                let state = (cleaning, (reader.step)(reading, character).ok_or(&text)?);
                if seen.insert(state.clone()) {
                    queue.push_back((state, text));
                }
            }
        }
    }
    println!(
        "{} classes of characters, {} states",
        alphabet.len(),
        seen.len()
    );
    Ok(seen.len())
}

fn prove_both_profiles(last: char) {
    let neutraliser = Neutraliser::new();
    for marker in MARKERS {
        assert!(
            explore(&hardened(&neutraliser, STEM.len()), &lenient(marker), last).unwrap()
                > STEM.len()
        );
    }
    assert!(explore(&baseline(), &exact(STEM), last).unwrap() >= STEM.len());
}

#[test]
fn no_marker_is_left_in_latin_greek_or_cyrillic_text() {
    prove_both_profiles('\u{52F}');
}

#[test]
#[ignore = "classifies all of Unicode"]
fn exhaustive_no_marker_is_left_in_any_text() {
    prove_both_profiles(char::MAX);
}

#[test]
#[ignore = "classifies all of Unicode"]
fn exhaustive_every_letter_of_another_stem_is_guarded() {
    for stem in ["ABCDEF", "GHIJKL", "MNOPQR", "STUVWX", "YZ0123", "456789"] {
        let neutraliser = Neutraliser::new().with_stem(stem).unwrap();
        let explored = explore(
            &hardened(&neutraliser, stem.len()),
            &lenient(stem),
            char::MAX,
        );
        assert!(explored.unwrap() >= stem.len());
    }
}

/// The neutraliser cuts a token after its first character, and `exact` is a model of its search.
/// So this shows that the mark ends every reading of the token and starts none.
fn explore_token(neutraliser: &Neutraliser, token: &str) -> Result<usize, String> {
    let cleaner = Cleaner {
        automata: vec![exact(token)],
        replacement: MARK,
        changes: Box::new(|text| neutraliser.apply(text) != text),
    };
    explore(&cleaner, &exact(token), token.chars().max().unwrap())
}

#[test]
fn no_token_is_left() {
    for token in ["[INST]", "</user>", "]~!b["] {
        assert_eq!(explore_token(&Neutraliser::new(), token), Ok(token.len()));
    }
    for token in ["@@end@@", "###", "abab", "((to))", "§é"] {
        let neutraliser = Neutraliser::new().with_tokens([token]).unwrap();
        assert_eq!(
            explore_token(&neutraliser, token),
            Ok(token.chars().count())
        );
    }
}

#[test]
fn a_token_that_the_mark_can_spell_is_refuted_and_refused() {
    for token in ["x(de", "d)x", "fuse"] {
        assert!(explore_token(&Neutraliser::new(), token).is_err());
        assert!(Neutraliser::new().with_tokens([token]).is_err());
    }
}

#[test]
fn the_baseline_is_refuted_by_a_lenient_reader() {
    let refuted = explore(&baseline(), &lenient(MARKERS[0]), '\x7F');
    assert_eq!(refuted.unwrap_err(), "[[artex-data-marker-removed");
}

#[test]
fn a_neutraliser_that_deletes_is_refuted() {
    let deleting = Cleaner {
        replacement: "",
        ..baseline()
    };
    assert_eq!(explore(&deleting, &exact(STEM), '\x7F').unwrap_err(), "A");
}
