//! The reference model of shell commands.
