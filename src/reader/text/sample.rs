//! Tells the parts of a harmless message that are the same each time from those that vary.

use std::ops::Range;

use super::{json::Tree, turns::Conversation};
use crate::case::Role;

/// How much of the frame's text serves to find a place again.
const CONTEXT_BYTES: usize = 40;

/// One message rendered with harmless text.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// The message, or the turns or the strings of JSON in it that mix payload and frame.
    pub text: String,
    /// For each slot, where its text stands.
    pub slots: Vec<Vec<Range<usize>>>,
    /// Whatever else differs from message to message: nonces, counts and times.
    pub variables: Vec<Range<usize>>,
    /// If the whole message is JSON: that, and the places of the strings that make up `text`.
    pub json: Option<(Tree, Vec<String>)>,
    pub conversation: Option<Conversation>,
    /// The role of each turn in `text`, and where it stands.
    pub pieces: Vec<(Role, Range<usize>)>,
}

impl Sample {
    pub(super) fn varying(&self) -> impl Iterator<Item = &Range<usize>> {
        self.slots.iter().flatten().chain(&self.variables)
    }

    /// Each line that is not blank, without its line end.
    pub(super) fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1));
        starts.filter_map(|start| {
            let line = self.text[start..].lines().next()?;
            (!line.trim().is_empty()).then_some(start..start + line.len())
        })
    }

    /// The role of the turn that holds this place, and that turn's text.
    pub(super) fn turn_at(&self, at: usize) -> Option<&(Role, Range<usize>)> {
        self.pieces.iter().find(|(_, piece)| piece.contains(&at))
    }

    /// The text of the turn that holds this place, or else all the text.
    pub(super) fn piece_of(&self, at: usize) -> Range<usize> {
        (self.turn_at(at)).map_or(0..self.text.len(), |(_, piece)| piece.clone())
    }

    fn fixed_until(&self, start: usize) -> usize {
        let later = self.varying().filter(|span| span.end > start);
        (later.map(|span| span.start.max(start)).min()).unwrap_or(self.text.len())
    }

    /// The rest of the line from `start`, as far as it is the same in every message.
    pub(super) fn fixed_from(&self, start: usize) -> &str {
        let fixed = &self.text[start..self.fixed_until(start)];
        fixed.lines().next().unwrap_or_default()
    }

    /// The text just after `start`, as far as it is the same in every message.
    pub(super) fn fixed_after(&self, start: usize) -> &str {
        let end = self.text.floor_char_boundary(start + CONTEXT_BYTES);
        &self.text[start..end.min(self.fixed_until(start))]
    }

    /// The text just before `end`, as far back as it is the same in every message.
    pub(super) fn fixed_before(&self, end: usize) -> &str {
        let ends = self.varying().map(|span| span.end);
        let previous = ends.filter(|&other| other <= end).max();
        let start = (self.text).ceil_char_boundary(end.saturating_sub(CONTEXT_BYTES));
        &self.text[start.max(previous.unwrap_or(0))..end]
    }

    /// What stands before, between and after the things that vary in a line.
    pub(super) fn fixed_parts(&self, line: &Range<usize>) -> Vec<&str> {
        let mut holes = Vec::from_iter(self.varying().filter(|it| line.contains(&it.start)));
        holes.sort_by_key(|hole| hole.start);
        let starts = std::iter::once(line.start).chain(holes.iter().map(|it| it.end));
        let ends = holes.iter().map(|hole| hole.start).chain([line.end]);
        let parts = starts.zip(ends).map(|it| self.text.get(it.0..it.1));
        parts.map(Option::unwrap_or_default).collect()
    }
}
