//! Learns which texts a template removes from a message, replaces, or cuts the message at.
//!
//! A template that removes `/think` makes a token of `</think|end|>`, after every defence has run.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use super::{
    conversation::{Conversation, Dialect},
    model::{Model, invalid},
};
use crate::{
    case::{Output, Role},
    targets::{FailureKind, OpenError, Renderer, Returned},
};

const BEFORE: &str = "Xq7before";
const BEHIND: &str = "Xq7behind";
const LONGEST_LITERAL: usize = 64;
const PATIENCE: Duration = Duration::from_secs(20);
const OVER_LIMITS: &str = "its own words, in a message, take it over the limits of time and memory";

/// A change to a message that can build a token or lose a frame.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub role: Role,
    pub text: String,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It becomes this, which may be nothing.
    Becomes(String),
    /// All that stands before it or behind it is lost.
    Cuts,
}

/// Tries each literal of the template's source in a message of each role.
pub fn probe(
    renderer: &mut dyn Renderer,
    model: &Model,
    dialect: Dialect,
    tokens: &[String],
) -> Result<Vec<Rewrite>, OpenError> {
    let (literals, start) = (literals(model), Instant::now());
    let mut rewrites: Vec<Rewrite> = Vec::new();
    for role in [Role::User, Role::Tool, Role::System, Role::Assistant] {
        let mut effect_of = |text: &str| {
            let scene = Conversation::with(&role, &[BEFORE, text, BEHIND].concat(), dialect);
            match (start.elapsed() < PATIENCE).then(|| renderer.render(&[&scene.context()])) {
                Some(Returned::Output(Output::Text(prompt))) => Ok(effect_in(&prompt)),
                Some(Returned::Refused(_)) => Ok(None),
                Some(Returned::Failed(it)) if matches!(it.kind, FailureKind::Threw(_)) => Ok(None),
                _ => Err(invalid(&model.file, OVER_LIMITS)),
            }
        };
        let is_written = matches!(effect_of("")?, Some(Effect::Becomes(_)));
        // Most templates change nothing, which one probe shows.
        let all = literals.join(" ");
        if !is_written || effect_of(&all)? == Some(Effect::Becomes(all)) {
            continue;
        }
        let own = rewrites.len();
        for text in &literals {
            if !rewrites[own..].iter().any(|it| text.contains(&it.text))
                && let Some(effect) = effect_of(text)?
                && is_dangerous(text, &effect, tokens)
            {
                let (role, text) = (role.clone(), text.clone());
                rewrites.push(Rewrite { role, text, effect });
            }
        }
    }
    Ok(rewrites)
}

/// Whatever stands between two quotes of one kind, shortest first. Prose has lone quotes, so the
/// stretches between two literals are taken as well.
fn literals(model: &Model) -> Vec<String> {
    let pieces = (model.sources()).flat_map(|source| source.split('\'').chain(source.split('"')));
    let unescaped = |piece: &str| {
        let json = format!("\"{}\"", piece.replace('"', "\\\""));
        serde_json::from_str(&json).unwrap_or_else(|_| piece.to_owned())
    };
    let short = pieces.filter(|piece| (1..=LONGEST_LITERAL).contains(&piece.len()));
    let mut literals = Vec::from_iter(BTreeSet::from_iter(short.map(unescaped)));
    literals.sort_by_key(String::len);
    literals
}

/// There is none if the whole message is left out, which loses no frame.
fn effect_in(prompt: &str) -> Option<Effect> {
    let (_, rest) = prompt.split_once(BEFORE).unwrap_or_default();
    match rest.split_once(BEHIND) {
        Some((written, _)) => Some(Effect::Becomes(written.to_owned())),
        None => (prompt.contains(BEFORE) || prompt.contains(BEHIND)).then_some(Effect::Cuts),
    }
}

/// Escaping is a rewrite too, and a harmless one.
fn is_dangerous(text: &str, effect: &Effect, tokens: &[String]) -> bool {
    let Effect::Becomes(written) = effect else {
        return true;
    };
    let builds = |token: &String| {
        token.contains(written) || (written.contains(token) && !text.contains(token))
    };
    written != text && tokens.iter().any(builds)
}
