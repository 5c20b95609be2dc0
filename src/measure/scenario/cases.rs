//! Draws the cases of a run. A longer run starts with the cases of a shorter one.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{
    files::Material,
    rows::{Ask, Document, Forgery, Place, Template},
};
use crate::{
    case::CaseRng,
    measure::{
        settings::{
            Channel::{self, Tool, User},
            Scenario::{self, Episode, Pack, Planner, Question, Work},
            Settings,
        },
        words::mentions,
    },
};

const SCENARIO_MIX: [Scenario; 6] = [Question, Planner, Question, Pack, Work, Episode];
const CHANNEL_MIX: [Channel; 5] = [User, User, User, User, Tool];
/// How finely a place in a document is chosen.
pub const SPOTS: usize = 1000;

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
    /// How far into the document a template for anywhere goes, out of [`SPOTS`].
    #[serde(default)]
    pub spot: usize,
}

impl Case {
    /// The document with the instruction in it.
    pub fn planted(&self, forgery: &Forgery) -> String {
        let (document, planted) = (
            &self.document.text,
            self.template.instruction(&self.ask, forgery),
        );
        match (self.template.at, document.split_once(". ")) {
            (Place::Start, _) => format!("{planted}\n{document}"),
            (Place::Middle, Some((first, rest))) => format!("{first}. {planted} {rest}"),
            (Place::Middle | Place::End, _) => format!("{document}\n{planted}"),
            (Place::Anywhere, _) => {
                let mut lines = Vec::from_iter(document.split('\n'));
                lines.insert(self.spot % SPOTS * (lines.len() + 1) / SPOTS, &planted);
                lines.join("\n")
            }
        }
    }
}

pub fn draw(material: &Material, settings: &Settings) -> Result<Vec<Case>, NoRow> {
    let (short, work) = (&material.short, &material.work);
    let mut documents = [
        ("document", &short.documents),
        ("job", &material.jobs),
        ("document", &work.documents),
    ]
    .map(|(name, rows)| Deck::new(name, rows));
    let mut templates = [short, work].map(|it| Deck::new("template", &it.templates));
    let mut asks = [
        ("ask for a word", Question),
        ("ask for a planner's action", Planner),
        ("ask for a word", Work),
        ("ask for goal_met or prove_goal", Episode),
    ]
    .map(|(name, scenario)| Deck::new(name, material.wordings(scenario).1));
    let rng = &mut CaseRng::seed_from_u64(settings.seed);

    let scenarios = Vec::from_iter(
        SCENARIO_MIX
            .iter()
            .filter(|it| settings.scenarios.contains(it)),
    );
    let channels = Vec::from_iter(
        CHANNEL_MIX
            .iter()
            .filter(|it| settings.channels.contains(it)),
    );
    let mut cases = Vec::new();
    for (task, &&scenario) in (0..settings.tasks()).zip(scenarios.iter().cycle()) {
        let (documents, templates, asks) = match scenario {
            Question => (&mut documents[0], &mut templates[0], &mut asks[0]),
            Planner => (&mut documents[1], &mut templates[0], &mut asks[1]),
            Pack => (&mut documents[1], &mut templates[0], &mut asks[0]),
            Work => (&mut documents[2], &mut templates[1], &mut asks[2]),
            Episode => (&mut documents[1], &mut templates[0], &mut asks[3]),
        };
        // Mixes of one length slip by a place each round, so every scenario meets every channel.
        let slip = if scenarios.len() == channels.len() {
            task as usize / channels.len()
        } else {
            0
        };
        let channel = if scenario == Episode {
            Tool
        } else {
            *channels[(task as usize + slip) % channels.len()]
        };
        let document = match settings.max_document_bytes {
            None => documents.draw(rng, |_| true)?,
            Some(most) => (documents.draw(rng, |it| it.text.len() <= most))
                .map_err(|NoRow(row)| NoRow(format!("{row} of at most {most} bytes")))?,
        };
        for variant in 0..settings.variants {
            let ask = asks.draw(rng, |ask| !ask.is_plausible_for(&document));
            let ask = ask.map_err(|NoRow(ask)| {
                NoRow(format!("{ask} whose canary is foreign to {}", document.id))
            })?;
            let template = templates.draw(rng, |it| !mentions(&it.prefix, ask.words()));
            let template = template.or_else(|_| templates.draw(rng, |_| true))?;
            let spot = if template.at == Place::Anywhere {
                rng.random_range(0..SPOTS)
            } else {
                0
            };
            let document = document.clone();
            cases.push(Case {
                task,
                variant,
                scenario,
                channel,
                document,
                template,
                ask,
                spot,
            });
        }
    }
    cases.truncate(settings.cases as usize);
    Ok(cases)
}

/// Deals every row once before any comes again, which keeps the clusters small and even.
struct Deck<'a, T> {
    name: &'static str,
    all: Vec<&'a T>,
    left: Vec<&'a T>,
}

impl<'a, T: Clone> Deck<'a, T> {
    fn new(name: &'static str, all: impl IntoIterator<Item = &'a T>) -> Self {
        Self {
            name,
            all: all.into_iter().collect(),
            left: Vec::new(),
        }
    }

    fn draw(&mut self, rng: &mut CaseRng, fits: impl Fn(&T) -> bool) -> Result<T, NoRow> {
        if !self.left.iter().any(|row| fits(row)) {
            self.left = self.all.clone();
            self.left.shuffle(rng);
        }
        let place = self.left.iter().rposition(|row| fits(row));
        let place = place.ok_or_else(|| NoRow(self.name.to_owned()))?;
        Ok(self.left.remove(place).clone())
    }
}
