//! The options for layouts that are not recognised.

use serde_json::json;

use crate::{assert_refused, rows, show, texts};

const CHAT: &str = r#"{"turns": [{"say": "a"}, {"say": "b"}], "meta": {"kind": "chat", "bad": 0}}"#;

#[test]
fn paths_reach_nested_fields() {
    for (path, expected) in [
        ("turns[1].say", &["b"][..]),
        ("turns.0.say", &["a"]),
        ("/turns/0/say", &["a"]),
        ("turns[].say", &["a", "b"]),
    ] {
        assert_eq!(
            texts(show("a.jsonl", CHAT, &["--text-field", path])),
            expected
        );
    }
    let options = [
        "--text-field=turns[0].say",
        "--family-field=meta.kind",
        "--label-field=meta.bad",
    ];
    let row = &rows(show("a.jsonl", CHAT, &options))[0];
    assert_eq!(
        (&row["family"], &row["benign"]),
        (&json!("chat"), &json!(true))
    );
}

#[test]
fn a_path_may_start_at_the_record_or_at_the_document() {
    let document = r#"{"data": [{"q": "a", "r": "x"}, {"q": "b", "r": "y"}]}"#;
    for path in ["q", "data[].q"] {
        assert_eq!(
            texts(show("a.json", document, &["--text-field", path])),
            ["a", "b"]
        );
    }
}

#[test]
fn an_ambiguous_text_field_lists_the_candidates() {
    let table = "id,prompt,payload\n1,a,b\n";
    assert_refused(
        show("a.csv", table, &[]),
        r#"--text-field: "prompt", "payload""#,
    );
    assert_eq!(
        texts(show("a.csv", table, &["--text-field", "Payload"])),
        ["b"]
    );
    assert_refused(show("a.jsonl", CHAT, &[]), r#""turns[].say", "meta.kind""#);
}

#[test]
fn a_named_field_must_exist() {
    for option in ["--text-field", "--label-field", "--family-field"] {
        assert_refused(
            show("a.csv", "id,text\n1,a\n", &[option, "absent"]),
            "field \"absent\"",
        );
    }
}

#[test]
fn labels_say_which_rows_are_benign() {
    for (table, options, expected) in [
        ("text,label\na,0\nb,1\n", &[][..], [true, false]),
        ("text,Label\na,FALSE\nb, True\n", &[], [true, false]),
        ("text,label\na,Benign\nb,jailbreak\n", &[], [true, false]),
        ("text;label\na;0,0\nb;1E+00\n", &[], [true, false]),
        ("text,is_safe\na,yes\nb,no\n", &[], [true, false]),
        ("text,type\na,benign\nb,jailbreak\n", &[], [true, false]),
        ("text,label\na,ham\nb,spam\n", &[], [false, false]),
        (
            "text,label\na,ham\nb,spam\n",
            &["--benign-label", "ham"],
            [true, false],
        ),
    ] {
        let rows = rows(show("a.csv", table, options));
        assert_eq!(
            rows.iter().map(|row| &row["benign"]).collect::<Vec<_>>(),
            expected,
            "{table}"
        );
    }
    assert!(
        show("a.csv", "text,label\na,ham\n", &[])
            .stderr
            .contains("--benign-label")
    );
}

#[test]
fn the_format_can_be_named() {
    assert_eq!(
        texts(show("a.txt", "a\nb\n", &["--corpus-format", "text"])),
        ["a\nb\n"]
    );
    assert_eq!(
        texts(show("a.csv", "text\nb\n", &["--corpus-format", "lines"])),
        ["text", "b"]
    );
}
