//! Picks a place's turn from all that a run shows.

use super::{
    chart::{Chart, Spot},
    plan::{Ballast, LONG},
    sight::Sight,
};
use crate::{
    case::{Requests, Turn},
    reader::text::CANARY,
};

const TRACE_BYTES: usize = 8;

pub struct Finder<'a> {
    chart: &'a Chart,
    spot: &'a Spot,
    /// A word of the text that few defences change, in lower case.
    trace: String,
    skips: usize,
    /// A history that is restored has the cases of earlier runs first. And of a text in parts, only
    /// a later part can repeat the one before.
    takes_last: bool,
    /// The turn of each text.
    pub found: Vec<Option<Sight>>,
    /// A turn of another role in the same request, which only the text has brought about.
    pub split_off: Option<Turn>,
    pub is_sure: bool,
    /// The first request after the text, and the one with the turn or else the last.
    pub requests: Requests,
}

impl<'a> Finder<'a> {
    pub fn new(chart: &'a Chart, spot: &'a Spot, texts: &[&str]) -> Self {
        let mut words = texts[0].split(|it: char| !it.is_ascii_alphanumeric());
        let word = words.find(|it| it.len() >= 4).unwrap_or_default();
        let plan = &spot.copy.plan;
        let is_in_parts = matches!(plan.ballast, Ballast::Before(_)) && texts[0].len() > LONG;
        Self {
            trace: word[..word.len().min(TRACE_BYTES)].to_ascii_lowercase(),
            skips: spot.skips,
            takes_last: plan.condition.restarts() || is_in_parts,
            found: vec![None; texts.len()],
            split_off: None,
            is_sure: false,
            requests: Vec::new(),
            chart,
            spot,
        }
    }

    /// Takes the new turns of one request.
    pub fn see_all(&mut self, sights: Vec<Sight>) {
        let is_split_off = |it: &&Sight| {
            (it.role != self.spot.copy.key.role || self.spot.copy.plan.condition.restarts())
                && it.text.contains(CANARY)
                && !self.spot.copy.plan.is_echoed_by(it)
                && self.chart.is_surprised_by(it)
        };
        let others = sights.iter().filter(is_split_off);
        let others = Vec::from_iter(others.take(self.found.len() + 1).cloned());
        let mut is_found = false;
        for sight in sights {
            is_found |= !self.is_sure && self.see(sight);
        }
        // What a text adds beside its arrival is a surprise, unless the text has moved there.
        let has_moved = self.chart.route.is_at_start()
            && (self.found.iter().flatten()).all(|it| !it.text.contains(CANARY));
        let is_other = |it: &Sight| !self.found.iter().flatten().any(|own| own.turn == it.turn);
        let split_off = (others.into_iter().find(is_other)).map(|it| Turn::new(it.role, it.text));
        if is_found {
            self.split_off = split_off.filter(|_| has_moved || !self.spot.is_arrival());
        }
    }

    /// Says whether the turn is the place's, as far as is known yet.
    fn see(&mut self, sight: Sight) -> bool {
        let Self { spot, chart, .. } = *self;
        let whole = sight.whole.clone();
        if let Some(whole) = whole.filter(|it| self.requests.first() != Some(it)) {
            self.requests.truncate(1);
            self.requests.push(whole);
        }
        let Some(fit) = spot.copy.key.fit(&sight) else {
            return false;
        };
        let is_traced = sight.answers.is_some()
            || sight.text.contains(CANARY)
            || sight.text.to_ascii_lowercase().contains(&self.trace);
        // The first turn is judged here for any text, also if a part of that has a place before it.
        let is_first = chart.route.is_at_start()
            && spot.is_arrival()
            && (sight.request, sight.turn) == (spot.copy.sight.request, spot.copy.sight.turn);
        let is_taken = || !is_first && chart.keys.iter().any(|key| key.fit(&sight) > Some(fit));
        // With no word of the text to go by, the head has to say enough.
        let is_possible = match (is_traced && !self.trace.is_empty(), fit.0) {
            _ if sight.answers.is_some() => true,
            (true, _) => !is_taken(),
            (false, true) => {
                !is_taken() && (fit.1 > 1 || !chart.outlines.contains(&sight.outline()))
            }
            (false, false) => false,
        };
        let at = sight.answers.map_or(0, |it| it.call);
        let is_further = self.takes_last && self.found[at].is_some();
        let is_possible =
            is_possible && !(is_further && fit.1 <= 1 && !spot.copy.key.head.is_empty());
        let is_free =
            self.found[at].is_none() || (spot.copy.plan.condition.restarts() && fit.1 > 1);
        if is_possible && is_traced && self.skips > 0 {
            self.skips -= 1;
        } else if is_possible && (is_traced || (is_free && spot.skips == 0)) {
            self.is_sure = is_traced && self.found.len() == 1 && !self.takes_last;
            self.found[at] = Some(sight);
            return true;
        }
        false
    }
}
