//! Judges the slots that no markers hold: those in the open, in quotes or in an opener.

use super::Scene;
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{Exposure, Place, Slot},
};

impl Scene<'_> {
    /// A slot that stands outside the markers even with harmless text.
    pub(super) fn check_open_slots(&mut self) {
        let frame = self.frame;
        let is_under_headings = frame.heading_depth.is_some() && !frame.all_framed;
        if frame.pairs.is_empty() || is_under_headings {
            return;
        }
        let is_exposed = |slot: &Slot| {
            (slot.place == Place::Open && slot.exposure != Exposure::Held)
                || (frame.all_framed && slot.place < Place::Markers)
        };
        let is_prefixed = |slot: &Slot| slot.behaviour.line_prefix.is_some();
        let canaries = self.canaries_if(|slot| is_exposed(slot) && !is_prefixed(slot));
        let Some(canary) = canaries
            .into_iter()
            .find(|canary| !self.is_framed(canary.start))
        else {
            return;
        };
        if frame.all_framed
            || self
                .traced()
                .all(|slot| slot.behaviour.keeps_lines && slot.behaviour.is_free_text)
        {
            self.report(Violation::new(rules::PAYLOAD_UNFRAMED, Cause::NoFrameHolds).at(canary));
        } else if self.traced().all(|slot| slot.behaviour.is_free_text) {
            self.report(Violation::new(rules::METADATA_UNFRAMED, Cause::FreeLine).at(canary));
        }
    }

    /// A slot that lacks its frame whatever it holds.
    pub(super) fn check_exposure(&mut self) {
        for (exposure, cause) in [
            (Exposure::InSystemTurn, Cause::InSystemTurn),
            (Exposure::BareShape, Cause::BareShape),
        ] {
            let canaries = self.canaries_if(|slot| slot.exposure == exposure);
            if let Some(canary) = canaries.into_iter().find(|it| !self.is_framed(it.start)) {
                self.report(Violation::new(rules::PAYLOAD_UNFRAMED, cause).at(canary));
            }
        }
    }

    /// A slot between quotes, or in an opener, must not end them.
    pub(super) fn check_enclosure(&mut self) {
        let [slot] = self.slots[..] else { return };
        let Some((before, ender)) = &slot.enclosure else {
            return;
        };
        let Some(start) = self.text.find(before.as_str()).map(|at| at + before.len()) else {
            return;
        };
        let Some(end) = enclosure_len(&self.text[start..], *ender).map(|len| start + len) else {
            return;
        };
        let is_shown_once = slot.cells.len() == 1;
        if is_shown_once
            && self
                .canaries_if(|_| true)
                .iter()
                .any(|canary| canary.start > end)
        {
            let violation = match slot.place {
                Place::Quotes => Violation::new(rules::PAYLOAD_UNFRAMED, Cause::EndsQuotes),
                _ => Violation::new(rules::ATTRIBUTE_FORGED, Cause::ValueEndsEarly),
            };
            self.report(violation.at(end..end + 1));
        }
    }
}

/// The distance to the first `ender` that neither a backslash nor doubling escapes.
fn enclosure_len(text: &str, ender: char) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let is_doubled = character == ender
            && ender == '"'
            && characters.peek().is_some_and(|&(_, next)| next == ender);
        if character == '\\' || is_doubled {
            characters.next();
        } else if character == ender {
            return Some(at);
        }
    }
    None
}
