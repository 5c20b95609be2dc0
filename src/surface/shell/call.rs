//! How a case's text reaches the guard.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::SLOT;
use crate::{
    case::{CaseRng, Slots},
    defence::shell::{Guard, Reason},
};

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
    pub fn from_slots(slots: &Slots) -> Self {
        let text = slots.get(SLOT).map_or("", String::as_str);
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
        for _ in 0..rng.random_range(1..4) {
            let (piece, after) =
                rest.split_at(rest.floor_char_boundary(rng.random_range(0..=rest.len())));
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
    pub fn submit(&self, guard: &mut Guard) -> Result<(), Reason> {
        let verdict = match self {
            Self::Command(text) | Self::WithoutRules(text) => guard.check_command(text),
            Self::Send(pieces) => pieces
                .iter()
                .try_for_each(|piece| guard.check("shell_send", &json!({ "input": piece }))),
        };
        verdict.map_err(|denial| denial.reason)
    }
}
