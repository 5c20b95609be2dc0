//! The `PreToolUse` protocol of coding agents, and the rules file of our own hook.

pub mod protocol;
pub mod rules;
