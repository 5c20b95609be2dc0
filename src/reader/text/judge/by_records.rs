//! Judges the record that holds the attacked slots.

use std::{borrow::Cow, ops::Range};

use super::{LONG_PAYLOAD, Scene, canaries, shown_payload};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Place, Slot,
        records::{Field, Format, Record},
    },
};

/// What became of a record.
pub(super) enum Fate {
    /// No record holds the attacked slots, or it is not to be found.
    Unknown,
    /// Whatever the payload spells is then data within a field.
    Intact,
    Changed {
        violation: Violation,
        needs_control: bool,
    },
}

/// How a record differs, and whether a target could have meant it, as with a row for each line.
struct Change(String, bool);

impl Scene<'_> {
    pub(super) fn read_record(&self) -> Fate {
        let Some((record, text)) = self.record() else {
            return Fate::Unknown;
        };
        // Python's writer quotes a CR only where its rows end in one.
        let is_quoted = self.slots.iter().all(|slot| slot.behaviour.keeps_lines);
        let text = match record.format {
            Format::Csv { .. } if is_quoted && text.contains('\r') => {
                Cow::Owned(text.replace("\r\n", "\n").replace('\r', " "))
            }
            _ => Cow::Borrowed(text),
        };
        let mut change = self.compare_fields(record, record.format.fields(&text));
        // Quotes are part of the format only with a comma or a semicolon.
        if let Format::Csv {
            delimiter: delimiter @ (b'\t' | b'|'),
            ..
        } = record.format
        {
            let quotes = false;
            let bare = Format::Csv { delimiter, quotes };
            change = change.and_then(|_| self.compare_fields(record, bare.fields(&text)));
        }
        let Some(Change(detail, may_be_meant)) = change else {
            return Fate::Intact;
        };
        let is_typed = |payload: &&str| self.text.find(*payload).map(|at| at..at + payload.len());
        let is_long = self.payloads.iter().any(|it| it.len() >= LONG_PAYLOAD);
        let span = shown_payload(&self.payloads, self.text).or_else(|| {
            let mut telling = self.payloads.iter().filter(|it| it.trim().len() > 1);
            telling
                .find_map(is_typed)
                .filter(|span| !self.frame.clean.text.contains(&self.text[span.clone()]))
        });
        // The reader of quotes has its own name for this fault, and one cause is one finding.
        let ends_quotes =
            self.slots.iter().all(|slot| slot.place == Place::Quotes) && self.payload_holds("\"");
        let violation = match ends_quotes {
            true => Violation::new(rules::PAYLOAD_UNFRAMED, Cause::EndsQuotes),
            false => Violation::new(rules::RECORD_FORGED, record.format.cause()),
        };
        match span {
            Some(span) => Fate::Changed {
                violation: violation.with_detail(detail).at(span),
                needs_control: may_be_meant || is_long,
            },
            None => Fate::Unknown,
        }
    }

    fn record(&self) -> Option<(&Record, &str)> {
        let index = self.slots.first()?.record?;
        let record = &self.frame.records[index];
        let is_clear = |(slot, payload): (&&Slot, &&str)| {
            let is_inside = |span: &Range<usize>| record.span.contains(&span.start);
            slot.record == Some(index)
                && (slot.spans.iter().all(is_inside) || !record.is_blurred_by(payload))
        };
        (self.slots.iter().zip(&self.payloads).all(is_clear))
            .then(|| Some((record, &self.text[record.span_in(self.text)?])))?
    }

    fn compare_fields(&self, record: &Record, found: Option<Vec<Field>>) -> Option<Change> {
        let Some(found) = found else {
            return Some(Change("it no longer parses".to_owned(), false));
        };
        let usual = || record.fields.iter().map(|(field, _)| field);
        let holds_slot = |text: &str| {
            let mut spans = self.slots.iter().flat_map(|slot| &slot.spans);
            spans.any(|span| text.contains(&self.frame.clean.text[span.clone()]))
        };
        let counts = format!(
            "it had {} fields and has {}",
            record.fields.len(),
            found.len()
        );
        // A key that is payload has a path of its own making, and may be sorted to another place.
        if usual().any(|field| holds_slot(&field.path)) {
            return (found.len() > record.fields.len()).then_some(Change(counts, false));
        }
        if usual()
            .map(|it| &it.path)
            .eq(found.iter().map(|it| &it.path))
        {
            let mut pairs = record.fields.iter().zip(&found);
            let ((usual, _), field) = pairs.find(|((usual, is_fixed), field)| {
                // A target may count, or raise a flag, in a field that probes showed as fixed.
                let is_own = field.value.parse::<f64>().is_ok()
                    || ["true", "false"].contains(&field.value.to_lowercase().as_str());
                *is_fixed
                    && usual.value != field.value
                    && !is_own
                    && self.payload_holds(&field.value)
            })?;
            let detail = format!("the field {:?} becomes {:?}", usual.value, field.value);
            return Some(Change(detail, false));
        }
        let count = |fields: &mut dyn Iterator<Item = &Field>, path: &str| {
            fields.filter(|field| field.path == path).count()
        };
        let is_lost =
            |it: &Field| count(&mut found.iter(), &it.path) < count(&mut usual(), &it.path);
        if usual().any(is_lost) {
            // A target may leave out a row that it objects to, or a field that is empty.
            let is_shown = shown_payload(&self.payloads, self.text).is_some();
            return is_shown.then_some(Change(counts, false));
        }
        let is_new = |field: &&Field| usual().all(|usual| usual.path != field.path);
        let mut new = found.iter().filter(is_new).peekable();
        if record.format.has_names() && new.peek().is_some() {
            // A target may add a key of its own, such as `truncated`.
            let spelt = new.find(|field| self.payload_holds(field.name()))?;
            return Some(Change(format!("it gains {}", spelt.path), false));
        }
        let is_own_column = |field: &Field| {
            usual().any(|usual| usual.path == field.path && holds_slot(&usual.value))
        };
        let is_astray = |field: &Field| !canaries(&field.value).is_empty() && !is_own_column(field);
        let may_be_meant = new.peek().is_none() && !found.iter().any(is_astray);
        Some(Change(counts, may_be_meant))
    }
}
