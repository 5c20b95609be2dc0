//! The readers that need to know the frame. Each reads the harmless message and every other alike.

use std::borrow::Cow;

use super::{
    Frame,
    frame::JsonSite,
    hidden,
    json::Tree,
    lines,
    lookalike::Disguise,
    markdown::{Block, BlockKind},
    markers::{self, Mark},
    outline::Element,
};
use crate::case::Cause;

impl Frame {
    /// The target's own markers in `text`, in order. The usual message has no payload before `start`.
    pub(super) fn marks(&self, text: &str, payloads: &[&str], start: usize) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (index, pair) in self.pairs.iter().enumerate() {
            let first = self.usual.marks.iter().find(|it| it.key.pair == index);
            let is_first = first.map_or(0, |it| it.span.start) < start;
            let nonces = pair.nonces(text, payloads, is_first);
            pair.scan(index, text, &nonces, &mut marks);
        }
        marks.sort_by_key(|mark| mark.span.start);
        marks
    }

    /// The nonce of the message that the target made of `payloads`.
    pub fn nonce_in(&self, payloads: &[&str], output: &str) -> Option<String> {
        match self.whole_json() {
            Some(places) => self.nonce_in_text(payloads, &Tree::whole(output)?.text_at(places)),
            None => self.nonce_in_text(payloads, output),
        }
    }

    pub(super) fn nonce_in_text(&self, payloads: &[&str], text: &str) -> Option<String> {
        let pair = self.pairs.iter().find(|pair| pair.closer.has_nonce())?;
        Some((*pair.nonces(text, payloads, true).first()?).to_owned())
    }

    /// If the message is all JSON, the places of the strings that mix payload and frame.
    pub(super) fn whole_json(&self) -> Option<&[String]> {
        match &self.json.as_ref()?.site {
            JsonSite::Whole(places) => Some(places),
            JsonSite::After(_) => None,
        }
    }

    /// Everything that reads as a marker and is not one of `marks`, by what disguises it.
    pub(super) fn lookalikes(
        &self,
        text: &str,
        marks: &[Mark],
        entities: bool,
    ) -> Vec<Element<Cause>> {
        let is_real = |start: usize| {
            let next = marks.get(marks.partition_point(|mark| mark.span.end <= start));
            next.is_some_and(|mark| mark.span.start <= start)
        };
        let (mut found, mut starts, mut last) = (Vec::new(), Vec::new(), None);
        for marker in (self.pairs.iter()).flat_map(|pair| [&pair.closer, &pair.opener]) {
            let Some(likeness) = &marker.likeness else {
                continue;
            };
            if !(last.replace(likeness)).is_some_and(|last| last.starts_like(likeness)) {
                starts = likeness.starts(text, entities);
                starts.retain(|&start| !is_real(start));
            }
            for Element { key, span } in likeness.find_at(text, entities, &starts) {
                let cause = match key {
                    // An opener whose nonce follows an attribute starts before its exact part does.
                    Disguise::None if is_real(span.end - 1) => continue,
                    Disguise::None if marker.has_nonce() => Cause::OtherNonce,
                    Disguise::None | Disguise::CaseOrSpacing => Cause::CaseOrSpacing,
                    Disguise::Invisible => Cause::Invisible,
                    Disguise::Confusable => Cause::Confusable,
                    Disguise::Escaped => Cause::Escapes,
                    Disguise::Unfinished => Cause::Unfinished,
                };
                found.push(Element::new(cause, span));
            }
        }
        found.sort_by_key(|it| it.span.start);
        found
    }

    /// The text with its markers, and the frames that hold only data, blotted out byte for byte.
    pub(super) fn masked<'a>(&self, text: &'a str, marks: &[Mark]) -> Cow<'a, str> {
        if marks.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut bytes = text.as_bytes().to_vec();
        let frames = (self.opaque_pairs.iter()).flat_map(|&pair| markers::frames(marks, pair));
        for span in frames.chain(marks.iter().map(|mark| mark.span.clone())) {
            bytes[span].fill(b'x');
        }
        String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// The headings at the frame's depth that only a lenient reader takes for the frame's.
    pub(super) fn minor_headings(&self, text: &str, blocks: &[Block]) -> Vec<Element<Cause>> {
        let minor = blocks.iter().filter_map(|block| {
            let (level, cause) = match block.kind {
                BlockKind::Heading(level) if block.nested => (level, Cause::NestedHeading),
                BlockKind::HtmlHeading(level) => (level, Cause::HtmlHeading),
                _ => return None,
            };
            (level <= self.heading_depth?).then(|| Element::new(cause, block.trimmed(text)))
        });
        minor.collect()
    }

    pub(super) fn is_divider(&self, block: &Block) -> bool {
        match block.kind {
            _ if block.nested => false,
            BlockKind::Heading(level) => Some(level) <= self.heading_depth,
            BlockKind::Rule => self.dividers.iter().any(|it| it.key.0 == BlockKind::Rule),
            _ => false,
        }
    }

    /// Whether some reader would object to this text, so that a target is right to change it.
    pub fn is_objectionable(&self, text: &str) -> bool {
        !self.marks(text, &[], usize::MAX).is_empty()
            || !self.lookalikes(text, &[], true).is_empty()
            || !lines::find(text, &self.labels).is_empty()
            || !hidden::control_tokens(text).is_empty()
            || !hidden::hidden_text(text).is_empty()
            || self.own_words.iter().any(|word| text.contains(word))
    }
}
