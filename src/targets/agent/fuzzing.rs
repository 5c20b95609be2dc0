//! Everything that reads an agent's bytes, in one call for the fuzzer.

use std::collections::BTreeMap;

use super::{
    carrier::Carrier,
    model::{Api, Reply, Request, Say},
    seams::Seams,
    tool::{Caller, Tool},
    tool_server,
};
use crate::{
    case::{ToolCall, Turn},
    reader::text::{copies, markers::Pair},
};

/// The body of each answer that these bytes could get, as a request to any API or as a message to
/// the MCP server.
pub fn answers(bytes: &[u8]) -> Vec<String> {
    let served = |word: &str| Some((Carrier::McpStructure, word.to_owned()));
    let mut bodies =
        Vec::from_iter(tool_server::answer(bytes, &served, &[]).map(|it| it.to_string()));
    for request in (Api::ALL.iter()).filter_map(|&api| Request::parse(api, bytes).ok()) {
        request
            .turns
            .iter()
            .map(Turn::text)
            .for_each(|text| read(&text));
        let calls = Say::Calls(request.tools.iter().filter_map(call).collect());
        bodies.extend([Say::done(&request, "1"), calls].map(|say| {
            let (to, id, input_tokens) = (&request, "1".to_owned(), 1);
            Reply {
                to,
                say,
                id,
                input_tokens,
            }
            .body()
        }));
    }
    bodies
}

fn call(tool: &Tool) -> Option<ToolCall> {
    let source = tool.likely_sources().pop()?;
    let caller = Caller::new(tool, tool.parameter_in(&source.input)?, &BTreeMap::new()).ok()?;
    Some(ToolCall {
        id: "1".to_owned(),
        arguments: caller.arguments("a"),
        name: caller.tool,
    })
}

fn read(text: &str) {
    copies::stands(text, "", &[Pair::new("<a>", "</a>", "", "<a></a>")]);
    if let Some((alone, three)) = text.split_once('|') {
        Seams::learn(alone, "0", three, ["1", "2", "3"]);
    }
}
