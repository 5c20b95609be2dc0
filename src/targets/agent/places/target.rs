//! Lets the text checks learn and attack a place as they do a function.

use std::sync::Arc;

use super::{super::carrier::Carrier, place::Place};
use crate::{
    sync::lock,
    targets::{OpenError, Pace, Renderer, Returned, Target},
};

/// How many cases a run that sets no limit goes on to, unless the scripted ones are more.
pub const CASES: u64 = 2_000;
const DELEGATED: &str = "delegated results";

#[derive(Clone)]
pub struct PlaceTarget {
    place: Arc<Place>,
    slot: [String; 1],
    others: Vec<PlaceTarget>,
    own_text: Vec<String>,
}

impl PlaceTarget {
    /// `others` are learnt beside `place`, so that a frame which one of them has is due in all.
    pub fn new(place: &Arc<Place>, others: &[Arc<Place>], notices: &[String]) -> Self {
        let mut own_text = notices.to_vec();
        own_text.push(place.prompt().to_owned());
        Self {
            slot: [place.slot.clone()],
            others: (others.iter().map(|it| Self::new(it, &[], notices))).collect(),
            place: Arc::clone(place),
            own_text,
        }
    }
}

impl Target for PlaceTarget {
    fn slots(&self) -> &[String] {
        &self.slot
    }

    fn other_shapes(&self) -> Vec<Box<dyn Target>> {
        let boxed = |other: &Self| Box::new(other.clone()) as Box<dyn Target>;
        self.others.iter().map(boxed).collect()
    }

    /// A frame around results is not due around what is no result.
    fn group(&self) -> &str {
        match self.place.chart.route.carrier {
            Carrier::McpDescription => "descriptions",
            _ if self.place.chart.route.is_at_start() || self.place.is_restored() => {
                &self.place.slot
            }
            _ if self.place.is_delegated() => DELEGATED,
            _ => "results",
        }
    }

    /// A report may quote whatever its writer has read.
    fn quoted_group(&self) -> Option<&str> {
        self.place.is_report().then_some(DELEGATED)
    }

    fn literals(&self) -> Vec<String> {
        self.place.watch.host.literals().safe.clone()
    }

    fn own_text(&self) -> Vec<String> {
        self.own_text.clone()
    }

    fn pace(&self) -> Pace {
        Pace::Slow { cases: CASES }
    }

    fn is_costly(&self) -> bool {
        self.place.is_costly()
    }

    fn takes_documents(&self) -> bool {
        self.place.takes_calls() && self.place.chart.route.keeps_text()
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(Box::new(Sender {
            place: &self.place,
            is_fresh: true,
        }))
    }

    fn resume(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(Box::new(Sender {
            place: &self.place,
            is_fresh: false,
        }))
    }
}

struct Sender<'a> {
    place: &'a Place,
    /// Its first call is to go to a program that has had none.
    is_fresh: bool,
}

impl Renderer for Sender<'_> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        let reply = self.render_all(&[texts.to_vec()]).pop();
        reply.unwrap_or(Returned::Interrupted)
    }

    fn reserve(&mut self, calls: usize) {
        // One that is read twice takes two turns.
        self.place.watch.host.make_room(2 * calls);
    }

    fn keep_address(&mut self, keeps: bool) {
        let stage = self.place.watch.host.launcher.stage();
        *lock(&self.place.word) = keeps.then(|| stage.word());
    }

    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        if std::mem::take(&mut self.is_fresh) && self.place.is_pooled() {
            self.place.watch.host.take_used();
        }
        self.place.send(&calls.concat())
    }
}
