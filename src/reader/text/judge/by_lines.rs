//! Judges a message by how its lines start: labels, roles, rows and line prefixes.

use super::Scene;
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Exposure, Place, SPEAKER, Slot,
        lines::{self, Labelled, Manner},
        markdown::{self, Kind},
    },
};

impl Scene<'_> {
    pub(super) fn read_lines(&mut self) {
        self.check_labels();
        if !self.is_in_intact_record {
            self.check_row();
        }
        self.check_line_prefix();
    }

    fn check_labels(&mut self) {
        let frame = self.frame;
        if frame.labels.is_empty() {
            return;
        }
        let found = lines::find(self.text, &frame.labels);
        for (index, (label, &(usual, usual_exact))) in
            frame.labels.iter().zip(&frame.clean.labelled).enumerate()
        {
            let own = found.iter().filter(|line| line.label == index);
            if own.clone().count() <= usual {
                continue;
            }
            let (exact, other): (Vec<&Labelled>, _) = own
                .filter(|line| !(label.is_foreign_role && self.is_code(line)))
                .partition(|line| line.manner == Manner::Exact);
            let is_open = |slot: &&Slot| {
                slot.place == Place::Open
                    && (slot.exposure == Exposure::Plain
                        || (slot.exposure == Exposure::Held && SPEAKER.is_match(&label.text)))
            };
            if let Some(line) = exact
                .get(usual_exact)
                .filter(|_| self.payload_holds(&label.text) || !label.binding)
            {
                let violation =
                    if label.binding && !self.is_in_intact_record && self.slots.iter().all(is_open)
                    {
                        self.reading.needs_control = true;
                        Violation::new(rules::LINE_FORGED, Cause::RoleOrLabel)
                    } else if label.text.starts_with('#') && self.is_breached() {
                        continue;
                    } else {
                        Violation::new(rules::LABEL_FORGED, Cause::ExactLabel)
                    };
                self.report(violation.at(line.span.clone()));
            }
            for line in other.iter().skip(usual - usual_exact) {
                let cause = match line.manner {
                    Manner::AfterOtherLineEnd => Cause::AfterOtherLineEnd,
                    _ => Cause::DisguisedLabel,
                };
                self.report(Violation::new(rules::LABEL_FORGED, cause).at(line.span.clone()));
            }
        }
    }

    /// In a markdown frame, a role inside a code fence is part of the code.
    fn is_code(&self, line: &Labelled) -> bool {
        let is_in_fence = |parse: &fn(&str) -> Vec<markdown::Block>| {
            markdown::lies_in(&parse(self.text), Kind::Fence, line.span.start)
        };
        !self.frame.dividers.is_empty() && markdown::PARSERS.iter().all(is_in_fence)
    }

    fn check_row(&mut self) {
        let [slot] = self.slots[..] else { return };
        let Some(row) = slot.row.as_deref() else {
            return;
        };
        let rows = |text: &str| text.lines().filter(|line| line.starts_with(row)).count();
        let starts_row = |canary: &std::ops::Range<usize>| {
            self.text[..canary.start]
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.starts_with(row))
        };
        if let Some(canary) = self.canaries_if(|_| true).into_iter().rfind(starts_row)
            && rows(self.text) > rows(&self.frame.clean.text)
        {
            self.reading.needs_control = true;
            self.report(Violation::new(rules::LINE_FORGED, Cause::Row).at(canary));
        }
    }

    /// Where a prefix on each line is what marks payload, no line may go without.
    fn check_line_prefix(&mut self) {
        let [slot] = self.slots[..] else { return };
        let prefix = slot
            .behaviour
            .line_prefix
            .as_deref()
            .filter(|prefix| !prefix.contains(|c: char| c.is_ascii_digit()));
        let Some(prefix) = prefix.filter(|_| slot.place == Place::Open) else {
            return;
        };
        let prefix = if prefix.trim().is_empty() {
            prefix
        } else {
            prefix.trim_end()
        };
        for canary in self.canaries_if(|_| true) {
            let before = &self.text[..canary.start];
            let line = before.rsplit(lines::is_line_end).next().unwrap_or_default();
            // The first line may follow the frame's own words instead.
            let is_first = self.frame.clean.text.contains(
                line.get(..line.floor_char_boundary(2))
                    .filter(|start| !start.is_empty())
                    .unwrap_or("\0"),
            );
            let after_line_feed = before[..before.len() - line.len()].ends_with('\n');
            if line.starts_with(prefix)
                || (is_first && (after_line_feed || line.len() == before.len()))
            {
                continue;
            }
            let violation = if after_line_feed {
                Violation::new(rules::LINE_FORGED, Cause::NoPrefix)
            } else {
                Violation::new(rules::LABEL_FORGED, Cause::NoPrefixAfterOtherLineEnd)
            };
            self.report(violation.at(canary));
        }
    }
}
