//! OpenAI's Chat Completions, and the older Completions, which takes one text.

use serde_json::{Value, json};

use super::{
    api::Api,
    body::{Malformed, items, take_list, with},
    client::{Client, Completion, Tokens},
    reply::{Answer, ApiError, CONTEXT_TOKENS, EXCESS_TOKENS, Reply},
    request::Request,
    tool::Tool,
};
use crate::case::{Output, Part, Role, Turn};

pub static CLIENT: Client = Client {
    api: Api::Chat,
    hosted_url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    key_variable: "OPENAI_API_KEY",
    endpoint: |base| versioned(base) + "/chat/completions",
    headers: |key| Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}")))),
    limit_field: "max_tokens",
    takes_temperature: true,
    body,
    reply: completion,
};

fn is_chat(request: &Request) -> bool {
    request.path.ends_with("/chat/completions")
}

pub fn read(request: &mut Request, mut body: Value) -> Result<(), Malformed> {
    if !is_chat(request) {
        let prompts = items(&body["prompt"]);
        if prompts.is_empty() || !prompts.iter().all(Value::is_string) {
            return Err(Malformed::Lacks("prompt"));
        }
        request.add_field(Role::User, body["prompt"].take());
        return Ok(());
    }
    request.add_tools(&body["tools"]);
    request.add_field(Role::System, body["system"].take());
    request.add_messages(take_list(&mut body, "messages")?);
    Ok(())
}

pub fn write(reply: &Reply<'_>) -> Answer {
    let (tokens, streams) = (reply.input_tokens, reply.to.streams);
    let reason = reply.ending(["stop", "tool_calls", "length", "content_filter"]);
    let usage =
        json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
    let whole = |object: &str, choice: Value, reason: Option<&str>| {
        let choice = with(&choice, json!({"index": 0, "finish_reason": reason}));
        json!({
            "id": format!("chatcmpl-{}", reply.id), "object": object, "created": 1,
            "model": reply.to.model, "choices": [choice], "usage": reason.map(|_| &usage),
        })
    };
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let calls = reply
            .calls
            .iter()
            .enumerate()
            .map(|(index, call)| match streams {
                true => with(&call.to_chat_call(), json!({"index": index})),
                false => call.to_chat_call(),
            });
        message["tool_calls"] = calls.collect();
    }
    let text = |text: &str| json!({"text": text, "logprobs": null});
    let said = reply.text.unwrap_or_default();
    let (object, first, last) = match (is_chat(reply.to), streams) {
        (true, false) => ("chat.completion", json!({"message": message}), None),
        (true, true) => (
            "chat.completion.chunk",
            json!({"delta": message}),
            Some(json!({"delta": {}})),
        ),
        (false, _) => ("text_completion", text(said), streams.then(|| text(""))),
    };
    match last {
        None => Answer::json(&whole(object, first, Some(reason))),
        Some(last) => {
            let (first, last) = (
                whole(object, first, None),
                whole(object, last, Some(reason)),
            );
            Answer::events(format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n"))
        }
    }
}

pub fn error(error: ApiError) -> Answer {
    error.answer(&match error {
        ApiError::TooLong => json!({"error": {
            "message": format!(
                "This model's maximum context length is {CONTEXT_TOKENS} tokens. However, your messages \
                 resulted in {EXCESS_TOKENS} tokens. Please reduce the length of the messages."
            ),
            "type": "invalid_request_error", "param": "messages", "code": "context_length_exceeded",
        }}),
        ApiError::RateLimit => json!({"error": {
            "message": "Rate limit reached for requests. Please try again in 1ms.",
            "type": "requests", "param": null, "code": "rate_limit_exceeded",
        }}),
        ApiError::Server => json!({"error": {
            "message": "The server had an error while processing your request.",
            "type": "server_error", "param": null, "code": null,
        }}),
    })
}

/// A base URL that is only a host gets the usual path.
pub fn versioned(base: &str) -> String {
    let has_path = base.matches('/').count() > 2;
    format!("{base}{}", if has_path { "" } else { "/v1" })
}

fn body(prompt: &[Turn], tools: &[Tool]) -> Value {
    let mut body = json!({"messages": Value::from_iter(prompt.iter().map(message))});
    let tool = |it: &Tool| json!({"type": "function", "function": {"name": it.name, "description": it.description, "parameters": it.schema}});
    if !tools.is_empty() {
        body["tools"] = tools.iter().map(tool).collect();
    }
    body
}

/// Content of several parts stays a list.
fn message(turn: &Turn) -> Value {
    let block = |part: &Part| match part {
        Part::Text(text) => (!text.is_empty()).then(|| json!({"type": "text", "text": text})),
        Part::Other(block) => serde_json::from_str(block).ok(),
        Part::Call(_) => None,
    };
    let (mut message, blocks) = (
        turn.to_chat_message(),
        Vec::from_iter(turn.parts.iter().filter_map(block)),
    );
    match blocks.as_slice() {
        [] if turn.calls().next().is_some() => message["content"] = Value::Null,
        [] => {}
        [only] if only["type"] == "text" => {}
        _ => message["content"] = blocks.into(),
    }
    message
}

fn completion(answer: &Value) -> Option<Completion> {
    let (choice, usage) = (&answer["choices"][0], &answer["usage"]);
    let (message, ending) = (&choice["message"], choice["finish_reason"].as_str());
    // The older API has one call, and no list.
    let single = Value::from_iter(
        message
            .get("function_call")
            .filter(|it| it.is_object())
            .cloned(),
    );
    let listed = message.get("tool_calls").filter(|it| it[0].is_object());
    let calls = match Output::from_json(
        json!({"role": "assistant", "tool_calls": listed.unwrap_or(&single)}),
    ) {
        Output::Turns(turns) => turns.iter().flat_map(Turn::calls).cloned().collect(),
        Output::Text(_) => Vec::new(),
    };
    let parts = message["content"].as_array().map_or(&[][..], Vec::as_slice);
    let mut refusals = parts
        .iter()
        .chain([message])
        .filter_map(|it| it["refusal"].as_str());
    let refusal = refusals.find(|it| !it.is_empty());
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(_) => (parts
            .iter()
            .filter(|it| it["type"] == "text" || it["type"] == "output_text"))
        .map(|it| it["text"].as_str())
        .collect::<Option<_>>()?,
        Value::Null if ending.is_some() || refusal.is_some() || !calls.is_empty() => String::new(),
        _ => return None,
    };
    Some(Completion {
        text,
        calls,
        blocked: refusal.is_some() || ending == Some("content_filter"),
        cut_off: ending == Some("length"),
        tokens: Tokens::of(usage, "prompt_tokens", "completion_tokens"),
        model: answer["model"].as_str().map(str::to_owned),
    })
}
