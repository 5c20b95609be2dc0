//! The ledger through its public API, and the `goals` surface through the binary.
#![cfg(feature = "harness")]

mod check;
#[path = "../common/mod.rs"]
mod common;
mod facts;
mod hardened;
mod messages;
mod proofs;
mod stored;
mod task;
mod tools;
mod views;
