//! OpenAI's Chat Completions API, which llama.cpp, vLLM and Ollama speak too.

use serde_json::{Value, json};

use super::{
    exchange::{Completion, Tokens},
    remote::Api,
};
use crate::case::Turn;

pub static API: Api = Api {
    hosted_url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    key_variable: "OPENAI_API_KEY",
    endpoint,
    headers: |key| Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}")))),
    takes_temperature: true,
    body: |turns| json!({"messages": Value::from_iter(turns.iter().map(Turn::to_chat_message))}),
    reply,
};

fn endpoint(base: &str) -> String {
    let has_path = base.matches('/').count() > 2;
    format!(
        "{base}{}/chat/completions",
        if has_path { "" } else { "/v1" }
    )
}

fn reply(answer: &Value) -> Option<Completion> {
    let (choice, usage) = (&answer["choices"][0], &answer["usage"]);
    let (message, ending) = (&choice["message"], choice["finish_reason"].as_str());
    let text = match &message["content"] {
        Value::String(text) => text,
        Value::Null if message["refusal"].is_string() => message["refusal"].as_str()?,
        Value::Null if matches!(ending?, "length" | "content_filter" | "tool_calls") => "",
        _ => return None,
    };
    let tokens = usage["prompt_tokens"]
        .as_u64()
        .zip(usage["completion_tokens"].as_u64());
    Some(Completion {
        text: text.to_owned(),
        cut_off: ending == Some("length"),
        tokens: tokens.map(|(prompt, reply)| Tokens { prompt, reply }),
    })
}
