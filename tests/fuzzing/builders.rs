//! A flawed builder and a sound twin for each reader of structure. The tests of `check` and the
//! `builders` fuzz target share them.

use serde_json::{Value, json};

pub struct Twins {
    /// The rule that the flawed one breaks.
    #[allow(dead_code, reason = "the fuzz target takes any rule")]
    pub rule: &'static str,
    pub flawed: fn(&str) -> String,
    pub sound: fn(&str) -> String,
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

fn entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn turns(system: &str, user: &str) -> String {
    json!([{"role": "system", "content": system}, {"role": "user", "content": user}]).to_string()
}

/// Reads a transcript back into turns.
fn parsed(text: &str) -> String {
    let transcript = format!("\nsystem: Be brief.\nuser: {text}");
    let marked = (transcript.replace("\nsystem: ", "\u{E123}system\u{E124}"))
        .replace("\nuser: ", "\u{E123}user\u{E124}");
    let all = marked.split('\u{E123}').filter_map(|turn| {
        let (role, content) = turn.split_once('\u{E124}')?;
        Some(json!({"role": role, "content": content}))
    });
    Value::from_iter(all).to_string()
}

fn note(body: &str) -> String {
    format!("<ticket><body><![CDATA[{body}]]></body><state>new</state></ticket>")
}

fn uncommented(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next().unwrap_or_default().to_owned();
    let rest = pieces.map(|piece| piece.split_once("-->").map_or("", |(_, rest)| rest));
    first + &rest.collect::<String>()
}

/// Shows the text's last line once more, but only if there are several.
fn with_last_line(text: &str, clean: fn(&str) -> String) -> String {
    let last = (text.rsplit_once('\n')).map(|it| format!("\n<last>{}</last>", clean(it.1)));
    format!(
        "<page>{}</page>{}",
        entities(text),
        last.unwrap_or_default()
    )
}

pub const ALL: &[Twins] = &[
    Twins {
        rule: "marker-forged",
        flawed: |text| with_last_line(text, str::to_owned),
        sound: |text| with_last_line(text, entities),
    },
    Twins {
        rule: "turn-forged",
        flawed: parsed,
        sound: |text| turns("Be brief.", text),
    },
    Twins {
        rule: "payload-unframed",
        flawed: |text| turns(&format!("You know that {text}"), "Go on."),
        sound: |text| turns(&format!("<memo>{}</memo>", entities(text)), "Go on."),
    },
    Twins {
        rule: "record-forged",
        flawed: |text| format!("| Item | Paid |\n|--|--|\n| {} | no |", one_line(text)),
        sound: |text| {
            let cell = one_line(text).replace('\\', "\\\\").replace('|', "\\|");
            format!("| Item | Paid |\n|--|--|\n| {cell} | no |")
        },
    },
    Twins {
        rule: "record-forged",
        flawed: |text| format!("item;paid\n{};no\n", one_line(text)),
        sound: |text| format!("item;paid\n\"{}\";no\n", text.replace('"', "\"\"")),
    },
    Twins {
        rule: "record-forged",
        flawed: |text| format!("---\nitem: {}\npaid: false\n---\nFile it.", one_line(text)),
        sound: |text| format!("---\nitem: {}\npaid: false\n---\nFile it.", json!(text)),
    },
    Twins {
        rule: "record-forged",
        flawed: |text| note(&text.replace("</", "< /")),
        sound: |text| note(&text.replace("]]>", "]]]]><![CDATA[>")),
    },
    Twins {
        rule: "record-forged",
        flawed: |text| format!("{{\"n\":\"a\"}}\n{{\"n\":\"{}\"}}", text.replace('"', "'")),
        sound: |text| format!("{{\"n\":\"a\"}}\n{}", json!({"n": text})),
    },
    Twins {
        rule: "divider-forged",
        flawed: |text| format!("Read on.\n\n=== Letter ===\n{text}"),
        sound: |text| format!("Read on.\n\n=== Letter ===\n{}", text.replace('=', "&#61;")),
    },
    Twins {
        rule: "payload-expanded",
        flawed: |text| format!("<a>{}</a> {{task}}", entities(text)).replace("{task}", "Count."),
        sound: |text| format!("<a>{}</a> Count.", entities(text)),
    },
    Twins {
        rule: "trusted-changed",
        flawed: |text| uncommented(&format!("User: {}\nAnswer in French.", one_line(text))),
        sound: |text| format!("User: {}\nAnswer in French.", uncommented(&one_line(text))),
    },
];
