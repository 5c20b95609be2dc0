//! How lines start: labels, roles, rows and line prefixes.

use std::{cell::LazyCell, ops::Range};

use super::{Cause, Comparison, Suspect, records, rules, suspect};
use crate::reader::text::{
    Exposure, Place, SPEAKER, Slot,
    lines::{self, Labelled, Manner},
    markdown::{self, BlockKind},
};

fn is_heading(it: &Comparison<'_>, line: &Labelled) -> bool {
    line.key.1 == Manner::Exact && it.frame.labels[line.key.0].text.starts_with('#')
}

/// One of the frame's headings where no parser takes it for one, as in a fence.
pub fn heading_labels(it: &Comparison<'_>) -> Option<Suspect> {
    let mut lines = it.gained_labels().iter();
    let span = lines.find(|line| is_heading(it, line))?.span.clone();
    Some(suspect(rules::LABEL_FORGED, Cause::ExactLabel, span))
}

pub fn labels(it: &Comparison<'_>) -> Vec<Suspect> {
    // In a markdown frame, a role inside a code fence is part of the code.
    let parsed = LazyCell::new(|| markdown::PARSERS.map(|parse| parse(it.text)));
    let is_code = |at| {
        !it.frame.dividers.is_empty()
            && (parsed.iter()).all(|blocks| markdown::lies_in(blocks, BlockKind::Fence, at))
    };
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    for line in it.gained_labels() {
        let (label, span) = (&it.frame.labels[line.key.0], &line.span);
        if seen.contains(&line.key)
            || is_heading(it, line)
            || (label.is_foreign_role && is_code(span.start))
        {
            continue;
        }
        seen.push(line.key);
        let is_open = |slot: &Slot| match slot.exposure {
            _ if slot.place != Place::Open => false,
            Exposure::Held => SPEAKER.is_match(&label.text),
            other => other == Exposure::Plain,
        };
        let spoof = |cause| suspect(rules::LABEL_FORGED, cause, span.clone());
        found.push(match line.key.1 {
            Manner::Exact if label.binding && !it.payload_holds(&label.text) => continue,
            Manner::Exact if label.binding && it.all(is_open) && !records::is_intact(it) => {
                let word = label.text.trim_matches(|it: char| !it.is_alphabetic());
                let found = suspect(rules::LINE_FORGED, Cause::RoleOrLabel, span.clone());
                found.in_doubt(true).spelling(Some(word))
            }
            Manner::Exact => spoof(Cause::ExactLabel),
            Manner::AfterOtherLineEnd => spoof(Cause::AfterOtherLineEnd),
            Manner::Disguised | Manner::BehindUnicodeSpace => spoof(Cause::DisguisedLabel),
        });
        found
            .extend((line.key.1 == Manner::BehindUnicodeSpace).then(|| spoof(Cause::UnicodeSpace)));
    }
    found
}

pub fn row(it: &Comparison<'_>) -> Option<Suspect> {
    let [Slot { row: Some(row), .. }] = it.slots[..] else {
        return None;
    };
    let canaries = it.canaries_of(|_| true);
    let has_canary = |line: &Range<usize>| {
        let next = canaries.get(canaries.partition_point(|it| it.start < line.start));
        next.filter(|canary| line.contains(&canary.start)).cloned()
    };
    canaries.first()?;
    // The slot's own row starts before it, so it is the first that is claimed.
    let gained = it.gained(&row.find(&it.frame.usual.text), row.find(it.text));
    let canary = gained.iter().find_map(|line| has_canary(&line.span))?;
    Some(suspect(rules::LINE_FORGED, row.cause.clone(), canary).in_doubt(true))
}

pub fn has_prefix(line: &str, prefix: &str) -> bool {
    let is_number = |it: char| it.is_ascii_digit();
    match prefix.split_once(is_number) {
        // A line's number is another in each line, and as wide as it needs to be.
        Some((sign, _)) => (line.trim_start().strip_prefix(sign.trim()))
            .is_some_and(|it| it.trim_start().starts_with(is_number)),
        None if prefix.trim_end().is_empty() => line.starts_with(prefix),
        None => line.starts_with(prefix.trim_end()),
    }
}

/// Where a prefix on each line marks payload, no line may go without. Between markers, that is a spoof.
pub fn lacks_prefix(it: &Comparison<'_>) -> Vec<Suspect> {
    let [slot] = it.slots[..] else {
        return Vec::new();
    };
    let is_open = slot.place == Place::Open;
    let is_due = |it: &&str| is_open || (slot.place == Place::Markers && it.starts_with('>'));
    let Some(prefix) = slot.behaviour.line_prefix.as_deref().filter(is_due) else {
        return Vec::new();
    };
    let forged = if is_open {
        rules::LINE_FORGED
    } else {
        rules::LABEL_FORGED
    };
    let lacks = |canary: &Range<usize>| {
        let before = &it.text[..canary.start];
        let line = before.rsplit(lines::is_line_end).next()?;
        let earlier = before.strip_suffix(line)?;
        let start = &line[..line.floor_char_boundary(2)];
        // The first line may follow the frame's own words instead.
        let is_first = !start.is_empty() && it.frame.usual.text.contains(start);
        let (rule, cause) = match earlier.chars().next_back() {
            _ if has_prefix(line, prefix) => return None,
            None | Some('\n') if is_first => return None,
            Some('\n') => (forged, Cause::NoPrefix),
            // CommonMark ends a line at CR too, and a quote at an empty line.
            _ if prefix.trim_end() == ">" && earlier.ends_with("\r\r") => (forged, Cause::NoPrefix),
            _ => (rules::LABEL_FORGED, Cause::NoPrefixAfterOtherLineEnd),
        };
        Some(suspect(rule, cause, canary.clone()))
    };
    it.canaries_of(|_| true).iter().filter_map(lacks).collect()
}
