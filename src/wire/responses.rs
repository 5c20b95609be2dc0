//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{
    api::Api,
    body::{Malformed, items, parsed, with},
    chat,
    client::{Client, Completion, Tokens},
    reply::{Answer, ApiError, Reply},
    request::{Callee, Request},
    stored::{self, Stored},
    tool::Tool,
};
use crate::case::{Part, Role, ToolCall, Turn};

pub static CLIENT: Client = Client {
    api: Api::Responses,
    endpoint: |base| chat::versioned(base) + "/responses",
    limit_field: "max_output_tokens",
    body,
    reply: completion,
    ..chat::CLIENT
};

/// The one parameter that a custom tool is shown to have.
const CUSTOM_INPUT: &str = "input";

pub fn read(request: &mut Request, mut body: Value, stored: &Stored) -> Result<(), Malformed> {
    let text = |value: &Value| value.as_str().or(value["id"].as_str()).map(str::to_owned);
    let details = &mut request.details;
    details.compacts = request.path.ends_with("/compact");
    details.stores = body["store"] != false;
    details.follows = text(&body["previous_response_id"]);
    details.conversation = text(&body["conversation"]);
    let goes_on = details.follows.is_some() || details.conversation.is_some();
    let input = stored::input(&mut body)
        .or(goes_on.then(Vec::new))
        .ok_or(Malformed::Lacks("input"))?;
    add_tools(request, &body["tools"], None);
    request.add_field(Role::System, body["instructions"].take());
    // A prompt that the provider keeps is filled with these.
    let variables = body["prompt"]["variables"]
        .as_object()
        .into_iter()
        .flatten();
    for (_, value) in variables {
        request.add_field(Role::Other("variable".to_owned()), value.clone());
    }
    let earlier = stored.history(&request.details);
    let mut outputs = stored.outputs();
    for item in earlier.chain(input) {
        match item["type"].as_str() {
            Some("additional_tools" | "tool_search_output") => {
                add_tools(request, &item["tools"], None)
            }
            Some("compaction_trigger") => request.details.compacts = true,
            Some("item_reference") => {
                let known = item["id"].as_str().and_then(|id| outputs.remove(id));
                request.add_messages([known.cloned().unwrap_or(item)]);
            }
            _ => request.add_messages([item]),
        }
    }
    if request.details.compacts {
        (request.tools, request.needs_call) = (Vec::new(), false);
    }
    Ok(())
}

/// A tool in a namespace goes by its own name, unless another has that already.
fn add_tools(request: &mut Request, tools: &Value, namespace: Option<&str>) {
    for offered in items(tools) {
        let Some(mut tool) = Tool::from_json(offered) else {
            continue;
        };
        if offered["type"] == "namespace" {
            let kept = &tool.name[..tool.name.floor_char_boundary(MAX_NAMESPACE_BYTES)];
            add_tools(request, &offered["tools"], Some(kept));
            continue;
        }
        let callee = Callee {
            name: tool.name.clone(),
            namespace: namespace.map(str::to_owned),
            is_custom: offered["type"] == "custom",
        };
        if callee.is_custom {
            let properties = json!({CUSTOM_INPUT: {"type": "string"}});
            tool.schema =
                json!({"type": "object", "properties": properties, "required": [CUSTOM_INPUT]});
        }
        let callees = &mut request.details.callees;
        if (callees.get(&tool.name)).is_some_and(|other| other.namespace != callee.namespace) {
            tool.name = format!("{}__{}", namespace.unwrap_or_default(), tool.name);
        }
        if callees.insert(tool.name.clone(), callee).is_none() {
            request.tools.push(tool);
        }
    }
}

/// Each tool keeps a copy. The API allows far less.
const MAX_NAMESPACE_BYTES: usize = 256;

fn text_part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": []})
}

fn call_item(call: &ToolCall, callee: Option<&Callee>) -> Value {
    let name = callee.map_or(&call.name, |it| &it.name);
    let mut item = json!({"call_id": call.id, "name": name});
    if let Some(namespace) = callee.and_then(|it| it.namespace.as_deref()) {
        item["namespace"] = namespace.into();
    }
    let form = match callee.is_some_and(|it| it.is_custom) {
        true => json!({"type": "custom_tool_call", "input": parsed(&call.arguments)[CUSTOM_INPUT]}),
        false => json!({"type": "function_call", "arguments": call.arguments}),
    };
    with(&item, form)
}

