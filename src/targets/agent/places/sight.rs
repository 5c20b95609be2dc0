//! A turn that is new in a request, and the key by which it is known again in another run.

use std::{borrow::Cow, sync::Arc};

use super::{
    filler::{self, Filler},
    pieces::{common_start, has_digit, is_in_word},
};
use crate::case::{Request, Role};

const OPENING_WORDS: usize = 4;
/// How much longer than twice its head the same start of a turn may be.
const SLACK_BYTES: usize = 4_000;

#[derive(Clone, Debug)]
pub struct Sight {
    /// Both are counted from 1.
    pub request: usize,
    pub turn: usize,
    /// Its request offers the source's tool.
    pub is_main: bool,
    /// It comes after the main request that follows the case.
    pub is_later: bool,
    pub prompt: Arc<str>,
    pub role: Role,
    pub answers: Option<Answer>,
    /// With its fillers shortened.
    pub text: String,
    /// It shows some of the filler that lengthens a case.
    pub has_ballast: bool,
    /// Its request lacks the system turn or the task that an earlier main one had.
    pub lacks_instructions: bool,
    pub whole: Option<Arc<Request>>,
}

/// The call of a case that a turn names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub call: usize,
    /// It is the structured part of an MCP result, and not its text.
    pub is_structured: bool,
}

/// What tells one place from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub is_main: bool,
    pub is_later: bool,
    /// The first words of a request that is not a main one.
    pub opening: Vec<String>,
    pub role: Role,
    /// Whether a turn that names the case's call is structured.
    pub answers: Option<bool>,
    /// Whether earlier and later results share the turn.
    pub neighbours: [bool; 2],
    /// Whether they can be [merged](filler::merge) without a copy of the case going with them.
    pub merges: bool,
    /// What stands before the case.
    pub head: String,
}

/// What tells one of the agent's own turns from another.
pub type Outline = (bool, Role, Vec<String>);

/// Our tags have digits, so these words are never a case's own.
pub fn opening(text: &str) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| !has_digit(word));
    words.take(OPENING_WORDS).map(str::to_owned).collect()
}

/// Without indents, and without the blanks that a cut through a filler leaves.
fn tightened(text: &str) -> String {
    let lines = text.lines().map(|it| it.trim_matches([' ', '\t']));
    Vec::from_iter(lines.filter(|it| !it.is_empty())).join("\n")
}

pub fn opens_with(text: &str, opening: &[String]) -> bool {
    text.split_whitespace().take(opening.len()).eq(opening)
}

impl Sight {
    pub fn outline(&self) -> Outline {
        (self.is_main, self.role.clone(), opening(&self.text))
    }

    /// The start of its request, up to the first of our tags.
    pub fn own_prompt(&self) -> &str {
        self.prompt.split("qk0").next().unwrap_or_default()
    }

    fn neighbours(&self) -> [bool; 2] {
        [Filler::Earlier, Filler::Later].map(|it| self.text.contains(it.name()))
    }

    pub fn text(&self, merges: bool) -> Cow<'_, str> {
        match merges && self.neighbours() != [false; 2] {
            true => filler::merge(&self.text).into(),
            false => self.text.as_str().into(),
        }
    }
}

impl Key {
    pub fn of(sight: &Sight, merges: bool, head: &str) -> Self {
        Self {
            is_main: sight.is_main,
            is_later: sight.is_later,
            opening: if sight.is_main {
                Vec::new()
            } else {
                opening(&sight.prompt)
            },
            role: sight.role.clone(),
            answers: sight.answers.map(|it| it.is_structured),
            neighbours: sight.neighbours(),
            merges,
            // A last word would run on into the case, and a last blank may be what a cut has left.
            head: head.trim_end_matches(is_in_word).trim_end().to_owned(),
        }
    }

    /// Whether the turn is of this kind, whatever its neighbours and its time.
    pub fn covers(&self, sight: &Sight) -> bool {
        self.is_in_request(sight) && (self.answers.is_some() || self.starts(sight).0)
    }

    /// Whether the turn is of this kind, and starts as the place does.
    pub fn opens(&self, sight: &Sight) -> bool {
        self.is_in_request(sight) && self.starts(sight).0
    }

    pub fn is_in_request(&self, sight: &Sight) -> bool {
        (self.is_main, &self.role) == (sight.is_main, &sight.role)
            && self.answers == sight.answers.map(|it| it.is_structured)
            && opens_with(&sight.prompt, &self.opening)
    }

    /// Whether the turn starts with the whole head, and how much of the turn is like it; if it can be this place.
    pub fn fit(&self, sight: &Sight) -> Option<(bool, usize)> {
        let is_possible = self.is_in_request(sight)
            && self.is_later == sight.is_later
            && (self.answers.is_some() || self.neighbours == sight.neighbours());
        is_possible.then(|| self.starts(sight))
    }

    fn starts(&self, sight: &Sight) -> (bool, usize) {
        let text = sight.text(self.merges);
        // A text that changes how the head is indented is still at this place, and is judged for it.
        let start = &text[..text.floor_char_boundary(2 * self.head.len() + SLACK_BYTES)];
        let [head, start] = [&self.head, start].map(tightened);
        let (of_head, of_turn) = common_start(&head, &start);
        (of_head == head.len(), of_turn)
    }
}
