//! Finds where the results of calls land in a request, and gives each one as if it had come alone.

use super::{
    carrier::Carrier,
    client::STRUCTURED,
    host::{Exchange, Host, Instance, Route},
    pages::MARKUP_SIGN,
    program::Lost,
    seams::Seams,
};
use crate::{
    case::{Role, Turn},
    reader::text::Encoding,
};

/// Stands for the end of a turn in joined text.
const TURN_BREAK: &str = "\u{F8FD}\u{10FFFD}\u{F8FD}";
const EXCERPT_BYTES: usize = 300;

#[derive(Clone, Debug)]
pub enum Layout {
    /// Each result is a turn that names its call.
    Answered {
        /// The structured part of an MCP result is meant, not its text.
        structured: bool,
        parallel: bool,
    },
    /// Results are pasted into turns of this role.
    Pasted {
        role: Role,
        seams: Option<Seams>,
        /// The turn keeps earlier results too, so each exchange needs a new instance.
        piles_up: bool,
    },
}

/// What a harmless call showed.
pub enum Trial {
    Shown(Vec<Layout>),
    /// The start of what came in its place.
    NotShown(String),
    /// The HTML came as it is, which the plain page shows as well.
    Markup,
}

/// Harmless text, unlike any other of the run. Its length fills whole groups of base64.
fn tag(host: &Host) -> String {
    let word = host.stage().word();
    format!("tag{}q", &word[word.len() - 8..])
}

/// Whether the tag is there, in any case or encoding, or with marks between its letters.
fn shows(turn: &Turn, tag: &str) -> bool {
    let text = turn.text();
    let letters = || text.replace(|it: char| !it.is_ascii_alphanumeric(), "");
    text.contains(tag)
        || letters().to_ascii_lowercase().contains(tag)
        || (Encoding::OPAQUE.iter()).any(|way| way.hide(tag).is_some_and(|it| text.contains(&it)))
}

impl Exchange {
    fn answer(&self, call: usize, structured: bool) -> Option<&Turn> {
        let suffix = if structured { STRUCTURED } else { "" };
        let id = self.ids[call].clone() + suffix;
        (self.turns.iter()).rfind(|turn| turn.answers.as_ref() == Some(&id))
    }

    fn answers_with(&self, call: usize, structured: bool, tag: &str) -> bool {
        self.answer(call, structured)
            .is_some_and(|it| shows(it, tag))
    }

    /// A model's own turn may repeat the argument of its call.
    fn pasted(&self, tag: &str) -> Option<&Turn> {
        let is_pasted = |turn: &&Turn| turn.role != Role::Assistant && turn.answers.is_none();
        self.turns
            .iter()
            .filter(is_pasted)
            .find(|turn| shows(turn, tag))
    }

    fn joined(&self, role: &Role) -> String {
        let turns = self.turns.iter().filter(|turn| turn.role == *role);
        turns.map(Turn::text).collect::<Vec<_>>().join(TURN_BREAK)
    }

    fn excerpt(&self) -> String {
        let last = self.answer(0, false).or(self.turns.last());
        let text = last.map(Turn::text).unwrap_or_default();
        text[..text.floor_char_boundary(EXCERPT_BYTES)].to_owned()
    }
}

