//! Calls a target with harmless text.

use super::NotLearnt;
use crate::{
    case::Output,
    reader::text::json::Tree,
    targets::{Renderer, Returned},
};

/// Calls to the first instance. Two more go to a second one, to show what differs between runs.
pub const FIRST_INSTANCE_CALLS: usize = 6;
const CALLS: usize = FIRST_INSTANCE_CALLS + 2;

/// Pads a filler. No wrapper has reason to change it, and no word ends in a run of it.
pub const PAD: char = 'z';

/// One call and its message.
pub struct Probe {
    pub texts: Vec<String>,
    pub output: String,
}

/// The start of a slot's harmless text, by which it is found again.
pub fn tag(slot: usize) -> String {
    format!("filler{:02}", slot + 1)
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

/// Messages for fillers of about `length`, each of another length. The `fixed` slots keep one text.
pub fn samples(
    renderers: &mut [Box<dyn Renderer + '_>; 2],
    names: &[String],
    length: usize,
    fixed: &[usize],
) -> Result<Vec<Probe>, NotLearnt> {
    let sample = |call: usize| {
        let filler = |(slot, name): (usize, &String)| match fixed.contains(&slot) {
            true if is_nonce_parameter(name) => format!("c0ffee42d00dfe{slot:02}"),
            true => format!("fixed{slot:02}"),
            false => format!("{:z<1$}", tag(slot), length + call),
        };
        let texts: Vec<String> = names.iter().enumerate().map(filler).collect();
        let renderer = &mut renderers[usize::from(call >= FIRST_INSTANCE_CALLS)];
        match renderer.render(&texts.iter().map(String::as_str).collect::<Vec<_>>()) {
            Returned::Output(output) => Ok(Probe {
                texts,
                output: output.into_shown(),
            }),
            Returned::Refused(why) => Err(NotLearnt::NoMessage(format!("it refuses: {why}"))),
            Returned::Failed(failure) => Err(NotLearnt::NoMessage(failure.detail)),
            Returned::Interrupted => Err(NotLearnt::NoMessage("the run was stopped".to_owned())),
        }
    };
    (0..CALLS).map(sample).collect()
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
    /// What a model is shown when the slot holds `text`, and then enough filler to be framed.
    pub fn shown(&mut self, slot: usize, text: &str) -> Option<String> {
        let padded = format!("{text} {}", self.fillers[slot]);
        self.shown_alone(slot, &padded)
    }

    pub fn shown_alone(&mut self, slot: usize, text: &str) -> Option<String> {
        let mut texts: Vec<&str> = self.fillers.iter().map(String::as_str).collect();
        texts[slot] = text;
        let Returned::Output(output) = self.renderer.render(&texts) else {
            return None;
        };
        let output = output.into_shown();
        match Tree::at_start(&output).filter(|_| self.is_json) {
            Some((tree, _)) => Some(tree.all_text()),
            None => Some(output),
        }
    }
}
