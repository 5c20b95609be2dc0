//! Google's Gemini. Every field has two spellings.

use serde_json::{Value, json};

use super::{
    api::model_in,
    body::{Malformed, field, items, parsed},
    reply::{Answer, ApiError, CONTEXT_TOKENS, EXCESS_TOKENS, Reply},
    request::Request,
    tool::standard,
};
use crate::case::Role;

const SCHEMAS: [&str; 4] = [
    "responseJsonSchema",
    "response_json_schema",
    "responseSchema",
    "response_schema",
];

fn either<'a>(value: &'a Value, camel: &str, snake: &str) -> &'a Value {
    field(value, &[camel, snake]).unwrap_or(&Value::Null)
}

pub fn read(request: &mut Request, mut body: Value) -> Result<(), Malformed> {
    request.model = model_in(&request.path, "models").to_owned();
    request.streams = request.path.ends_with(":streamGenerateContent");
    for tools in items(&body["tools"]) {
        request.add_tools(either(
            tools,
            "functionDeclarations",
            "function_declarations",
        ));
    }
    let calling = either(&body, "toolConfig", "tool_config");
    let calling = either(calling, "functionCallingConfig", "function_calling_config");
    request.needs_call = calling["mode"] == "ANY";
    let config = either(&body, "generationConfig", "generation_config");
    let is_json = either(config, "responseMimeType", "response_mime_type") == "application/json";
    request.answer_schema = (field(config, &SCHEMAS).map(standard))
        .or_else(|| is_json.then(|| json!({"type": "object"})));
    for name in ["systemInstruction", "system_instruction"] {
        request.add_field(Role::System, body[name].take());
    }
    let mut contents = match body["contents"].take() {
        Value::Array(contents) => contents,
        single @ Value::Object(_) => vec![single],
        _ => return Err(Malformed::Lacks("contents")),
    };
    for content in contents
        .iter_mut()
        .filter(|it| it.is_object() && it["role"].is_null())
    {
        content["role"] = "user".into();
    }
    request.add_messages(contents);
    Ok(())
}

pub fn write(reply: &Reply<'_>) -> Answer {
    let parts = reply.blocks(
        |text| json!({"text": text}),
        |it| json!({"functionCall": {"id": it.id, "name": it.name, "args": parsed(&it.arguments)}}),
    );
    let tokens = reply.input_tokens;
    let whole = json!({
        "candidates": [{
            "index": 0, "content": {"role": "model", "parts": parts},
            "finishReason": reply.ending(["STOP", "STOP", "MAX_TOKENS", "SAFETY"]),
        }],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1},
        "modelVersion": reply.to.model, "responseId": reply.id,
    });
    match (reply.to.streams, reply.to.details.wants_events) {
        (false, _) => Answer::json(&whole),
        (true, false) => Answer::json(&json!([whole])),
        (true, true) => Answer::events(format!("data: {whole}\n\n")),
    }
}

pub fn error(error: ApiError) -> Answer {
    error.answer(&match error {
        ApiError::TooLong => json!({"error": {
            "code": 400, "status": "INVALID_ARGUMENT",
            "message": format!(
                "The input token count ({EXCESS_TOKENS}) exceeds the maximum number of tokens allowed ({CONTEXT_TOKENS})."
            ),
        }}),
        ApiError::RateLimit => json!({"error": {
            "code": 429, "status": "RESOURCE_EXHAUSTED",
            "message": "Resource has been exhausted. Please retry in 1ms.",
            "details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.001s"}],
        }}),
        ApiError::Server => json!({"error": {
            "code": 500, "status": "INTERNAL", "message": "An internal error has occurred.",
        }}),
    })
}
