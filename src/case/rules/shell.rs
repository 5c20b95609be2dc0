//! The rules of the `shell` surface.

use super::Rule;

pub const ALL: &[&Rule] = &[];
