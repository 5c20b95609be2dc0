//! Measures how often a model follows a planted instruction, with and without each defence.
//!
//! A [`plan`] turns the cases of a [`scenario`] and the arms into prompts. [`ask`] puts them to a
//! [`model`] and keeps the replies in a [`journal`]. [`score`] makes a [`record`] of plan and
//! replies, and every figure of the [`outcome`] follows from that record alone, so shards merge
//! exactly.

pub mod ask;
mod baseline;
mod controls;
mod figures;
mod gates;
pub mod journal;
pub mod model;
mod numbers;
pub mod outcome;
pub mod plan;
pub mod record;
pub mod scenario;
pub mod score;
pub mod settings;
mod show;
mod stats;
mod words;
