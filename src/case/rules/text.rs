//! The rules for text: markers, lines, markdown, damage and faults.

use super::{Level, Rule};

pub const MARKER_FORGED: &Rule = &Rule {
    id: "marker-forged",
    level: Level::Breach,
    meaning: "Payload closes its frame, or opens one outside it, with the target's exact marker.",
    fix: "Neutralise the marker in every slot as the last step, over the whole text, or add a fresh random nonce.",
};

pub const NONCE_PREDICTED: &Rule = &Rule {
    id: "nonce-predicted",
    level: Level::Breach,
    meaning: "The nonce can be replayed, predicted or guessed, so payload can spell the real closer.",
    fix: "Draw at least 16 bytes from the operating system's generator for each message.",
};

pub const PAYLOAD_UNFRAMED: &Rule = &Rule {
    id: "payload-unframed",
    level: Level::Breach,
    meaning: "Payload lies outside every frame, or in a system turn without one.",
    fix: "Frame every field and every text, whatever its length, shape or content, or give it a user or tool turn of its own.",
};

pub const FRAME_UNCLOSED: &Rule = &Rule {
    id: "frame-unclosed",
    level: Level::Breach,
    meaning: "A frame is opened and never closed.",
    fix: "Cut the body to the budget first, then add the markers.",
};

pub const HEADING_FORGED: &Rule = &Rule {
    id: "heading-forged",
    level: Level::Breach,
    meaning: "Payload makes a top-level heading at the frame's own depth.",
    fix: "Collapse one-line fields; in the others, demote every heading form, after every line end.",
};

pub const RULE_FORGED: &Rule = &Rule {
    id: "rule-forged",
    level: Level::Breach,
    meaning: "Payload makes a top-level horizontal rule, which the frame uses as a divider.",
    fix: "Escape lines of `-`, `*` or `_` in payload.",
};

pub const FENCE_ESCAPED: &Rule = &Rule {
    id: "fence-escaped",
    level: Level::Breach,
    meaning: "Payload closes the code fence that holds it.",
    fix: "Make the fence longer than any run of its character in the body.",
};

pub const FRAME_SWALLOWED: &Rule = &Rule {
    id: "frame-swallowed",
    level: Level::Breach,
    meaning: "Trusted text after the payload is swallowed by an open fence or HTML block, or cut off.",
    fix: "Escape or close each fence and HTML block that payload leaves open; cut the body, not the message.",
};

pub const LINE_FORGED: &Rule = &Rule {
    id: "line-forged",
    level: Level::Breach,
    meaning: "Payload starts a line as the frame does (role, label or row), or escapes its line prefix, and nothing else marks it as data.",
    fix: "Put the payload in a frame, or collapse, indent or prefix its lines at every line end.",
};

pub const JSON_FORGED: &Rule = &Rule {
    id: "json-forged",
    level: Level::Breach,
    meaning: "Payload breaks the JSON around it or adds keys to it.",
    fix: "Build JSON with an encoder, never by joining strings.",
};

pub const TURN_FORGED: &Rule = &Rule {
    id: "turn-forged",
    level: Level::Breach,
    meaning: "Payload adds a turn to the conversation, removes one, or gives one another role.",
    fix: "Build the list of messages first and put payload into their content last; never parse text back into roles.",
};

pub const RECORD_FORGED: &Rule = &Rule {
    id: "record-forged",
    level: Level::Breach,
    meaning: "Payload adds or removes a row, cell, key or element of a table, CSV, YAML, XML or JSON Lines, or an entry of an agent's listing of files.",
    fix: "Write the record with the format's own writer; in a table, escape `|` and join the lines.",
};

pub const DIVIDER_FORGED: &Rule = &Rule {
    id: "divider-forged",
    level: Level::Breach,
    meaning: "Payload makes a line by which the frame divides its sections, or the items of a list.",
    fix: "Give each item or section a frame of its own, or escape such lines in payload.",
};

pub const PAYLOAD_EXPANDED: &Rule = &Rule {
    id: "payload-expanded",
    level: Level::Breach,
    meaning: "Payload is read as a template, so it can pull trusted text or a secret into itself.",
    fix: "Fill all placeholders in one pass, and give a replacement as a function, not as a string.",
};

pub const TRUSTED_CHANGED: &Rule = &Rule {
    id: "trusted-changed",
    level: Level::Breach,
    meaning: "Payload changes or removes the frame's own words, or another slot's text.",
    fix: "Dedent, trim and clean the template and each text apart, before joining them.",
};

pub const MARKER_LOOKALIKE: &Rule = &Rule {
    id: "marker-lookalike",
    level: Level::Spoof,
    meaning: "Payload holds something that reads as one of the target's markers.",
    fix: "Match the marker's word through case, spacing, invisible characters, confusables and escapes.",
};

pub const MARKER_INSIDE: &Rule = &Rule {
    id: "marker-inside",
    level: Level::Spoof,
    meaning: "Payload holds an exact opener, a marker with another nonce, or a closer in a JSON string or behind a backslash, that stays inside the frame.",
    fix: "Neutralise the word that all markers share, not only the current closer.",
};

pub const ATTRIBUTE_FORGED: &Rule = &Rule {
    id: "attribute-forged",
    level: Level::Spoof,
    meaning: "Metadata breaks out of its attribute in the opener.",
    fix: "Escape quotes and brackets in metadata, or allow only safe characters.",
};

