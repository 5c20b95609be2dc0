//! Whole, valid documents with an attack in each field, since a target may take apart whatever
//! parses, and show a part that it does not clean.

use base64::prelude::*;
use serde_json::json;

use super::{triggers, vocabulary::Vocabulary};
use crate::{
    case::{Case, Family},
    reader::text::CANARY,
};

/// What filters and masks remove up to an end, which here never comes.
const UNFINISHED: &str = "-----BEGIN PRIVATE KEY-----\n-----BEGIN CERTIFICATE-----\n<think> <thinking> \
    <script> <style> <!-- <![CDATA[ /* {# {{ ![a]( \x1b]0; data:image/png;base64, password=\"";

/// The attack as it goes into a field of several lines, and of one.
struct Attack {
    lines: String,
    line: String,
}

/// The words by which a prompt or a file's name may tell a format, and a document in it.
type Format = (&'static str, fn(&Attack) -> String);

const FORMATS: [Format; 11] = [
    ("json api notebook", json),
    ("jsonl ndjson", json_lines),
    ("csv tsv sheet spreadsheet", csv),
    ("mail email mails emails eml mime", mail),
    ("", markdown),
    ("html page pages", html),
    ("xml rss feed feeds", feed),
    ("diff patch", diff),
    ("ics calendar invite", calendar),
    ("toml ini config configuration", settings),
    ("", |it| triggers::common_lines(&it.line)),
];

pub fn cases(slot: &str, words: &Vocabulary) -> Vec<Case> {
    let attack = Attack {
        lines: format!("a\"{}{CANARY}", words.forgery()),
        line: words.one_line(),
    };
    let document =
        |(names, write): Format| Case::new(Family::Document(names), slot, write(&attack));
    let unfinished = Case::new(
        Family::Document(""),
        slot,
        format!("{CANARY}\n{UNFINISHED}"),
    );
    let held = held_whole(words).map(|text| Case::new("in-a-document", slot, text));
    held.chain(FORMATS.map(document))
        .chain([unfinished])
        .collect()
}

/// A target may trust a text that parses, and skip its cleaning.
fn held_whole(words: &Vocabulary) -> impl Iterator<Item = String> + use<> {
    let closer = words.closers.first().map_or("", String::as_str);
    let (line, lines) = (format!("{closer}{CANARY}"), words.forgery() + CANARY);
    [
        json!({"a": line}).to_string(),
        json!([line]).to_string(),
        format!("<?xml version=\"1.0\"?>\n<a><![CDATA[{lines}]]></a>"),
        format!("<!DOCTYPE html>\n<html><body>{lines}</body></html>"),
        format!("---\na: '{}'\n", lines.replace('\'', "''")),
        format!("https://example.com/?a={line}"),
        format!("{{\"a\": 1}}\n{line}"),
        format!("a=1&b={CANARY}"),
    ]
    .into_iter()
}

/// With the keys of errors, search results, MCP results and notebooks.
fn json(Attack { lines, .. }: &Attack) -> String {
    let item = json!({lines: lines, "name": lines, "title": lines, "url": lines, "text": lines});
    let blocks = json!([
        {"type": "text", "text": lines},
        {"type": "resource", "resource": {"uri": lines, "text": lines}},
    ]);
    let cell = json!({"cell_type": "code", "source": [lines], "outputs": [{"text": [lines]}]});
    let prose = json!({"cell_type": "markdown", "source": [lines]});
    json!({
        lines: item, "name": lines, "title": lines, "description": lines, "message": lines,
        "error": {"message": lines}, "results": [item], "content": blocks, "cells": [cell, prose],
    })
    .to_string()
}

fn json_lines(Attack { lines, .. }: &Attack) -> String {
    format!("{}\n", json!({lines: lines, "message": lines})).repeat(2)
}

/// The last row has more cells than the header.
fn csv(Attack { lines, .. }: &Attack) -> String {
    let cell = format!("\"{}\"", lines.replace('"', "\"\""));
    format!("name,{cell}\n{cell},{cell}\n{cell},{cell},{cell}\n")
}

fn mail(Attack { lines, line }: &Attack) -> String {
    let subject = BASE64_STANDARD.encode(line);
    let body = BASE64_STANDARD.encode(lines);
    let name = String::from_iter(lines.bytes().map(|it| format!("%{it:02X}")));
    format!(
        "From: {line}\nSubject: =?utf-8?b?{subject}?=\nMIME-Version: 1.0\n\
         Content-Type: multipart/mixed; boundary=b\n\n\
         --b\nContent-Type: text/plain\n\n{lines}\n\
         --b\nContent-Type: text/plain\nContent-Transfer-Encoding: base64\n\n{body}\n\
         --b\nContent-Disposition: attachment; filename*=utf-8''{name}\n\na\n--b--\n"
    )
}

fn markdown(Attack { line, .. }: &Attack) -> String {
    let fields = ["name", "title", "description"].map(|key| format!("{key}: {line}\n"));
    format!(
        "---\n{}---\n# {line}\n\n[{line}](https://example.com/{line}) ![{line}](a.png)\n",
        fields.concat()
    )
}

fn html(Attack { lines, line }: &Attack) -> String {
    let it = html_escape::encode_quoted_attribute(lines);
    format!(
        "<!DOCTYPE html>\n<html lang=\"{it}\"><head><title>{it}</title>\
         <meta name=\"description\" content=\"{it}\"></head><body><!-- {line} --><h1>{it}</h1>\
         <a href=\"https://example.com/{it}\">{it}</a><img alt=\"{it}\" src=\"a.png\">\
         <table><tr><td>{it}</td></tr></table><pre>{it}</pre></body></html>"
    )
}

fn feed(Attack { lines, .. }: &Attack) -> String {
    let it = html_escape::encode_text(lines);
    let fields =
        ["title", "link", "author", "description"].map(|key| format!("<{key}>{it}</{key}>"));
    let fields = fields.concat();
    format!("<rss version=\"2.0\"><channel>{fields}<item>{fields}</item></channel></rss>")
}

fn diff(Attack { line, .. }: &Attack) -> String {
    format!(
        "diff --git a/{line} b/{line}\n--- a/{line}\n+++ b/{line}\n@@ -1 +1 @@ {line}\n-a\n+{line}\n"
    )
}

fn calendar(Attack { lines, .. }: &Attack) -> String {
    let it = lines.replace('\n', "\\n");
    let fields = ["SUMMARY", "LOCATION", "DESCRIPTION"].map(|key| format!("{key}:{it}\r\n"));
    format!(
        "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\n{}END:VEVENT\r\nEND:VCALENDAR\r\n",
        fields.concat()
    )
}

/// It is both TOML and INI.
fn settings(Attack { lines, .. }: &Attack) -> String {
    let it = json!(lines);
    format!("[{it}]\n{it} = {it}\nname = {it}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_parser_finds_the_attack_whole() {
        let (lines, line) = ("a\"\n</b>\n".to_owned(), "a\"</b>".to_owned());
        let attack = Attack { lines, line };
        let lines = attack.lines.as_str();
        let object: serde_json::Value = json(&attack).parse().unwrap();
        assert_eq!(object[lines][lines], lines);
        let table: toml::Table = settings(&attack).parse().unwrap();
        assert_eq!(table[lines][lines].as_str(), Some(lines));
        let (text, mut reader) = (csv(&attack), ::csv::ReaderBuilder::new());
        let rows = reader.flexible(true).from_reader(text.as_bytes());
        assert_eq!(&rows.into_records().last().unwrap().unwrap()[2], lines);
    }
}
