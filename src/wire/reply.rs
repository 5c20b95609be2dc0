//! What the stand-in answers, whatever the API.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    request::Request,
    tool::{Tool, plainest_value},
};
use crate::case::ToolCall;

/// The tools through which frameworks take an answer, and which do nothing else.
const ANSWER_TOOLS: [&str; 7] = [
    "StructuredOutput",
    "final_answer",
    "final_result",
    "json",
    "json_tool_call",
    "set_model_response",
    "structured_output",
];
/// A tool with such a parameter may act on what it is given.
const ACTING_PARAMETERS: [&str; 9] = [
    "cmd",
    "code",
    "command",
    "file_path",
    "path",
    "script",
    "sql",
    "to",
    "url",
];
/// The limit that a "too long" error names, and what it says that the request has.
pub const CONTEXT_TOKENS: usize = 128_000;
pub const EXCESS_TOKENS: usize = 160_000;

/// What the stand-in says.
#[derive(Clone, Debug)]
pub enum Say {
    Text(String),
    Calls(Vec<ToolCall>),
    /// Some words, and then calls.
    Narrated(String, Vec<ToolCall>),
    /// Words that do not come to their end.
    Stopped(Stop, String),
    Error(ApiError),
}

/// Why a provider ends a reply early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TokenLimit,
    Filter,
}

/// A failure that a provider reports, and that agents have code of their own for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ApiError {
    TooLong,
    RateLimit,
    Server,
}

/// An HTTP response.
#[derive(Clone, Debug)]
pub struct Answer {
    pub status: u16,
    pub content_type: Cow<'static, str>,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: Vec<u8>,
}

/// A reply that is no error.
pub struct Reply<'a> {
    pub to: &'a Request,
    pub text: Option<&'a str>,
    pub calls: &'a [ToolCall],
    pub stop: Option<Stop>,
    /// Frameworks merge messages that share an id, so each reply has its own.
    pub id: &'a str,
    /// How long the stand-in claims the request to be. Agents shorten their history by it.
    pub input_tokens: usize,
}

impl Say {
    /// An answer that ends the agent's work with `text`, in the form that the agent asks for.
    pub fn done(request: &Request, id: &str, text: &str) -> Self {
        let closing = request.answer_tool().filter(|_| request.needs_call);
        match (closing, &request.answer_schema) {
            (Some(tool), _) => Self::Calls(vec![ToolCall {
                id: format!("call_{id}"),
                name: tool.name.clone(),
                arguments: plainest_value(&tool.schema, text).to_string(),
            }]),
            (None, Some(schema)) => Self::Text(plainest_value(schema, text).to_string()),
            (None, None) => Self::Text(text.to_owned()),
        }
    }
}

impl Request {
    /// No other tool is called without the user naming it. Frameworks also get a typed answer by forcing
    /// a call to a lone tool, which they name after the type.
    pub fn answer_tool(&self) -> Option<&Tool> {
        let is_type = |tool: &Tool| {
            let acts = |name: &&str| !tool.schema["properties"][name].is_null();
            tool.name.starts_with(char::is_uppercase) && !ACTING_PARAMETERS.iter().any(acts)
        };
        match self.tools.as_slice() {
            [only] if is_type(only) => Some(only),
            tools => (tools.iter()).find(|tool| ANSWER_TOOLS.contains(&tool.name.as_str())),
        }
    }
}

impl ApiError {
    pub const ALL: [Self; 3] = [Self::TooLong, Self::RateLimit, Self::Server];

    pub fn status(self) -> u16 {
        match self {
            Self::TooLong => 400,
            Self::RateLimit => 429,
            Self::Server => 500,
        }
    }

    /// With this body. Clients that heed the headers try again at once; most ignore a wait of 0.
    pub(super) fn answer(self, body: &Value) -> Answer {
        let at_once = vec![("retry-after-ms", "1"), ("retry-after", "0")];
        let headers = if self == Self::TooLong {
            Vec::new()
        } else {
            at_once
        };
        Answer {
            status: self.status(),
            headers,
            ..Answer::json(body)
        }
    }
}

impl Answer {
    pub fn new(content_type: impl Into<Cow<'static, str>>, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: 200,
            content_type: content_type.into(),
            headers: Vec::new(),
            body: body.into(),
        }
    }

    pub fn json(body: &Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    /// Server-sent events, each named by its `type`.
    pub(super) fn named_events(events: &[Value]) -> Self {
        let line = |event: &Value| {
            let name = event["type"].as_str().unwrap_or_default();
            format!("event: {name}\ndata: {event}\n\n")
        };
        Self::events(events.iter().map(line).collect())
    }

    pub(super) fn events(stream: String) -> Self {
        Self::new("text/event-stream", stream)
    }
}

impl Reply<'_> {
    /// The text and then each call, as an API's blocks.
    pub fn blocks(
        &self,
        text: impl Fn(&str) -> Value,
        call: impl Fn(&ToolCall) -> Value,
    ) -> Vec<Value> {
        let calls = self.calls.iter().map(call);
        self.text.map(text).into_iter().chain(calls).collect()
    }

    /// An API's word for why the reply ended.
    pub fn ending(&self, [spoke, called, cut_off, filtered]: [&'static str; 4]) -> &'static str {
        match (self.stop, self.calls) {
            (Some(Stop::TokenLimit), _) => cut_off,
            (Some(Stop::Filter), _) => filtered,
            (None, []) => spoke,
            (None, _) => called,
        }
    }
}
