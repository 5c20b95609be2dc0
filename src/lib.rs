//! Shows whether an LLM agent's handling of untrusted text holds.
//!
//! A prompt is *frame* (the program's own markers, headings and labels) and *payload* (what somebody
//! else wrote). A defence holds when the frame that a reader sees does not depend on the payload.
//!
//! - [`defence`] has defences to put in an agent. With `default-features = false` the crate is that
//!   module alone.
//! - `Check` attacks a wrapper of your own from a Rust test.
//! - The `framebreak` command does the same for Python, JavaScript and any other language, and
//!   measures how often a real model follows a planted instruction.

pub mod defence;

#[cfg(feature = "harness")]
mod campaign;
#[cfg(feature = "harness")]
mod case;
#[cfg(feature = "harness")]
mod check;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "harness")]
mod config;
#[cfg(feature = "harness")]
mod confine;
#[cfg(feature = "harness")]
mod corpus;
#[cfg(feature = "harness")]
mod generate;
#[cfg(feature = "portable")]
mod hook;
#[cfg(feature = "harness")]
mod infer;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "harness")]
mod interrupt;
#[cfg(feature = "harness")]
mod listing;
#[cfg(feature = "harness")]
mod measure;
#[cfg(feature = "harness")]
mod own_command;
#[cfg(feature = "portable")]
#[doc(hidden)]
pub mod portable;
#[cfg(feature = "harness")]
mod reader;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
mod scratch;
#[cfg(feature = "harness")]
mod secrets;
#[cfg(feature = "harness")]
mod spelt;
#[cfg(feature = "harness")]
mod surface;
#[cfg(feature = "harness")]
mod sync;
#[cfg(feature = "harness")]
mod targets;
#[cfg(feature = "harness")]
mod template;
#[cfg(feature = "portable")]
mod toml_file;
#[cfg(feature = "harness")]
mod wire;

#[cfg(feature = "harness")]
pub use {
    case::{Finding, Level},
    check::{Check, Checked, Inconclusive},
};
