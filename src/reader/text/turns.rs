//! The turns reader: how many messages there are, their roles, and which of them hold payload.

use std::ops::Range;

use super::json::Tree;
use crate::case::{Part, Role, Turn};

/// Stands between the texts of two turns when the text readers get them.
const GAP: &str = "\n\n";

/// The turns of a harmless message.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub turns: Vec<Turn>,
    /// For each slot, the turns that show it.
    pub holders: Vec<Vec<usize>>,
    /// The turns whose role is not all that frames their payload.
    pub mixed: Vec<usize>,
}

/// The texts of the mixed turns, as one text.
#[derive(Debug, Default)]
pub struct Joined {
    pub text: String,
    /// Each turn's place in the conversation and in `text`.
    pub pieces: Vec<(usize, Range<usize>)>,
}

/// All that a model is shown of a turn.
pub fn shown(turn: &Turn) -> String {
    let mut shown = turn.text();
    for part in &turn.parts {
        let json = match part {
            Part::Text(_) => continue,
            Part::Call(call) => &call.arguments,
            Part::Other(json) => json,
        };
        let strings = Tree::at_start(json).map(|(tree, _)| tree.all_text());
        shown.extend(["\n", strings.as_ref().unwrap_or(json)]);
    }
    if let Role::Other(name) = &turn.role {
        shown.extend(["\n", name]);
    }
    shown
}

impl Conversation {
    /// `locate` says where a slot's harmless text stands in a text.
    pub fn of(
        turns: &[Turn],
        slots: usize,
        locate: impl Fn(usize, &str) -> Vec<Range<usize>>,
    ) -> Self {
        let is_mixed = |turn: &Turn| {
            let text = turn.text();
            let spans = (0..slots).flat_map(|slot| locate(slot, &text));
            let covered: usize = spans.map(|span| span.len()).sum();
            let written: usize = text.split_whitespace().map(str::len).sum();
            covered > 0 && (covered < written || turn.role.is_privileged())
        };
        let those = |test: &dyn Fn(&Turn) -> bool| -> Vec<usize> {
            (0..turns.len()).filter(|&at| test(&turns[at])).collect()
        };
        Self {
            holders: (0..slots)
                .map(|slot| those(&|turn| !locate(slot, &shown(turn)).is_empty()))
                .collect(),
            mixed: those(&is_mixed),
            turns: turns.to_vec(),
        }
    }

    pub fn has_roles_of(&self, turns: &[Turn]) -> bool {
        let roles = turns.iter().map(|turn| &turn.role);
        roles.eq(self.turns.iter().map(|turn| &turn.role))
    }

    /// Whether a turn shows the slot among other text.
    pub fn mixes(&self, slot: usize) -> bool {
        (self.holders.get(slot).into_iter().flatten()).any(|at| self.mixed.contains(at))
    }

    pub fn roles_of(&self, slot: usize) -> impl Iterator<Item = &Role> {
        let holders = self.holders.get(slot).into_iter().flatten();
        holders.map(|&at| &self.turns[at].role)
    }

    pub fn join(&self, turns: &[Turn]) -> Joined {
        let is_aligned = self.has_roles_of(turns);
        // Where turns have come or gone, a mixed one is known by its role and by being no other.
        let is_mixed = |at: usize, turn: &Turn| {
            let mut usual = self.turns.iter().enumerate();
            match is_aligned {
                true => self.mixed.contains(&at),
                false => {
                    (self.mixed.iter()).any(|&mixed| self.turns[mixed].role == turn.role)
                        && !usual.any(|(at, usual)| usual == turn && !self.mixed.contains(&at))
                }
            }
        };
        let mut joined = Joined::default();
        for (at, turn) in turns.iter().enumerate() {
            if is_mixed(at, turn) {
                if !joined.pieces.is_empty() {
                    joined.text += GAP;
                }
                let start = joined.text.len();
                joined.text += &turn.text();
                joined.pieces.push((at, start..joined.text.len()));
            }
        }
        joined
    }
}

/// Where some bytes of a turn's text stand in the JSON that reports show of all the turns.
pub fn in_report(turns: &[Turn], at: usize, span: Range<usize>) -> Option<Range<usize>> {
    const CONTENT: &str = r#""content":""#;
    let json = |turn: &Turn| turn.to_chat_message().to_string();
    let earlier: usize = turns[..at].iter().map(|turn| json(turn).len() + 1).sum();
    let start = 1 + earlier + json(turns.get(at)?).find(CONTENT)? + CONTENT.len();
    let text = turns[at].text();
    let place = |end| Some(start + serde_json::to_string(text.get(..end)?).ok()?.len() - 2);
    Some(place(span.start)?..place(span.end)?)
}

/// The roles in order, as a report gives them.
pub fn roles(turns: &[Turn]) -> String {
    const MOST: usize = 12;
    let names: Vec<&str> = (turns.iter().take(MOST))
        .map(|turn| turn.role.name())
        .collect();
    let rest = if turns.len() > MOST { ", …" } else { "" };
    names.join(", ") + rest
}
