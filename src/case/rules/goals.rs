//! The rules of the `goals` surface.

use super::Rule;

pub const ALL: &[&Rule] = &[];
