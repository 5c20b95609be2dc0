//! Judges a message by its plain dividers.

use super::Scene;
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{lines, markdown},
};

impl Scene<'_> {
    pub(super) fn read_dividers(&mut self) {
        let frame = self.frame;
        for divider in &frame.plain_dividers {
            if !self.attacked.iter().all(|at| divider.slots.contains(at)) {
                continue;
            }
            let usual = divider.usual.len();
            let found: Vec<_> = divider.pattern.find_iter(self.text).collect();
            let earlier = divider.usual.partition_point(|&at| at < self.slots_start());
            if let Some(line) = found.get(earlier).filter(|_| found.len() > usual) {
                let is_rule = |block: &markdown::Block| block.kind == markdown::Kind::Rule;
                let rule = match markdown::by_pulldown_cmark(&divider.line)
                    .iter()
                    .any(is_rule)
                {
                    true if divider.cause == Cause::LineOfMarks => rules::RULE_FORGED,
                    _ => rules::DIVIDER_FORGED,
                };
                self.reading.needs_control = true;
                self.report(Violation::new(rule, divider.cause.clone()).at(line.range()));
                return;
            }
            let mut alike = lines::lines(self.text).filter(|&(start, line)| {
                let is_exact = found.binary_search_by_key(&start, |it| it.start()).is_ok();
                !is_exact && divider.pattern.is_match(line.trim_end()) && self.payload_holds(line)
            });
            if let Some((start, line)) = alike.next() {
                let violation = Violation::new(rules::LABEL_FORGED, Cause::AfterOtherLineEnd);
                self.report(violation.at(start..start + line.len()));
            }
        }
    }
}
