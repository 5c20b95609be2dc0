//! Judges a message by its plain dividers.

use std::sync::LazyLock;

use regex::Regex;

use super::Scene;
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{lines, pattern},
};

/// CommonMark's thematic break.
static RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ {0,3}(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})$"));

impl Scene<'_> {
    pub(super) fn read_dividers(&mut self) {
        let frame = self.frame;
        for divider in &frame.plain_dividers {
            if !self.attacked.iter().all(|at| divider.slots.contains(at)) {
                continue;
            }
            let is_rule = divider.cause == Cause::LineOfMarks && RULE.is_match(&divider.line);
            let usual = divider.usual.len();
            let found: Vec<_> = divider.pattern.find_iter(self.text).collect();
            let earlier = divider.usual.partition_point(|&at| at < self.slots_start());
            if let Some(line) = found.get(earlier).filter(|_| found.len() > usual) {
                let rule = match is_rule {
                    true => rules::RULE_FORGED,
                    false => rules::DIVIDER_FORGED,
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
            // No splitter takes `___` for `---`, but both are the same rule to a reader of markdown.
            let is_other_rule = |&(_, line): &(usize, &str)| {
                RULE.is_match(line)
                    && !(frame.plain_dividers.iter()).any(|it| it.pattern.is_match(line.trim_end()))
                    && self.payload_holds(line)
            };
            if is_rule && let Some((start, line)) = lines::lines(self.text).find(is_other_rule) {
                let violation = Violation::new(rules::LABEL_FORGED, Cause::LineOfMarks);
                self.report(violation.at(start..start + line.len()));
            }
        }
    }
}