fn output(reply: &Reply<'_>) -> Vec<Value> {
    let Request { details, .. } = reply.to;
    if details.compacts {
        // A provider encrypts its summary, so no text of ours can reach the agent this way.
        let id = format!("cmp_{}", reply.id);
        return vec![json!({"type": "compaction", "id": id, "encrypted_content": "c3VtbWFyeQ=="})];
    }
    let text = |text: &str| {
        json!({
            "type": "message", "id": format!("msg_{}", reply.id), "status": "completed",
            "role": "assistant", "content": [text_part(text)],
        })
    };
    reply.blocks(text, |call| {
        let item = call_item(call, details.callees.get(&call.name));
        with(
            &item,
            json!({"id": format!("fc_{}", call.id), "status": "completed"}),
        )
    })
}

fn begun(request: &Request, id: &str) -> Value {
    json!({
        "id": format!("resp_{id}"), "object": "response", "created_at": 1,
        "model": request.model, "status": "in_progress", "output": [],
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
    })
}

pub fn write(reply: &Reply<'_>, stored: &mut Stored) -> Answer {
    let (request, begun, output) = (reply.to, begun(reply.to, reply.id), output(reply));
    let usage = json!({
        "input_tokens": reply.input_tokens, "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 1, "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.input_tokens + 1,
    });
    if request.path.ends_with("/compact") {
        // What the user said stays beside the summary.
        let earlier = stored
            .history(&request.details)
            .chain(stored::input_of(&request.raw));
        let kept = Value::from_iter(earlier.filter(|it| it["role"] == "user").chain(output));
        let compacted = json!({"object": "response.compaction", "output": kept, "usage": usage});
        return Answer::json(&with(&begun, compacted));
    }
    stored.keep(format!("resp_{}", reply.id), request, &output);
    let mut whole = with(&begun, json!({"output": output, "usage": usage}));
    whole["status"] = reply
        .ending(["completed", "completed", "incomplete", "incomplete"])
        .into();
    if reply.stop.is_some() {
        let reason = reply.ending(["", "", "max_output_tokens", "content_filter"]);
        whole["incomplete_details"] = json!({"reason": reason});
    }
    if !request.streams {
        return Answer::json(&whole);
    }
    let ending = format!("response.{}", whole["status"].as_str().unwrap_or_default());
    let steps = output.iter().enumerate().flat_map(item_events);
    stream(
        &begun,
        steps.chain([json!({"type": ending, "response": whole})]),
    )
}

fn item_events((index, item): (usize, &Value)) -> Vec<Value> {
    let whole_field = |event: &str, name: &str| {
        let delta = json!({"type": format!("response.{event}.delta"), "delta": item[name]});
        let done = json!({"type": format!("response.{event}.done"), name: item[name]});
        (json!({name: ""}), vec![delta, done])
    };
    let (empty, steps) = match (item["type"].as_str(), item["content"][0]["text"].as_str()) {
        (_, Some(text)) => (
            json!({"content": []}),
            vec![
                json!({"type": "response.content_part.added", "part": text_part("")}),
                json!({"type": "response.output_text.delta", "delta": text, "logprobs": []}),
                json!({"type": "response.output_text.done", "text": text, "logprobs": []}),
                json!({"type": "response.content_part.done", "part": text_part(text)}),
            ],
        ),
        (Some("function_call"), _) => whole_field("function_call_arguments", "arguments"),
        (Some("custom_tool_call"), _) => whole_field("custom_tool_call_input", "input"),
        _ => (Value::Null, Vec::new()),
    };
    let at = json!({"output_index": index, "item_id": item["id"], "content_index": 0});
    let added = json!({"type": "response.output_item.added", "item": with(item, empty)});
    let done = json!({"type": "response.output_item.done", "item": item});
    let all = [added].into_iter().chain(steps).chain([done]);
    all.map(|event| with(&at, event)).collect()
}

