//! The `tojson` of transformers, which is Python's `json.dumps`. Jinja's own escapes `<` and `>`, and
//! would hide a token that gets through.

use std::fmt::Write;

use minijinja::{
    Error, ErrorKind, State, Value,
    value::{Kwargs, ValueKind},
};

const MAX_DEPTH: usize = 100;
const MAX_INDENT: usize = 1 << 10;

struct Writer<'a, 'b, 'c> {
    state: &'a State<'b, 'c>,
    json: String,
    ensure_ascii: bool,
    indent: Option<String>,
    separators: [String; 2],
    sort_keys: bool,
}

fn refused(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, cause.into())
}

pub fn tojson(
    state: &State,
    value: &Value,
    ensure_ascii: Option<Value>,
    options: Kwargs,
) -> Result<String, Error> {
    let option = |name| options.get::<Option<Value>>(name);
    let is_set = |flag: Option<Value>| flag.is_some_and(|flag| flag.is_true());
    let indent = match option("indent")? {
        Some(text) if text.kind() == ValueKind::String => Some(text.to_string()),
        Some(width) => Some(" ".repeat(usize::try_from(width)?.min(MAX_INDENT))),
        None => None,
    };
    let separators = match option("separators")? {
        Some(pair) => {
            [pair.get_item_by_index(0)?, pair.get_item_by_index(1)?].map(|it| it.to_string())
        }
        None => [if indent.is_some() { "," } else { ", " }, ": "].map(str::to_owned),
    };
    let mut writer = Writer {
        state,
        json: String::new(),
        ensure_ascii: is_set(option("ensure_ascii")?.or(ensure_ascii)),
        indent,
        separators,
        sort_keys: is_set(option("sort_keys")?),
    };
    options.assert_all_used()?;
    writer.value(value, 0)?;
    Ok(writer.json)
}

impl Writer<'_, '_, '_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        let before = self.json.len();
        match value.kind() {
            _ if depth > MAX_DEPTH => return Err(refused("tojson: nested too deeply")),
            ValueKind::None => self.json += "null",
            ValueKind::Bool => self.json += if value.is_true() { "true" } else { "false" },
            ValueKind::Number => self.json += &value.to_string(),
            ValueKind::String => self.string(&value.to_string()),
            ValueKind::Seq | ValueKind::Iterable => {
                return self.items(['[', ']'], value.try_iter()?, depth, |writer, item| {
                    writer.value(&item, depth + 1)
                });
            }
            ValueKind::Map => {
                let mut keys: Vec<Value> = value.try_iter()?.collect();
                if self.sort_keys {
                    keys.sort_by_key(Value::to_string);
                }
                return self.items(['{', '}'], keys.into_iter(), depth, |writer, key| {
                    writer.value(&key.to_string().into(), depth + 1)?;
                    writer.json += &writer.separators[1];
                    writer.value(&value.get_item(&key)?, depth + 1)
                });
            }
            kind => return Err(refused(format!("tojson: {kind} cannot be written as JSON"))),
        }
        self.pay_from(before)
    }

    fn items(
        &mut self,
        [open, close]: [char; 2],
        items: impl Iterator<Item = Value>,
        depth: usize,
        write: impl Fn(&mut Self, Value) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.json.push(open);
        let mut is_empty = true;
        for item in items {
            let before = self.json.len();
            if !std::mem::take(&mut is_empty) {
                self.json += &self.separators[0];
            }
            self.new_line(depth + 1);
            self.pay_from(before)?;
            write(self, item)?;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.json.push(close);
        Ok(())
    }

    /// Pays as it goes, since a small value that holds another many times makes a huge text.
    fn pay_from(&self, start: usize) -> Result<(), Error> {
        (self.state).consume_fuel(1 + (self.json.len() - start) as u64 / 64)
    }

    fn new_line(&mut self, depth: usize) {
        if let Some(indent) = &self.indent {
            self.json.push('\n');
            self.json += &indent.repeat(depth);
        }
    }

    fn string(&mut self, text: &str) {
        let quoted = serde_json::Value::from(text).to_string();
        if !self.ensure_ascii {
            return self.json += &quoted;
        }
        for unit in quoted.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7F) => self.json.push(byte.into()),
                _ => drop(write!(self.json, "\\u{unit:04x}")),
            }
        }
    }
}
