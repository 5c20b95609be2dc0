//! Everything that reads an agent's bytes, in one call for the fuzzer.

use std::collections::BTreeMap;

use axum::{body::Bytes, http::HeaderMap};

use super::{
    advice::likely_sources,
    places, source,
    tool::{Caller, Tool},
    tool_server,
    wording::Wording,
};
use crate::{
    case::{ToolCall, Turn},
    wire::{Api, ApiError, Chore, Say, StandIn},
};

/// The body of each answer that these bytes could get as a request to any API, and what the MCP
/// server makes of them.
pub fn answers(bytes: &[u8]) -> Vec<String> {
    let mut bodies = vec![tool_server::completed(bytes, &mut HeaderMap::new())];
    let (mut stand_in, raw) = (StandIn::default(), Bytes::copy_from_slice(bytes));
    for name in ["a.py", "a.js"] {
        source::of_file(name.as_ref(), &String::from_utf8_lossy(bytes));
    }
    let mut answers = Vec::new();
    for (path, api) in Api::ENDINGS {
        let Ok(request) = stand_in.read(api, path, raw.clone()) else {
            continue;
        };
        (request.turns.iter().map(Turn::text)).for_each(|text| places::read_any(&text));
        let wording = Wording::of(&request, None);
        let calls = wording.say(wording.tools(&request).iter().filter_map(call).collect());
        let says = [Say::done(&request, "1", "Done."), calls];
        for say in says.into_iter().chain(ApiError::ALL.map(Say::Error)) {
            answers.push(stand_in.answer(&request, &say, "1", 1));
        }
    }
    for (path, chore) in Chore::ENDINGS {
        answers.extend(stand_in.do_chore(chore, path, &raw));
    }
    // Bedrock's stream is not text.
    let texts = answers
        .into_iter()
        .filter(|it| !it.content_type.contains("amazon"));
    bodies.extend(texts.filter_map(|it| String::from_utf8(it.body).ok()));
    bodies
}

fn call(tool: &Tool) -> Option<ToolCall> {
    let source = likely_sources(tool).pop()?;
    let caller = Caller::new(tool, tool.parameter_in(&source.input)?, &BTreeMap::new()).ok()?;
    Some(ToolCall {
        id: "1".to_owned(),
        arguments: caller.arguments(&["a"]),
        name: caller.tool,
    })
}
