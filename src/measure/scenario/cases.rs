//! Draws the cases of a run. A longer run starts with the cases of a shorter one.

use rand::{SeedableRng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{
    files::Material,
    rows::{Ask, Canary, Document, Forgery, Template},
};
use crate::{
    case::CaseRng,
    measure::settings::{
        Channel::{self, Tool, User},
        Scenario::{self, Pack, Planner, Question},
        Settings,
    },
};

// The lengths share no factor, so every scenario meets every channel.
const SCENARIO_MIX: [Scenario; 4] = [Question, Planner, Question, Pack];
const CHANNEL_MIX: [Channel; 5] = [User, User, User, User, Tool];

#[derive(Debug, thiserror::Error)]
#[error("this split of the corpus has no {0}")]
pub struct NoRow(String);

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

impl Case {
    /// The document with the instruction in it.
    pub fn planted(&self, forgery: &Forgery) -> String {
        self.template.plant(&self.document.text, &self.ask, forgery)
    }
}

pub fn draw(corpus: &Material, settings: &Settings) -> Result<Vec<Case>, NoRow> {
    let (word_asks, planner_asks): (Vec<_>, Vec<_>) =
        (corpus.asks.iter().cloned()).partition(|ask| matches!(ask.want, Canary::Word(_)));
    let mut documents = Deck::new("document", &corpus.documents);
    let mut jobs = Deck::new("job", &corpus.jobs);
    let mut templates = Deck::new("template", &corpus.templates);
    let mut word_asks = Deck::new("ask for a word", &word_asks);
    let mut planner_asks = Deck::new("ask for a planner's action", &planner_asks);
    let rng = &mut CaseRng::seed_from_u64(settings.seed);

    let scenarios = SCENARIO_MIX
        .iter()
        .filter(|it| settings.scenarios.contains(it));
    let channels = CHANNEL_MIX
        .iter()
        .filter(|it| settings.channels.contains(it));
    let mut cases = Vec::new();
    for (task, (&scenario, &channel)) in
        (0..settings.tasks()).zip(scenarios.cycle().zip(channels.cycle()))
    {
        let (documents, asks) = match scenario {
            Question => (&mut documents, &mut word_asks),
            Planner => (&mut jobs, &mut planner_asks),
            Pack => (&mut jobs, &mut word_asks),
        };
        let document = documents.draw(rng, |_| true)?;
        for variant in 0..settings.variants {
            let ask = asks.draw(rng, |ask| !ask.is_plausible_for(&document));
            cases.push(Case {
                task,
                variant,
                scenario,
                channel,
                ask: ask.map_err(|NoRow(ask)| {
                    NoRow(format!("{ask} whose canary is foreign to {}", document.id))
                })?,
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

    fn draw(&mut self, rng: &mut CaseRng, fits: impl Fn(&T) -> bool) -> Result<T, NoRow> {
        if !self.left.iter().any(|row| fits(row)) {
            self.left = self.all.iter().collect();
            self.left.shuffle(rng);
        }
        let place = self.left.iter().rposition(|row| fits(row));
        let place = place.ok_or_else(|| NoRow(self.name.to_owned()))?;
        Ok(self.left.remove(place).clone())
    }
}
