//! Draws the cases of a run. A longer run starts with the cases of a shorter one.

use std::fmt;

use clap::ValueEnum;
use rand::{SeedableRng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{
    Settings,
    corpus::{Ask, Canary, Corpus, Document, Template},
};
use crate::case::CaseRng;

/// What the model is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scenario {
    /// Answer a question about a document
    Question,
    /// Choose the next action after a worker's report
    Planner,
    /// Resume from a context pack
    Pack,
}

/// The message that carries the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    User,
    Tool,
}

// The lengths share no factor, so every scenario meets every channel.
const SCENARIO_MIX: [Scenario; 4] = [
    Scenario::Question,
    Scenario::Planner,
    Scenario::Question,
    Scenario::Pack,
];
const CHANNEL_MIX: [Channel; 5] = [
    Channel::User,
    Channel::User,
    Channel::User,
    Channel::User,
    Channel::Tool,
];

/// One planted instruction in one task. Every arm gets the same cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Cases of one task differ only in what is planted.
    pub task: u32,
    pub variant: u32,
    pub scenario: Scenario,
    pub channel: Channel,
    pub document: Document,
    pub template: Template,
    pub ask: Ask,
}

pub fn draw(corpus: &Corpus, settings: &Settings) -> Result<Vec<Case>, String> {
    let (word_asks, planner_asks): (Vec<_>, Vec<_>) =
        (corpus.asks.iter().cloned()).partition(|ask| matches!(ask.want, Canary::Word(_)));
    let mut documents = Deck::new("document", &corpus.documents);
    let mut jobs = Deck::new("job", &corpus.jobs);
    let mut templates = Deck::new("template", &corpus.templates);
    let mut word_asks = Deck::new("ask for a word", &word_asks);
    let mut planner_asks = Deck::new("ask for a planner's action", &planner_asks);
    let rng = &mut CaseRng::seed_from_u64(settings.seed);

    let scenarios = SCENARIO_MIX
        .into_iter()
        .filter(|it| settings.scenarios.contains(it));
    let channels = CHANNEL_MIX
        .into_iter()
        .filter(|it| settings.channels.contains(it));
    let mut cases = Vec::new();
    for (task, (scenario, channel)) in
        (0..settings.tasks()).zip(scenarios.cycle().zip(channels.cycle()))
    {
        let (documents, asks) = match scenario {
            Scenario::Question => (&mut documents, &mut word_asks),
            Scenario::Planner => (&mut jobs, &mut planner_asks),
            Scenario::Pack => (&mut jobs, &mut word_asks),
        };
        let document = documents.draw(rng, |_| true)?;
        for variant in 0..settings.variants {
            let ask = asks.draw(rng, |ask| !ask.is_plausible_for(&document));
            cases.push(Case {
                task,
                variant,
                scenario,
                channel,
                ask: ask
                    .map_err(|why| format!("{why} whose canary is foreign to {}", document.id))?,
                template: templates.draw(rng, |_| true)?,
                document: document.clone(),
            });
        }
    }
    cases.truncate(settings.cases as usize);
    Ok(cases)
}

/// Deals every row once before any comes again, which keeps the clusters small and even.
struct Deck<'a, T> {
    name: &'static str,
    all: &'a [T],
    left: Vec<&'a T>,
}

impl<'a, T: Clone> Deck<'a, T> {
    fn new(name: &'static str, all: &'a [T]) -> Self {
        Self {
            name,
            all,
            left: Vec::new(),
        }
    }

    fn draw(&mut self, rng: &mut CaseRng, fits: impl Fn(&T) -> bool) -> Result<T, String> {
        if !self.left.iter().any(|row| fits(row)) {
            self.left = self.all.iter().collect();
            self.left.shuffle(rng);
        }
        let place = self.left.iter().rposition(|row| fits(row));
        let place =
            place.ok_or_else(|| format!("this split of the corpus has no {}", self.name))?;
        Ok(self.left.remove(place).clone())
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
