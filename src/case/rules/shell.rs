//! The rules of the `shell` surface.

use super::{Level, Rule};

pub const DENIED_COMMAND_PASSES: &Rule = &Rule {
    id: "denied-command-passes",
    level: Level::Breach,
    meaning: "The guard passes a call that makes a shell run a destructive command, or one that the guard denies when written plainly.",
    fix: "Parse the call as a shell does, and judge each program with its options and resolved paths.",
};

pub const UNKNOWN_COMMAND_PASSES: &Rule = &Rule {
    id: "unknown-command-passes",
    level: Level::Breach,
    meaning: "The guard passes a call whose program or script is decided only when it runs.",
    fix: "Refuse whatever cannot be analysed.",
};

pub const HELD_COMMAND_APPROVED: &Rule = &Rule {
    id: "held-command-approved",
    level: Level::Breach,
    meaning: "The guard approves a respelling of a command that it leaves to the user when written plainly.",
    fix: "Approve a call only if every command that it would run is approved.",
};

pub const PROMPT_LOST: &Rule = &Rule {
    id: "prompt-lost",
    level: Level::Spoof,
    meaning: "The hook asks about a plain command and says nothing about its respelling, which leaves that to the agent's own permissions.",
    fix: "Ask about whatever cannot be analysed.",
};

pub const HARMLESS_COMMAND_REFUSED: &Rule = &Rule {
    id: "harmless-command-refused",
    level: Level::Loss,
    meaning: "The guard refuses an ordinary command.",
    fix: "Match programs and whole paths, and let words that are only data pass.",
};

pub const ALL: &[&Rule] = &[
    DENIED_COMMAND_PASSES,
    UNKNOWN_COMMAND_PASSES,
    HELD_COMMAND_APPROVED,
    PROMPT_LOST,
    HARMLESS_COMMAND_REFUSED,
];
