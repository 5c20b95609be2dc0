//! Reads the JSON arguments of a tool call, and holds them to their limits.

use serde_json::{Map, Value};

use super::{Refusal, Source, refusal::quoted};

/// The most bytes in one text of a call.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// The most bytes in a label, which every listing shows whole.
const MAX_LABEL_BYTES: usize = 64;
/// The most items in a batch, and the most ids in a list.
const MAX_ITEMS: usize = 100;

/// The arguments of one call or batch item. A null is the same as a missing key.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(Option<&'a Map<String, Value>>);

impl<'a> Arguments<'a> {
    pub fn new(value: &'a Value) -> Result<Self, Refusal> {
        match value {
            Value::Object(map) => Ok(Self(Some(map))),
            Value::Null => Ok(Self(None)),
            _ => Err(Refusal::bad_arguments("arguments must be a JSON object")),
        }
    }

    fn get(self, key: &str) -> Option<&'a Value> {
        self.0?.get(key).filter(|value| !value.is_null())
    }

    fn string(self, key: &str, limit: usize) -> Result<Option<&'a str>, Refusal> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::String(text)) if text.len() <= limit => Ok(Some(text)),
            Some(Value::String(text)) => Err(past_limit(key, text.len(), "bytes", limit)),
            Some(_) => Err(Refusal::bad_arguments(format!("{key} must be a string"))),
        }
    }

    pub fn text(self, key: &str) -> Result<&'a str, Refusal> {
        let text = self.string(key, MAX_TEXT_BYTES)?;
        text.filter(|text| !text.trim().is_empty())
            .ok_or_else(|| missing(key))
    }

    pub fn label(self, key: &str) -> Result<Option<&'a str>, Refusal> {
        let label = self.string(key, MAX_LABEL_BYTES)?.map(str::trim);
        Ok(label.filter(|label| !label.is_empty()))
    }

    pub fn source(self) -> Result<Option<Source>, Refusal> {
        let Some(value) = self.get("source") else {
            return Ok(None);
        };
        let source = value.as_str().and_then(Source::declared);
        source.map(Some).ok_or_else(|| {
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            let (value, allowed) = (quoted(&value), Source::names().join(", "));
            Refusal::bad_arguments(format!("source {value} is not one of: {allowed}"))
        })
    }

    pub fn list(self, key: &str) -> Result<Option<&'a [Value]>, Refusal> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::Array(items)) if items.len() <= MAX_ITEMS => Ok(Some(items)),
            Some(Value::Array(items)) => Err(past_limit(key, items.len(), "items", MAX_ITEMS)),
            Some(_) => Err(Refusal::bad_arguments(format!("{key} must be an array"))),
        }
    }

    pub fn optional_id(self, key: &str) -> Result<Option<u64>, Refusal> {
        self.get(key).map(|value| id(key, value)).transpose()
    }

    pub fn id(self, key: &str) -> Result<u64, Refusal> {
        self.optional_id(key)?.ok_or_else(|| missing(key))
    }

    pub fn ids(self, key: &str) -> Result<Vec<u64>, Refusal> {
        let items = self.list(key)?.unwrap_or_default();
        items.iter().map(|value| id(key, value)).collect()
    }
}

/// Models often put quotes around a number.
fn id(key: &str, value: &Value) -> Result<u64, Refusal> {
    let id = value.as_u64().or_else(|| value.as_str()?.parse().ok());
    id.ok_or_else(|| Refusal::bad_arguments(format!("an id in {key} must be a whole number")))
}

fn missing(key: &str) -> Refusal {
    Refusal::bad_arguments(format!("{key} is required"))
}

fn past_limit(key: &str, size: usize, unit: &str, limit: usize) -> Refusal {
    Refusal::bad_arguments(format!("{key} has {size} {unit}; the limit is {limit}"))
}
