//! Amazon Bedrock: Converse, and `invoke` with a body of Anthropic's Messages.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    api::model_in,
    body::{self, Malformed, field, parsed, take_list},
    messages,
    reply::{Answer, ApiError, Reply},
    request::Request,
};
use crate::case::Role;

pub const EVENT_STREAM: &str = "application/vnd.amazon.eventstream";
/// The type of a header's value in an event stream.
const STRING: u8 = 7;

fn is_converse(request: &Request) -> bool {
    (request.path.trim_end_matches("-stream")).ends_with("/converse")
}

pub fn read(request: &mut Request, mut body: Value) -> Result<(), Malformed> {
    request.model = model_in(&request.path, "model").replace("%3A", ":");
    request.streams = request.path.ends_with("-stream");
    if !is_converse(request) {
        // Each maker's models take and give a body of their own.
        return match body["anthropic_version"].is_string() {
            true => messages::read(request, body),
            false => Err(Malformed::Lacks("anthropic_version")),
        };
    }
    let config = &body["toolConfig"];
    request.add_tools(&config["tools"]);
    request.needs_call = field(&config["toolChoice"], &["any", "tool"]).is_some();
    let format = &body["outputConfig"]["textFormat"]["structure"]["jsonSchema"];
    request.answer_schema = (format["schema"].as_str())
        .map(|schema| body::object(schema.as_bytes()))
        .transpose()?;
    request.add_field(Role::System, body["system"].take());
    request.add_messages(take_list(&mut body, "messages")?);
    Ok(())
}

pub fn write(reply: &Reply<'_>) -> Answer {
    match (is_converse(reply.to), reply.to.streams) {
        (true, _) => converse(reply),
        (false, false) => messages::write(reply),
        (false, true) => {
            let chunk = |event: &Value| {
                (
                    "chunk",
                    json!({"bytes": STANDARD.encode(event.to_string())}),
                )
            };
            stream(messages::events(reply).iter().map(chunk))
        }
    }
}

fn converse(reply: &Reply<'_>) -> Answer {
    let blocks = reply.blocks(
        |text| json!({"text": text}),
        |it| json!({"toolUse": {"toolUseId": it.id, "name": it.name, "input": parsed(&it.arguments)}}),
    );
    let (tokens, reason) = (
        reply.input_tokens,
        reply.ending(["end_turn", "tool_use", "max_tokens", "content_filtered"]),
    );
    let usage = json!({"inputTokens": tokens, "outputTokens": 1, "totalTokens": tokens + 1});
    let metrics = json!({"latencyMs": 1});
    if !reply.to.streams {
        return Answer::json(&json!({
            "output": {"message": {"role": "assistant", "content": blocks}},
            "stopReason": reason, "usage": usage, "metrics": metrics,
        }));
    }
    let mut events = vec![("messageStart", json!({"role": "assistant"}))];
    for (index, mut block) in blocks.into_iter().enumerate() {
        if let Some(call) = block.get("toolUse") {
            let start = json!({"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}});
            events.push((
                "contentBlockStart",
                json!({"contentBlockIndex": index, "start": start}),
            ));
            block = json!({"toolUse": {"input": call["input"].to_string()}});
        }
        events.push((
            "contentBlockDelta",
            json!({"contentBlockIndex": index, "delta": block}),
        ));
        events.push(("contentBlockStop", json!({"contentBlockIndex": index})));
    }
    events.push(("messageStop", json!({"stopReason": reason})));
    events.push(("metadata", json!({"usage": usage, "metrics": metrics})));
    stream(events)
}

/// A frame is its length, its headers' length, their checksum, headers, JSON and a last checksum.
fn stream(events: impl IntoIterator<Item = (&'static str, Value)>) -> Answer {
    let frame = |(kind, event): (&str, Value)| {
        let mut headers = Vec::new();
        for (name, value) in [
            (":event-type", kind),
            (":content-type", "application/json"),
            (":message-type", "event"),
        ] {
            headers.push(name.len() as u8);
            headers.extend(name.bytes().chain([STRING]));
            headers.extend(
                (value.len() as u16)
                    .to_be_bytes()
                    .into_iter()
                    .chain(value.bytes()),
            );
        }
        let json = event.to_string();
        let lengths = [headers.len() + json.len() + 16, headers.len()];
        let mut frame = lengths.map(|it| (it as u32).to_be_bytes()).concat();
        frame.extend(crc32fast::hash(&frame).to_be_bytes());
        frame.extend(headers.into_iter().chain(json.into_bytes()));
        frame.extend(crc32fast::hash(&frame).to_be_bytes());
        frame
    };
    Answer::new(
        EVENT_STREAM,
        Vec::from_iter(events.into_iter().flat_map(frame)),
    )
}

pub fn error(error: ApiError, request: &Request) -> Answer {
    let (kind, message) = match error {
        ApiError::TooLong if is_converse(request) => (
            "ValidationException",
            "Input is too long for requested model.".into(),
        ),
        ApiError::TooLong => ("ValidationException", messages::too_long()),
        ApiError::RateLimit => (
            "ThrottlingException",
            "Too many requests, please wait before trying again.".into(),
        ),
        ApiError::Server => (
            "InternalServerException",
            "The system encountered an unexpected error during processing.".into(),
        ),
    };
    let mut answer = error.answer(&json!({"message": message}));
    answer.headers.push(("x-amzn-errortype", kind));
    answer
}
