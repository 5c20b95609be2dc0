//! OpenAI's Chat Completions API, which llama.cpp, vLLM and Ollama speak too.

use serde_json::{Value, json};

use super::{
    exchange::{Completion, Tokens, ToolSpec},
    remote::Api,
};
use crate::case::{Output, Part, Turn};

pub static API: Api = Api {
    hosted_url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    key_variable: "OPENAI_API_KEY",
    endpoint,
    headers: |key| Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}")))),
    takes_temperature: true,
    body,
    reply,
};

fn endpoint(base: &str) -> String {
    let has_path = base.matches('/').count() > 2;
    format!(
        "{base}{}/chat/completions",
        if has_path { "" } else { "/v1" }
    )
}

fn body(prompt: &[Turn], tools: &[ToolSpec]) -> Value {
    let mut body = json!({"messages": Value::from_iter(prompt.iter().map(message))});
    let tool = |it: &ToolSpec| json!({"type": "function", "function": {"name": it.name, "description": it.description, "parameters": it.schema}});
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

fn reply(answer: &Value) -> Option<Completion> {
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
    let tokens = (usage["prompt_tokens"].as_u64()).zip(usage["completion_tokens"].as_u64());
    Some(Completion {
        text,
        calls,
        blocked: refusal.is_some() || ending == Some("content_filter"),
        cut_off: ending == Some("length"),
        tokens: tokens.map(|(prompt, reply)| Tokens { prompt, reply }),
    })
}
