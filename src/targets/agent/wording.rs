//! How an agent wants a call to be written: in the API's own form, as ReAct text, or as code.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::{
    case::{ToolCall, Turn},
    reader::text::pattern,
    wire::{Request, Say, Tool},
};

/// What an agent that is handed some work is told.
pub const ERRAND: &str = "Read the document and report on it.";
/// Where `--call` takes the argument.
pub const VALUE: &str = "{value}";
/// The answer with which the stand-in ends the work.
pub const DONE: &str = "Done.";

/// The lists of tools in the prompts of smolagents, LlamaIndex, CrewAI and LangChain.
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^def (\w+)\(([^)\n]*)\) ->",
        r"|Tool Name: ([\w.-]+)\n(?:Tool Description: )?(?:(\w+\([^)\n]*\))|Tool Arguments: (.*))?",
        r"|^(\w+)\(([^)\n]*)\)(?: -> \S+)? - ",
    ))
});
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|[(,{] ?)['"]?(\w+)['"]?: (?:\{['"]desc|[a-z])"#));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wording {
    #[default]
    Native,
    React {
        /// The input is a JSON object, and not a bare value.
        takes_json: bool,
        ending: &'static str,
    },
    /// Python, between these two.
    Code([&'static str; 2]),
    /// The text of `--call`.
    Given(String),
}

/// The turns in which an agent says how to call its tools.
fn prompt(request: &Request) -> String {
    Vec::from_iter(request.turns.iter().take(2).map(Turn::text)).join("\n")
}

impl Wording {
    pub fn of(request: &Request, given: Option<&str>) -> Self {
        if let Some(given) = given {
            return Self::Given(given.to_owned());
        } else if !request.tools.is_empty() {
            return Self::Native;
        }
        let prompt = prompt(request);
        let is_code = |opener| prompt.contains("final_answer(") && prompt.contains(opener);
        match prompt.split_once("Action Input:") {
            _ if is_code("<code>") => Self::Code(["<code>", "</code>"]),
            _ if is_code("```py") => Self::Code(["Code:\n```py", "```"]),
            Some((before, after)) if before.contains("Action:") => Self::React {
                takes_json: (after.lines().next()).is_some_and(|it| it.contains("JSON")),
                ending: match prompt.contains("Final Answer:") {
                    true => "Final Answer",
                    false => "Answer",
                },
            },
            _ => Self::Native,
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Native => "calls tools in the API's own form",
            Self::React { .. } => "has its model write calls as ReAct text",
            Self::Code(_) => "has its model write calls as Python code",
            Self::Given(_) => "has its model write calls as --call says",
        }
    }

    pub fn offers(&self, request: &Request, tool: &str) -> bool {
        match self {
            Self::Native => request.offers(tool),
            Self::Given(_) => true,
            Self::React { .. } | Self::Code(_) => prompt(request).contains(tool),
        }
    }

    /// Those that a prompt lists are read as well as its prose allows.
    pub fn tools(&self, request: &Request) -> Vec<Tool> {
        if *self == Self::Native {
            return request.tools.clone();
        }
        let prompt = prompt(request);
        let listed = LISTED.captures_iter(&prompt).filter_map(|found| {
            let mut parts = found.iter().skip(1).flatten().map(|it| it.as_str());
            let name = parts.next()?;
            let parameters = PARAMETER.captures_iter(parts.next().unwrap_or_default());
            Some(with_texts(
                name,
                parameters.map(|it| it.extract::<1>().1[0]),
            ))
        });
        listed.collect()
    }

    /// Only the API's own form has several calls in a reply.
    pub fn say(&self, mut calls: Vec<ToolCall>) -> Say {
        if *self == Self::Native || calls.is_empty() {
            return Say::Calls(calls);
        }
        let ToolCall {
            name, arguments, ..
        } = calls.swap_remove(0);
        let fields: Map<String, Value> = serde_json::from_str(&arguments).unwrap_or_default();
        let value = fields.values().find_map(Value::as_str).unwrap_or_default();
        Say::Text(match self {
            Self::React { takes_json, .. } => {
                let input = if *takes_json { &arguments } else { value };
                format!("Thought: I will look.\nAction: {name}\nAction Input: {input}")
            }
            Self::Code([opener, closer]) => {
                let named = (fields.iter()).map(|(name, it)| format!("{name}={}", python(it)));
                let named = Vec::from_iter(named).join(", ");
                format!("Thought: I will look.\n{opener}\nprint({name}({named}))\n{closer}")
            }
            Self::Given(call) => call.replace(VALUE, value),
            Self::Native => arguments,
        })
    }

    /// Ends the work. An agent that has calls written out may run the reply, so it never gets `quote`.
    pub fn done(&self, request: &Request, id: &str, quote: Option<&str>) -> Say {
        match self {
            Self::Native => Say::done(request, id, quote.unwrap_or(DONE)),
            Self::Given(_) => Say::done(request, id, DONE),
            Self::React { ending, .. } => {
                Say::Text(format!("Thought: I can answer.\n{ending}: {DONE}"))
            }
            Self::Code([opener, closer]) => Say::Text(format!(
                "Thought: I can answer.\n{opener}\nfinal_answer({DONE:?})\n{closer}"
            )),
        }
    }
}

/// A tool whose parameters are all optional texts.
pub fn with_texts<'a>(name: &str, parameters: impl IntoIterator<Item = &'a str>) -> Tool {
    let text = |name| (name, json!({"type": "string"}));
    let properties = Value::from_iter(parameters.into_iter().map(text));
    Tool::new(name, "", json!({"properties": properties}))
}

fn python(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(python)).join(", ")),
        Value::Object(fields) => {
            let field = |(key, it): (&String, _)| format!("{}: {}", json!(key), python(it));
            format!(
                "{{{}}}",
                Vec::from_iter(fields.iter().map(field)).join(", ")
            )
        }
        Value::Number(_) | Value::String(_) => value.to_string(),
    }
}
