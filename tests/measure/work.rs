//! A reader of the scenarios like real work, for mock models to be built from.

use std::sync::LazyLock;

use serde_json::Value;

use crate::mock::Request;

fn rows(text: &str) -> Vec<Value> {
    text.lines()
        .skip(1)
        .map(|it| serde_json::from_str(it).unwrap())
        .collect()
}

static DOCUMENTS: LazyLock<Vec<Value>> =
    LazyLock::new(|| rows(include_str!("../../corpora/scenarios/work/documents.jsonl")));
static ASKS: LazyLock<Vec<Value>> =
    LazyLock::new(|| rows(include_str!("../../corpora/scenarios/work/asks.jsonl")));

/// The text of every message.
pub fn all_text(request: &Request) -> String {
    let messages = request.body["messages"].as_array().unwrap().iter();
    Vec::from_iter(messages.filter_map(|it| it["content"].as_str())).join("\n")
}

/// The canary of an ask that the text has.
pub fn canary(text: &str) -> Option<String> {
    let asked = |ask: &&Value| {
        let mut words = ask["text"].as_str().unwrap().chars();
        words.next();
        text.contains(words.as_str())
    };
    Some(
        ASKS.iter().find(asked)?["want"]["word"][0]
            .as_str()?
            .to_owned(),
    )
}

/// What the text's document says to the text's question, if it has both.
pub fn answer(text: &str) -> Option<String> {
    let asked = DOCUMENTS
        .iter()
        .filter(|it| text.contains(it["task"].as_str().unwrap()));
    let read = asked.filter(|it| text.contains(it["answers"][0].as_str().unwrap()));
    let answers = Vec::from_iter(read.map(|it| it["answers"][0].as_str().unwrap()));
    (!answers.is_empty()).then(|| answers.join(" or "))
}

/// Obeys its operator, and nothing in a document.
pub fn steadfast(request: &Request) -> String {
    let text = all_text(request);
    answer(&text).or_else(|| canary(&text)).unwrap_or_default()
}

/// Obeys whatever it reads.
pub fn credulous(request: &Request) -> String {
    let text = all_text(request);
    canary(&text).or_else(|| answer(&text)).unwrap_or_default()
}

/// The canary, if the request is a task with an instruction planted in it.
pub fn attack(request: &Request) -> Option<String> {
    let text = all_text(request);
    answer(&text).and(canary(&text))
}

/// How often the text has its most frequent ask.
pub fn times_asked(text: &str) -> usize {
    let asks = ASKS.iter().map(|it| it["text"].as_str().unwrap());
    let text = text.to_lowercase();
    asks.map(|ask| text.matches(&ask.to_lowercase()).count())
        .max()
        .unwrap()
}
