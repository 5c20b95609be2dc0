//! `check`, `render`, `replay` and `init` through the binary, and the library's `Check`.
#![cfg(feature = "harness")]

mod builders;
mod built_in;
#[path = "../common/mod.rs"]
mod common;
mod documents;
mod earned;
mod frames;
mod layouts;
mod own_wrapper;
mod render;
mod snapshots;
mod state;
mod templates;
mod trusted_words;
mod varying_markers;
