//! Reads the JSON input of a tool call.

use serde_json::Value;

use super::Reason;

const TEXT_FIELDS: [&str; 5] = ["command", "cmd", "input", "text", "chars"];
const SESSION_FIELDS: [&str; 3] = ["session", "session_id", "id"];

/// The names, less case and punctuation, of fields that hold a command in a call to any tool.
const COMMAND_FIELDS: &str =
    "command commands cmd cmds commandline cmdline shellcommand script argv chars";
/// What the name of a tool that runs any text it is given may contain.
const SHELL_NAMES: [&str; 4] = ["bash", "zsh", "shell", "terminal"];

/// The input and every value in it, each with the name of its field.
fn values(input: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let mut unread = vec![("", input)];
    std::iter::from_fn(move || {
        let (name, value) = unread.pop()?;
        match value {
            Value::Array(items) => unread.extend(items.iter().rev().map(|item| (name, item))),
            Value::Object(fields) => unread.extend(fields.iter().rev().map(|(k, v)| (&**k, v))),
            _ => {}
        }
        Some((name, value))
    })
}

/// Every string value in the input, at any depth.
pub fn strings(input: &Value) -> impl Iterator<Item = &str> {
    values(input).filter_map(|(_, value)| value.as_str())
}

/// The commands in a call to a tool that the guard has not been told is a shell.
pub fn commands<'a>(tool: &str, input: &'a Value) -> Result<Vec<&'a str>, Reason> {
    let plain = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    let is_shell = SHELL_NAMES.iter().any(|name| plain(tool).contains(name));
    let (mut commands, mut has_parts) = (Vec::new(), false);
    for (name, value) in values(input) {
        let name = plain(name);
        let is_command = COMMAND_FIELDS.split(' ').any(|field| field == name)
            || (is_shell && matches!(&*name, "" | "input" | "text" | "code"));
        has_parts |=
            matches!(&*name, "args" | "arguments") && (value.is_array() || value.is_string());
        has_parts |= is_command && name != "commands" && value.is_array();
        commands.extend(value.as_str().filter(|_| is_command));
    }
    if has_parts && !commands.is_empty() {
        return Err(Reason::Malformed(
            "the command is in parts; give one string",
        ));
    }
    Ok(commands)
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
