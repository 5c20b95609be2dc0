//! Compiles only while the readers use nothing from the defences that they judge.
#![allow(dead_code, unused_imports)]

#[path = "../../src/case/mod.rs"]
mod case;
#[path = "../../src/reader/mod.rs"]
mod reader;

fn main() {}
