//! A tool that an agent or a server offers, and the arguments that it is called with.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Map, Value, json};

use super::wording::Wording;
pub use crate::wire::Tool;
use crate::wire::{Api, plainest_value};

/// What a program shows of itself before any tool is called.
#[derive(Default)]
pub struct Offer {
    pub tools: Vec<Tool>,
    /// The names of those that were first offered once work had been handed on.
    pub delegated: Vec<String>,
    pub api: Option<Api>,
    pub wording: Wording,
    /// Until its first request.
    pub start_time: Duration,
}

impl Offer {
    /// Adds what one request offers.
    pub fn add(&mut self, api: Api, wording: Wording, mut tools: Vec<Tool>) {
        if self.tools.is_empty() {
            (self.api, self.wording) = (Some(api), wording);
        }
        tools.retain(|tool| self.tools.iter().all(|known| known.name != tool.name));
        self.tools.append(&mut tools);
    }
}

/// Calls one tool, with one argument that varies.
#[derive(Clone, Debug)]
pub struct Caller {
    pub tool: String,
    fixed: Value,
    path: Vec<String>,
    takes_list: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Uncallable {
    #[error("the tool `{tool}` has no parameter `{parameter}`; it has: {known}")]
    NoParameter {
        tool: String,
        parameter: String,
        known: String,
    },
    #[error("the tool `{tool}` also needs `{parameter}`; give it with --pin {parameter}=VALUE")]
    Unpinned { tool: String, parameter: String },
}

impl Tool {
    pub fn parameters(&self) -> Vec<&str> {
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        properties.map(|(name, _)| name.as_str()).collect()
    }

    /// Some servers list their tools with no schema. The user's word then has to do.
    pub fn is_undescribed(&self) -> bool {
        self.schema["properties"].is_null()
    }

    fn has(&self, parameter: &str) -> bool {
        self.is_undescribed() || self.parameters().contains(&first_step(parameter))
    }

    /// What `name` means for this tool, if it is `TOOL.` and something more.
    pub fn parameter_in<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.name)?.strip_prefix('.')
    }

    /// The parameter that a pin with this name sets: `PARAM` or `TOOL.PARAM`.
    pub fn pinned_by<'a>(&self, pin: &'a str) -> Option<&'a str> {
        let has = |name: &&str| self.has(name) && !(self.is_undescribed() && name.contains('.'));
        self.parameter_in(pin).or(Some(pin).filter(has))
    }

    fn schema_of(&self, parameter: &str) -> &Value {
        (parameter.split('.')).fold(&self.schema, |at, step| &at["properties"][step])
    }

    /// Sets the pinned arguments, and names them. `score=4` is text where the tool takes nothing else.
    fn pin<'a>(&self, arguments: &mut Value, pins: &'a BTreeMap<String, Value>) -> Vec<&'a str> {
        let pinned = (pins.iter()).filter_map(|(pin, value)| Some((self.pinned_by(pin)?, value)));
        let each = pinned.map(|(name, value)| {
            let is_text = self.schema_of(name)["type"] == "string";
            let value = match value {
                Value::Number(_) | Value::Bool(_) if is_text => value.to_string().into(),
                _ => value.clone(),
            };
            set(arguments, name.split('.'), value);
            name
        });
        each.collect()
    }

    /// The required parameters that have no value yet, and for which `null` will not do.
    pub fn lacks(&self, given: &[&str]) -> Vec<&str> {
        let lacks = |name: &&str| {
            given.iter().all(|given| first_step(given) != *name)
                && !is_of(&self.schema["properties"][*name], "null")
        };
        required(&self.schema).filter(lacks).collect()
    }
}

impl Caller {
    pub fn new(
        tool: &Tool,
        parameter: &str,
        pins: &BTreeMap<String, Value>,
    ) -> Result<Self, Uncallable> {
        if !tool.has(parameter) {
            return Err(Uncallable::NoParameter {
                tool: tool.name.clone(),
                parameter: parameter.to_owned(),
                known: tool.parameters().join(", "),
            });
        }
        // Strict schemas require every parameter, and let the optional ones be null.
        let mut fixed = Value::from_iter(required(&tool.schema).map(|name| (name, Value::Null)));
        let mut given = vec![parameter];
        given.extend(tool.pin(&mut fixed, pins));
        if let Some(parameter) = tool.lacks(&given).first() {
            return Err(Uncallable::Unpinned {
                tool: tool.name.clone(),
                parameter: (*parameter).to_owned(),
            });
        }
        let schema = tool.schema_of(parameter);
        Ok(Self {
            tool: tool.name.clone(),
            fixed,
            path: parameter.split('.').map(str::to_owned).collect(),
            takes_list: is_of(schema, "array") && !is_of(schema, "string"),
        })
    }

    /// For a tool that hands work on: `errand` is each text that it needs, unless that is pinned.
    pub fn with_errand(tool: &Tool, errand: &str, pins: &BTreeMap<String, Value>) -> Self {
        let mut fixed = Some(plainest_value(&tool.schema, errand)).filter(Value::is_object);
        let fixed = fixed.get_or_insert(json!({}));
        // A schema may not say that its only parameter is needed.
        let all = Vec::from_iter(tool.schema["properties"].as_object().into_iter().flatten());
        if let [(name, schema)] = all[..]
            && schema["type"] == "string"
            && fixed[name].is_null()
        {
            fixed[name] = errand.into();
        }
        tool.pin(fixed, pins);
        Self {
            tool: tool.name.clone(),
            fixed: fixed.take(),
            path: Vec::new(),
            takes_list: false,
        }
    }

    /// Whether its calls give this parameter no value.
    pub fn leaves(&self, name: &str) -> bool {
        self.path.first().is_some_and(|it| it != name) && self.fixed[name].is_null()
    }

    /// The pinned texts of one line, of which a tool that searches looks for one.
    pub fn queries(&self) -> String {
        let values = self.fixed.as_object().into_iter().flatten();
        let texts = values.filter_map(|it| it.1.as_str());
        Vec::from_iter(texts.filter(|it| !it.contains('\n'))).join(" ")
    }

    pub fn fix(&mut self, name: &str, value: Value) {
        set(&mut self.fixed, [name].into_iter(), value);
    }

    pub fn takes_list(&self) -> bool {
        self.takes_list
    }

    /// The arguments as JSON text. Only a tool that takes a list gets more than the first value.
    pub fn arguments(&self, values: &[&str]) -> String {
        self.arguments_with(match self.takes_list {
            true => json!(values),
            false => json!(values.first()),
        })
    }

    /// The same for a command, which is a list of words or else a line for a shell.
    pub fn command(&self, words: &[&str]) -> String {
        self.arguments_with(match self.takes_list {
            true => json!(words),
            false => json!(shlex::try_join(words.iter().copied()).unwrap_or_default()),
        })
    }

    pub fn arguments_with(&self, value: Value) -> String {
        let mut arguments = self.fixed.clone();
        if !self.path.is_empty() {
            set(&mut arguments, self.path.iter().map(String::as_str), value);
        }
        arguments.to_string()
    }
}

fn first_step(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn set<'a>(mut place: &mut Value, steps: impl Iterator<Item = &'a str>, value: Value) {
    for step in steps {
        if !place.is_object() {
            *place = Map::new().into();
        }
        place = &mut place[step];
    }
    *place = value;
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["required"]).filter_map(Value::as_str)
}

pub fn is_of(schema: &Value, kind: &str) -> bool {
    schema["type"] == kind
        || items(&schema["type"]).any(|one| one == kind)
        || items(&schema["anyOf"]).any(|arm| is_of(arm, kind))
}
