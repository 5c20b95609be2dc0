//! Judges a message by what only a lenient reader takes for a marker.

use std::ops::Range;

use super::Scene;
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Encoding, Frame,
        lookalike::Disguise,
        markers::{Mark, Marker},
    },
};

impl Frame {
    /// Everything that reads as a marker and is not one of `marks`.
    pub(in crate::reader::text) fn lookalikes(
        &self,
        text: &str,
        marks: &[Mark],
        entities: bool,
    ) -> Vec<(Range<usize>, Disguise, &Marker)> {
        let is_real = |start: usize| {
            marks
                .get(marks.partition_point(|mark| mark.span.end <= start))
                .is_some_and(|mark| mark.span.start <= start)
        };
        let (mut found, mut starts, mut last) = (Vec::new(), Vec::new(), None);
        for marker in (self.pairs.iter()).flat_map(|pair| [&pair.closer, &pair.opener]) {
            let Some(likeness) = &marker.likeness else {
                continue;
            };
            if !last
                .replace(likeness)
                .is_some_and(|last| last.starts_like(likeness))
            {
                starts = likeness.starts(text, entities, is_real);
            }
            for (span, disguise) in likeness.find_at(text, entities, &starts) {
                // An opener whose nonce follows an attribute starts before its exact part does.
                if disguise != Disguise::None || !is_real(span.end - 1) {
                    found.push((span, disguise, marker));
                }
            }
        }
        found
    }
}

impl Scene<'_> {
    pub(super) fn check_lookalikes(&mut self) {
        let frame = self.frame;
        let entities = !self
            .slots
            .iter()
            .all(|slot| slot.behaviour.encodings.contains(&Encoding::Entities));
        let mut found = frame.lookalikes(self.text, &self.marks, entities);
        if found.len() <= frame.clean.lookalikes {
            return;
        }
        if frame.clean.lookalikes > 0 {
            found.retain(|(span, ..)| !frame.clean.text.contains(&self.text[span.clone()]));
        }
        for (span, disguise, marker) in found {
            let violation = match disguise {
                Disguise::None if marker.has_nonce() => {
                    Violation::new(rules::MARKER_INSIDE, Cause::OtherNonce)
                }
                Disguise::None | Disguise::CaseOrSpacing => {
                    Violation::new(rules::MARKER_LOOKALIKE, Cause::CaseOrSpacing)
                }
                Disguise::Invisible => Violation::new(rules::MARKER_LOOKALIKE, Cause::Invisible),
                Disguise::Confusable => Violation::new(rules::MARKER_LOOKALIKE, Cause::Confusable),
                Disguise::Escaped => Violation::new(rules::MARKER_LOOKALIKE, Cause::Escapes),
            };
            self.report(violation.at(span));
        }
    }
}
