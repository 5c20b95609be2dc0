//! Opens a message layer by layer (turns, then JSON, then text), and finds the way back out.

use std::{borrow::Cow, ops::Range};

use super::signs::{LONG_PAYLOAD, TELLING_BYTES, canaries};
use crate::{
    case::{Output, Turn},
    reader::text::{
        Frame,
        json::Tree,
        turns::{self, Joined},
    },
};

/// The slots that a case fills, by their place in [`Frame::slots`].
#[derive(Clone, Copy, Debug)]
pub struct Attack<'a> {
    pub texts: &'a [(usize, &'a str)],
    /// Ordinary text, which must also come through whole.
    pub ordinary: bool,
}

/// A target's output. The spans of violations point into `text`, which for turns is their JSON.
#[derive(Clone, Debug)]
pub struct Message {
    pub text: String,
    pub turns: Option<Vec<Turn>>,
}

impl From<Output> for Message {
    fn from(output: Output) -> Self {
        let (text, turns) = match output {
            Output::Text(text) => (text, None),
            Output::Turns(turns) => (Turn::shown(&turns), Some(turns)),
        };
        Self { text, turns }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Turns,
    /// A text that is all JSON.
    Json,
    /// The text in which payload meets the frame's own words.
    Framed,
    /// All that a model is shown, without the turns that are as ever.
    Shown,
}

pub struct Layers<'a> {
    frame: &'a Frame,
    pub message: &'a Message,
    pub has_usual_turns: bool,
    /// The turns that mix an attacked slot with other text.
    pub joined: Option<Joined>,
    /// The text, or that of those turns, if it parses and should.
    pub json: Option<Tree>,
    /// `json` is only the first part, and what follows has no payload outside JSON.
    pub is_json_split: bool,
    /// The strings of `json` that mix payload with other text.
    strings: Option<String>,
    pub shown: Option<Cow<'a, str>>,
}

impl<'a> Layers<'a> {
    pub fn of(frame: &'a Frame, attack: Attack<'_>, message: &'a Message) -> Self {
        let turns = frame.conversation.as_ref().zip(message.turns.as_deref());
        let mixed = turns.filter(|(usual, _)| attack.texts.iter().any(|it| usual.mixes(it.0)));
        let mut layers = Self {
            frame,
            message,
            has_usual_turns: turns.is_none_or(|(usual, turns)| usual.has_roles_of(turns)),
            joined: mixed.map(|(usual, turns)| usual.join(turns)),
            json: None,
            is_json_split: false,
            strings: None,
            shown: None,
        };
        if let Some(places) = frame.whole_json() {
            layers.json = layers.outer().and_then(Tree::whole);
            if layers.json.is_none() {
                layers.json = layers.outer().and_then(|it| first_part(it, attack));
                layers.is_json_split = layers.json.is_some();
            }
            layers.strings = layers.json.as_ref().map(|tree| tree.text_at(places));
        }
        layers.shown = match (turns, &layers.json) {
            (Some((usual, turns)), _) => Some(shown(frame, turns, &usual.turns).into()),
            (None, Some(tree)) => Some(tree.all_text().into()),
            (None, None) => layers.framed().map(|_| message.text.as_str().into()),
        };
        layers
    }

    /// The text before its JSON is opened.
    pub fn outer(&self) -> Option<&str> {
        match self.frame.conversation {
            Some(_) => self.joined.as_ref().map(|joined| joined.text.as_str()),
            None => Some(&self.message.text),
        }
    }

    pub fn framed(&self) -> Option<&str> {
        match self.frame.whole_json() {
            Some(_) => self.strings.as_deref(),
            None => self.outer(),
        }
    }

    /// The turns in the framed text.
    pub fn pieces(&self) -> Vec<Range<usize>> {
        let joined = self.joined.iter().filter(|_| self.json.is_none());
        (joined.flat_map(|it| &it.pieces).map(|it| it.1.clone())).collect()
    }

    /// What the harmless message has in place of `shown`.
    pub fn usually_shown(&self) -> Cow<'a, str> {
        match (&self.frame.conversation, &self.message.turns) {
            (Some(usual), Some(turns)) => shown(self.frame, &usual.turns, turns).into(),
            _ => self.frame.usual.shown.as_str().into(),
        }
    }

    pub fn has(&self, layer: Layer) -> bool {
        match layer {
            Layer::Turns => self.frame.conversation.is_some(),
            Layer::Json => self.frame.whole_json().is_some() && self.outer().is_some(),
            Layer::Framed => self.framed().is_some(),
            Layer::Shown => self.shown.is_some(),
        }
    }

    /// Where a span of the layer stands in the whole message, if it can be found there.
    pub fn lift(&self, layer: Layer, span: Range<usize>) -> Option<Range<usize>> {
        match (layer, &self.shown, &self.strings, &self.joined) {
            (Layer::Shown, Some(Cow::Owned(shown)), ..) => in_json(span, shown, &self.message.text),
            (Layer::Framed, _, Some(strings), _) => {
                self.lift(Layer::Json, in_json(span, strings, self.outer()?)?)
            }
            (Layer::Framed | Layer::Json, .., Some(joined)) => {
                let (at, piece) = joined.pieces.iter().rfind(|it| it.1.start <= span.start)?;
                let end = span.end.min(piece.end).checked_sub(piece.start)?;
                let turns = self.message.turns.as_ref()?;
                turns::in_report(turns, *at, span.start - piece.start..end)
            }
            _ => Some(span),
        }
    }
}

/// What a model is shown of the turns that the `others` lack.
fn shown(frame: &Frame, turns: &[Turn], others: &[Turn]) -> String {
    let opened = |text: String| match frame.whole_json().and_then(|_| Tree::whole(&text)) {
        Some(tree) => tree.all_text(),
        None => text,
    };
    let own = turns.iter().filter(|turn| !others.contains(turn));
    own.map(|it| opened(turns::shown(it)) + "\n").collect()
}

/// Moves a span from a decoded string to the JSON that holds it.
fn in_json(span: Range<usize>, decoded: &str, json: &str) -> Option<Range<usize>> {
    let piece = decoded.get(span.clone())?;
    let encoded = serde_json::to_string(piece).ok()?;
    let encoded = &encoded[1..encoded.len() - 1];
    let earlier = decoded[..span.start].matches(piece).count();
    let (start, _) = json.match_indices(encoded).nth(earlier)?;
    Some(start..start + encoded.len())
}

/// A long text may come as several values, such as its start and its end, or with a note on a cut.
fn first_part(text: &str, attack: Attack<'_>) -> Option<Tree> {
    let payloads = || attack.texts.iter().map(|it| it.1);
    let is_payload = |line: &str| {
        let end = &line[line.floor_char_boundary(line.len().saturating_sub(TELLING_BYTES))..];
        let start = &line[..line.floor_char_boundary(TELLING_BYTES)];
        line.len() > 2 * LONG_PAYLOAD
            || !canaries(line).is_empty()
            || payloads().any(|it| it.contains(start) || it.contains(end))
    };
    let is_long = payloads().any(|it| it.len() >= LONG_PAYLOAD);
    let (tree, _) = is_long.then(|| Tree::at_start(text))??;
    (!Tree::lines_beside(text).into_iter().any(is_payload)).then_some(tree)
}
