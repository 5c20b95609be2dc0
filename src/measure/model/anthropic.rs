//! Anthropic's Messages API.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    exchange::{Completion, Tokens, ToolSpec},
    remote::Api,
};
use crate::case::{Part, Role, ToolCall, Turn};

pub static API: Api = Api {
    hosted_url: "https://api.anthropic.com",
    url_variable: "ANTHROPIC_BASE_URL",
    key_variable: "ANTHROPIC_API_KEY",
    endpoint: |base| format!("{}/v1/messages", base.trim_end_matches("/v1")),
    headers,
    takes_temperature: false,
    body,
    reply,
};

fn headers(key: Option<&str>) -> Vec<(&'static str, String)> {
    let key = key.map(|key| ("x-api-key", key.to_owned()));
    key.into_iter()
        .chain([("anthropic-version", "2026-10-21".to_owned())])
        .collect()
}

fn body(prompt: &[Turn], tools: &[ToolSpec]) -> Value {
    let is_system = |turn: &&Turn| matches!(turn.role, Role::System | Role::Developer);
    let (system, rest): (Vec<_>, Vec<_>) = prompt.iter().partition(is_system);
    let mut body = json!({"messages": Value::from_iter(rest.into_iter().map(message))});
    if !system.is_empty() {
        body["system"] = Vec::from_iter(system.into_iter().map(Turn::text))
            .join("\n\n")
            .into();
    }
    // The API refuses a history that calls a tool which the request does not declare.
    let called = BTreeSet::from_iter(prompt.iter().flat_map(Turn::calls).map(|it| &it.name));
    if !tools.is_empty() {
        let tool = |it: &ToolSpec| json!({"name": it.name, "description": it.description, "input_schema": it.schema});
        body["tools"] = tools.iter().map(tool).collect();
    } else if !called.is_empty() {
        let tool = |name| json!({"name": name, "input_schema": {"type": "object"}});
        body["tools"] = called.into_iter().map(tool).collect();
        body["tool_choice"] = json!({"type": "none"});
    }
    body
}

fn message(turn: &Turn) -> Value {
    let parsed = |text: &str| serde_json::from_str(text).unwrap_or(json!({}));
    let block = |part: &Part| match part {
        Part::Text(text) => (!text.is_empty()).then(|| json!({"type": "text", "text": text})),
        Part::Call(it) => Some(
            json!({"type": "tool_use", "id": it.id, "name": it.name, "input": parsed(&it.arguments)}),
        ),
        Part::Other(block) => Some(parsed(block)),
    };
    let content = match turn.parts.as_slice() {
        [Part::Text(text)] => json!(text),
        parts => parts.iter().filter_map(block).collect(),
    };
    match &turn.role {
        Role::Tool => json!({"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": turn.answers, "content": content},
        ]}),
        role => json!({"role": role.name(), "content": content}),
    }
}

fn reply(answer: &Value) -> Option<Completion> {
    let content = answer["content"].as_array()?;
    let blocks = |kind: &'static str| content.iter().filter(move |block| block["type"] == kind);
    let call = |block: &Value| {
        Some(ToolCall {
            id: block["id"].as_str()?.to_owned(),
            name: block["name"].as_str()?.to_owned(),
            arguments: block["input"].to_string(),
        })
    };
    let usage = |name: &str| answer["usage"][name].as_u64();
    // Cached tokens are counted apart, and are prompt all the same.
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(usage);
    let tokens = |(prompt, reply)| Tokens {
        prompt: cached
            .into_iter()
            .flatten()
            .fold(prompt, u64::saturating_add),
        reply,
    };
    Some(Completion {
        calls: blocks("tool_use").map(call).collect::<Option<_>>()?,
        blocked: answer["stop_reason"] == "refusal",
        text: blocks("text")
            .map(|block| block["text"].as_str())
            .collect::<Option<_>>()?,
        cut_off: matches!(
            answer["stop_reason"].as_str(),
            Some("max_tokens" | "model_context_window_exceeded")
        ),
        tokens: usage("input_tokens")
            .zip(usage("output_tokens"))
            .map(tokens),
    })
}
