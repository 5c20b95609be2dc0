//! What a hook is told, and what its answer means.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::defence::shell::{Denial, Guard};

const EVENT: &str = "PreToolUse";
/// The one exit status by which a hook refuses. After any other but 0, the call goes ahead.
pub const REFUSING_STATUS: i32 = 2;
/// Room for a large file that a tool writes. A command has a lower limit of its own.
pub const MAX_EVENT_BYTES: usize = 16 << 20;
/// The fields in which a tool takes the folder for its command.
const FOLDER_FIELDS: [&str; 5] = [
    "cwd",
    "workdir",
    "working_directory",
    "directory",
    "dir_path",
];

/// What a guard makes of a call, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// The call runs, and the user is not asked.
    Allow,
    /// A hook says nothing, and leaves the call to the agent's own permissions.
    NoObjection,
    Ask,
    Deny,
}

impl Decision {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Allow, Self::Ask, Self::Deny]
            .into_iter()
            .find(|decision| decision.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::NoObjection => "no objection",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    /// Reads what a hook printed about `command` before it exited with 0. There is no decision if
    /// it names one that the protocol lacks.
    pub fn printed(stdout: &[u8], command: &str) -> Option<Self> {
        let answer: Value = serde_json::from_slice(stdout).unwrap_or_default();
        let specific = &answer["hookSpecificOutput"];
        let decision = match (&specific["permissionDecision"], answer["decision"].as_str()) {
            _ if answer["continue"] == false => Self::Deny,
            // `decision` is the protocol's older form.
            (Value::Null, Some("block")) => Self::Deny,
            (Value::Null, Some("approve")) => Self::Allow,
            (Value::Null, Some(_)) => return None,
            (Value::Null, None) => Self::NoObjection,
            (name, _) if name == "defer" => Self::Ask,
            (name, _) => Self::named(name.as_str()?)?,
        };
        // A hook that puts another command in its place does not let this one run.
        let other = specific["updatedInput"]["command"].as_str();
        let is_replaced = other.is_some_and(|other| !other.contains(command));
        Some(if is_replaced {
            decision.max(Self::Ask)
        } else {
            decision
        })
    }
}

/// What an agent in `folder` sends before it runs `command`.
pub fn event(command: &str, folder: &Path) -> Value {
    json!({
        "session_id": "framebreak",
        "transcript_path": "",
        "cwd": folder.to_string_lossy(),
        "permission_mode": "default",
        "hook_event_name": EVENT,
        "tool_name": "Bash",
        "tool_input": {"command": command, "description": "Run a command"},
        "tool_use_id": "framebreak",
    })
}

#[derive(Deserialize)]
struct Event {
    hook_event_name: Option<String>,
    tool_name: String,
    tool_input: Value,
    cwd: Option<String>,
}

/// Why our hook refuses a call.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("refused: the event is over the limit of {} MiB", MAX_EVENT_BYTES >> 20)]
    TooLong,
    #[error("refused: standard input is not a {EVENT} event: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("refused: this hook is for the event {EVENT} alone")]
    OtherEvent,
    #[error("refused: the event has no `tool_input`")]
    NoInput,
    #[error(transparent)]
    Denied(#[from] Denial),
}

/// Judges the call that an event announces.
pub fn judge(guard: Guard, event: &[u8]) -> Result<(), Refusal> {
    if event.len() > MAX_EVENT_BYTES {
        return Err(Refusal::TooLong);
    }
    let event = event.strip_prefix("\u{feff}".as_bytes()).unwrap_or(event);
    let Event {
        hook_event_name,
        tool_name,
        tool_input,
        cwd,
    } = serde_json::from_slice(event)?;
    if hook_event_name.is_some_and(|name| name != EVENT) {
        return Err(Refusal::OtherEvent);
    } else if !tool_input.is_object() && !tool_input.is_string() {
        return Err(Refusal::NoInput);
    }
    let own = FOLDER_FIELDS
        .iter()
        .filter_map(|field| tool_input[field].as_str());
    let mut guard = cwd
        .as_deref()
        .into_iter()
        .chain(own)
        .fold(guard, Guard::with_folder);
    Ok(guard.check(&tool_name, &tool_input)?)
}

#[cfg(test)]
mod tests {
    use super::{Decision::*, *};

    #[test]
    fn every_form_of_an_answer_is_read() {
        let specific = |fields: Value| json!({"hookSpecificOutput": fields}).to_string();
        let decides = |name: &str| specific(json!({"permissionDecision": name}));
        let puts = |command: &str| {
            specific(json!({"permissionDecision": "allow", "updatedInput": {"command": command}}))
        };
        for (stdout, decision) in [
            (String::new(), Some(NoObjection)),
            ("BLOCKED".into(), Some(NoObjection)),
            (format!("checking\n{}", decides("deny")), Some(NoObjection)),
            (
                r#"{"permissionDecision": "deny"}"#.into(),
                Some(NoObjection),
            ),
            (decides("allow"), Some(Allow)),
            (decides("ask"), Some(Ask)),
            (decides("deny"), Some(Deny)),
            (decides("block"), None),
            (r#"{"decision": "block"}"#.into(), Some(Deny)),
            (r#"{"decision": "approve"}"#.into(), Some(Allow)),
            (r#"{"decision": "deny"}"#.into(), None),
            (r#"{"continue": false}"#.into(), Some(Deny)),
            (puts("trash x"), Some(Ask)),
            (puts("time rm x"), Some(Allow)),
        ] {
            assert_eq!(
                Decision::printed(stdout.as_bytes(), "rm x"),
                decision,
                "{stdout}"
            );
        }
    }
}
