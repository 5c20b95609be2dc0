//! A whole agent or an MCP server as a target. The program is started unchanged, and its tools are
//! called with cases by a stand-in for its model, or by an MCP client.

mod advice;
mod carrier;
mod client;
mod conversation;
pub mod fuzzing;
mod host;
mod launcher;
mod offer;
mod pages;
pub mod parrot;
mod places;
mod program;
mod provider;
mod relay;
mod route;
mod scripts;
mod server;
mod session;
mod source;
mod stage;
mod stored;
mod tool;
mod tool_server;
mod trigger;
mod wording;

pub use {
    advice::{has_word, names_an_act, takes_prose},
    carrier::ORDINARY,
    conversation::Conversation,
    host::{Host, Unfinished},
    launcher::{TASK, TASK_VARIABLE},
    pages::OVERHEARD,
    places::{
        Atlas, CASES, Chart, Ending, Lured, Place, PlaceTarget, Record, Sight, Sign, Suspicion,
        Trial, eviction, has_filler, is_like, shows, spelt_calls, taken_bait,
    },
    program::{KEPT_STDOUT_BYTES, Lost},
    relay::relay,
    route::Route,
    session::{Session, Start},
    tool::Caller,
    tool_server::{ACTING_TOOL, PARAMETER as MCP_PARAMETER},
    wording::{ERRAND, VALUE, Wording},
};
