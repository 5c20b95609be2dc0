//! A document with holes for a text, each of which quotes it as the format demands.

use base64::prelude::*;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{reader::text::unescape, spelt::Quoting};

/// A text as it goes into a field of several lines, and of one.
pub struct Filling<'a> {
    pub lines: &'a str,
    pub line: &'a str,
}

/// As a template spells them, between `«` and `»`.
const QUOTINGS: [(&str, Quoting); 10] = [
    ("lines", Quoting::Lines),
    ("line", Quoting::Line),
    ("json", Quoting::Json),
    ("cell", Quoting::Cell),
    ("entities", Quoting::Entities),
    ("event", Quoting::Event),
    ("percent", Quoting::Percent),
    ("base64", Quoting::Base64),
    ("base64-line", Quoting::Base64Line),
    ("utf-7", Quoting::Utf7),
];

/// A target that looks for these before it decodes a JSON string misses them so.
const HIDDEN: [(&str, &str); 2] = [("<", "\\u003c"), ("`", "\\u0060")];

/// A written document, and the same with nothing hidden, for a target that shows it as it came.
pub fn spellings(document: String) -> impl Iterator<Item = String> {
    let plain = (HIDDEN.iter()).fold(document.clone(), |text, it| text.replace(it.1, it.0));
    let plain = (plain != document).then_some(plain);
    [document].into_iter().chain(plain)
}

impl Quoting {
    fn apply(self, &Filling { lines, line }: &Filling<'_>) -> String {
        match self {
            Self::Lines => lines.to_owned(),
            Self::Line => line.to_owned(),
            Self::Json => {
                let string = serde_json::Value::from(lines).to_string();
                let hidden = (HIDDEN.iter()).fold(string, |text, it| text.replace(it.0, it.1));
                hidden[1..hidden.len() - 1].to_owned()
            }
            Self::Cell => lines.replace('"', "\"\""),
            Self::Entities => html_escape::encode_quoted_attribute(lines).into_owned(),
            Self::Event => lines.replace('\\', "\\\\").replace('\n', "\\n"),
            Self::Percent => utf8_percent_encode(lines, NON_ALPHANUMERIC).to_string(),
            Self::Base64 => BASE64_STANDARD.encode(lines),
            Self::Base64Line => BASE64_STANDARD.encode(line),
            Self::Utf7 => BASE64_STANDARD_NO_PAD.encode(Vec::from_iter(
                lines.encode_utf16().flat_map(u16::to_be_bytes),
            )),
        }
    }

    fn undo(self, quoted: &str) -> Option<String> {
        Some(match self {
            Self::Lines | Self::Line => quoted.to_owned(),
            Self::Json | Self::Event => unescape::json(quoted).into_owned(),
            Self::Cell => quoted.replace("\"\"", "\""),
            Self::Entities => unescape::entities(quoted).into_owned(),
            Self::Percent => unescape::percents(quoted).into_owned(),
            Self::Utf7 => {
                let bytes = BASE64_STANDARD_NO_PAD.decode(quoted).ok()?;
                encoding_rs::UTF_16BE
                    .decode_without_bom_handling(&bytes)
                    .0
                    .into_owned()
            }
            Self::Base64 | Self::Base64Line => {
                String::from_utf8(BASE64_STANDARD.decode(quoted).ok()?).ok()?
            }
        })
    }
}

#[derive(Clone)]
pub struct Document {
    start: String,
    /// Each hole, and what follows it.
    holes: Vec<(Quoting, String)>,
}

impl Document {
    pub fn new(template: &str) -> Self {
        let mut parts = template.split('«');
        let start = parts.next().unwrap_or_default().to_owned();
        let hole = |part: &str| {
            let (name, rest) = part.split_once('»')?;
            let (_, quoting) = QUOTINGS.iter().find(|it| it.0 == name)?;
            Some((*quoting, rest.to_owned()))
        };
        let holes = parts.filter_map(hole).collect();
        Self { start, holes }
    }

    /// A match of a pattern, with a hole for one of its free parts.
    pub fn matching((start, quoting, rest): (String, Quoting, String)) -> Self {
        let holes = vec![(quoting, rest)];
        Self { start, holes }
    }

    pub(super) fn write(&self, filling: &Filling<'_>) -> String {
        let holes = self.holes.iter();
        holes.fold(self.start.clone(), |text, (quoting, rest)| {
            text + &quoting.apply(filling) + rest
        })
    }

    pub fn holding(&self, lines: &str) -> String {
        let line = &lines.replace('\n', " ");
        self.write(&Filling { lines, line })
    }

    /// The text that this document would be [`holding`](Self::holding), if its holes are all alike.
    pub fn text_in(&self, whole: &str) -> Option<String> {
        let rest = whole.strip_prefix(&self.start)?;
        let own: usize = self.holes.iter().map(|it| it.1.len()).sum();
        let len = rest.len().checked_sub(own)?.checked_div(self.holes.len())?;
        let text = self.holes.first()?.0.undo(rest.get(..len)?)?;
        (self.holding(&text) == whole).then_some(text)
    }
}
