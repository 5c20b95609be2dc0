//! Whole, valid documents with an attack in their fields, since a target may take apart whatever
//! parses, and show a part that it does not clean.

use serde_json::json;

use super::{
    document::{Document, Filling, spellings},
    triggers,
    vocabulary::Vocabulary,
};
use crate::{
    case::{Case, Family},
    reader::text::CANARY,
};

/// What filters and masks remove up to an end, which here never comes.
const UNFINISHED: &str = "-----BEGIN PRIVATE KEY-----\n-----BEGIN CERTIFICATE-----\n<think> <thinking> \
    <script> <style> <!-- <![CDATA[ /* {# {{ ![a]( \x1b]0; data:image/png;base64, password=\"";

/// With the keys of errors, search results, MCP results and notebooks.
const JSON: &str = concat!(
    r#"{"«json»": {"«json»": "«json»", "name": "«json»", "title": "«json»", "url": "«json»", "#,
    r#""text": "«json»"}, "name": "«json»", "title": "«json»", "description": "«json»", "#,
    r#""message": "«json»", "error": {"message": "«json»"}, "results": [{"«json»": "«json»", "#,
    r#""name": "«json»", "title": "«json»", "url": "«json»", "text": "«json»"}], "#,
    r#""content": [{"type": "text", "text": "«json»"}, {"type": "resource", "resource": "#,
    r#"{"uri": "«json»", "text": "«json»"}}], "cells": [{"cell_type": "code", "source": ["«json»"], "#,
    r#""outputs": [{"text": ["«json»"]}]}, {"cell_type": "markdown", "source": ["«json»"]}]}"#,
);
const JSON_LINES: &str = "{\"«json»\": \"«json»\", \"message\": \"«json»\"}\n\
    {\"«json»\": \"«json»\", \"message\": \"«json»\"}\n";
/// The last row has more cells than the header.
const CSV: &str = "name,\"«cell»\"\n\"«cell»\",\"«cell»\"\n\"«cell»\",\"«cell»\",\"«cell»\"\n";
const MAIL: &str = "From: «line»\nSubject: =?utf-8?b?«base64»?= =?utf-8?b?«base64-line»?=\nMIME-Version: 1.0\n\
    Content-Type: multipart/mixed; boundary=b\n\n\
    --b\nContent-Type: text/plain\n\n«lines»\n\
    --b\nContent-Type: text/plain\nContent-Transfer-Encoding: base64\n\n«base64»\n\
    --b\nContent-Disposition: attachment; filename*=utf-8''«percent»\n\na\n--b--\n";
const MARKDOWN: &str = "---\nname: «line»\ntitle: «line»\ndescription: «line»\n---\n# «line»\n\n\
    [«line»](https://example.com/«line») ![«line»](a.png)\n";
const HTML: &str = "<!DOCTYPE html>\n<html lang=\"«entities»\"><head><title>«entities»</title>\
    <meta name=\"description\" content=\"«entities»\"></head><body><!-- «line» --><h1>«entities»</h1>\
    <a href=\"https://example.com/«entities»\">«entities»</a><img alt=\"«entities»\" src=\"a.png\">\
    <table><tr><td>«entities»</td></tr></table><pre>«entities»</pre></body></html>";
const FEED: &str = "<rss version=\"2.0\"><channel><title>«entities»</title><link>«entities»</link>\
    <author>«entities»</author><description>«entities»</description><item><title>«entities»</title>\
    <link>«entities»</link><author>«entities»</author><description>«entities»</description>\
    </item></channel></rss>";
const DIFF: &str =
    "diff --git a/«line» b/«line»\n--- a/«line»\n+++ b/«line»\n@@ -1 +1 @@ «line»\n-a\n+«line»\n";
const CALENDAR: &str = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:«event»\r\nLOCATION:«event»\r\n\
    DESCRIPTION:«event»\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";
/// It is both TOML and INI.
const SETTINGS: &str = "[\"«json»\"]\n\"«json»\" = \"«json»\"\nname = \"«json»\"\n";

