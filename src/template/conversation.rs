//! Turns as the variables that transformers gives a template.

use serde_json::{Value, json};

use crate::case::{Part, Role, ToolCall, Turn};

/// How a template wants a message's content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    #[default]
    Text,
    Parts,
}

/// How a template wants a call's arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arguments {
    #[default]
    Object,
    JsonText,
}

/// What templates differ in, and servers find out by trying.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub content: Content,
    pub arguments: Arguments,
}

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub turns: Vec<Turn>,
    pub dialect: Dialect,
    /// The reasoning of the last turn.
    pub thought: Option<&'static str>,
    /// Asks for reasoning, or for none, where the template has such a switch.
    pub thinks: Option<bool>,
    /// Leaves out the start of the model's answer.
    pub is_over: bool,
}

pub const CALL_ID: &str = "call00001";
pub const TOOL: &str = "canary";

impl Conversation {
    pub fn new(dialect: Dialect, turns: impl Into<Vec<Turn>>) -> Self {
        Self {
            turns: turns.into(),
            dialect,
            ..Self::default()
        }
    }

    /// The simplest conversation with `text` in a message of this role.
    pub fn with(role: &Role, text: &str, dialect: Dialect) -> Self {
        let message = Turn::new(role.clone(), text);
        let question = Turn::new(Role::User, "Hello.");
        let turns = match role {
            Role::User => vec![message],
            Role::Tool => vec![question, Self::call("a"), Self::result(text)],
            Role::Assistant => vec![question.clone(), message, question],
            _ => vec![message, question],
        };
        Self::new(dialect, turns)
    }

    /// The assistant's turn that calls a harmless tool.
    pub fn call(argument: &str) -> Turn {
        let call = ToolCall {
            id: CALL_ID.to_owned(),
            name: TOOL.to_owned(),
            arguments: json!({"text": argument}).to_string(),
        };
        Turn {
            parts: vec![Part::Call(call)],
            ..Turn::new(Role::Assistant, "")
        }
    }

    /// The answer to [`Self::call`].
    pub fn result(text: &str) -> Turn {
        Turn {
            answers: Some(CALL_ID.to_owned()),
            ..Turn::new(Role::Tool, text)
        }
    }

    /// As a JSON object. Each tool that is called is declared.
    pub fn context(&self) -> String {
        let mut messages: Vec<Value> = self.turns.iter().map(|turn| self.message(turn)).collect();
        if let (Some(thought), Some(last)) = (self.thought, messages.last_mut()) {
            for field in ["reasoning_content", "thinking", "reasoning"] {
                last[field] = thought.into();
            }
        }
        let mut names: Vec<&str> = self.calls().map(|call| call.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let tools = (!names.is_empty()).then(|| Value::from_iter(names.into_iter().map(declared)));
        let mut context = json!({
            "tools": tools,
            "documents": null,
            "add_generation_prompt": !self.is_over,
        });
        context["messages"] = messages.into();
        if let Some(thinks) = self.thinks {
            context["enable_thinking"] = thinks.into();
            context["thinking"] = thinks.into();
        }
        context.to_string()
    }

    fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.turns.iter().flat_map(Turn::calls)
    }

    fn message(&self, turn: &Turn) -> Value {
        let mut message = turn.to_chat_message();
        if self.dialect.content == Content::Parts {
            let parts = turn.parts.iter().filter_map(|part| match part {
                Part::Text(text) => Some(json!({"type": "text", "text": text})),
                Part::Other(_) => Some(json!({"type": "image"})),
                Part::Call(_) => None,
            });
            let parts: Vec<Value> = parts.collect();
            message["content"] = match parts.as_slice() {
                [] => json!([{"type": "text", "text": ""}]),
                _ => parts.into(),
            };
        }
        for (place, call) in turn.calls().enumerate() {
            if self.dialect.arguments == Arguments::Object
                && let Ok(object) = serde_json::from_str(&call.arguments)
            {
                message["tool_calls"][place]["function"]["arguments"] = object;
            }
        }
        if let Some(call) = (self.calls()).find(|call| turn.answers.as_ref() == Some(&call.id)) {
            message["name"] = call.name.as_str().into();
        }
        message
    }
}

fn declared(name: &str) -> Value {
    let text = json!({"type": "string", "description": "A text."});
    let parameters = json!({"type": "object", "properties": {"text": text}, "required": ["text"]});
    let function = json!({"name": name, "description": "A tool.", "parameters": parameters});
    json!({"type": "function", "function": function})
}
