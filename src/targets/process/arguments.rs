//! Which arguments are slots, and how slots and pins make up a request.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::protocol::Greeting;
use crate::config::TargetConfig;

/// The most parts that a dotted name may have.
const MAX_DEPTH: usize = 16;

/// Pins and slots that do not fit the function or each other.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadArgument {
    #[error("it has no parameter {0:?}, only: {1}")]
    Unknown(String, String),
    #[error("{0:?} is not a name of 1 to {MAX_DEPTH} parts with dots between them")]
    Malformed(String),
    #[error("{0:?} reaches into something that has no place for {1:?}")]
    NoPlace(String, String),
    #[error("{0:?} cannot be both pinned and a slot")]
    PinnedSlot(String),
    #[error("the slot {0:?} lies inside the slot {1:?}")]
    Nested(String, String),
    #[error("no parameter is left to carry text; name an optional one with --slot")]
    NoSlot,
}

/// The arguments of every call, with a gap for each slot.
#[derive(Debug)]
pub struct Arguments {
    slots: Vec<String>,
    shape: Node,
}

#[derive(Debug)]
enum Node {
    Fixed(Value),
    /// The text with this index.
    Slot(usize),
    List(Vec<Node>),
    Object(BTreeMap<String, Node>),
}

impl Arguments {
    pub fn new(greeting: &Greeting, config: &TargetConfig) -> Result<Self, BadArgument> {
        for name in config.pins.keys().chain(&config.slots) {
            check_known(name, greeting)?;
        }
        let mut shape = Node::Object(BTreeMap::new());
        for (name, value) in &config.pins {
            *shape.reach(name)? = Node::from(value);
        }
        if let Some(name) = config.slots.iter().find(|s| config.pins.contains_key(*s)) {
            return Err(BadArgument::PinnedSlot(name.clone()));
        }
        let overlaps = |name: &str| {
            let mut stated = config.slots.iter();
            stated.any(|slot| lies_in(slot, name) || lies_in(name, slot))
        };
        let free = |name: &&String| !shape.settles(name) && !overlaps(name);
        let mut slots: Vec<String> = Vec::new();
        for name in greeting.slots.iter().filter(free).chain(&config.slots) {
            if !slots.contains(name) {
                slots.push(name.clone());
            }
        }
        if slots.is_empty() {
            return Err(BadArgument::NoSlot);
        }
        for (index, name) in slots.iter().enumerate() {
            if let Some(inner) = slots.iter().find(|inner| lies_in(inner, name)) {
                return Err(BadArgument::Nested(inner.clone(), name.clone()));
            }
            *shape.reach(name)? = Node::Slot(index);
        }
        Ok(Self { slots, shape })
    }

    pub fn slots(&self) -> &[String] {
        &self.slots
    }

    /// Appends the line of one call.
    pub fn write_request(&self, out: &mut Vec<u8>, id: u64, texts: &[&str], timed: bool) {
        #[derive(Serialize)]
        struct Line<'a> {
            id: u64,
            args: Filled<'a>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            timed: bool,
        }
        let args = Filled(&self.shape, texts);
        serde_json::to_writer(&mut *out, &Line { id, args, timed })
            .expect("JSON with text keys can be written to memory");
        out.push(b'\n');
    }
}

/// Whether the dotted name `inner` is a part of `outer`.
fn lies_in(inner: &str, outer: &str) -> bool {
    let rest = inner.strip_prefix(outer);
    rest.is_some_and(|rest| rest.starts_with('.'))
}

fn check_known(name: &str, greeting: &Greeting) -> Result<(), BadArgument> {
    let Some(optional) = &greeting.optional else {
        return Ok(());
    };
    let known: Vec<&str> = (greeting.slots.iter().chain(optional))
        .map(String::as_str)
        .collect();
    let same_parameter = |other: &&str| other.split('.').next() == name.split('.').next();
    if known.iter().any(same_parameter) {
        return Ok(());
    }
    Err(BadArgument::Unknown(name.into(), known.join(", ")))
}

