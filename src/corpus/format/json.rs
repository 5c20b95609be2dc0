//! JSON and JSON Lines. Values are parsed level by level, which keeps their lines and spelling.

use std::{borrow::Cow, fmt, io::Read, sync::LazyLock};

use regex::{Captures, Regex};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::{self, Lines};
use crate::corpus::{
    layout::Records,
    limits,
    log::Problem,
    node::{Name, Node, Value},
};

/// Whether the file is one value on each line, whatever its extension claims.
pub fn is_line_by_line(head: &str, claimed: bool) -> bool {
    let mut lines = head
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let is_whole = serde_json::from_str::<IgnoredAny>(&without_nan(first)).is_ok();
    match lines.next() {
        Some(_) if is_whole => true,
        Some(second) => claimed && !first.starts_with('[') && !second.starts_with('"'),
        None => claimed && !first.starts_with('['),
    }
}

/// Whether a file of no known extension starts as JSON does.
pub fn starts(head: &str) -> bool {
    let mut syntax = head.chars().filter(|c| !c.is_whitespace());
    matches!(
        (syntax.next(), syntax.next()),
        (Some('{'), Some('"')) | (Some('['), Some('"' | '{' | ']'))
    )
}

pub fn read_lines(input: impl Read, head: &str, records: &mut Records<'_>) -> Result<(), Problem> {
    let mut lines = Lines::new(input, head);
    while let Some(line) = lines.next()? {
        // Files joined with `cat` keep their byte-order marks.
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if !line.is_empty() {
            let line = without_nan(line);
            let mut tree = Tree::new(&line, lines.number);
            let raw =
                serde_json::from_str(&line).map_err(|error| syntax(&error, &line, lines.number));
            records.accept(raw.and_then(|raw| tree.node(raw, 0)))?;
        }
    }
    Ok(())
}

/// Reads one value, or several in a row. The items of an outermost array are parsed one at a time.
pub fn read_document(input: impl Read, records: &mut Records<'_>) -> Result<(), Problem> {
    let text = lines::document(input)?;
    let text = without_nan(&text);
    let mut tree = Tree::new(&text, 1);
    for raw in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
        let raw = raw.map_err(|error| syntax(&error, &text, 1))?;
        for item in serde_json::from_str(raw.get()).unwrap_or_else(|_| vec![raw]) {
            tree.values = 0;
            records.accept(tree.node(item, 0))?;
        }
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which are not JSON, and pandas means "no value" by the first.
fn without_nan(json: &str) -> Cow<'_, str> {
    static STRING_OR_NAN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).expect("the pattern is fixed and valid")
    });
    if !json.contains("NaN") && !json.contains("Infinity") {
        return Cow::Borrowed(json);
    }
    STRING_OR_NAN.replace_all(json, |found: &Captures<'_>| {
        if found[0].starts_with('"') {
            &found[0]
        } else {
            "null"
        }
        .to_owned()
    })
}

/// `first_line` is where `json` starts in the file.
fn syntax(error: &serde_json::Error, json: &str, first_line: u64) -> Problem {
    let lines_above = json
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = lines_above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let (before, after) = json.split_at_checked(offset).unwrap_or_default();
    let message = error.to_string();
    let cause = match after.chars().next() {
        _ if error.is_eof() => "it ends in the middle of a value",
        Some('`') => "remove the Markdown code fence",
        Some('/' | '#') => "JSON has no comments",
        Some('\'') => "JSON needs double quotes",
        Some('}' | ']') if before.trim_end().ends_with(',') => "remove the trailing comma",
        _ => message.split(" at line ").next().unwrap_or_default(),
    };
    let line = first_line + error.line().saturating_sub(1) as u64;
    Problem::at(
        line,
        format!("not valid JSON at column {}: {cause}", error.column()),
    )
}

struct Tree<'a> {
    /// The text from the start of the latest value, which is on `line`.
    rest: &'a str,
    line: u64,
    values: usize,
}

impl<'a> Tree<'a> {
    fn new(text: &'a str, line: u64) -> Self {
        Self {
            rest: text,
            line,
            values: 0,
        }
    }

    fn node(&mut self, raw: &'a RawValue, depth: usize) -> Result<Node, Problem> {
        let json = raw.get();
        // Values are slices of the text, and are visited in order.
        let (passed, rest) = self
            .rest
            .split_at(json.as_ptr().addr() - self.rest.as_ptr().addr());
        self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count() as u64;
        self.rest = rest;
        self.values += 1;
        let line = self.line;
        limits::check_value(self.values, depth, line)?;
        // The syntax has been checked by now. What is left is whether the escapes make characters.
        let unpaired = |_| {
            Problem::at(
                line,
                r"a \u escape is half of a surrogate pair, which is not text",
            )
        };
        let value = match json.as_bytes().first() {
            Some(b'"') => Value::Text(serde_json::from_str(json).map_err(unpaired)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(json).map_err(unpaired)?;
                let items = items.into_iter().map(|item| self.node(item, depth + 1));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let fields = serde_json::Deserializer::from_str(json).deserialize_map(InOrder);
                let fields = fields.map_err(unpaired)?.into_iter();
                let fields =
                    fields.map(|(name, raw)| Ok((Name::new(&name), self.node(raw, depth + 1)?)));
                Value::Map(fields.collect::<Result<_, Problem>>()?)
            }
            Some(b'n') => Value::Null,
            _ => Value::Literal(json.to_owned()),
        };
        Ok(Node { line, value })
    }
}

/// Reads an object's fields in the file's order, repeated names included.
struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
