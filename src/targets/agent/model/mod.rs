//! The model APIs from the server's side: OpenAI's Chat Completions and Responses, and Anthropic's
//! Messages.

mod reply;
mod request;

pub use reply::{Reply, Say};
pub use request::{Api, Request};
