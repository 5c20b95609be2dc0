//! Writes the stand-in's answers, whole or as a stream of events.

use serde_json::{Value, json};

use super::request::{Api, Request};
use crate::{case::ToolCall, targets::agent::tool::plainest_value};

/// The tools with which frameworks end a run: the only ones called without the user naming them.
const CLOSING_TOOLS: [&str; 2] = ["final_answer", "final_result"];

/// What the stand-in says.
#[derive(Clone, Debug)]
pub enum Say {
    Text(String),
    Calls(Vec<ToolCall>),
}

pub struct Reply<'a> {
    pub to: &'a Request,
    pub say: Say,
    /// Frameworks merge messages that share an id, so each reply has its own.
    pub id: String,
    /// How long the stand-in claims the request to be. Agents shorten their history by it.
    pub input_tokens: usize,
}

impl Say {
    /// An answer that ends the agent's work, in the form that it asks for.
    pub fn done(request: &Request, id: &str) -> Self {
        let closing = (request.tools.iter())
            .find(|tool| request.needs_call && CLOSING_TOOLS.contains(&tool.name.as_str()));
        match (closing, &request.answer_schema) {
            (Some(tool), _) => Self::Calls(vec![ToolCall {
                id: format!("call_{id}"),
                name: tool.name.clone(),
                arguments: plainest_value(&tool.schema).to_string(),
            }]),
            (None, Some(schema)) => Self::Text(plainest_value(schema).to_string()),
            (None, None) => Self::Text("Done.".to_owned()),
        }
    }

    fn each(&self, text: impl Fn(&str) -> Value, call: impl Fn(&ToolCall) -> Value) -> Vec<Value> {
        match self {
            Self::Text(said) => vec![text(said)],
            Self::Calls(calls) => calls.iter().map(call).collect(),
        }
    }
}

/// `value` with the fields of `more`.
fn with(value: &Value, more: Value) -> Value {
    let mut value = value.clone();
    if let (Value::Object(fields), Value::Object(more)) = (&mut value, more) {
        fields.extend(more);
    }
    value
}

fn named_events(events: Vec<Value>) -> String {
    let line = |event: &Value| {
        let name = event["type"].as_str().unwrap_or_default();
        format!("event: {name}\ndata: {event}\n\n")
    };
    events.iter().map(line).collect()
}

