//! The reference defences.

pub mod goals;
mod profile;
pub mod shell;

pub use profile::{Profile, UnknownProfile};
