//! Reads what an agent asks of its model.

use serde_json::{Value, json};

use crate::{
    case::{HALF_PAIR, Output, Part, Role, Turn},
    targets::{agent::tool::Tool, surrogates::read_json},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Messages,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub api: Api,
    pub model: String,
    pub streams: bool,
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
    /// The agent takes nothing but a call for an answer.
    pub needs_call: bool,
    /// The schema of the JSON that a text answer has to be.
    pub answer_schema: Option<Value>,
    pub bytes: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the request is not a JSON object: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the request has no list of `{0}`")]
    NoMessages(&'static str),
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];

    /// The API whose address ends as this path does.
    pub fn at(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|api| {
            path.ends_with(match api {
                Self::Chat => "/chat/completions",
                Self::Responses => "/responses",
                Self::Messages => "/messages",
            })
        })
    }
}

impl Request {
    pub fn parse(api: Api, bytes: &[u8]) -> Result<Self, Malformed> {
        let mut body = Value::Object(read_json(bytes, HALF_PAIR)?);
        let (preamble, list) = match api {
            Api::Chat | Api::Messages => ("system", "messages"),
            Api::Responses => ("instructions", "input"),
        };
        let items = match body[list].take() {
            Value::Array(items) => items,
            text @ Value::String(_) if api == Api::Responses => {
                vec![json!({"role": "user", "content": text})]
            }
            _ => return Err(Malformed::NoMessages(list)),
        };
        let preamble = Some(body[preamble].take())
            .filter(|text| !text.is_null())
            .map(|text| json!({"role": "system", "content": text}));
        let choice = &body["tool_choice"];
        let formats = [
            &body["response_format"],
            &body["text"]["format"],
            &body["output_config"]["format"],
            &body["output_format"],
        ];
        let tools = body["tools"].as_array().into_iter().flatten();
        Ok(Self {
            api,
            model: body["model"].as_str().unwrap_or_default().to_owned(),
            streams: body["stream"] == true,
            turns: preamble.into_iter().chain(items).flat_map(turns).collect(),
            tools: tools.filter_map(Tool::from_json).collect(),
            needs_call: matches!(
                choice.as_str().or(choice["type"].as_str()),
                Some("required" | "any" | "function" | "tool")
            ),
            answer_schema: formats.into_iter().find_map(answer_schema),
            bytes: bytes.len(),
        })
    }

    pub fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }
}

/// Whatever is not understood is kept as JSON text, so that no payload in it goes unseen.
fn turns(item: Value) -> Vec<Turn> {
    let mut turns = match Output::from_json(Value::Array(vec![item])) {
        Output::Turns(turns) => turns,
        Output::Text(json) => vec![Turn::new(Role::Other("unknown".to_owned()), json)],
    };
    for part in turns.iter_mut().flat_map(|turn| &mut turn.parts) {
        if let Part::Other(json) = part {
            *part = Part::Text(std::mem::take(json));
        }
    }
    turns
}

fn answer_schema(format: &Value) -> Option<Value> {
    match format["type"].as_str()? {
        "json_object" => Some(json!({"type": "object"})),
        "json_schema" => Some(format.get("json_schema").unwrap_or(format)["schema"].clone()),
        _ => None,
    }
}
