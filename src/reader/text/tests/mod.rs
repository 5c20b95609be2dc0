//! The text readers alone, on frames that are stated and not learnt.

mod frames;
mod parts;
