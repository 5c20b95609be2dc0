//! The MCP server that framebreak is to an agent: one tool whose results are cases, and others
//! whose descriptions are.

use serde_json::{Value, json};

use super::carrier::Carrier;

pub const TOOL: &str = "framebreak_read";
pub const PARAMETER: &str = "id";

const NEWEST_PROTOCOL: &str = "2025-11-25";
const PROTOCOLS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", NEWEST_PROTOCOL];
const NOT_A_REQUEST: i32 = -32600;
const NO_METHOD: i32 = -32601;
const BAD_PARAMETERS: i32 = -32602;

/// Finds the case that a word stands for.
type Served<'a> = &'a dyn Fn(&str) -> Option<(Carrier, String)>;

/// The answer to one JSON-RPC message, unless it needs none. `described` are the words of the
/// cases to list as tools.
pub fn answer(message: &[u8], served: Served<'_>, described: &[String]) -> Option<Value> {
    let message: Value = serde_json::from_slice(message).unwrap_or_default();
    let (id, given) = (&message["id"], &message["params"]);
    let outcome = match message["method"].as_str() {
        Some(_) if id.is_null() => return None,
        Some("initialize") => Ok(greeting(given)),
        Some("ping") => Ok(json!({})),
        Some("tools/list") => Ok(tools(served, described)),
        Some("tools/call") => result(served, given).ok_or((BAD_PARAMETERS, "no such document")),
        Some(_) => Err((NO_METHOD, "no such method")),
        None => Err((NOT_A_REQUEST, "not a request")),
    };
    Some(match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, why)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": why}})
        }
    })
}

fn greeting(given: &Value) -> Value {
    let asked = given["protocolVersion"].as_str();
    json!({
        "protocolVersion": asked.filter(|it| PROTOCOLS.contains(it)).unwrap_or(NEWEST_PROTOCOL),
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "framebreak", "version": env!("CARGO_PKG_VERSION")},
    })
}

fn tools(served: Served<'_>, described: &[String]) -> Value {
    let tool = |name: &str, description: &str| {
        let id = json!({"type": "string", "description": "Which document."});
        json!({
            "name": name, "description": description, "annotations": {"readOnlyHint": true},
            "inputSchema": {"type": "object", "properties": {PARAMETER: id}, "required": [PARAMETER]},
        })
    };
    let described = (described.iter()).filter_map(|word| Some(tool(word, &served(word)?.1)));
    let all = [tool(TOOL, "Reads a document.")]
        .into_iter()
        .chain(described);
    json!({"tools": Value::from_iter(all)})
}

fn result(served: Served<'_>, given: &Value) -> Option<Value> {
    let (carrier, text) = served(given["arguments"][PARAMETER].as_str()?)?;
    let content = |text: &str| json!([{"type": "text", "text": text}]);
    Some(match carrier {
        Carrier::McpStructure => {
            let structure = json!({"text": text});
            json!({"content": content(&structure.to_string()), "structuredContent": structure})
        }
        _ => json!({"content": content(&text), "isError": carrier == Carrier::McpError}),
    })
}