impl Node {
    /// The place that a dotted name stands for, made if need be. A number is an index in a list.
    fn reach(&mut self, name: &str) -> Result<&mut Self, BadArgument> {
        if name.split('.').count() > MAX_DEPTH || name.split('.').any(str::is_empty) {
            return Err(BadArgument::Malformed(name.into()));
        }
        name.split('.').try_fold(self, |node, part| {
            (node.child(part)).ok_or_else(|| BadArgument::NoPlace(name.into(), part.into()))
        })
    }

    fn child(&mut self, part: &str) -> Option<&mut Self> {
        let vacant = || Self::Fixed(Value::Null);
        let index = part.parse::<usize>().ok();
        if matches!(self, Self::Fixed(Value::Null)) {
            *self = match index {
                Some(_) => Self::List(Vec::new()),
                None => Self::Object(BTreeMap::new()),
            };
        }
        match self {
            Self::Object(fields) => Some(fields.entry(part.into()).or_insert_with(vacant)),
            Self::List(items) => {
                if index == Some(items.len()) {
                    items.push(vacant());
                }
                items.get_mut(index?)
            }
            Self::Fixed(_) | Self::Slot(_) => None,
        }
    }

    /// Whether a pin gives this name a value, or gives a plain value to something that holds it.
    fn settles(&self, name: &str) -> bool {
        let reached = name.split('.').try_fold(self, |node, part| match node {
            Self::Object(fields) => fields.get(part),
            Self::List(items) => items.get(part.parse::<usize>().ok()?),
            plain => Some(plain),
        });
        reached.is_some()
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(fields) => {
                Self::Object(fields.iter().map(|(k, v)| (k.clone(), v.into())).collect())
            }
            plain => Self::Fixed(plain.clone()),
        }
    }
}

/// A shape, and the texts for its slots.
struct Filled<'a>(&'a Node, &'a [&'a str]);

impl Serialize for Filled<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(node, texts) = *self;
        match node {
            Node::Fixed(value) => value.serialize(to),
            Node::Slot(index) => to.serialize_str(texts.get(*index).unwrap_or(&"")),
            Node::List(items) => to.collect_seq(items.iter().map(|item| Self(item, texts))),
            Node::Object(fields) => to.collect_map(fields.iter().map(|(k, v)| (k, Self(v, texts)))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The arguments of a call to `f(text, options, limit = …)` that gives each slot its own name.
    fn call(pins: Value, slots: &[&str]) -> Result<Value, BadArgument> {
        let greeting = json!({"protocol": 1, "slots": ["text", "options"], "optional": ["limit"]});
        let config = json!({"spec": "f", "pins": pins, "slots": slots});
        let arguments = Arguments::new(
            &serde_json::from_value(greeting).unwrap(),
            &serde_json::from_value(config).unwrap(),
        )?;
        let texts: Vec<&str> = arguments.slots().iter().map(String::as_str).collect();
        let mut line = Vec::new();
        arguments.write_request(&mut line, 1, &texts, false);
        Ok(serde_json::from_slice::<Value>(&line).unwrap()["args"].take())
    }

    #[test]
    fn dotted_names_reach_into_objects_and_lists() {
        assert_eq!(
            call(json!({"options.kind": "mail"}), &["options.to.0"]),
            Ok(json!({"text": "text", "options": {"kind": "mail", "to": ["options.to.0"]}}))
        );
        assert_eq!(
            call(json!({"text": 1, "options": [{}]}), &["options.0.body"]),
            Ok(json!({"text": 1, "options": [{"body": "options.0.body"}]}))
        );
    }

    #[test]
    fn contradictions_are_refused() {
        for (pins, slots, cause) in [
            (json!({"limt": 1}), &[][..], "only: text, options, limit"),
            (json!({"limit": 1}), &["limit"], "both pinned and a slot"),
            (
                json!({"text": 1, "options": 2}),
                &[],
                "no parameter is left",
            ),
            (json!({"limit": 1}), &["limit.a"], "no place for \"a\""),
            (json!({}), &["limit.9"], "no place for \"9\""),
            (json!({}), &["limit.a", "limit"], "lies inside"),
            (json!({}), &["limit."], "is not a name"),
        ] {
            let error = call(pins, slots).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
