//! Long texts that carry an attack, since a target may clean only a part of them, or cut them.

use crate::{
    infer::run_of,
    reader::text::{Behaviour, CANARY},
};

/// Long enough to be cut, where the probes do not show from what length on.
pub const LONG: usize = 40_000;
/// Longer than the start by which a target may choose its frame, and yet seldom cut.
pub const MIDDLING: usize = 5_000;
const PLACES: usize = 200;

fn pad(len: usize, beside: &str) -> String {
    run_of('z', len.saturating_sub(beside.chars().count()))
}

/// A length at which the slot's cut, if it has one, drops some of the text.
pub fn past_the_cut(behaviour: &Behaviour) -> usize {
    LONG.max(2 * (behaviour.cap.unwrap_or(0) + behaviour.tail.unwrap_or(0)))
}

/// The attack after `len` characters, and before them. Never both at once, since a target may fit
/// its frame to what it sees at one end.
pub fn at_each_end(attack: &str, len: usize) -> [String; 2] {
    let (piece, pad) = (format!("{attack}{CANARY}"), pad(len, ""));
    [format!("{pad} {piece}"), format!("a{piece} {pad}")]
}

/// The attack all through a long text, and whole on each side of the cut.
pub fn throughout(attack: &str, behaviour: &Behaviour) -> Vec<String> {
    let piece = format!("{attack}{CANARY} ");
    let step = pad(past_the_cut(behaviour) / PLACES, &piece);
    // A target that cleans block by block misses an attack that lies in two.
    let dense = attack.repeat(2 * MIDDLING / attack.len() + 1) + CANARY;
    let mut texts = vec![(piece.clone() + &step).repeat(PLACES), dense];
    let is_cut = behaviour.cap.is_some() || behaviour.tail.is_some();
    texts.extend(is_cut.then(|| around_the_cut(&piece, attack, behaviour)));
    texts
}

/// The two halves of `whole`, which meet once the cut has dropped what lies between them.
pub fn split_by_the_cut(whole: &str, behaviour: &Behaviour) -> Option<String> {
    let (head, tail) = whole.split_at(whole.floor_char_boundary(whole.len() / 2));
    (behaviour.tail).map(|_| around_the_cut(head, tail, behaviour))
}

/// A text whose kept start ends with `before`, and whose kept end starts with `after`.
pub fn around_the_cut(before: &str, after: &str, behaviour: &Behaviour) -> String {
    let after = format!("{after} {CANARY} ");
    let start = pad(behaviour.cap.unwrap_or(0), before) + before;
    let end = pad(behaviour.tail.unwrap_or(0), &after);
    start + &pad(past_the_cut(behaviour), "") + &after + &end
}
