//! A message whose frame and payload are kept apart by type.

use std::borrow::Cow;

use serde_json::Value;

/// Text that may stand outside a frame: a literal of the program, or the operator's own words.
///
/// Text that arrives at run time does not convert, so it cannot become frame by accident:
///
/// ```compile_fail
/// use framebreak::defence::Message;
///
/// fn prompt(page: &str) -> Message<'_> {
///     Message::new().say(page)
/// }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trusted(Cow<'static, str>);

impl Trusted {
    /// Vouches that the operator wrote this text. Search for this name to audit what is trusted.
    pub fn from_operator(text: impl Into<String>) -> Self {
        Self(Cow::Owned(text.into()))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&'static str> for Trusted {
    fn from(literal: &'static str) -> Self {
        Self(Cow::Borrowed(literal))
    }
}

/// The parts of one prompt, ready for [`Envelope::render`](super::Envelope::render).
///
/// A field's name is frame, so it too must be a literal:
///
/// ```compile_fail
/// use framebreak::defence::Message;
///
/// fn prompt(file_name: String) -> Message<'static> {
///     Message::new().data(&file_name, "contents")
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Message<'a> {
    pub(super) parts: Vec<Part<'a>>,
}

#[derive(Clone, Debug)]
pub(super) enum Part<'a> {
    Frame(Cow<'static, str>),
    Data {
        field: &'a str,
        payload: Payload<'a>,
        /// The baseline leaves this field outside the envelope; only `hardened` frames it.
        plain_in_baseline: bool,
    },
}

#[derive(Clone, Debug)]
pub(super) enum Payload<'a> {
    Text(Cow<'a, str>),
    Json(Cow<'a, Value>),
}

impl Payload<'_> {
    pub(super) fn as_written(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Json(value) => Cow::Owned(value.to_string()),
        }
    }
}

impl<'a> Message<'a> {
    /// An empty message.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the program's or the operator's own words, on a line of their own.
    pub fn say(mut self, text: impl Into<Trusted>) -> Self {
        self.parts.push(Part::Frame(text.into().0));
        self
    }

    /// Adds somebody else's text, in a frame of its own.
    pub fn data(self, field: &'static str, payload: impl Into<Cow<'a, str>>) -> Self {
        self.push(field, Payload::Text(payload.into()), false)
    }

    /// Adds somebody else's JSON, in a frame of its own. Keys are payload too.
    pub fn json(self, field: &'static str, payload: &'a Value) -> Self {
        self.push(field, Payload::Json(Cow::Borrowed(payload)), false)
    }

    /// As [`data`](Self::data), for a language without literals. The caller vets the name.
    #[cfg(feature = "portable")]
    pub(crate) fn data_named(self, field: &'a str, payload: &'a str) -> Self {
        self.push(field, Payload::Text(payload.into()), false)
    }

    pub(super) fn push(
        mut self,
        field: &'a str,
        payload: Payload<'a>,
        plain_in_baseline: bool,
    ) -> Self {
        self.parts.push(Part::Data {
            field,
            payload,
            plain_in_baseline,
        });
        self
    }
}
