//! The words that every message of one layout has, by which that layout is told from another.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    probe::Probe,
    template::locate,
    variables::{variables, words},
};
use crate::reader::text::pattern;

/// It may be a count, and then its noun may become a plural.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][0-9,.]*(?: ?[a-zA-Z]+)?"));

/// What stands before, between and after the slots and whatever else varies.
#[derive(Clone, Debug)]
pub struct Skeleton(Vec<String>);

impl Skeleton {
    /// Takes at least one probe.
    pub(super) fn of(probes: &[Probe]) -> Self {
        let shown = |probe: &Probe| {
            let (text, fillers) = (probe.output.clone().into_shown(), probe.texts.iter());
            let slots = (fillers.enumerate()).map(|(slot, it)| locate(&text, slot, it).0);
            (Vec::from_iter(slots), text)
        };
        let all = Vec::from_iter(probes.iter().map(shown));
        let (slots, text) = &all[0];
        let others = all[1..].iter().map(|(slots, text)| words(text, slots));
        let mut holes = [variables(text, slots, others), slots.concat()].concat();
        holes.sort_by_key(|hole| hole.start);
        let (mut pieces, mut done) = (Vec::new(), 0);
        for hole in holes.into_iter().chain(Some(text.len()..text.len())) {
            let fixed = text.get(done..hole.start).unwrap_or_default();
            // Base64 is padded for some lengths only.
            let fixed = fixed.trim_start_matches(|it| it == '=' && done > 0);
            pieces.extend(NUMBER.split(fixed).map(str::to_owned));
            done = done.max(hole.end);
        }
        Self(pieces)
    }

    pub fn fits(&self, message: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else {
            return self.0 == [message];
        };
        let inner = (message.strip_prefix(first)).and_then(|it| it.strip_suffix(last));
        let rest = inner.and_then(|inner| {
            (middle.iter()).try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        });
        rest.is_some()
    }
}
