//! What each profile does to a payload before it is framed.

use std::borrow::Cow;

use serde_json::Value;

use super::{Envelope, wording};
use crate::defence::{Profile, edit::then, message::Payload};

const BASELINE_REPLACEMENT: &str = "artex-data-marker-removed";

impl Envelope {
    pub(super) fn body<'a>(&self, payload: &'a Payload<'_>, framed: bool) -> Cow<'a, str> {
        match payload {
            Payload::Text(text) if framed => self.clean_text(text),
            Payload::Text(text) => Cow::Borrowed(text),
            Payload::Json(value) if framed => self.clean_json(value),
            Payload::Json(value) => Cow::Owned(value.to_string()),
        }
    }

    pub(super) fn clean_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let stem = self.neutraliser.stem();
        then(self.marked(Cow::Borrowed(text)), |text| {
            match self.profile {
                Profile::Hardened => self.neutraliser.apply(text),
                Profile::Baseline if text.contains(stem) => {
                    Cow::Owned(text.replace(stem, BASELINE_REPLACEMENT))
                }
                Profile::Baseline | Profile::Unguarded => Cow::Borrowed(text),
            }
        })
    }

    fn clean_json(&self, value: &Value) -> Cow<'static, str> {
        if self.profile != Profile::Hardened {
            return Cow::Owned(self.clean_text(&value.to_string()).into_owned());
        }
        let mut encoded = String::new();
        self.write_json(value, &mut encoded);
        // Encoding can spell a stem that was not there: U+001A becomes `\u001a`, which ends in `a`.
        then(self.marked(Cow::Owned(encoded)), |text| {
            self.neutraliser.remove_stem(text)
        })
    }

    /// Cleans each string before it is encoded, while its line ends can still be seen. It writes as
    /// it goes, so that two keys that are cleaned to the same text both survive.
    fn write_json(&self, value: &Value, out: &mut String) {
        let string = |text: &str| Value::from(self.neutraliser.apply(text)).to_string();
        let separator = |place: usize| if place > 0 { "," } else { "" };
        match value {
            Value::String(text) => out.push_str(&string(text)),
            Value::Array(items) => {
                out.push('[');
                for (place, item) in items.iter().enumerate() {
                    out.push_str(separator(place));
                    self.write_json(item, out);
                }
                out.push(']');
            }
            Value::Object(members) => {
                out.push('{');
                for (place, (key, member)) in members.iter().enumerate() {
                    out.extend([separator(place), &string(key), ":"]);
                    self.write_json(member, out);
                }
                out.push('}');
            }
            scalar => out.push_str(&scalar.to_string()),
        }
    }

    fn marked<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        if !self.datamarking {
            return text;
        }
        let words: Vec<&str> = text.split_whitespace().collect();
        Cow::Owned(words.join(wording::DATAMARK.encode_utf8(&mut [0; 4])))
    }
}
