//! Parses bash into a tree, in one pass and to a bounded depth.

mod commands;
mod compound;
mod cursor;
mod escapes;
mod redirects;
mod tree;
mod words;

pub use cursor::{Dialect, Parser};
pub use tree::*;
