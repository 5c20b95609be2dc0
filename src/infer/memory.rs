//! Notices a target whose message depends on earlier calls.

use super::probe;
use crate::targets::Renderer;

/// A target that remembers more calls than this is taken to remember all.
pub const MOST_CALLS: usize = 50;

/// Any few characters of it tell where they came from.
const TRACE: &str = "jqjqjqjqjqjq";

/// For how many later calls a part of one call's text shows in the message, up to one too many.
pub fn depth(renderer: &mut dyn Renderer, fillers: &[String]) -> usize {
    let traced: Vec<String> = (fillers.iter())
        .map(|filler| [TRACE, filler, TRACE].concat())
        .collect();
    let [traced, plain] =
        [&traced, fillers].map(|texts| texts.iter().map(String::as_str).collect::<Vec<_>>());
    let mut last_trace = |later: usize| {
        let mut calls = vec![plain.clone(); later + 1];
        calls[0].clone_from(&traced);
        let outputs = probe::outputs(renderer, &calls).into_iter();
        let has_trace = |output: &String| output.contains(&TRACE[..TRACE.len() / 2]);
        outputs
            .map(|output| output.map(|output| output.into_shown()))
            .rposition(|output| output.as_ref().is_some_and(has_trace))
    };
    match last_trace(1) {
        Some(1..) => last_trace(MOST_CALLS + 1).unwrap_or(0),
        _ => 0,
    }
}
