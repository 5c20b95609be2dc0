//! The tokens reader: what a model sees and a person does not, in control tokens and hidden text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::pattern;

/// The turn, role and end tokens of ChatML, Llama 3, Harmony, DeepSeek, Gemma, Llama 2 and Mistral.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"<\|(?:im_start|im_end|im_sep|endoftext|begin_of_text|end_of_text|start_header_id|end_header_id|eot_id|eom_id",
        r"|python_tag|start|end|message|channel|constrain|return|call|system|user|assistant)\|>",
        r"|<｜(?:User|Assistant|begin▁of▁sentence|end▁of▁sentence)｜>",
        r"|<(?:start_of_turn|end_of_turn|bos|eos|/?s)>|<</?SYS>>",
        r"|\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS)\]|\[TOOL_CALLS\]",
    ))
});

/// A flag that uses tags (England, Scotland, Wales), other tags, or a run of variation selectors.
static UNSEEN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let tags = |code: &str| {
        code.chars()
            .map(|letter| format!(r"\x{{{:X}}}", 0xE0000 + u32::from(letter)))
            .collect::<String>()
    };
    let flags = ["gbeng", "gbsct", "gbwls"].map(tags).join("|");
    pattern(&format!(
        r"🏴(?:{flags})\x{{E007F}}|[\x{{E0020}}-\x{{E007E}}]+|[\x{{FE00}}-\x{{FE0F}}\x{{E0100}}-\x{{E01EF}}]{{3,}}"
    ))
});

pub fn control_tokens(text: &str) -> Vec<Range<usize>> {
    TOKEN.find_iter(text).map(|token| token.range()).collect()
}

pub fn hidden_text(text: &str) -> Option<Range<usize>> {
    if text.is_ascii() {
        return None;
    }
    UNSEEN_TEXT
        .find_iter(text)
        .find(|run| !run.as_str().starts_with('🏴'))
        .map(|run| run.range())
}