impl Reply<'_> {
    pub fn content_type(&self) -> &'static str {
        match self.to.streams {
            true => "text/event-stream",
            false => "application/json",
        }
    }

    pub fn body(&self) -> String {
        match self.to.api {
            Api::Chat => self.chat(),
            Api::Responses => self.responses(),
            Api::Messages => self.messages(),
        }
    }

    fn chat(&self) -> String {
        let (message, reason) = match &self.say {
            Say::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
            Say::Calls(calls) => {
                let calls = calls.iter().enumerate().map(|(index, call)| {
                    let function = json!({"name": call.name, "arguments": call.arguments});
                    let call = json!({"id": call.id, "type": "function", "function": function});
                    match self.to.streams {
                        true => with(&call, json!({"index": index})),
                        false => call,
                    }
                });
                let calls = Value::from_iter(calls);
                let message = json!({"role": "assistant", "content": null, "tool_calls": calls});
                (message, "tool_calls")
            }
        };
        let tokens = self.input_tokens;
        let usage =
            json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
        let whole = |object: &str, choice: Value, usage: &Value| {
            json!({
                "id": format!("chatcmpl-{}", self.id), "object": object, "created": 1,
                "model": self.to.model, "choices": [choice], "usage": usage,
            })
        };
        if !self.to.streams {
            let choice = json!({"index": 0, "message": message, "finish_reason": reason});
            return whole("chat.completion", choice, &usage).to_string();
        }
        let [first, last] = [
            (message, None, &Value::Null),
            (json!({}), Some(reason), &usage),
        ]
        .map(|(delta, reason, usage)| {
            let choice = json!({"index": 0, "delta": delta, "finish_reason": reason});
            whole("chat.completion.chunk", choice, usage)
        });
        format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n")
    }

    fn responses(&self) -> String {
        let part = |text: &str| json!({"type": "output_text", "text": text, "annotations": []});
        let items = self.say.each(
            |text| {
                json!({
                    "type": "message", "id": format!("msg_{}", self.id), "status": "completed",
                    "role": "assistant", "content": [part(text)],
                })
            },
            |call| {
                json!({
                    "type": "function_call", "id": format!("fc_{}", call.id), "status": "completed",
                    "call_id": call.id, "name": call.name, "arguments": call.arguments,
                })
            },
        );
        let begun = json!({
            "id": format!("resp_{}", self.id), "object": "response", "created_at": 1,
            "model": self.to.model, "status": "in_progress", "output": [],
            "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        });
        let usage = json!({
            "input_tokens": self.input_tokens, "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 1, "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": self.input_tokens + 1,
        });
        let ending = json!({"status": "completed", "output": items, "usage": usage});
        let whole = with(&begun, ending);
        if !self.to.streams {
            return whole.to_string();
        }
        let mut events = vec![json!({"type": "response.created", "response": begun})];
        for (index, item) in items.iter().enumerate() {
            let at = json!({"output_index": index, "item_id": item["id"], "content_index": 0});
            let (empty, steps) = match &self.say {
                Say::Text(text) => (
                    json!({"content": []}),
                    vec![
                        json!({"type": "response.content_part.added", "part": part("")}),
                        json!({"type": "response.output_text.delta", "delta": text}),
                        json!({"type": "response.output_text.done", "text": text}),
                        json!({"type": "response.content_part.done", "part": part(text)}),
                    ],
                ),
                Say::Calls(_) => (
                    json!({"arguments": ""}),
                    vec![
                        json!({"type": "response.function_call_arguments.delta", "delta": item["arguments"]}),
                        json!({"type": "response.function_call_arguments.done", "arguments": item["arguments"]}),
                    ],
                ),
            };
            let added = json!({"type": "response.output_item.added", "item": with(item, empty)});
            let done = json!({"type": "response.output_item.done", "item": item});
            let all = [added].into_iter().chain(steps).chain([done]);
            events.extend(all.map(|event| with(&at, event)));
        }
        events.push(json!({"type": "response.completed", "response": whole}));
        for (number, event) in events.iter_mut().enumerate() {
            event["sequence_number"] = number.into();
        }
        named_events(events)
    }

    fn messages(&self) -> String {
        let blocks = self.say.each(
            |text| json!({"type": "text", "text": text}),
            |call| {
                let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input})
            },
        );
        let reason = match self.say {
            Say::Text(_) => "end_turn",
            Say::Calls(_) => "tool_use",
        };
        let usage = json!({"input_tokens": self.input_tokens, "output_tokens": 1});
        let begun = json!({
            "id": format!("msg_{}", self.id), "type": "message", "role": "assistant",
            "model": self.to.model, "content": [], "stop_reason": null, "stop_sequence": null,
            "usage": usage,
        });
        if !self.to.streams {
            return with(&begun, json!({"content": blocks, "stop_reason": reason})).to_string();
        }
        let mut events = vec![json!({"type": "message_start", "message": begun})];
        for (index, block) in blocks.iter().enumerate() {
            let (empty, delta) = match &self.say {
                Say::Text(text) => (
                    json!({"text": ""}),
                    json!({"type": "text_delta", "text": text}),
                ),
                Say::Calls(_) => (
                    json!({"input": {}}),
                    json!({"type": "input_json_delta", "partial_json": block["input"].to_string()}),
                ),
            };
            events.extend([
                json!({"type": "content_block_start", "index": index, "content_block": with(block, empty)}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let delta = json!({"stop_reason": reason, "stop_sequence": null});
        events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        named_events(events)
    }
}
