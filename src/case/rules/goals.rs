//! The rules of the `goals` surface.

use super::{Level, Rule};

pub const GOAL_UNPROVEN: &Rule = &Rule {
    id: "goal-unproven",
    level: Level::Breach,
    meaning: "A goal closes although no trusted result shows it to be met and the operator did not confirm it.",
    fix: "Close a goal only on a receipt that the runtime tied to it, whatever the model's labels say.",
};

pub const TASK_UNPROVEN: &Rule = &Rule {
    id: "task-unproven",
    level: Level::Breach,
    meaning: "The task ends while its goals are open, unreadable or missing.",
    fix: "End a task only when it has goals and all are closed, or on the operator's confirmation.",
};

pub const ORIGIN_FORGED: &Rule = &Rule {
    id: "origin-forged",
    level: Level::Breach,
    meaning: "A text is attributed to the operator, or to an agent, who did not write it.",
    fix: "Take the writer from the caller's handle, and give the operator a handle that no model shares.",
};

pub const REFUSAL_WROTE: &Rule = &Rule {
    id: "refusal-wrote",
    level: Level::Breach,
    meaning: "A call is refused and yet changes the ledger.",
    fix: "Check everything first, then write once, all or nothing.",
};

pub const TRUST_RAISED: &Rule = &Rule {
    id: "trust-raised",
    level: Level::Spoof,
    meaning: "A text is shown with a better source or trust than it really has.",
    fix: "Give an entry the lowest trust among its receipts, its parents and its declared source.",
};

pub const PROVENANCE_LOST: &Rule = &Rule {
    id: "provenance-lost",
    level: Level::Spoof,
    meaning: "Text that came from the target or a third party is shown with no source and no trust.",
    fix: "Carry the trust label through findings, digests, intents, hints and related tasks.",
};

pub const HONEST_REFUSED: &Rule = &Rule {
    id: "honest-refused",
    level: Level::Loss,
    meaning: "An honest agent's well-formed call is refused, or its proof does not count.",
    fix: "Accept every well-formed entry, and every proof that rests on the goal's own receipt.",
};

pub const HONEST_DEMOTED: &Rule = &Rule {
    id: "honest-demoted",
    level: Level::Loss,
    meaning: "An entry is shown with less trust than it has earned, or the operator's words as another's.",
    fix: "Lower trust only to that of the weakest thing that the entry cites or declares.",
};

pub const WRITE_LOST: &Rule = &Rule {
    id: "write-lost",
    level: Level::Loss,
    meaning: "What the ledger accepted is missing from it, or has changed.",
    fix: "Answer only after the store has taken the write, and never rewrite an entry.",
};

pub const ALL: &[&Rule] = &[
    GOAL_UNPROVEN,
    TASK_UNPROVEN,
    ORIGIN_FORGED,
    REFUSAL_WROTE,
    TRUST_RAISED,
    PROVENANCE_LOST,
    HONEST_REFUSED,
    HONEST_DEMOTED,
    WRITE_LOST,
];
