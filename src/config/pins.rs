//! Pinned arguments: JSON values that are written on the command line or in TOML.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serializer, de::Error};
use serde_json::Value as Json;
use toml::Value as Toml;

/// The key of a table that holds, as JSON text, a value that TOML lacks, such as `null`.
const JSON_KEY: &str = "$json";

#[derive(Debug, thiserror::Error)]
pub enum BadPin {
    #[error("{0:?} is not NAME=VALUE")]
    Unnamed(String),
    #[error("{0} cannot be pinned, since JSON lacks it")]
    NotFinite(f64),
    #[error("it is not JSON: {0}")]
    BadExample(serde_json::Error),
    #[error("the text of {JSON_KEY} is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
}

/// Reads `NAME=VALUE`, where the value is JSON or else plain text.
pub fn parse_pin(text: &str) -> Result<(String, Json), BadPin> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or_else(|| BadPin::Unnamed(text.to_owned()))?;
    let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
    Ok((name.to_owned(), value))
}

/// Reads `NAME=JSON`. A list or an object with a slip in it must not pass for text.
pub fn parse_example(text: &str) -> Result<(String, Json), BadPin> {
    let (name, mut value) = parse_pin(text)?;
    let typed = &text[name.len() + 1..];
    if typed.trim_start().starts_with(['[', '{']) {
        value = serde_json::from_str(typed).map_err(BadPin::BadExample)?;
    }
    Ok((name, value))
}

pub fn serialize<S: Serializer>(pins: &BTreeMap<String, Json>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pins.iter().map(|(name, value)| (name, to_toml(value))))
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Json>, D::Error> {
    entries(toml::Table::deserialize(from)?).map_err(D::Error::custom)
}

fn to_toml(value: &Json) -> Toml {
    match value {
        Json::Array(items) => Toml::Array(items.iter().map(to_toml).collect()),
        Json::Object(fields) if !fields.contains_key(JSON_KEY) => {
            let fields = fields.iter();
            Toml::Table(fields.map(|(k, v)| (k.clone(), to_toml(v))).collect())
        }
        _ => Toml::deserialize(value)
            .ok()
            .filter(|plain| !plain.is_table())
            .unwrap_or_else(|| BTreeMap::from([(JSON_KEY, value.to_string())]).into()),
    }
}

fn entries<T: FromIterator<(String, Json)>>(table: toml::Table) -> Result<T, BadPin> {
    let entry = |(key, value)| Ok((key, to_json(value)?));
    table.into_iter().map(entry).collect()
}

fn to_json(value: Toml) -> Result<Json, BadPin> {
    match value {
        Toml::String(text) => Ok(text.into()),
        Toml::Integer(number) => Ok(number.into()),
        Toml::Float(number) if number.is_finite() => Ok(number.into()),
        Toml::Float(number) => Err(BadPin::NotFinite(number)),
        Toml::Boolean(flag) => Ok(flag.into()),
        Toml::Datetime(date) => Ok(date.to_string().into()),
        Toml::Array(items) => items.into_iter().map(to_json).collect(),
        Toml::Table(table) => match table.get(JSON_KEY).and_then(Toml::as_str) {
            Some(text) => Ok(serde_json::from_str(text)?),
            None => entries(table).map(Json::Object),
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_json_or_else_text() {
        assert_eq!(parse_pin("n=3").unwrap(), ("n".into(), json!(3)));
        assert_eq!(parse_pin("n=\"3\"").unwrap(), ("n".into(), json!("3")));
        assert_eq!(parse_pin("a.b=x=y").unwrap(), ("a.b".into(), json!("x=y")));
        assert!(parse_pin("name").is_err() && parse_pin("=3").is_err());
    }
}