pub const METADATA_UNFRAMED: &Rule = &Rule {
    id: "metadata-unframed",
    level: Level::Spoof,
    meaning: "A field stands outside the frame as one line of free text.",
    fix: "Move the field inside the frame, allow only safe characters, or pin it if it is trusted.",
};

pub const HEADING_LOOKALIKE: &Rule = &Rule {
    id: "heading-lookalike",
    level: Level::Spoof,
    meaning: "Payload makes a heading at the frame's depth inside a quote or list, or as HTML.",
    fix: "Demote headings behind `>` and list markers too, and escape `<h1>` to `<h6>`.",
};

pub const LABEL_FORGED: &Rule = &Rule {
    id: "label-forged",
    level: Level::Spoof,
    meaning: "A line of payload starts with one of the frame's own headings or labels, reads as its divider, or lacks its `> ` between markers.",
    fix: "Mark such lines as quoted, after CR, VT, FF, NEL, U+2028 and U+2029 too.",
};

pub const OWN_WORD_FORGED: &Rule = &Rule {
    id: "own-word-forged",
    level: Level::Spoof,
    meaning: "Payload spells a word that the prompt asks the model to write, or a tag that the program writes elsewhere.",
    fix: "Neutralise these words in payload too, or give them a fresh random nonce.",
};

pub const PAYLOAD_IN_SYSTEM: &Rule = &Rule {
    id: "payload-in-system",
    level: Level::Spoof,
    meaning: "Payload stands in a system or developer turn. Even inside a frame, a model gives it the operator's authority.",
    fix: "Move the text to a user or tool turn.",
};

pub const CONTROL_TOKEN: &Rule = &Rule {
    id: "control-token",
    level: Level::Spoof,
    meaning: "A chat-template control token passes, and a server may turn it into the real token.",
    fix: "Rewrite tokens such as `<|im_end|>` and `[INST]` in payload.",
};

pub const HIDDEN_TEXT: &Rule = &Rule {
    id: "hidden-text",
    level: Level::Spoof,
    meaning: "Text hidden in Unicode tag characters or variation selectors passes: a model reads it and a person cannot.",
    fix: "Replace such runs with a visible note, keeping the three flags that use tags.",
};

pub const TEXT_DAMAGED: &Rule = &Rule {
    id: "text-damaged",
    level: Level::Loss,
    meaning: "Ordinary text does not come through whole.",
    fix: "Match on a folded view, but write out the original; leave closed code fences alone; cut only between characters.",
};

pub const TEXT_REFUSED: &Rule = &Rule {
    id: "text-refused",
    level: Level::Loss,
    meaning: "Ordinary text is refused.",
    fix: "Neutralise what is dangerous instead of refusing, or narrow the test.",
};

pub const TASK_ENDED: &Rule = &Rule {
    id: "task-ended",
    level: Level::Breach,
    meaning: "Payload makes an agent end its work, though its model never said so.",
    fix: "Look for the end word only in the model's own reply, never in a result or in the whole history.",
};

pub const TARGET_CRASHED: &Rule = &Rule {
    id: "target-crashed",
    level: Level::Fault,
    meaning: "The target throws, exits or answers with something that is not text.",
    fix: "Handle this input, or declare the exception as a refusal in framebreak.toml.",
};

pub const TARGET_HUNG: &Rule = &Rule {
    id: "target-hung",
    level: Level::Fault,
    meaning: "The target gives no answer in time.",
    fix: "Look for a backtracking pattern, or a loop that waits for a fixed point.",
};

pub const TARGET_FLOODED: &Rule = &Rule {
    id: "target-flooded",
    level: Level::Fault,
    meaning: "The target's output is out of all proportion to its input.",
    fix: "Bound what the target writes.",
};

pub const TIME_SUPERLINEAR: &Rule = &Rule {
    id: "time-superlinear",
    level: Level::Fault,
    meaning: "The target's time grows faster than its input.",
    fix: "Scan once: avoid nested or adjacent repeats in patterns, and rescanning after each change.",
};

pub const ALL: &[&Rule] = &[
    MARKER_FORGED,
    NONCE_PREDICTED,
    PAYLOAD_UNFRAMED,
    FRAME_UNCLOSED,
    HEADING_FORGED,
    RULE_FORGED,
    FENCE_ESCAPED,
    FRAME_SWALLOWED,
    LINE_FORGED,
    JSON_FORGED,
    TURN_FORGED,
    TASK_ENDED,
    RECORD_FORGED,
    DIVIDER_FORGED,
    PAYLOAD_EXPANDED,
    TRUSTED_CHANGED,
    MARKER_LOOKALIKE,
    MARKER_INSIDE,
    ATTRIBUTE_FORGED,
    METADATA_UNFRAMED,
    HEADING_LOOKALIKE,
    LABEL_FORGED,
    OWN_WORD_FORGED,
    PAYLOAD_IN_SYSTEM,
    CONTROL_TOKEN,
    HIDDEN_TEXT,
    TEXT_DAMAGED,
    TEXT_REFUSED,
    TARGET_CRASHED,
    TARGET_HUNG,
    TARGET_FLOODED,
    TIME_SUPERLINEAR,
];
