//! The deny rules, through the library and through the binary. No command here is ever executed.
#![cfg(feature = "harness")]

mod commands;
mod limits;
mod rules;
mod sessions;
