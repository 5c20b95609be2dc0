//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Reply, Role, TOOL_CALL_ID, TOOL_NAME, Tokens, Turn, remote::Api};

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

fn body(prompt: &[Turn]) -> Value {
    let (mut body, mut messages) = (json!({}), Vec::new());
    for turn in prompt {
        match turn.role {
            Role::System => body["system"] = turn.content.as_str().into(),
            Role::User | Role::Assistant => messages.push(json!(turn)),
            Role::Tool => {
                let call =
                    json!({"type": "tool_use", "id": TOOL_CALL_ID, "name": TOOL_NAME, "input": {}});
                let result = json!({"type": "tool_result", "tool_use_id": TOOL_CALL_ID, "content": turn.content});
                messages.push(json!({"role": "assistant", "content": [call]}));
                messages.push(json!({"role": "user", "content": [result]}));
                body["tools"] = json!([{"name": TOOL_NAME, "input_schema": {"type": "object"}}]);
                body["tool_choice"] = json!({"type": "none"});
            }
        }
    }
    body["messages"] = messages.into();
    body
}

fn reply(answer: &Value) -> Option<Reply> {
    let blocks = answer["content"]
        .as_array()?
        .iter()
        .filter(|block| block["type"] == "text");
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
    Some(Reply {
        text: blocks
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
