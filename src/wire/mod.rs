//! The model APIs, one module each. A module reads requests and writes replies for the stand-in
//! model, and does the reverse for `measure`. `turns` reads messages for all of them, and for builders.

mod api;
mod bedrock;
mod body;
mod chat;
mod chores;
mod client;
mod embeddings;
pub mod environment;
mod forward;
mod gemini;
mod given;
mod messages;
mod ollama;
mod reply;
mod request;
mod responses;
mod stand_in;
mod stored;
pub mod surrogates;
#[cfg(test)]
mod tests;
mod tool;
mod turns;

pub use {
    api::Api,
    body::{MAX_REQUEST_BYTES, Malformed},
    chat::CLIENT as CHAT,
    chores::Chore,
    client::{Client, Completion, Tokens},
    messages::CLIENT as MESSAGES,
    reply::{Answer, ApiError, Say, Stop},
    request::Request,
    responses::CLIENT as RESPONSES,
    stand_in::StandIn,
    tool::{Tool, plainest_value},
};