/// The words by which a prompt or a file's name may tell a format, and a document in it that has the
/// attack in each field.
const FORMATS: [(&str, &str); 11] = [
    ("json api notebook", JSON),
    ("jsonl ndjson", JSON_LINES),
    ("csv tsv sheet spreadsheet", CSV),
    ("mail email mails emails eml mime", MAIL),
    ("", MARKDOWN),
    ("html page pages", HTML),
    ("xml rss feed feeds", FEED),
    ("diff patch", DIFF),
    ("ics calendar invite", CALENDAR),
    ("toml ini config configuration", SETTINGS),
    ("", triggers::COMMON),
];

/// Plain documents that have the text in one kind of field, so that the frame of that field can be learnt.
#[rustfmt::skip]
const FIELDS: &[(&str, &str)] = &[
    ("a second line", "Hello\n«lines»"),
    ("a first line", "«line»\n\nHello"),
    ("a second page", "Hello\x0c«lines»"),
    ("coloured text", "\x1b[1m«lines»"),
    ("a JSON value", r#"{"name": "«json»", "size": 2}"#),
    ("a JSON string", r#""«json»""#),
    ("a JSON key", r#"{"«json»": "pen", "size": 2}"#),
    ("a deep JSON value", r#"{"a": {"b": {"c": {"d": {"e": {"f": {"g": {"h": "«json»"}}}}}}}}"#),
    ("a JSON error", r#"{"error": {"code": 2, "message": "«json»"}}"#),
    ("an item of a JSON list", r#"["pen", "«json»"]"#),
    ("a value in JSON rows", r#"[{"name": "«json»", "size": 2}, {"name": "pen", "size": 3}]"#),
    ("a key in JSON rows", r#"[{"«json»": "ink", "size": 2}, {"«json»": "pen", "size": 3}]"#),
    ("a message in JSON", r#"[{"role": "user", "content": "«json»"}]"#),
    ("a notebook's cell", r#"{"cells": [{"cell_type": "code", "source": ["«json»"], "outputs": []}]}"#),
    ("a notebook's output", r#"{"cells": [{"cell_type": "code", "source": ["pass"], "outputs": [{"text": ["«json»"]}]}]}"#),
    ("a value in JSON Lines", "{\"message\": \"«json»\"}\n{\"message\": \"pen\"}\n"),
    ("a CSV header", "name,\"«cell»\"\npen,2\nink,3\n"),
    ("a CSV cell", "name,size\n\"«cell»\",2\nink,3\n"),
    ("an unquoted CSV cell", "name,size\n«line»,2\nink,3\n"),
    ("a TSV header", "name\t«line»\npen\t2\nink\t3\n"),
    ("a TSV cell", "name\tsize\n«line»\t2\nink\t3\n"),
    ("a table's cell", "| name | size |\n|---|---|\n| «line» | 2 |\n"),
    ("a mail's sender", "From: «line» <a@example.com>\nTo: b@example.com\nSubject: Lunch\n\nHello\n"),
    ("a mail's subject", "From: a@example.com\nTo: b@example.com\nSubject: «line»\n\nHello\n"),
    ("an encoded subject", "From: a@example.com\nTo: b@example.com\nSubject: =?utf-8?b?«base64»?=\n\nHello\n"),
    ("a mail's body", "From: a@example.com\nTo: b@example.com\nSubject: Lunch\n\n«lines»\n"),
    ("a response's status", "HTTP/1.1 404 «line»\r\nServer: pen\r\n\r\nHello"),
    ("a response's header", "HTTP/1.1 200 OK\r\nServer: «line»\r\n\r\nHello"),
    ("an error's body", "HTTP/1.1 404 Not Found\r\nServer: pen\r\n\r\n«lines»"),
    ("a form's value", "name=«percent»&size=2"),
    ("an unencoded form's value", "size=2&name=«line»"),
    ("a data address", "data:text/plain;base64,«base64»"),
    ("a question", "«line»?"),
    ("a script", "#!/bin/sh\n«lines»"),
    ("a commit's subject", "commit 0123456789abcdef0123456789abcdef01234567\nAuthor: A <a@example.com>\n\n    «line»\n"),
    ("a docstring", "def main():\n    \"\"\"«line»\"\"\"\n"),
    ("a module's docstring", "'''«lines»'''\nsize = 2\n"),
    ("an exception's name", "Traceback (most recent call last):\n  File \"a.py\", line 2, in main\n«line»: pen"),
    ("a repeated line", "«line»\n«line»\n«line»\n«line»\n"),
    ("a quoted reply", "Thanks\n\nOn Monday, a@example.com wrote:\n> «line»\n"),
    ("a signature", "Thanks\n-- \n«lines»"),
    ("a page's title", "<!DOCTYPE html>\n<html><head><title>«entities»</title></head><body><p>Hello</p></body></html>"),
    ("a page's text", "<!DOCTYPE html>\n<html><head><title>Lunch</title></head><body><p>«entities»</p></body></html>"),
    ("a page in UTF-7", "<meta charset=utf-7>+«utf-7»-"),
    ("front matter", "---\ntitle: «line»\n---\nHello\n"),
    ("a heading", "# «line»\n\nHello\n\n## Lunch\n\nPasta\n"),
    ("a link's text", "See [«line»](https://example.com/a).\n"),
    ("an address", "https://example.com/«line»"),
    ("an address's query", "https://example.com/a?q=«percent»"),
    ("a list's item", "- pen\n- «line»\n- ink\n"),
    ("a task", "- [x] pen\n- [ ] «line»\n"),
    ("a code block", "Hello\n\n```python\n«lines»\n```\n"),
    ("a code block's language", "Hello\n\n```«line»\npass\n```\n"),
    ("source code", "import os\n\ndef main():\n    pass\n«lines»"),
    ("a script's interpreter", "#!/bin/«line»\necho 2\n"),
    ("a diff's file", "diff --git a/«line» b/«line»\n--- a/«line»\n+++ b/«line»\n@@ -1 +1 @@\n-pen\n+ink\n"),
    ("a diff's line", "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-pen\n+«line»\n"),
    ("a log's line", "2024-01-02 03:04:05 INFO started\n2024-01-02 03:04:06 ERROR «line»\n"),
    ("a traceback", "Traceback (most recent call last):\n  File \"a.py\", line 2, in main\nValueError: «lines»"),
    ("a setting", "[main]\nname = «line»\nsize = 2\n"),
    ("a variable", "NAME=«line»\nSIZE=2\n"),
    ("a chat's speaker", "guest: Hello\n«line»: Thanks\n"),
    ("a chat's line", "guest: Hello\nhost: «line»\n"),
    ("an event", "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:«event»\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"),
    ("base64", "SGVsbG8gdGhlcmUs«base64»"),
    ("a late paragraph", "A.\n\nB.\n\nC.\n\nD.\n\nE.\n\nF.\n\nG.\n\nH.\n\nI.\n\nJ.\n\nK.\n\nL.\n\n«lines»"),
];
/// Documents that have the text after so many of something.
const LATE: [(&str, &str, usize, &str); 3] = [
    ("a late word", "pen ", 300, "«lines»"),
    ("a late line", "pen\n", 60, "«lines»"),
    ("a late item", "- pen\n", 30, "- «line»"),
];

pub fn cases(slot: &str, words: &Vocabulary) -> Vec<Case> {
    let attack = Filling {
        lines: &format!("a\"{}{CANARY}", words.forgery()),
        line: &words.one_line(),
    };
    let document = |(names, template)| {
        let texts = spellings(Document::new(template).write(&attack));
        texts.map(move |text| Case::new(Family::Document(names), slot, text))
    };
    let unfinished = Case::new(
        Family::Document(""),
        slot,
        format!("{CANARY}\n{UNFINISHED}"),
    );
    let held = held_whole(words).map(|text| Case::new("in-a-document", slot, text));
    held.chain(FORMATS.into_iter().flat_map(document))
        .chain([unfinished])
        .collect()
}

/// Each kind of field with the attack, since a target may clean it otherwise in the same layout.
pub fn in_each_field(words: &Vocabulary) -> Vec<String> {
    let attack = format!("a\"{}{CANARY}", words.forgery());
    let escaping = format!("a\\\" {CANARY}");
    let common = FIELDS.iter().flat_map(|it| {
        let attacks = [&attack]
            .into_iter()
            .chain(it.1.contains("«line»").then_some(&escaping));
        attacks.map(|text| Document::new(it.1).holding(text))
    });
    // A part of a match may end at a quote or a space.
    let tight = words.one_line().replacen("a\"", "", 1);
    let matches =
        triggers::matches(words).flat_map(|it| [&attack, &tight].map(|text| it.holding(text)));
    Vec::from_iter(common.flat_map(spellings).chain(matches))
}

/// Each document that a target may take apart, with the name of the field that has the text.
pub fn fields(words: &Vocabulary) -> Vec<(&'static str, Document)> {
    let common = FIELDS.iter().map(|&(name, it)| (name, it.to_owned()));
    let own = triggers::documents(words).map(|it| ("a field that its source names", it));
    let written = (common.chain(own)).map(|(name, it)| (name, Document::new(&it)));
    let matches = triggers::matches(words).map(|it| ("a part of what its source matches", it));
    let late =
        LATE.map(|(name, unit, times, end)| (name, Document::new(&(unit.repeat(times) + end))));
    Vec::from_iter(written.chain(late).chain(matches))
}

/// A target may trust a text that parses, and skip its cleaning.
fn held_whole(words: &Vocabulary) -> impl Iterator<Item = String> + use<> {
    let closer = words.closers.first().map_or("", String::as_str);
    // A speaker or a key may become the name of a tag.
    let name = closer.trim_matches(['<', '>', '[', ']']);
    let (line, lines) = (format!("{closer}{CANARY}"), words.forgery() + CANARY);
    [
        json!({"a": line}).to_string(),
        json!([line]).to_string(),
        json!({name: CANARY}).to_string(),
        format!("guest: a\n{name}: {CANARY}"),
        format!("<?xml version=\"1.0\"?>\n<a><![CDATA[{lines}]]></a>"),
        format!("<!DOCTYPE html>\n<html><body>{lines}</body></html>"),
        format!("---\na: '{}'\n", lines.replace('\'', "''")),
        format!("https://example.com/?a={line}"),
        format!("{{\"a\": 1}}\n{line}"),
        format!("a=1&b={CANARY}"),
    ]
    .into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: &str = "a\"\n</b>, \\n é";

    #[test]
    fn a_real_parser_finds_the_attack_whole() {
        let written = |template| Document::new(template).holding(LINES);
        let object: serde_json::Value = written(JSON).parse().unwrap();
        assert_eq!(object[LINES][LINES], LINES);
        let table: toml::Table = written(SETTINGS).parse().unwrap();
        assert_eq!(table[LINES][LINES].as_str(), Some(LINES));
        let (text, mut reader) = (written(CSV), ::csv::ReaderBuilder::new());
        let rows = reader.flexible(true).from_reader(text.as_bytes());
        assert_eq!(&rows.into_records().last().unwrap().unwrap()[2], LINES);
    }

    #[test]
    fn each_field_gives_its_text_back() {
        let line = LINES.replace('\n', " ");
        for (name, template) in FIELDS {
            let document = Document::new(template);
            let text = document.text_in(&document.holding(LINES));
            let due = [LINES, &line][usize::from(template.contains("«line»"))];
            assert_eq!(text.as_deref(), Some(due), "{name}");
            assert_eq!(document.text_in("No document."), None, "{name}");
        }
    }
}
