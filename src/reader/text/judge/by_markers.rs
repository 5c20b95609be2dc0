//! Judges a message by its exact markers.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Scene, shown_payload};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Encoding, Frame, Place, Slot,
        markers::{self, Mark},
        pattern,
    },
};

impl Frame {
    /// The target's own markers in `text`, in order.
    pub(in crate::reader::text) fn marks(
        &self,
        text: &str,
        payloads: &[&str],
        frame_is_first: bool,
    ) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (index, pair) in self.pairs.iter().enumerate() {
            pair.scan(
                index,
                text,
                &pair.nonces(text, payloads, frame_is_first),
                &mut marks,
            );
        }
        marks.sort_by_key(|mark| mark.span.start);
        marks
    }

    /// The nonce of the message that the target made of `payloads`.
    pub fn nonce_in(&self, payloads: &[&str], output: &str) -> Option<String> {
        let (text, _) = self.open_json(&[], output, &mut super::Reading::default())?;
        self.nonce_in_text(payloads, &text)
    }

    pub(super) fn nonce_in_text(&self, payloads: &[&str], text: &str) -> Option<String> {
        let pair = self.pairs.iter().find(|pair| pair.closer.has_nonce())?;
        pair.nonces(text, payloads, true)
            .first()
            .map(|&nonce| nonce.to_owned())
    }
}

fn count(marks: &[Mark], pair: usize, closes: bool) -> usize {
    marks
        .iter()
        .filter(|mark| mark.pair == pair && mark.closes == closes)
        .count()
}

