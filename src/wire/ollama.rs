//! Ollama's own API: `/api/chat`, and `/api/generate`, which takes one text.

use serde_json::{Value, json};

use super::{
    body::{Malformed, parsed, take_list, with},
    reply::{Answer, ApiError, Reply},
    request::Request,
};
use crate::case::{Role, ToolCall};

fn is_chat(request: &Request) -> bool {
    request.path.ends_with("/chat")
}

pub fn read(request: &mut Request, mut body: Value) -> Result<(), Malformed> {
    request.streams = body["stream"] != false;
    request.answer_schema = match body["format"].take() {
        schema @ Value::Object(_) => Some(schema),
        format => (format == "json").then(|| json!({"type": "object"})),
    };
    request.add_tools(&body["tools"]);
    request.add_field(Role::System, body["system"].take());
    if is_chat(request) {
        let mut messages = take_list(&mut body, "messages")?;
        // The official client leaves out content that is empty.
        for message in messages.iter_mut().filter_map(Value::as_object_mut) {
            message.entry("content").or_insert_with(|| "".into());
        }
        request.add_messages(messages);
    } else if body["prompt"].is_string() {
        request.add_field(Role::User, body["prompt"].take());
    } else {
        return Err(Malformed::Lacks("prompt"));
    }
    Ok(())
}

pub fn write(reply: &Reply<'_>) -> Answer {
    let said = |text: &str, calls: &[ToolCall]| {
        let begun =
            json!({"model": reply.to.model, "created_at": "2026-01-01T00:00:00Z", "done": false});
        let call = |it: &ToolCall| json!({"id": it.id, "function": {"name": it.name, "arguments": parsed(&it.arguments)}});
        let mut message = json!({"role": "assistant", "content": text});
        if !calls.is_empty() {
            message["tool_calls"] = calls.iter().map(call).collect();
        }
        match is_chat(reply.to) {
            true => with(&begun, json!({"message": message})),
            false => with(&begun, json!({"response": text})),
        }
    };
    let first = said(reply.text.unwrap_or_default(), reply.calls);
    let ending = json!({
        "done": true, "done_reason": reply.ending(["stop", "stop", "length", "stop"]),
        "prompt_eval_count": reply.input_tokens, "eval_count": 1,
    });
    if !reply.to.streams {
        return Answer::json(&with(&first, ending));
    }
    let last = with(&said("", &[]), ending);
    Answer::new("application/x-ndjson", format!("{first}\n{last}\n"))
}

pub fn error(error: ApiError) -> Answer {
    let message = match error {
        ApiError::TooLong => "the input length exceeds the context length",
        ApiError::RateLimit => "too many requests",
        ApiError::Server => "an error was encountered while running the model",
    };
    error.answer(&json!({"error": message}))
}