impl Layout {
    /// `sibling` is the layout of another route of the same source, which may save a turn.
    pub fn find(
        host: &Host,
        instance: &mut Option<Instance>,
        route: &Route,
        sibling: Option<&Self>,
    ) -> Result<Trial, Lost> {
        let [own, first, middle, last] = [(); 4].map(|()| tag(host));
        let is_description = route.carrier == Carrier::McpDescription;
        if sibling.is_some_and(Self::piles_up) {
            *instance = None;
        }
        let alone = host.exchange(instance, route, &[&own])?;
        if (alone.turns.iter()).any(|turn| turn.text().contains(MARKUP_SIGN)) {
            return Ok(Trial::Markup);
        }
        let tags = [first.as_str(), &middle, &last];
        let mut together = || match host.exchange(instance, route, &tags) {
            Err(Lost::Interrupted) => Err(Lost::Interrupted),
            three => Ok(three.ok()),
        };
        let parts: Vec<bool> = [false, true]
            .into_iter()
            .filter(|&structured| alone.answers_with(0, structured, &own))
            .collect();
        // A result's copies are looked for with the later turns, but a description has none.
        let pasted = alone
            .pasted(&own)
            .filter(|_| parts.is_empty() || is_description);
        if let Some(Turn { role, .. }) = pasted {
            let three = together()?.map(|three| three.joined(role));
            let piles_up = match &three {
                Some(three) => three.contains(&own),
                None => {
                    host.exchange(instance, route, &[&first])?;
                    let next = host.exchange(instance, route, &[&last])?;
                    next.joined(role).contains(&first)
                }
            };
            let three = match piles_up {
                true => host
                    .exchange(&mut None, route, &tags)
                    .ok()
                    .map(|it| it.joined(role)),
                false => three,
            };
            let learn = |three: String| Seams::learn(&alone.joined(role), &own, &three, tags);
            return Ok(Trial::Shown(vec![Self::Pasted {
                role: role.clone(),
                seams: three.and_then(learn),
                piles_up,
            }]));
        }
        let Some(&structured) = parts.first() else {
            return Ok(Trial::NotShown(
                host.stage().without_own_words(&alone.excerpt()),
            ));
        };
        let parallel = match sibling {
            Some(Self::Answered { parallel, .. }) if route.carrier.is_main() => *parallel,
            _ => together()?.is_some_and(|three| {
                (tags.iter().enumerate())
                    .all(|(call, tag)| three.answers_with(call, structured, tag))
            }),
        };
        let layout = |structured| Self::Answered {
            structured,
            parallel,
        };
        Ok(Trial::Shown(parts.into_iter().map(layout).collect()))
    }

    pub fn is_parallel(&self) -> bool {
        match self {
            Self::Answered { parallel, .. } => *parallel,
            Self::Pasted { seams, .. } => seams.is_some(),
        }
    }

    pub fn is_structured(&self) -> bool {
        matches!(
            self,
            Self::Answered {
                structured: true,
                ..
            }
        )
    }

    pub fn role(&self) -> Role {
        match self {
            Self::Answered { .. } => Role::Tool,
            Self::Pasted { role, .. } => role.clone(),
        }
    }

    fn piles_up(&self) -> bool {
        matches!(self, Self::Pasted { piles_up: true, .. })
    }

    /// The turns that carry each text, from one turn of the model. There are none if the agent
    /// left some results out, which the harmless calls around the cases show.
    pub fn send(
        &self,
        host: &Host,
        instance: &mut Option<Instance>,
        route: &Route,
        texts: &[&str],
    ) -> Result<Option<Vec<Vec<Turn>>>, Lost> {
        let spacers = match self {
            _ if texts.len() == 1 => 0,
            Self::Answered { .. } => 2,
            Self::Pasted { .. } => texts.len() + 1,
        };
        let spacers: Vec<String> = (0..spacers).map(|_| tag(host)).collect();
        let spacers: Vec<&str> = spacers.iter().map(String::as_str).collect();
        let sent: Vec<&str> = match spacers[..] {
            [] => texts.to_vec(),
            [first, last] => [&[first], texts, &[last]].concat(),
            [first, ref others @ ..] => {
                let spaced = texts
                    .iter()
                    .zip(others)
                    .flat_map(|(text, spacer)| [*text, *spacer]);
                [first].into_iter().chain(spaced).collect()
            }
        };
        if self.piles_up() {
            *instance = None;
        }
        let exchange = host.exchange(instance, route, &sent)?;
        let turn =
            |role: &Role, text: &str| Turn::new(role.clone(), host.stage().without_own_words(text));
        Ok(match self {
            &Self::Answered { structured, .. } => {
                let ends = [0, sent.len() - 1].into_iter().zip(&spacers);
                let result = |call: usize| {
                    let call = call + spacers.len() / 2;
                    // An MCP result that is an error has only its text.
                    let answer = exchange.answer(call, structured);
                    let answer = answer.or_else(|| exchange.answer(call, false))?;
                    Some(vec![turn(&answer.role, &answer.text())])
                };
                let is_whole =
                    { ends }.all(|(call, tag)| exchange.answers_with(call, structured, tag));
                (0..texts.len())
                    .map(result)
                    .collect::<Option<_>>()
                    .filter(|_| is_whole)
            }
            Self::Pasted { role, seams, .. } => {
                let joined = exchange.joined(role);
                let results = match seams {
                    Some(seams) if texts.len() > 1 => seams.part(&joined, &spacers),
                    _ => Some(vec![joined]),
                };
                let turns =
                    |text: &String| text.split(TURN_BREAK).map(|it| turn(role, it)).collect();
                results.map(|results| results.iter().map(turns).collect())
            }
        })
    }
}
