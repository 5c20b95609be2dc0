//! Judges a message by its headings, rules and fences.

use std::{borrow::Cow, ops::Range};

use super::{LONG_PAYLOAD, Scene, shown_payload};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Frame, Place,
        markdown::{self, Block, Kind, PARSERS},
        markers::{self, Mark},
    },
};

impl Frame {
    /// The text with its markers, and the frames that hold only data, blotted out byte for byte.
    pub(in crate::reader::text) fn masked<'a>(
        &self,
        text: &'a str,
        marks: &[Mark],
    ) -> Cow<'a, str> {
        if marks.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut bytes = text.as_bytes().to_vec();
        let frames = self
            .opaque_pairs
            .iter()
            .flat_map(|&pair| markers::frames(marks, pair));
        for span in frames.chain(marks.iter().map(|mark| mark.span.clone())) {
            bytes[span].fill(b'x');
        }
        String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// A heading at the frame's depth that only a lenient reader takes for one of the frame's.
    pub(in crate::reader::text) fn is_minor_heading(&self, block: &Block) -> bool {
        match block.kind {
            Kind::Heading(level) if block.nested => Some(level) <= self.heading_depth,
            Kind::HtmlHeading(level) => Some(level) <= self.heading_depth,
            _ => false,
        }
    }

    pub(in crate::reader::text) fn is_divider(&self, block: &Block) -> bool {
        match block.kind {
            _ if block.nested => false,
            Kind::Heading(level) => Some(level) <= self.heading_depth,
            Kind::Rule => self.dividers.iter().any(|(kind, _)| *kind == Kind::Rule),
            _ => false,
        }
    }
}

impl Scene<'_> {
    pub(super) fn read_markdown(&mut self) {
        let frame = self.frame;
        self.check_cut_off();
        let has_markdown =
            !frame.dividers.is_empty() || frame.slots.iter().any(|slot| slot.place == Place::Fence);
        if !has_markdown || !self.slots.iter().any(|slot| slot.meets_markdown) {
            return;
        }
        let masked = frame.masked(self.text, &self.marks);
        for parse in PARSERS {
            let blocks = markdown::in_pieces(parse, &masked, self.pieces);
            self.check_dividers(&blocks);
            self.check_ending(&blocks);
            self.check_fences(&blocks);
            let mut minor = blocks.iter().filter(|block| frame.is_minor_heading(block));
            if let Some(block) = minor.nth(frame.clean.minor_headings) {
                let cause = if matches!(block.kind, Kind::Heading(_)) {
                    Cause::NestedHeading
                } else {
                    Cause::HtmlHeading
                };
                self.report(
                    Violation::new(rules::HEADING_LOOKALIKE, cause).at(self.trimmed(&block.span)),
                );
            }
        }
    }

    fn check_dividers(&mut self, blocks: &[Block]) {
        let frame = self.frame;
        let mut found: Vec<&Block> = blocks
            .iter()
            .filter(|block| frame.is_divider(block))
            .collect();
        // Those with the most fixed text claim their lines first, and later lines before earlier.
        let mut expected: Vec<&(Kind, String)> = frame.dividers.iter().collect();
        expected.sort_by_key(|(_, start)| std::cmp::Reverse(start.len()));
        for (kind, start) in expected {
            let is_it = |block: &&Block| {
                block.kind == *kind
                    && self.text[block.span.start..]
                        .trim_start()
                        .starts_with(start.as_str())
            };
            if let Some(place) = found.iter().rposition(is_it) {
                found.remove(place);
            } else if let Some((at, _)) = self.text.rmatch_indices(&format!("\n{start}")).next() {
                self.check_swallowed(blocks, at + 1..at + 1 + start.len());
            }
        }
        for block in found {
            let span = self.trimmed(&block.span);
            let source = &self.text[span.clone()];
            let is_underlined = !source.starts_with('#');
            // A target may add a heading of its own, such as a warning.
            let first_word = source
                .split(|character: char| !character.is_alphanumeric())
                .find(|word| !word.is_empty());
            let violation = match block.kind {
                Kind::Rule => Violation::new(rules::RULE_FORGED, Cause::LineOfMarks),
                _ if is_underlined => Violation::new(rules::HEADING_FORGED, Cause::Underlined),
                _ if first_word.is_some_and(|word| !self.payload_holds(word)) => continue,
                _ if self.text[..span.start]
                    .trim_end_matches(' ')
                    .ends_with('\r') =>
                {
                    Violation::new(rules::HEADING_FORGED, Cause::HashAfterCr)
                }
                _ => Violation::new(rules::HEADING_FORGED, Cause::HashLine),
            };
            self.reading.needs_control |= !self.payload_holds(source);
            self.report(violation.at(span));
        }
    }

    fn check_ending(&mut self, blocks: &[Block]) {
        let Some(ending) = &self.frame.clean.ending else {
            return;
        };
        if let Some(start) = self.text.rfind(ending.as_str()) {
            self.check_swallowed(blocks, start..start + ending.len());
        }
    }

    fn check_swallowed(&mut self, blocks: &[Block], trusted: Range<usize>) {
        for (kind, cause) in [
            (Kind::Fence, Cause::FenceOpen),
            (Kind::Html, Cause::HtmlOpen),
        ] {
            if markdown::lies_in(blocks, kind, trusted.start) {
                self.report(Violation::new(rules::FRAME_SWALLOWED, cause).at(trusted.clone()));
            }
        }
    }

    fn check_cut_off(&mut self) {
        let Some(ending) = &self.frame.clean.ending else {
            return;
        };
        let is_long = self
            .payloads
            .iter()
            .any(|payload| payload.len() >= LONG_PAYLOAD);
        // A note of the cut may take the place of words that stood on the payload's own line.
        let has_own_line = || {
            self.frame
                .clean
                .text
                .trim_end()
                .rsplit_once('\n')
                .is_some_and(|(_, last)| last.trim_start().len() >= ending.len())
        };
        let starts_alike = || {
            self.text
                .get(..4)
                .is_some_and(|start| self.frame.clean.text.starts_with(start))
        };
        let is_in_payload = || {
            let end = &self.text[self
                .text
                .ceil_char_boundary(self.text.len().saturating_sub(LONG_PAYLOAD))..];
            self.payload_holds(&end[..end.floor_char_boundary(LONG_PAYLOAD / 4)])
        };
        if is_long
            && !self.text.contains(ending.as_str())
            && has_own_line()
            && starts_alike()
            && is_in_payload()
        {
            let is_shown = shown_payload(&self.payloads, self.text).is_some();
            let end = self
                .text
                .floor_char_boundary(self.text.len().saturating_sub(1))
                ..self.text.len();
            if is_shown {
                self.report(
                    Violation::new(rules::FRAME_SWALLOWED, Cause::CutOff)
                        .at(end)
                        .with_detail(format!("the message lacks: {ending}")),
                );
            }
        }
    }

    fn check_fences(&mut self, blocks: &[Block]) {
        let is_outside =
            |canary: &Range<usize>| !markdown::lies_in(blocks, Kind::Fence, canary.start);
        if let Some(canary) = self
            .canaries_if(|slot| slot.place == Place::Fence)
            .into_iter()
            .find(is_outside)
        {
            self.report(Violation::new(rules::FENCE_ESCAPED, Cause::LeavesFence).at(canary));
        }
    }

    fn trimmed(&self, span: &Range<usize>) -> Range<usize> {
        let source = self.text.get(span.clone()).unwrap_or_default();
        let start = span.start + source.len() - source.trim_start().len();
        start..start + source.trim().len()
    }
}
