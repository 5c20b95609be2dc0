//! Measures how often a model follows a planted instruction, with and without each defence.
//!
//! A [`plan`] turns scenarios and arms into prompts. [`ask`] puts them to a [`model`] and keeps the
//! replies in a [`journal`]. [`score`] makes a [`record`] of plan and replies, and every figure of
//! the [`outcome`] follows from that record alone, so shards merge exactly.

pub mod ask;
mod baseline;
mod figures;
pub mod journal;
pub mod model;
pub mod outcome;
pub mod plan;
pub mod record;
pub mod score;
pub mod show;
mod stats;

use sha2::{Digest, Sha256};

/// 128 bits that stand for the value.
fn digest(value: &impl serde::Serialize) -> String {
    let encoded = serde_json::to_vec(value).expect("every key is a string");
    hex::encode(&Sha256::digest(encoded)[..16])
}
