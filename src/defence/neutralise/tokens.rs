//! Knows the control tokens of published chat templates, which a server turns into the real thing.
//!
//! Bars give a token away whatever its name is. A plain tag looks like any XML, so there the name
//! decides. Tokenizers match bytes exactly, so nothing here folds case or reads escapes.

/// Whether a token can start with these two bytes, or have them at its `~`.
pub fn may_start([first, second]: [u8; 2]) -> bool {
    match first {
        b'<' => second.is_ascii_alphabetic() || b"/|\xEF".contains(&second),
        b'[' => second.is_ascii_uppercase() || b"/|g".contains(&second),
        b'~' => b"b![".contains(&second),
        _ => matches!([first, second], [0xEF, 0xBD] | [0xE3, 0x80] | [0xE2, 0x97]),
    }
}

/// Where to cut the token that starts at `at`, or has its `~` there.
#[inline]
pub fn cut_at(text: &str, at: usize) -> Option<usize> {
    let (before, rest) = text.split_at(at);
    let (is_token, len) = match rest.as_bytes() {
        [b'<', after @ ..] => (is_angled(after), 1),
        [b'[', after @ ..] => (is_squared(after), 1),
        // MiniMax: `]~b]`, `]~!b[` and `[e~[`.
        [b'~', b'b', b']', ..] | [b'~', b'!', b'b', b'[', ..] => (before.ends_with(']'), 0),
        [b'~', b'[', ..] => (before.ends_with("[e"), 0),
        // DeepSeek, Laguna and Kimi.
        _ => {
            let starts = ["｜DSML｜", "〈|", "◁think▷", "◁/think▷"];
            (starts.iter().any(|start| rest.starts_with(start)), 3)
        }
    };
    is_token.then_some(at + len)
}

fn is_angled(text: &[u8]) -> bool {
    match split_name(text) {
        // `<|im_end|>` and `<|turn>`, and then `<turn|>`.
        (b"", [b'|', rest @ ..]) => is_barred(rest),
        (_, [b'|', b'>', ..]) => true,
        // DeepSeek's full-width bar.
        (b"", [0xEF, 0xBD, 0x9C, ..]) => true,
        (name, [b'>', ..]) => is_control_tag(name),
        // Tool calls and results that carry a name.
        (b"function" | b"parameter", [b'=', ..]) => true,
        (b"tool_output" | b"atem:invoke" | b"atem:parameter", [b' ', ..]) => true,
        _ => false,
    }
}

fn is_squared(text: &[u8]) -> bool {
    match split_name(text) {
        // EXAONE: `[|user|]`. Without both bars it is a class of a regular expression.
        (b"", [b'|', rest @ ..]) => {
            matches!(split_name(rest), ([b'a'..=b'z', _, ..], [b'|', b']', ..]))
        }
        // Llama 2, Mistral and GLM.
        (name, [b']', ..]) => {
            name.starts_with(b"TOOL_")
                || matches!(
                    name,
                    b"INST"
                        | b"SYSTEM_PROMPT"
                        | b"AVAILABLE_TOOLS"
                        | b"MODEL_SETTINGS"
                        | b"THINK"
                        | b"ARGS"
                        | b"CALL_ID"
                        | b"IMG"
                        | b"IMG_BREAK"
                        | b"IMG_END"
                        | b"gMASK"
                )
        }
        _ => false,
    }
}

/// Whether a name of any characters follows, and then the closing bracket, with or without a bar.
/// Operators such as `<|>` and `f <| x |> g` have no such name.
fn is_barred(text: &[u8]) -> bool {
    let ends_name = |byte: &u8| matches!(byte, 0..=b' ' | b'<' | b'>' | b'(' | b')' | b'|');
    let len = text.iter().position(ends_name).unwrap_or(0);
    let rest = &text[len..];
    len > 0 && rest.strip_prefix(b"|").unwrap_or(rest).first() == Some(&b'>')
}

/// The name behind any slash, and what follows it.
#[inline]
fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.strip_prefix(b"/").unwrap_or(text);
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
    text.split_at(text.iter().take_while(in_name).count())
}

fn is_control_tag(name: &[u8]) -> bool {
    const FAMILIES: [&str; 14] = [
        "tool_",
        "start_of_",
        "end_of_",
        "start_function_",
        "end_function_",
        "function_call",
        "function_result",
        "arg_key",
        "arg_value",
        "seed:",
        "atem:",
        "fim_",
        "jupyter_",
        "extra_id_",
    ];
    // `<minimax:tool_call>` and `<mm:think>` are the usual tags under a maker's name.
    let local = name.rsplit(|&byte| byte == b':').next().unwrap_or(name);
    let is_named = matches!(
        name,
        // Sequences and turns.
        b"s" | b"bos" | b"eos" | b"sop" | b"BOS_TOKEN" | b"EOS_TOKEN" | b"SYS"
        | b"system" | b"user" | b"assistant" | b"reminder" | b"functions" | b"available_tools" | b"escape"
        // The tokenizers of StarCoder and SmolLM.
        | b"repo_name" | b"reponame" | b"file_sep" | b"filename" | b"gh_stars" | b"empty_output"
        | b"issue_start" | b"issue_comment" | b"issue_closed"
    );
    let is_in_family = |family: &&str| name.starts_with(family.as_bytes());
    is_named
        || matches!(local, b"think" | b"tool_call")
        || (name.len() > 4 && FAMILIES.iter().any(is_in_family))
}
