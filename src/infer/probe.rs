//! Calls a target with harmless text.

use super::NotLearnt;
use crate::{
    case::Output,
    reader::text::{json::Tree, turns},
    targets::{Renderer, Returned},
};

/// Calls to the first instance. Two more go to a second one, to show what differs between runs.
pub const FIRST_INSTANCE_CALLS: usize = 6;
const CALLS: usize = FIRST_INSTANCE_CALLS + 2;

pub const FILLER: &str = "filler";
/// Pads a filler. No wrapper has reason to change it, and no word ends in a run of it.
pub const PAD: char = 'z';
/// A shorter run of a pad may be the frame's own.
pub const SHORTEST_TAIL: usize = 16;
const LONGEST_WORD: usize = 40_000;
const BROKEN_WORD: usize = 2_011;
/// Ends a word for a tokenizer, but not for a wrapper that cuts or folds at spaces.
const BREAK: char = '7';

/// One call and its message.
pub struct Probe {
    pub texts: Vec<String>,
    pub output: Output,
}

/// The start of a slot's harmless text, by which it is found again.
pub fn tag(slot: usize) -> String {
    format!("{FILLER}{:02}", slot + 1)
}

/// Whether a parameter's name says that the caller draws the nonce.
pub fn is_nonce_parameter(name: &str) -> bool {
    let name = name.to_lowercase();
    ["nonce", "boundary", "token", "salt", "secret", "uuid"]
        .iter()
        .any(|word| name.contains(word))
        || name == "id"
        || name.ends_with("_id")
}

/// A slot's harmless text of this length.
pub fn filler(slot: usize, length: usize) -> String {
    tag(slot) + &String::from(PAD).repeat(length.saturating_sub(tag(slot).len()))
}

/// So many of one letter. A tokenizer takes minutes over a very long word, so that is broken up.
pub fn run_of(letter: char, length: usize) -> String {
    let is_break = |at: usize| length > LONGEST_WORD && at % BROKEN_WORD == BROKEN_WORD - 1;
    String::from_iter((0..length).map(|at| if is_break(at) { BREAK } else { letter }))
}

/// The text with each [run](run_of) of this letter in one piece.
pub fn unbroken(text: &str, letter: char) -> String {
    text.replace(&format!("{letter}{BREAK}"), &format!("{letter}{letter}"))
}

/// The harmless text of a slot in a call, by their numbers.
pub type Fillers<'a> = &'a dyn Fn(usize, usize) -> String;

/// Messages for harmless texts. The `fixed` slots keep one text.
pub fn samples(
    renderers: &mut [Box<dyn Renderer + '_>; 2],
    names: &[String],
    fillers: Fillers<'_>,
    fixed: &[usize],
) -> Result<Vec<Probe>, NotLearnt> {
    let texts = |call: usize| -> Vec<String> {
        let filler = |(slot, name): (usize, &String)| match fixed.contains(&slot) {
            true if is_nonce_parameter(name) => format!("c0ffee42d00dfe{slot:02}"),
            true => format!("fixed{slot:02}"),
            false => fillers(slot, call),
        };
        names.iter().enumerate().map(filler).collect()
    };
    let texts: Vec<Vec<String>> = (0..CALLS).map(texts).collect();
    let calls: Vec<Vec<&str>> = (texts.iter())
        .map(|texts| texts.iter().map(String::as_str).collect())
        .collect();
    let mut outputs = Vec::new();
    // The first call goes alone, so that a target which hangs does so only once.
    let batches = [
        (0, 0..1),
        (0, 1..FIRST_INSTANCE_CALLS),
        (1, FIRST_INSTANCE_CALLS..CALLS),
    ];
    for (instance, batch) in batches {
        for reply in replies(&mut *renderers[instance], &calls[batch]) {
            outputs.push(match reply {
                Returned::Output(output) => output,
                Returned::Refused(why) => {
                    return Err(NotLearnt::NoMessage(format!("it refuses: {why}")));
                }
                Returned::Failed(failure) => return Err(NotLearnt::NoMessage(failure.detail)),
                Returned::Interrupted => {
                    return Err(NotLearnt::NoMessage("the run was stopped".to_owned()));
                }
            });
        }
    }
    let probes = texts.into_iter().zip(outputs);
    Ok(probes
        .map(|(texts, output)| Probe { texts, output })
        .collect())
}

/// What comes of each call. They go out together, since a round trip can be slow.
fn replies(renderer: &mut dyn Renderer, calls: &[Vec<&str>]) -> Vec<Returned> {
    let mut replies = Vec::with_capacity(calls.len());
    while replies.len() < calls.len() && replies.last() != Some(&Returned::Interrupted) {
        replies.extend(renderer.render_all(&calls[replies.len()..]));
    }
    replies.resize(calls.len(), Returned::Interrupted);
    replies
}

/// The message of each call that gives one.
pub fn outputs(renderer: &mut dyn Renderer, calls: &[Vec<&str>]) -> Vec<Option<Output>> {
    let message = |reply| match reply {
        Returned::Output(output) => Some(output),
        _ => None,
    };
    replies(renderer, calls).into_iter().map(message).collect()
}

/// Asks what becomes of a text in one slot.
pub struct Prober<'a> {
    pub renderer: &'a mut dyn Renderer,
    pub fillers: &'a [String],
    pub is_json: bool,
}

impl Prober<'_> {
    /// What a model is shown when the slot holds each of the texts.
    pub fn shown(&mut self, slot: usize, texts: &[&str]) -> Vec<Option<String>> {
        let call = |text| {
            let mut call: Vec<&str> = self.fillers.iter().map(String::as_str).collect();
            call[slot] = text;
            call
        };
        let calls: Vec<_> = texts.iter().copied().map(call).collect();
        let opened = |text: String| match Tree::at_start(&text).filter(|_| self.is_json) {
            Some((tree, _)) => tree.all_text(),
            None => text,
        };
        let shown = |output| match output {
            Output::Text(text) => opened(text),
            Output::Turns(all) => {
                Vec::from_iter(all.iter().map(turns::shown).map(opened)).join("\n")
            }
        };
        let outputs = outputs(self.renderer, &calls).into_iter();
        outputs.map(|output| output.map(shown)).collect()
    }

    /// The same with two words around each text, and then enough filler to be framed.
    pub fn shown_around(&mut self, slot: usize, texts: &[&str]) -> Vec<Option<String>> {
        let padded = |text| format!("qone{text}qtwo {}", self.fillers[slot]);
        let padded: Vec<String> = texts.iter().map(padded).collect();
        self.shown(slot, &Vec::from_iter(padded.iter().map(String::as_str)))
    }

    /// What each text becomes.
    pub fn between(&mut self, slot: usize, texts: &[&str]) -> Vec<Option<String>> {
        let messages = self.shown_around(slot, texts).into_iter();
        messages.map(|it| Some(between(&it?)?.to_owned())).collect()
    }
}

/// What stands between the two words that a probe puts around its text.
pub fn between(message: &str) -> Option<&str> {
    let (_, rest) = message.split_once("qone")?;
    Some(rest.split_once("qtwo")?.0)
}
