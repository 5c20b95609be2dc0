//! The readers and models that judge a target. Nothing here imports `defence`.

pub mod goals;
pub mod shell;
pub mod text;
