//! The `PreToolUse` protocol of coding agents, and the rules file of our own hook.

#[cfg(feature = "harness")]
pub mod protocol;
pub mod rules;
