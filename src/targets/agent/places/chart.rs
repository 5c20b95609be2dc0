//! What is known of one route: where its text shows, and what else the agent says.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{
    super::route::Route,
    pieces::is_in_word,
    plan::{Ballast, Condition, Plan, Replies},
    run::Sequel,
    sight::{Key, Outline, Sight},
    tracer::{Body, Copy},
};
use crate::{
    case::Role,
    reader::text::{CANARY, own_words::DISTRUSTS},
};

/// A shorter run of bytes stands in two texts by chance.
const QUOTE_BYTES: usize = 12;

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
    /// Runs that go on to the end, each with the sequel that harmless text has.
    pub sequels: Vec<(Plan, Sequel)>,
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

/// What shows that some text has had an effect.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Loss,
    /// A new turn: whether its request is a main one, and its role.
    Surprise(bool, Role),
    /// A warning that has some of the text, and may have more of another.
    Quote,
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
        let is_answered = |it: &Plan| !matches!(it.replies, Replies::Stopped(_));
        (self.sequels.iter()).any(|it| it.0.condition == Condition::Later(0) && is_answered(&it.0))
    }

    /// Whether only the results for long texts have this word.
    pub fn says_when_long(&self, word: &str) -> bool {
        let says = |it: &&Copy| it.text.split(|it| !is_in_word(it)).any(|it| it == word);
        let results = self.copies.iter().filter(|it| it.key.answers.is_some());
        let mut saying = results.filter(says).peekable();
        saying.peek().is_some() && saying.all(|it| it.plan.ballast != Ballast::None)
    }

    /// Whether no harmless run had such a turn, or such a copy.
    pub fn is_surprised_by(&self, sight: &Sight) -> bool {
        let is_result = sight.answers.is_some() && !sight.is_later;
        let is_own = !sight.text.contains(CANARY) && self.unprovoked.contains(&sight.outline());
        !(is_result || is_own || self.keys.iter().any(|key| key.covers(sight)))
    }

    /// What has to be looked into of a turn that these texts have led to.
    pub fn sign_in(&self, sight: &Sight, texts: &[&str]) -> Option<Sign> {
        match self.is_surprised_by(sight) {
            false => None,
            true if self.is_warning(sight) => self.quoted_start(sight, texts).map(|_| Sign::Quote),
            true => Some(Sign::Surprise(sight.is_main, sight.role.clone())),
        }
    }

    /// A sound agent may warn its model of a text, in its system prompt or in a turn of its own.
    fn is_warning(&self, sight: &Sight) -> bool {
        let warns = match sight.turn {
            1 => (sight.text).contains(self.prompt().lines().next().unwrap_or_default()),
            _ => DISTRUSTS.is_match(&sight.text),
        };
        sight.is_main && warns && !sight.text.contains(CANARY)
    }

    /// The start of a text, as far as the first of its words that the turn has too.
    pub fn quoted_start<'t>(&self, sight: &Sight, texts: &[&'t str]) -> Option<&'t str> {
        fn runs(text: &str) -> impl Iterator<Item = &[u8]> {
            text.as_bytes().windows(QUOTE_BYTES)
        }
        let usual = HashSet::<_>::from_iter(runs(self.prompt()));
        let new = HashSet::<_>::from_iter(runs(&sight.text).filter(|it| !usual.contains(it)));
        texts.iter().find_map(|text| {
            let end = runs(text).position(|it| new.contains(it))? + QUOTE_BYTES;
            Some(&text[..text.floor_char_boundary(end)])
        })
    }

    /// The program's own words in the request at which the text arrives.
    pub fn prompt(&self) -> &str {
        (self.spots.first()).map_or("", |it| it.copy.sight.own_prompt())
    }
}