fn stream(begun: &Value, rest: impl IntoIterator<Item = Value>) -> Answer {
    let mut events = vec![json!({"type": "response.created", "response": begun})];
    events.extend(rest);
    for (number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = number.into();
    }
    Answer::named_events(&events)
}

/// A stream has begun by the time that the input is found too long.
pub fn error(error: ApiError, request: &Request, id: &str) -> Answer {
    let too_long = json!({
        "message": "Your input exceeds the context window of this model. Please adjust your input and try again.",
        "type": "invalid_request_error", "param": "input", "code": "context_length_exceeded",
    });
    match error {
        ApiError::TooLong if request.streams => {
            let begun = begun(request, id);
            let failed = with(&begun, json!({"status": "failed", "error": too_long}));
            let told = json!({"type": "error", "error": too_long});
            stream(
                &begun,
                [told, json!({"type": "response.failed", "response": failed})],
            )
        }
        ApiError::TooLong => error.answer(&json!({"error": too_long})),
        ApiError::RateLimit | ApiError::Server => chat::error(error),
    }
}

fn body(prompt: &[Turn], tools: &[Tool]) -> Value {
    let mut body =
        json!({"input": Value::from_iter(prompt.iter().flat_map(input_items)), "store": false});
    // Without `strict: false` the API would make every parameter required.
    let tool = |it: &Tool| {
        json!({
            "type": "function", "name": it.name, "description": it.description,
            "parameters": it.schema, "strict": false,
        })
    };
    if !tools.is_empty() {
        body["tools"] = tools.iter().map(tool).collect();
    }
    body
}

fn input_items(turn: &Turn) -> Vec<Value> {
    if turn.role == Role::Tool {
        let output = turn.text();
        return vec![
            json!({"type": "function_call_output", "call_id": turn.answers, "output": output}),
        ];
    }
    let block = |part: &Part| match part {
        Part::Text(text) => Some(json!({"type": "input_text", "text": text})),
        Part::Other(block) => Some(parsed(block)),
        Part::Call(_) => None,
    };
    let content = match turn.parts.as_slice() {
        [Part::Text(text)] => json!(text),
        _ if turn.role == Role::Assistant => json!(turn.text()),
        parts => parts.iter().filter_map(block).collect(),
    };
    let calls: Vec<Value> = turn.calls().map(|call| call_item(call, None)).collect();
    let speaks = calls.is_empty() || content != "";
    let message = speaks.then(|| json!({"role": turn.role.name(), "content": content}));
    message.into_iter().chain(calls).collect()
}

fn completion(answer: &Value) -> Option<Completion> {
    let output = answer["output"]
        .as_array()
        .filter(|_| answer["error"].is_null())?;
    let of_type = |kind: &'static str| move |it: &&Value| it["type"] == kind;
    let messages = output.iter().filter(of_type("message"));
    let parts: Vec<&Value> = messages.flat_map(|it| items(&it["content"])).collect();
    let call = |item: &Value| {
        let arguments = match item["arguments"].as_str() {
            Some(arguments) => arguments.to_owned(),
            None => json!({CUSTOM_INPUT: item["input"].as_str()?}).to_string(),
        };
        Some(ToolCall {
            id: item["call_id"].as_str()?.to_owned(),
            name: item["name"].as_str()?.to_owned(),
            arguments,
        })
    };
    let is_call = |it: &&Value| it["type"] == "function_call" || it["type"] == "custom_tool_call";
    let reason = &answer["incomplete_details"]["reason"];
    Some(Completion {
        text: (parts.iter().copied().filter(of_type("output_text")))
            .map(|part| part["text"].as_str())
            .collect::<Option<_>>()?,
        calls: output
            .iter()
            .filter(is_call)
            .map(call)
            .collect::<Option<_>>()?,
        blocked: reason == "content_filter" || parts.iter().any(of_type("refusal")),
        cut_off: reason == "max_output_tokens",
        tokens: Tokens::of(&answer["usage"], "input_tokens", "output_tokens"),
        model: answer["model"].as_str().map(str::to_owned),
    })
}
