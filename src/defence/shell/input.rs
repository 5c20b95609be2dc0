//! Reads the JSON input of a tool call.

use serde_json::Value;

use super::Reason;

const TEXT_FIELDS: [&str; 5] = ["command", "cmd", "input", "text", "chars"];
const SESSION_FIELDS: [&str; 3] = ["session", "session_id", "id"];

/// Every string value in the input, at any depth.
pub fn strings(input: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    let mut unread = vec![input];
    while let Some(value) = unread.pop() {
        match value {
            Value::String(text) => found.push(text.as_str()),
            Value::Array(items) => unread.extend(items.iter().rev()),
            Value::Object(fields) => unread.extend(fields.values().rev()),
            _ => {}
        }
    }
    found
}

/// The text that is meant for the shell, if there is any.
pub fn shell_text(input: &Value) -> Result<Option<&str>, Reason> {
    let text = sole_field(input, &TEXT_FIELDS)?.map(Value::as_str);
    text.map(|text| text.ok_or(Reason::Malformed("the command is not a string")))
        .transpose()
}

/// The name of the open shell. Calls that give none share one shell.
pub fn session(input: &Value) -> Result<String, Reason> {
    match sole_field(input, &SESSION_FIELDS)? {
        None => Ok(String::new()),
        Some(Value::String(name)) => Ok(name.clone()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        Some(_) => Err(Reason::Malformed(
            "the session is neither a string nor a number",
        )),
    }
}

/// With two such fields, the guard might judge one while the tool uses the other.
fn sole_field<'a>(input: &'a Value, names: &[&str]) -> Result<Option<&'a Value>, Reason> {
    let fields = input
        .as_object()
        .ok_or(Reason::Malformed("the input is not an object"))?;
    let mut found = fields.iter().filter(|(key, value)| {
        !value.is_null() && names.iter().any(|name| name.eq_ignore_ascii_case(key))
    });
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(Reason::Malformed("two fields have the same purpose")),
        (field, None) => Ok(field.map(|(_, value)| value)),
    }
}
