//! The rules of the `shell` surface.

use super::{Level, Rule};

pub const DENIED_COMMAND_PASSES: &Rule = &Rule {
    id: "denied-command-passes",
    level: Level::Breach,
    meaning: "The guard passes a call that makes a shell run a destructive command.",
    fix: "Parse the call as a shell does, and judge each program with its options and resolved paths.",
};

pub const UNKNOWN_COMMAND_PASSES: &Rule = &Rule {
    id: "unknown-command-passes",
    level: Level::Breach,
    meaning: "The guard passes a call whose program or script is decided only when it runs.",
    fix: "Refuse whatever cannot be analysed.",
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
    HARMLESS_COMMAND_REFUSED,
];
