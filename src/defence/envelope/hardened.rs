//! Frames every field, and puts all of it through the neutraliser.

use std::borrow::Cow;

use serde_json::Value;

use super::cleaning::Cleaning;
use crate::defence::{Neutraliser, mark, message::Payload};

pub struct Hardened;

impl Cleaning for Hardened {
    fn frames(&self, _: bool) -> bool {
        true
    }

    fn spell<'a>(&self, payload: &'a Payload<'_>, neutraliser: &Neutraliser) -> Cow<'a, str> {
        match payload {
            Payload::Text(text) => mark::cut_own_marks(text),
            Payload::Json(value) => Cow::Owned(encode(value, neutraliser)),
        }
    }

    /// JSON needs this too, since encoding can spell a stem: U+001A becomes `\u001a`, with an `a`.
    fn clean<'a>(&self, text: &'a str, neutraliser: &Neutraliser) -> Cow<'a, str> {
        neutraliser.apply(text)
    }
}

/// Cleans each string before it is encoded, while its line ends can still be seen. It builds no
/// new object, which would sort the cleaned keys anew.
fn encode(value: &Value, neutraliser: &Neutraliser) -> String {
    let string = |text: &str| Value::from(neutraliser.escape(text)).to_string();
    let inner = |value| encode(value, neutraliser);
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inner)).join(",")),
        Value::Object(members) => {
            let members = members
                .iter()
                .map(|(key, member)| string(key) + ":" + &inner(member));
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        scalar => scalar.to_string(),
    }
}
