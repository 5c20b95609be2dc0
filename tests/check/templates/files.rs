//! The files that hold a template, and what it renders.

use serde_json::{Value, json};

use super::{Folder, TAGGED, TAGGED_TOKENS, each_turn};
use crate::common;

const GGUF: &[u8] = include_bytes!("../../data/templates/little.gguf");
const BIG_ENDIAN_GGUF: &[u8] = include_bytes!("../../data/templates/big.gguf");

fn turns(token: &str) -> String {
    each_turn(&format!("<|{token}|>ROLE\nTEXT"))
}

#[test]
fn a_template_is_read_however_it_was_saved() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let config = json!({"chat_template": TAGGED, "bos_token": null}).to_string();
    let files: [(&str, Vec<u8>); 6] = [
        ("crlf.jinja", TAGGED.replace('\n', "\r\n").into()),
        ("marked.j2", format!("\u{FEFF}{TAGGED}").into()),
        ("wide.txt", utf_16(&format!("\u{FEFF}{TAGGED}"))),
        ("a#b.jinja", TAGGED.into()),
        ("CONFIG.JSON", format!("\u{FEFF}{config}").into()),
        ("blob", config.into()),
    ];
    let folder = Folder::with(&files);
    for (name, _) in &files {
        assert_eq!(folder.tokens(name), TAGGED_TOKENS, "{name}");
    }
}

#[test]
fn a_models_files_are_read_together() {
    let word = |text, special| json!({"content": text, "special": special});
    let added = [
        word("<a>", true),
        word("<table>", false),
        word("ENDING", false),
        word("\n", false),
    ];
    let config = json!({"chat_template": turns("old"), "eos_token": {"content": "</e>"},
        "extra_special_tokens": {"image_token": "<i>"}});
    let folder = Folder::with(&[
        (
            "m/chat_template.jinja",
            turns("new") + "ENDING{{ eos_token }}",
        ),
        ("m/tokenizer_config.json", config.to_string()),
        (
            "m/special_tokens_map.json",
            json!({"additional_special_tokens": ["<b>"]}).to_string(),
        ),
        (
            "m/tokenizer.json",
            json!({"added_tokens": added, "model": {"vocab": {}}}).to_string(),
        ),
        ("m/other.jinja", turns("other")),
    ]);
    for path in ["m", "m/", "m/chat_template.jinja"] {
        assert_eq!(
            folder.tokens(path),
            ["</e>", "<a>", "<b>", "<i>", "<|new|>", "ENDING"]
        );
    }
    assert_eq!(folder.tokens("m/other.jinja"), ["<|other|>"]);
}

#[test]
fn named_templates_are_chosen_as_transformers_chooses() {
    let named = |name| json!({"name": name, "template": turns(name)});
    let config = json!({"chat_template": [named("default"), named("tool_use"), named("rag")]});
    let folder = Folder::with(&[
        ("listed.json", config.to_string()),
        ("m/chat_template.jinja", turns("default")),
        (
            "m/additional_chat_templates/tool_use.jinja",
            turns("tool_use"),
        ),
        ("m/additional_chat_templates/rag.jinja", turns("rag")),
    ]);
    for path in ["listed.json", "m"] {
        assert_eq!(folder.tokens(path), ["<|default|>", "<|tool_use|>"]);
        assert_eq!(folder.tokens(&format!("{path}#rag")), ["<|rag|>"]);
    }
}

/// The two files were written by llama.cpp's `gguf` package.
#[test]
fn gguf_gives_its_templates_and_its_control_tokens() {
    let folder = Folder::with(&[
        ("little.gguf", GGUF),
        ("m/big.GGUF", BIG_ENDIAN_GGUF),
        ("blob", GGUF),
    ]);
    for path in ["little.gguf", "m", "blob"] {
        assert_eq!(
            folder.tokens(path),
            ["<unk>", "<|tools|>", "BEGIN", "END", "RESERVED"]
        );
    }
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let edited = |at: usize, bytes: &[u8]| [&GGUF[..at], bytes, &GGUF[at + bytes.len()..]].concat();
    let files: [(&str, Vec<u8>, &str); 12] = [
        ("a.jinja", b"{% for %}".into(), "line 1: "),
        ("a.jinja", b"a\n\xE9".into(), "line 2: not UTF-8"),
        ("a.jinja", b" \n".into(), "empty"),
        ("a.jinja", vec![b'a'; 2 << 20], "limit of 1 MiB"),
        ("a.json", b"{\n\"a\": }".into(), "line 2"),
        ("a.json", b"{}".into(), "no chat template"),
        (
            "a.json",
            br#"{"chat_template": {"rag": "a"}}"#.into(),
            r#"one of ["rag"]"#,
        ),
        (
            "a.gguf",
            b"version https://git-lfs.github.com".into(),
            "git lfs pull",
        ),
        ("a.gguf", GGUF[..100].into(), "byte 100: the file ends"),
        ("a.gguf", edited(4, &[9]), "version 9"),
        ("a.gguf", edited(16, &[0xFF; 8]), "keys are over the limit"),
        ("a.gguf", edited(24, &[0xFF; 8]), "limit of 128 MiB"),
    ];
    for (name, bytes, cause) in files {
        let folder = Folder::with(&[(name, bytes)]);
        let said = folder
            .run(&format!("check template:{name}"))
            .exits(2)
            .stderr;
        assert!(said.contains(name) && said.contains(cause), "{said}");
    }
}

/// Each value is what Python's jinja2 gives in transformers' set-up.
#[test]
fn the_engine_agrees_with_python_where_minijinja_alone_would_not() {
    let table = [
        (
            "{{ d | tojson }}",
            r#"{"b": "<é>&'", "a": [1.0, null, {}]}"#,
        ),
        ("{{ d.b | tojson(ensure_ascii=true) }}", r#""<\u00e9>&'""#),
        ("{{ d.a | tojson(indent=1) }}", "[\n 1.0,\n null,\n {}\n]"),
        (
            "{{ d | tojson(sort_keys=true, separators=(',', ':')) }}",
            r#"{"a":[1.0,null,{}],"b":"<é>&'"}"#,
        ),
        ("{{ '\x1f a ' | trim }}{{ 'b\x1c'.strip() }}", "ab"),
        ("{{ '</\\'\"' | e }}", "&lt;/&#39;&#34;"),
        ("{{ 'a' is sequence }} {{ none is iterable }}", "True False"),
        ("a {%- generation %}\r\nb\r\n  {% endgeneration %}", "ab\n"),
        ("{{ strftime_now('%d %b %Y') }}", "01 Jan 2026"),
    ];
    let folder = Folder::with(&[("t.jinja", table.map(|(source, _)| source).join("|"))]);
    let context = r#"{"d": {"b": "<é>&'", "a": [1.0, null, {}]}}"#;
    let call = json!({"id": 1, "args": {"context": context}}).to_string();
    let target = format!("template:{}/t.jinja", folder.path().display());
    let answers = common::run_with_input(&["serve", &target], call.as_bytes()).stdout;
    let answer: Value = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    assert_eq!(
        answer["output"],
        table.map(|(_, text)| text).join("|"),
        "{answer}"
    );
}
