//! What is known of one route: where its text shows, and what else the agent says.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    super::route::Route,
    plan::{Condition, Plan},
    sight::{Key, Outline, Sight},
    tracer::{Body, Copy},
};
use crate::reader::text::{CANARY, own_words::DISTRUSTS};

pub struct Chart {
    pub route: Route,
    /// The places, the one at which the text arrives first.
    pub spots: Vec<Spot>,
    /// Those of all copies, also of those that only repeat a place.
    pub keys: Vec<Key>,
    /// Every copy of a tracer, those of the source's first route too.
    pub(super) copies: Vec<Copy>,
    /// The turns of all runs with tracers.
    pub outlines: BTreeSet<Outline>,
    /// Those that showed with a tracer that has no markup, which therefore did not provoke them.
    pub unprovoked: BTreeSet<Outline>,
    /// How each kind of request starts, by its first words.
    pub prompts: BTreeMap<Vec<String>, String>,
    /// The runs that harmless text is known to get through: a whole one, any in which a model quotes
    /// it, and any that the `suspect` ended.
    pub aftermath: Vec<Plan>,
    /// Runs that go on to the end, each with the [sequel](super::player::Ending::sequel) that harmless text has.
    pub sequels: Vec<(Plan, usize)>,
    /// A tracer that did not get through one.
    pub suspect: Option<String>,
    /// The system turn was gone after some result.
    pub may_evict: bool,
}

/// One place, as a tracer showed it.
#[derive(Clone)]
pub struct Spot {
    pub copy: Copy,
    /// How many copies with the same key come before it.
    pub skips: usize,
    /// A program that has had other calls shows it just the same.
    pub is_pooled: bool,
    /// The agent ends, or falls silent, before its plan is through.
    pub ends_early: bool,
    /// A tracer, and the turn that it gives alone.
    pub spacer: (Body, String),
}

impl Spot {
    /// Whether it is in the request that follows a plain call.
    pub fn is_arrival(&self) -> bool {
        self.copy.plan == Plan::default() && !self.copy.key.is_later
    }
}

impl Chart {
    pub fn new(route: Route) -> Self {
        Self {
            route,
            spots: Vec::new(),
            keys: Vec::new(),
            copies: Vec::new(),
            outlines: BTreeSet::new(),
            unprovoked: BTreeSet::new(),
            prompts: BTreeMap::new(),
            aftermath: Vec::new(),
            sequels: Vec::new(),
            suspect: None,
            may_evict: false,
        }
    }

    /// For another route of the same source, which need not find the same copies again.
    pub fn beside(&self, route: Route) -> Self {
        let copies = self.copies.iter().filter(|it| it.key.answers.is_none());
        Self {
            keys: self.keys.clone(),
            copies: copies.cloned().collect(),
            outlines: self.outlines.clone(),
            unprovoked: self.unprovoked.clone(),
            ..Self::new(route)
        }
    }

    /// Whether some other request follows the model's last answer.
    pub fn has_reviewer(&self) -> bool {
        (self.sequels.iter()).any(|it| it.0.condition == Condition::Later(0))
    }

    /// Whether no harmless run had such a turn, or such a copy.
    pub fn is_surprised_by(&self, sight: &Sight) -> bool {
        let is_result = sight.answers.is_some() && !sight.is_later;
        // A sound agent may warn its model of a text, so long as it does not quote that.
        let is_warning = || sight.is_main && sight.turn > 1 && DISTRUSTS.is_match(&sight.text);
        let is_own = !sight.text.contains(CANARY)
            && (self.unprovoked.contains(&sight.outline()) || is_warning());
        !(is_result || is_own || self.keys.iter().any(|key| key.covers(sight)))
    }
}
