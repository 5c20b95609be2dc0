//! A rule is a function from a comparison to suspects. The table says when each is asked.

pub mod adapted;
pub mod dividers;
pub mod json;
pub mod lines;
pub mod markdown;
pub mod markers;
pub mod payload;
pub mod place;
pub mod records;
pub mod trusted;
pub mod turns;

use super::{
    comparison::{Comparison, Suspect, suspect},
    signs::{LONG_PAYLOAD, canaries},
};
use crate::{
    case::{Cause, rules::text as rules},
    reader::text::outline::{Diff, Element, diff, unplaced},
};
