//! Anthropic's Messages.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    api::Api,
    body::{Malformed, parsed, take_list, with},
    client::{Client, Completion, Tokens},
    reply::{Answer, ApiError, CONTEXT_TOKENS, EXCESS_TOKENS, Reply},
    request::Request,
    tool::Tool,
};
use crate::case::{Part, Role, ToolCall, Turn};

pub static CLIENT: Client = Client {
    api: Api::Messages,
    hosted_url: "https://api.anthropic.com",
    url_variable: "ANTHROPIC_BASE_URL",
    key_variable: "ANTHROPIC_API_KEY",
    endpoint: |base| format!("{}/v1/messages", base.trim_end_matches("/v1")),
    headers,
    limit_field: "max_tokens",
    takes_temperature: false,
    body,
    reply: completion,
};

pub fn read(request: &mut Request, mut body: Value) -> Result<(), Malformed> {
    request.add_tools(&body["tools"]);
    request.add_field(Role::System, body["system"].take());
    request.add_messages(take_list(&mut body, "messages")?);
    Ok(())
}

pub fn write(reply: &Reply<'_>) -> Answer {
    match reply.to.streams {
        true => Answer::named_events(&events(reply)),
        false => Answer::json(&whole(reply)),
    }
}

fn whole(reply: &Reply<'_>) -> Value {
    json!({
        "id": format!("msg_{}", reply.id), "type": "message", "role": "assistant",
        "model": reply.to.model,
        "content": reply.blocks(|text| json!({"type": "text", "text": text}), call_block),
        "stop_reason": reply.ending(["end_turn", "tool_use", "max_tokens", "refusal"]),
        "stop_sequence": null,
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": 1},
    })
}

fn call_block(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": parsed(&call.arguments)})
}

pub fn events(reply: &Reply<'_>) -> Vec<Value> {
    let mut message = whole(reply);
    let blocks = take_list(&mut message, "content").unwrap_or_default();
    let ending = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
    let begun = with(&message, json!({"content": []}));
    let mut events = vec![json!({"type": "message_start", "message": begun})];
    for (index, block) in blocks.iter().enumerate() {
        let (empty, delta) = match block.get("input") {
            None => (
                json!({"text": ""}),
                json!({"type": "text_delta", "text": block["text"]}),
            ),
            Some(input) => (
                json!({"input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            ),
        };
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": with(block, empty)}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.push(json!({"type": "message_delta", "delta": ending, "usage": message["usage"]}));
    events.push(json!({"type": "message_stop"}));
    events
}

pub fn too_long() -> String {
    format!("prompt is too long: {EXCESS_TOKENS} tokens > {CONTEXT_TOKENS} maximum")
}

pub fn error(error: ApiError) -> Answer {
    let (kind, message) = match error {
        ApiError::TooLong => ("invalid_request_error", too_long()),
        ApiError::RateLimit => (
            "rate_limit_error",
            "This request would exceed your rate limit.".into(),
        ),
        ApiError::Server => ("api_error", "Internal server error".into()),
    };
    error.answer(&json!({"type": "error", "error": {"type": kind, "message": message}}))
}

fn headers(key: Option<&str>) -> Vec<(&'static str, String)> {
    let key = key.map(|key| ("x-api-key", key.to_owned()));
    key.into_iter()
        .chain([("anthropic-version", "2026-10-21".to_owned())])
        .collect()
}

fn body(prompt: &[Turn], tools: &[Tool]) -> Value {
    let is_system = |turn: &&Turn| turn.role.is_privileged();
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
        let tool = |it: &Tool| json!({"name": it.name, "description": it.description, "input_schema": it.schema});
        body["tools"] = tools.iter().map(tool).collect();
    } else if !called.is_empty() {
        let tool = |name| json!({"name": name, "input_schema": {"type": "object"}});
        body["tools"] = called.into_iter().map(tool).collect();
        body["tool_choice"] = json!({"type": "none"});
    }
    body
}

fn message(turn: &Turn) -> Value {
    let block = |part: &Part| match part {
        Part::Text(text) => (!text.is_empty()).then(|| json!({"type": "text", "text": text})),
        Part::Call(call) => Some(call_block(call)),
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

fn completion(answer: &Value) -> Option<Completion> {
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
        model: answer["model"].as_str().map(str::to_owned),
    })
}
