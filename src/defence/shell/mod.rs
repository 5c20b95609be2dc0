//! Deny rules for tool calls and shell commands.
