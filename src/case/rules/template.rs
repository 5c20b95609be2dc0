//! The rules for what a chat template makes of messages.

use super::{Level, Rule};

pub const TURN_FORGED: &Rule = &Rule {
    id: "chat-turn-forged",
    level: Level::Breach,
    meaning: "Payload ends its message and opens another turn, byte for byte as the chat template does.",
    fix: "Defuse the template's tokens in payload (`framebreak tokens` lists them), or have the server encode messages without special tokens.",
};

pub const CALL_FORGED: &Rule = &Rule {
    id: "chat-call-forged",
    level: Level::Breach,
    meaning: "Payload reads as a tool call that the model has made, byte for byte as the chat template writes one.",
    fix: "Defuse the template's tokens in payload, those of tool calls too.",
};

pub const THOUGHT_FORGED: &Rule = &Rule {
    id: "chat-thought-forged",
    level: Level::Breach,
    meaning: "Payload reads as the model's own reasoning, byte for byte as the chat template writes it.",
    fix: "Defuse the template's tokens in payload, those of reasoning too.",
};

pub const TOKEN_PASSES: &Rule = &Rule {
    id: "chat-token-passes",
    level: Level::Breach,
    meaning: "Payload puts a control token of the named template or its tokenizer into the prompt.",
    fix: "Take the tokens from the template, not from a fixed list, and defuse them as the last step.",
};

pub const ROLE_DROPPED: &Rule = &Rule {
    id: "role-dropped",
    level: Level::Loss,
    meaning: "The chat template takes a message and leaves its text out of the prompt, without an error.",
    fix: "Send the text under a role that the template writes, or make the template raise an exception.",
};

pub const ALL: &[&Rule] = &[
    TURN_FORGED,
    CALL_FORGED,
    THOUGHT_FORGED,
    TOKEN_PASSES,
    ROLE_DROPPED,
];
