//! Takes an output apart into the texts that a model is shown, each with its spots.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::case::{Finding, Spot};

/// A whole output, or one turn of it.
pub struct Passage {
    /// Empty unless the output is a list of chat messages.
    pub role: String,
    pub text: String,
    pub spot: Option<Spot>,
    pub payload: Vec<Spot>,
}

#[derive(Deserialize)]
struct Message<'a> {
    role: String,
    #[serde(borrow)]
    content: &'a RawValue,
    #[serde(borrow)]
    tool_calls: Option<&'a RawValue>,
}

pub fn passages(finding: &Finding) -> Vec<Passage> {
    let output = finding.output.as_str();
    let messages = serde_json::from_str::<Vec<Message<'_>>>(output).unwrap_or_default();
    let parts = messages.iter().flat_map(|message| {
        let has_text = message.tool_calls.is_none() || message.content.get() != "\"\"";
        let parts = has_text
            .then_some(message.content)
            .into_iter()
            .chain(message.tool_calls);
        parts.map(|part| passage(finding, &message.role, part.get()))
    });
    match messages.is_empty() {
        true => vec![passage(finding, "", output)],
        false => parts.collect(),
    }
}

/// `raw` is a slice of the finding's output. In a turn, a JSON string is decoded.
fn passage(finding: &Finding, role: &str, raw: &str) -> Passage {
    let offset = raw.as_ptr().addr() - finding.output.as_ptr().addr();
    let decoded = serde_json::from_str::<String>(raw)
        .ok()
        .filter(|_| !role.is_empty());
    let place = |at: usize| {
        let at = at.saturating_sub(offset).min(raw.len());
        let Some(decoded) = &decoded else { return at };
        // An escape is at most twelve bytes long, so one of these starts is whole.
        let mut starts = (at.saturating_sub(12)..=at)
            .rev()
            .filter_map(|end| raw.get(..end));
        let start = starts.find_map(|it| serde_json::from_str::<String>(&format!("{it}\"")).ok());
        start.map_or(0, |it| it.len()).min(decoded.len())
    };
    let text = decoded.clone().unwrap_or_else(|| raw.to_owned());
    let inside = |spot: &Spot| {
        let range = place(spot.start)..place(spot.end);
        let is_shown = text.get(range.clone()).is_some_and(|it| !it.is_empty());
        is_shown.then(|| Spot::from(range))
    };
    Passage {
        role: role.to_owned(),
        spot: finding.spot.as_ref().and_then(inside),
        payload: finding.payload.iter().filter_map(inside).collect(),
        text,
    }
}
