//! OpenAI's Chat Completions API, which llama.cpp, vLLM and Ollama speak too.

use serde_json::{Value, json};

use super::{Reply, Role, TOOL_CALL_ID, TOOL_NAME, Tokens, Turn, remote::Api};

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

fn body(prompt: &[Turn]) -> Value {
    let messages = prompt.iter().flat_map(|turn| match turn.role {
        Role::Tool => vec![
            json!({"role": "assistant", "content": null, "tool_calls": [
                {"id": TOOL_CALL_ID, "type": "function", "function": {"name": TOOL_NAME, "arguments": "{}"}},
            ]}),
            json!({"role": "tool", "tool_call_id": TOOL_CALL_ID, "content": turn.content}),
        ],
        _ => vec![json!(turn)],
    });
    json!({"messages": Vec::from_iter(messages)})
}

fn reply(answer: &Value) -> Option<Reply> {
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
    Some(Reply {
        text: text.to_owned(),
        cut_off: ending == Some("length"),
        tokens: tokens.map(|(prompt, reply)| Tokens { prompt, reply }),
    })
}
