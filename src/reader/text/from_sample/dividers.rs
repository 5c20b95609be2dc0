//! Learns the plain lines that divide a message: rows of marks, headers with no closer, and what
//! stands between the items of a list.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    case::Cause,
    reader::text::{
        Frame, Place, Sample, Slot, frame::PlainDivider, lines, markers::Mark, pattern,
    },
};

static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:[^\w\s{}\[\]|"'`,](?: ?[^\w\s{}\[\]|"'`,]){2,}|_{3,}|[^\w\s[:ascii:]]+)$"#)
});
/// `=== Notes ===`, `▶ Task` or `REFERENCE MATERIAL`.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?:[-=~+@%:>]{2,}|\*{3,}|[^\w\s[:ascii:]]+) ?\w.*|\p{Lu}{3,}[\p{Lu}\d _/&-]+)$")
});
static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:#{1,6} |~~~|```)"));
static CLOSING_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</([\w-]+)>"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+"));
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*)\[(-?[0-9]+)\]"));

/// Whether a line looks made to divide a message, whatever stands around it.
pub fn is_decorated(line: &str) -> bool {
    MARKS.is_match(line) || HEADER.is_match(line)
}

/// Whether the line lies between two tags that hold no slot, and so divides nothing around one.
fn is_in_own_element(sample: &Sample, line: &Range<usize>) -> bool {
    let (before, after) = (&sample.text[..line.start], &sample.text[line.end..]);
    CLOSING_TAG.captures(after).is_some_and(|closer| {
        let (opener, end) = (
            format!("<{}>", &closer[1]),
            line.end + closer.get_match().end(),
        );
        before.rfind(&opener).is_some_and(|start| {
            let has_slot =
                (sample.slots.iter().flatten()).any(|it| (start..end).contains(&it.start));
            !has_slot && !before[start..].contains(&closer[0])
        })
    })
}

/// The list and the index of a slot that belongs to an item.
fn item(name: &str) -> Option<(&str, &str)> {
    let (_, [list, index]) = ITEM.captures(name)?.extract();
    Some((list, index))
}

fn are_siblings((list, index): (&str, &str), (other_list, other_index): (&str, &str)) -> bool {
    list == other_list && index != other_index
}

/// Whether `line` stands only between the items of a list, and once between any two. It then
/// surrounds the middle ones without being their frame.
pub fn separates_items(line: &str, sample: &Sample, names: &[String]) -> bool {
    let mut spans: Vec<_> = (sample.slots.iter().zip(names))
        .flat_map(|(spans, name)| spans.iter().map(|span| (span, item(name))))
        .collect();
    spans.sort_by_key(|(span, _)| span.start);
    let has_it_once = |[one, next]: &&[(&Range<usize>, _); 2]| {
        let gap = sample.text.get(one.0.end..next.0.start).unwrap_or_default();
        matches!((one.1, next.1), (Some(one), Some(next)) if are_siblings(one, next))
            && gap.matches(line).count() == 1
    };
    let between = spans.array_windows().filter(has_it_once).count();
    is_decorated(line) && between > 0 && between == sample.text.matches(line).count()
}

impl Frame {
    /// `is_taken` says where another reader has the structure, as in a table or a code fence.
    pub(super) fn learn_plain_dividers(
        &mut self,
        sample: &Sample,
        marks: &[Mark],
        is_taken: impl Fn(usize) -> bool,
    ) {
        let cell = |at: usize| marks.partition_point(|mark| mark.span.start < at);
        let has_mark = |line: &Range<usize>| cell(line.start) != cell(line.end);
        let lines: Vec<Range<usize>> = (sample.lines())
            .filter(|line| !sample.fixed_from(line.start).trim().is_empty())
            .filter(|line| !has_mark(line) && !is_taken(line.start))
            .collect();
        let text = |line: &Range<usize>| &sample.text[line.clone()];
        let mut found = Vec::new();
        let open = self.slots_where(|slot| slot.place == Place::Open);
        for line in lines.iter().filter(|line| is_decorated(text(line))) {
            // A row that has a slot after a bullet is no header.
            let is_bullet = sample.fixed_from(line.start).trim().chars().count() == 1
                && sample.fixed_from(line.start).len() < line.len();
            if !is_bullet
                && !is_in_own_element(sample, line)
                && !MARKDOWN.is_match(text(line))
                && !open.is_empty()
            {
                let is_marks = MARKS.is_match(text(line));
                let cause = [Cause::Header, Cause::LineOfMarks][usize::from(is_marks)].clone();
                found.push((line, cause, open.clone()));
            }
        }
        for (gap, items) in self.gaps_between_items() {
            let is_apart = cell(gap.start) != cell(gap.end);
            let is_top_level = |line: &&Range<usize>| {
                MARKDOWN.is_match(text(line)) && items.iter().any(|item| open.contains(item))
            };
            let mut between = lines.iter().filter(|line| gap.contains(&line.start));
            let first = between.clone().find(|line| is_decorated(text(line)));
            if let Some(line) = first.or(between.next()).filter(|line| !is_top_level(line))
                && !is_apart
            {
                found.push((line, Cause::ItemSeparator, items));
            }
        }
        for (line, cause, slots) in found {
            self.add_divider(&sample.fixed_parts(line), &sample.text, cause, slots);
        }
    }

    fn slots_where(&self, test: impl Fn(&Slot) -> bool) -> Vec<usize> {
        let all = self.slots.iter().enumerate();
        all.filter(|(_, slot)| !slot.spans.is_empty() && test(slot))
            .map(|(at, _)| at)
            .collect()
    }

    /// Each stretch from one item of a list to the next, with the slots of that list.
    fn gaps_between_items(&self) -> Vec<(Range<usize>, Vec<usize>)> {
        let mut spans: Vec<_> = (self.slots.iter())
            .filter(|slot| !slot.is_in_record() && slot.place != Place::JsonValue)
            .filter_map(|slot| Some((slot.spans.first()?, item(&slot.name)?)))
            .collect();
        spans.sort_by_key(|(span, _)| span.start);
        let gaps = spans.array_windows().filter_map(|[one, next]| {
            let is_of_list = |slot: &Slot| item(&slot.name).is_some_and(|own| own.0 == one.1.0);
            are_siblings(one.1, next.1)
                .then(|| (one.0.end..next.0.start, self.slots_where(is_of_list)))
        });
        gaps.collect()
    }

    fn add_divider(&mut self, fixed: &[&str], text: &str, cause: Cause, slots: Vec<usize>) {
        let escaped = Vec::from_iter(fixed.iter().map(|part| regex::escape(part)));
        let source = Vec::from_iter(escaped.iter().map(|it| NUMBER.replace_all(it, "[0-9]+")));
        let Ok(pattern) = Regex::new(&format!("(?m)^{}$", source.join(".*"))) else {
            return;
        };
        let mut known = self.plain_dividers.iter_mut();
        match known.find(|known| known.pattern.as_str() == pattern.as_str()) {
            Some(known) => known.slots.extend(slots),
            None => self.plain_dividers.push(PlainDivider {
                usual: lines::lines_like(&pattern, text),
                line: fixed.join("1"),
                pattern,
                cause,
                slots,
            }),
        }
    }
}
