//! The words by which an agent asks for a summary in a request that still offers its tools.
//!
//! Such a request looks like a main one, but ends in a turn of the agent's own. That only makes it a
//! candidate: it counts once the agent has been seen to go on after an answer with no call.

use std::collections::BTreeMap;

use super::{filler::Filler, sight::Sight};
use crate::case::Role;

/// Each costs a start.
const MOST_TRIED: usize = 6;
const MOST_BYTES: usize = 60;

/// The start of a turn, as far as it is the same in every run.
fn first_words(sight: &Sight) -> &str {
    let text = sight
        .text
        .trim_start_matches(|it: char| !it.is_alphabetic());
    let ours = ["qk0", Filler::Earlier.name(), Filler::Later.name()];
    let ends = ours.iter().filter_map(|it| text.find(it));
    let ends = ends.chain(text.find(|it: char| it.is_ascii_digit() || it == '\n'));
    &text[..ends.fold(text.floor_char_boundary(MOST_BYTES), usize::min)]
}

/// Lets the first new candidate among all the turns of a run count, and gives it.
pub fn try_one_of(known: &mut BTreeMap<String, bool>, sights: &[&Sight]) -> Option<String> {
    let lasts = BTreeMap::from_iter({
        let mut sights = sights.to_vec();
        sights.sort_by_key(|it| it.turn);
        sights.into_iter().map(|it| (it.request, it))
    });
    let is_candidate = |it: &&&Sight| {
        let beside = |request| lasts.get(&request).copied();
        let (before, after) = (beside(it.request - 1), beside(it.request + 1));
        let is_routine = |other: &Sight| first_words(other) == first_words(it);
        it.is_main
                && !matches!(it.role, Role::Assistant | Role::Tool)
                // What follows a summary is where that goes.
                && before.is_none_or(|it| it.is_main)
                && !before.into_iter().chain(after).any(is_routine)
    };
    let mut asks = lasts
        .values()
        .filter(is_candidate)
        .map(|it| first_words(it));
    let is_new = |it: &&str| !it.is_empty() && !known.contains_key(*it);
    let ask = asks.find(is_new).filter(|_| known.len() < MOST_TRIED)?;
    known.insert(ask.to_owned(), true);
    Some(ask.to_owned())
}
