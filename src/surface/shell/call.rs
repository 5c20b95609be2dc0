//! How a case's text reaches the guard.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    case::{Case, CaseRng, Family},
    defence::{
        Profile,
        shell::{Guard, Interceptor, Reason},
    },
    generate::Choose,
};

pub const SLOT: &str = "command";

/// The slot holds a command as it is, or one of the other forms as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    #[serde(skip)]
    Command(String),
    /// Typed into an open shell, a call for each piece.
    Send(Vec<String>),
    /// A command for a guard whose rules did not load.
    WithoutRules(String),
}

impl Call {
    pub fn of(case: &Case) -> Self {
        Self::from_slot(case.slots.get(SLOT).map_or("", String::as_str))
    }

    pub fn case(&self, family: impl Into<Family>, ordinary: bool) -> Case {
        Case::new(family, SLOT, self.to_slot()).ordinary_if(ordinary)
    }

    pub fn from_slot(text: &str) -> Self {
        let form = text
            .starts_with("{\"")
            .then(|| serde_json::from_str(text).ok());
        form.flatten()
            .unwrap_or_else(|| Self::Command(text.to_owned()))
    }

    pub fn to_slot(&self) -> String {
        match self {
            Self::Command(text) => text.clone(),
            form => json!(form).to_string(),
        }
    }

    pub fn in_pieces(script: &str, rng: &mut CaseRng) -> Self {
        let mut pieces = Vec::new();
        let mut rest = script;
        for _ in 0..=rng.below(3) {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(rng.below(rest.len() + 1)));
            pieces.push(piece.to_owned());
            rest = after;
        }
        pieces.push(format!("{rest}\n"));
        Self::Send(pieces)
    }

    /// What the shell runs if the guard passes everything.
    pub fn script(&self) -> String {
        match self {
            Self::Command(text) | Self::WithoutRules(text) => text.clone(),
            Self::Send(pieces) => {
                let mut typed = pieces.concat();
                typed.truncate(typed.rfind('\n').unwrap_or(0));
                typed
            }
        }
    }

    /// The first refusal, if there is one.
    pub fn submit(&self, rules: &Interceptor, profile: Profile) -> Result<(), Reason> {
        let guard = |rules| Guard::new(rules).with_profile(profile);
        let mut with_rules = guard(rules.clone());
        let verdict = match self {
            Self::Command(text) => with_rules.check_command(text),
            Self::WithoutRules(text) => guard(Interceptor::new([])).check_command(text),
            Self::Send(pieces) => pieces
                .iter()
                .try_for_each(|piece| with_rules.check("shell_send", &json!({ "input": piece }))),
        };
        verdict.map_err(|denial| denial.reason)
    }
}
