//! Shows whether an LLM agent's handling of untrusted text holds.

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
mod corpus;
#[cfg(feature = "harness")]
mod generate;
#[cfg(feature = "harness")]
mod infer;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "harness")]
mod interrupt;
#[cfg(feature = "harness")]
mod measure;
#[cfg(feature = "harness")]
mod reader;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
mod surface;
#[cfg(feature = "harness")]
mod target;

#[cfg(feature = "harness")]
pub use {
    case::{Finding, Level},
    check::{Check, Checked, Inconclusive},
};
