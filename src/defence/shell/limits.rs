//! The bounds on size, depth and time.

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 40;
/// The most words and lists in one script, which bounds the size of its tree.
pub const MAX_ITEMS: usize = 20_000;
/// A step is about the work of reading one byte. Steps stand in for time, so that a verdict does
/// not depend on the machine's load.
pub const MAX_STEPS: usize = 8 * MAX_BYTES;
/// The steps charged for making one word or visiting one command.
pub const ITEM_STEPS: usize = 32;
