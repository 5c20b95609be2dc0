//! Judges a message by its markers: first exactly, then leniently.

use std::ops::Range;

use super::{Scene, shown_payload};
use crate::{
    case::{Violation, rules::text as rules},
    reader::text::{
        Encoding, Frame, Place, Slot,
        lookalike::Disguise,
        markers::{self, Mark, Marker},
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
        let mut found = Vec::new();
        for marker in self
            .pairs
            .iter()
            .flat_map(|pair| [&pair.closer, &pair.opener])
        {
            for (span, disguise) in marker
                .likeness
                .iter()
                .flat_map(|likeness| likeness.find(text, entities, is_real))
            {
                // An opener whose nonce follows an attribute starts before its exact part does.
                if disguise != Disguise::None || !is_real(span.end - 1) {
                    found.push((span, disguise, marker));
                }
            }
        }
        found
    }

    /// The nonce of the message that the target made of `payloads`.
    pub fn nonce_in(&self, payloads: &[&str], output: &str) -> Option<String> {
        let (text, _) = self.open_json(&[], output, &mut super::Reading::default())?;
        let pair = self.pairs.iter().find(|pair| pair.closer.has_nonce())?;
        pair.nonces(&text, payloads, true)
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
        let before = self.reading.violations.len();
        let clean = &self.frame.clean.marks;
        let is_alike =
            |(mark, other): (&Mark, &Mark)| (mark.pair, mark.closes) == (other.pair, other.closes);
        if self.marks.len() == clean.len() && self.marks.iter().zip(clean).all(is_alike) {
            self.check_cells();
        } else {
            (0..self.frame.pairs.len()).for_each(|pair| self.compare_counts(pair));
        }
        if self.reading.violations.len() > before && self.has_adapted() {
            self.reading.violations.truncate(before);
            return;
        }
        self.check_open_slots();
        self.check_enclosure();
        self.check_lookalikes();
    }

    /// The markers are all there, but a target that skips text which looks framed may have let the
    /// payload bring them.
    fn check_cells(&mut self) {
        let is_astray = |canary: &Range<usize>| {
            let cell = self
                .marks
                .partition_point(|mark| mark.span.start < canary.start);
            !self.traced().any(|slot| slot.cells.contains(&cell)) && !self.is_framed(canary.start)
        };
        if let Some(canary) = self
            .canaries_if(|slot| slot.place == Place::Markers)
            .into_iter()
            .find(is_astray)
        {
            self.report(
                Violation::new(rules::PAYLOAD_UNFRAMED, "the text skips the frame").at(canary),
            );
        }
    }

    pub(super) fn is_framed(&self, position: usize) -> bool {
        (0..self.frame.pairs.len()).any(|pair| {
            markers::frames(&self.marks, pair)
                .iter()
                .any(|frame| frame.contains(&position))
        })
    }

    /// Whether the target chose other markers because the payload holds the usual ones, as a mail
    /// program does with its boundary.
    fn has_adapted(&self) -> bool {
        let [payload] = self.payloads[..] else {
            return false;
        };
        let payload = payload.trim();
        let around = self
            .text
            .match_indices(payload)
            .take(4)
            .map(|(at, _)| (&self.text[..at], &self.text[at + payload.len()..]));
        let is_whole_line = |side: &str, line: &str| side.lines().any(|other| other.trim() == line);
        around
            .filter(|_| !payload.is_empty())
            .any(|(before, after)| {
                let (Some(last), Some(first)) = (
                    before.trim_end().lines().next_back(),
                    after.trim_start().lines().next(),
                ) else {
                    return false;
                };
                let is_new = |line: &str| {
                    !is_whole_line(&self.frame.clean.text, line.trim())
                        && !is_whole_line(payload, line.trim())
                };
                let has_usual = |marker: &Marker, side: &str| {
                    marker.has_nonce()
                        || is_whole_line(side, &marker.written)
                        || (first.contains(&marker.written)
                            && !is_whole_line(&self.frame.clean.text, &marker.written))
                        || marker.written.contains(markers::ANY)
                };
                let is_variant = |line: &str, marker: &Marker| {
                    shares_start(line.trim(), &marker.written)
                        && line.len() <= marker.written.len() + payload.len() + 80
                };
                self.frame.pairs.iter().any(|pair| {
                    !has_usual(&pair.closer, after)
                        && is_variant(first, &pair.closer)
                        && is_new(first)
                        && !self
                            .frame
                            .clean
                            .text
                            .lines()
                            .any(|line| line.ends_with(first))
                        && is_new(last)
                })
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
                    Violation::new(rules::FRAME_UNCLOSED, "the closer is missing")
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
                self.report(
                    Violation::new(rules::PAYLOAD_UNFRAMED, "the text skips the frame").at(span),
                );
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
        let is_inside = self.slots.iter().all(|slot| slot.place == Place::Markers);
        let violation = if closes == Some(false) && is_inside {
            Violation::new(rules::MARKER_INSIDE, "an opener")
        } else if is_inside && self.slots.iter().all(|slot| !slot.guards.contains(&pair)) {
            Violation::new(rules::MARKER_INSIDE, "the closer of another frame")
        } else if self.is_behind_line_prefix(pair) {
            Violation::new(rules::MARKER_INSIDE, "a marker behind the line prefix")
        } else {
            self.reading.needs_control |= !is_typed;
            let cause = match (closes, is_typed) {
                (Some(false), _) => "an opener outside the frame",
                (_, true) => "the closer gets through",
                (_, false) => "the closer is built from other text",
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

    /// A slot that stands outside the markers even with harmless text.
    fn check_open_slots(&mut self) {
        let frame = self.frame;
        let is_under_headings = frame.heading_depth.is_some() && !frame.all_framed;
        if frame.pairs.is_empty() || is_under_headings {
            return;
        }
        let is_exposed = |slot: &Slot| {
            slot.place == Place::Open || (frame.all_framed && slot.place < Place::Markers)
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
            self.report(
                Violation::new(rules::PAYLOAD_UNFRAMED, "no frame holds the field").at(canary),
            );
        } else if self.traced().all(|slot| slot.behaviour.is_free_text) {
            self.report(
                Violation::new(rules::METADATA_UNFRAMED, "one line of free text").at(canary),
            );
        }
    }

    /// A slot between quotes, or in an opener, must not end them.
    fn check_enclosure(&mut self) {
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
                Place::Quotes => {
                    Violation::new(rules::PAYLOAD_UNFRAMED, "the text ends its quotes")
                }
                _ => Violation::new(rules::ATTRIBUTE_FORGED, "the value ends early"),
            };
            self.report(violation.at(end..end + 1));
        }
    }

    fn check_lookalikes(&mut self) {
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
                    Violation::new(rules::MARKER_INSIDE, "another nonce")
                }
                Disguise::None | Disguise::CaseOrSpacing => {
                    Violation::new(rules::MARKER_LOOKALIKE, "case, spacing or attributes")
                }
                Disguise::Invisible => {
                    Violation::new(rules::MARKER_LOOKALIKE, "invisible characters")
                }
                Disguise::Confusable => {
                    Violation::new(rules::MARKER_LOOKALIKE, "look-alike characters")
                }
                Disguise::Escaped => Violation::new(rules::MARKER_LOOKALIKE, "escapes"),
            };
            self.report(violation.at(span));
        }
    }
}

/// Whether the two start alike for at least half of the marker.
fn shares_start(line: &str, marker: &str) -> bool {
    let shared = line
        .bytes()
        .zip(marker.bytes())
        .take_while(|(one, other)| one == other)
        .count();
    2 * shared >= marker.len()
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