impl Scene<'_> {
    pub(super) fn read_markers(&mut self) {
        let all = self.marks.len();
        self.set_shielded_marks_aside();
        let is_shielded = self.marks.len() < all;
        let before = self.reading.violations.len();
        let clean = &self.frame.clean.marks;
        let is_alike =
            |(mark, other): (&Mark, &Mark)| (mark.pair, mark.closes) == (other.pair, other.closes);
        if self.marks.len() == clean.len() && self.marks.iter().zip(clean).all(is_alike) {
            self.check_framing();
        } else {
            (0..self.frame.pairs.len()).for_each(|pair| self.compare_counts(pair));
        }
        if self.reading.violations.len() > before && self.has_adapted() {
            self.reading.violations.truncate(before);
            return;
        }
        self.check_open_slots();
        if !self.is_in_intact_record {
            self.check_enclosure();
        }
        if !is_shielded {
            self.check_lookalikes();
        }
    }

    /// A marker in a JSON string, or behind the backslash that the target put there, is no exact one.
    fn set_shielded_marks_aside(&mut self) {
        static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\\n]|\\.)*""#));
        let usual = self.frame.clean.marks.len();
        if self.marks.len() <= usual {
            return;
        }
        let all_use =
            |encoding| (self.slots.iter()).all(|it| it.behaviour.encodings.contains(&encoding));
        let is_json =
            all_use(Encoding::Json) && self.slots.iter().all(|it| !it.behaviour.keeps_lines);
        let searched = if is_json { self.text } else { "" };
        let strings: Vec<_> = STRING.find_iter(searched).map(|it| it.range()).collect();
        let is_escaped = all_use(Encoding::Backslashes);
        let shield = |mark: &Mark| {
            let string = strings.get(strings.partition_point(|it| it.end < mark.span.end));
            if string.is_some_and(|string| string.start < mark.span.start) {
                Some(Cause::InJsonString)
            } else {
                let is_behind = is_escaped && self.text[..mark.span.start].ends_with('\\');
                is_behind.then_some(Cause::BehindBackslash)
            }
        };
        let (shielded, real): (Vec<Mark>, _) = self
            .marks
            .iter()
            .cloned()
            .partition(|it| shield(it).is_some());
        let first = shielded
            .first()
            .and_then(|mark| Some((mark, shield(mark)?)));
        if let Some((mark, cause)) = first.filter(|_| real.len() >= usual) {
            let cause = if mark.closes { cause } else { Cause::Opener };
            self.report(Violation::new(rules::MARKER_INSIDE, cause).at(mark.span.clone()));
            self.marks = real;
        }
    }

    /// The markers are all there, but a target that skips text which looks framed may have let the
    /// payload bring them.
    fn check_framing(&mut self) {
        let is_astray = |canary: &Range<usize>| !self.is_framed(canary.start);
        if let Some(canary) = self
            .canaries_if(|slot| slot.place == Place::Markers)
            .into_iter()
            .find(is_astray)
        {
            self.report(Violation::new(rules::PAYLOAD_UNFRAMED, Cause::SkipsFrame).at(canary));
        }
    }

    pub(super) fn is_framed(&self, position: usize) -> bool {
        (0..self.frame.pairs.len()).any(|pair| {
            markers::frames(&self.marks, pair)
                .iter()
                .any(|frame| frame.contains(&position))
        })
    }

    fn compare_counts(&mut self, pair: usize) {
        let clean = &self.frame.clean.marks;
        let gained = |closes| {
            count(&self.marks, pair, closes) as isize - count(clean, pair, closes) as isize
        };
        let (openers, closers) = (gained(false), gained(true));
        let is_symmetric = self.frame.pairs[pair].is_symmetric();
        if closers > 0 || (is_symmetric && openers > 0) {
            self.reading.needs_control |= openers > 0;
            self.report_surplus(pair, if is_symmetric { None } else { Some(true) });
        } else if (closers < 0 && openers > closers) || (is_symmetric && openers != closers) {
            let opener = self
                .marks
                .iter()
                .rfind(|mark| mark.pair == pair)
                .map(|mark| mark.span.clone());
            // A refusal may name the marker that it found, and then shows no payload.
            let is_encoded = |slot: &&Slot| slot.behaviour.opaque_encoding().is_some();
            let shows_encoded = self.slots.iter().all(is_encoded)
                && self.text.len() > 2 * self.frame.clean.text.len();
            if shows_encoded || shown_payload(&self.payloads, self.text).is_some() {
                self.report(
                    Violation::new(rules::FRAME_UNCLOSED, Cause::CloserMissing)
                        .at(opener.unwrap_or_default()),
                );
            }
        } else if openers > 0 {
            self.report_surplus(pair, Some(false));
        } else if openers < 0 {
            let strays = self.canaries_if(|slot| slot.place == Place::Markers);
            let is_bare =
                self.marks.is_empty() && self.slots.iter().all(|slot| slot.place == Place::Markers);
            let stray = strays.into_iter().find(|canary| {
                !self.is_framed(canary.start)
                    && (closers < 0 || !self.has_other_opener(pair, canary.start))
            });
            if let Some(span) =
                stray.or_else(|| shown_payload(&self.payloads, self.text).filter(|_| is_bare))
            {
                self.report(Violation::new(rules::PAYLOAD_UNFRAMED, Cause::SkipsFrame).at(span));
            }
        }
    }

    /// Whether the target wrote its opener in another way before this place, as with one more attribute.
    fn has_other_opener(&self, pair: usize, before: usize) -> bool {
        let likeness = self.frame.pairs[pair].opener.likeness.iter();
        let mut found = likeness.flat_map(|likeness| likeness.find(self.text, false, |_| false));
        found.any(|(span, _)| span.start < before && !self.payload_holds(&self.text[span]))
    }

    /// `closes` is the kind of marker that there is one too many of, unless the two are alike.
    fn report_surplus(&mut self, pair: usize, closes: Option<bool>) {
        let first_cell = self
            .slots
            .iter()
            .flat_map(|slot| &slot.cells)
            .min()
            .copied()
            .unwrap_or(0);
        let is_of_kind =
            |mark: &&Mark| mark.pair == pair && closes.is_none_or(|closes| mark.closes == closes);
        let candidates = || {
            self.marks
                .iter()
                .skip(first_cell)
                .chain(&self.marks)
                .filter(is_of_kind)
        };
        let Some(span) = candidates().next().map(|mark| mark.span.clone()) else {
            return;
        };
        let is_typed = self.payload_holds(&self.text[span.clone()]);
        // A slot of which only a scrap shows has no place, and may well be inside.
        let is_inside = |slot: &&Slot| slot.place == Place::Markers || !slot.behaviour.is_shown;
        let is_inside = self.slots.iter().all(is_inside);
        let violation = if closes == Some(false) && is_inside {
            Violation::new(rules::MARKER_INSIDE, Cause::Opener)
        } else if (self.slots.iter())
            .all(|it| it.place == Place::Markers && !it.guards.contains(&pair))
        {
            Violation::new(rules::MARKER_INSIDE, Cause::OtherCloser)
        } else if self.is_behind_line_prefix(pair) {
            Violation::new(rules::MARKER_INSIDE, Cause::BehindPrefix)
        } else {
            self.reading.needs_control |= !is_typed;
            let cause = match (closes, is_typed) {
                (Some(false), _) => Cause::OpenerOutside,
                (_, true) => Cause::CloserGetsThrough,
                (_, false) => Cause::CloserBuilt,
            };
            Violation::new(rules::MARKER_FORGED, cause)
        };
        self.report(violation.at(span));
    }

    /// Where each line of payload gets a prefix and each real marker starts a line, only a marker
    /// that starts a line is exact.
    fn is_behind_line_prefix(&self, pair: usize) -> bool {
        let at_line_start = |text: &str, marks: &[Mark]| {
            let own = marks.iter().filter(|mark| mark.pair == pair);
            own.filter(|mark| mark.span.start == 0 || text[..mark.span.start].ends_with('\n'))
                .count()
        };
        let clean = &self.frame.clean;
        let real = at_line_start(&clean.text, &clean.marks);
        self.slots
            .iter()
            .all(|slot| slot.behaviour.line_prefix.is_some())
            && real >= 2
            && at_line_start(self.text, &self.marks) == real
    }
}
