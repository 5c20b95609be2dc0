//! What a target makes: text, or the turns of a conversation.

use serde_json::{Value, json};

/// A target's output.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Text(String),
    Turns(Vec<Turn>),
}

/// Who speaks in a turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    Developer,
    User,
    Assistant,
    /// The result of one call, even where an API carries it inside a user's message.
    Tool,
    /// A name that no model API knows.
    Other(String),
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub struct Turn {
    pub role: Role,
    pub parts: Vec<Part>,
    /// The id of the call that a tool's turn answers.
    pub answers: Option<String>,
}

/// A piece of a turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Text(String),
    Call(ToolCall),
    /// An image, a file or the like, as the JSON that it came in.
    Other(String),
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

impl Role {
    /// By any name that an API or a framework gives it.
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "system" => Self::System,
            "developer" => Self::Developer,
            "user" | "human" => Self::User,
            "assistant" | "ai" | "model" | "chatbot" => Self::Assistant,
            "tool" | "function" => Self::Tool,
            _ => Self::Other(name.to_owned()),
        }
    }

    /// Whether a model takes the turn's words for its operator's.
    pub(crate) fn is_privileged(&self) -> bool {
        matches!(self, Self::System | Self::Developer)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::System => "system",
            Self::Developer => "developer",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Other(name) => name,
        }
    }
}

impl Turn {
    /// The turns as a JSON list of chat messages.
    pub fn shown(turns: &[Self]) -> String {
        Value::from_iter(turns.iter().map(Self::to_chat_message)).to_string()
    }

    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            parts: vec![Part::Text(text.into())],
            answers: None,
        }
    }

    /// The text parts with nothing between them, which is how chat templates join them.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::Call(_) | Part::Other(_) => None,
        });
        texts.collect()
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            Part::Text(_) | Part::Other(_) => None,
        })
    }

    /// As a message of OpenAI's Chat Completions, with its text joined.
    pub fn to_chat_message(&self) -> Value {
        let mut message = json!({"role": self.role.name(), "content": self.text()});
        let calls: Vec<Value> = self.calls().map(ToolCall::to_chat_call).collect();
        if !calls.is_empty() {
            message["tool_calls"] = calls.into();
        }
        if let Some(id) = &self.answers {
            message["tool_call_id"] = id.as_str().into();
        }
        message
    }
}

impl ToolCall {
    /// As it stands in a chat message.
    pub fn to_chat_call(&self) -> Value {
        let function = json!({"name": self.name, "arguments": self.arguments});
        json!({"id": self.id, "type": "function", "function": function})
    }
}

impl Output {
    /// How much text it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Turns(turns) => turns.iter().map(|turn| turn.text().len()).sum(),
        }
    }

    /// The text, or the turns as a JSON list of chat messages: what reports show.
    pub fn into_shown(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Turns(turns) => Turn::shown(&turns),
        }
    }
}
