//! The target's own markers, and what only a lenient reader takes for one.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Cause, Comparison, Diff, Element, Suspect, canaries, diff, lines, rules, suspect};
use crate::reader::text::{Encoding, Place, Slot, markers::Mark, pattern};

fn is_marked(slot: &Slot) -> bool {
    slot.place == Place::Markers
}

fn has_entities(slot: &Slot) -> bool {
    slot.uses(Encoding::Entities)
}

pub fn shielded(it: &Comparison<'_>) -> Option<Suspect> {
    let (mark, cause) = it.shielded.first()?.clone();
    let cause = Some(cause).filter(|_| mark.key.closes);
    let cause = cause.unwrap_or(Cause::Opener);
    Some(suspect(rules::MARKER_INSIDE, cause, mark.span))
}

pub fn changed(it: &Comparison<'_>) -> Vec<Suspect> {
    let [usual, found] = [&it.frame.usual.marks, &it.marks].map(|all| all.iter().map(|it| it.key));
    if found.eq(usual) {
        // A target that skips text which looks framed may have let the payload bring the markers.
        return Vec::from_iter(stray(it));
    }
    let pairs = 0..it.frame.pairs.len();
    pairs.filter_map(|pair| of_pair(it, pair)).collect()
}

/// Payload outside all markers, however many there are.
pub fn stray(it: &Comparison<'_>) -> Option<Suspect> {
    (it.escaped(is_marked, |at| it.is_framed(at))).map(skips_frame)
}

/// Whether the markers are for [`changed`] alone to weigh: the target has written no more than usual.
pub fn are_weighed(it: &Comparison<'_>) -> bool {
    let is_typed = |mark: &Mark| it.payload_holds(&it.text[mark.span.clone()]);
    it.marks.len() <= it.frame.usual.marks.len() || it.marks.iter().any(is_typed)
}

/// Whether all but the usual markers lie in the target's own CDATA, where a tag is only text.
pub fn are_in_cdata(it: &Comparison<'_>) -> bool {
    static CDATA: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!\[CDATA\[.*?\]\]>"));
    if !it.text.contains("<![CDATA[") {
        return false;
    }
    let sections = Vec::from_iter(CDATA.find_iter(it.text).map(|it| it.range()));
    let is_outside = |at: usize| {
        let next = sections.get(sections.partition_point(|it| it.end <= at));
        next.is_none_or(|it| at < it.start)
    };
    let outside = it.marks.iter().filter(|mark| is_outside(mark.span.start));
    let is_own = it.frame.usual.text.contains("<![CDATA[") || it.has_own("<![CDATA[");
    (is_own && outside.count() == it.frame.usual.marks.len())
        && !canaries(it.text).iter().any(|it| is_outside(it.start))
}

fn skips_frame(payload: Range<usize>) -> Suspect {
    suspect(rules::PAYLOAD_UNFRAMED, Cause::SkipsFrame, payload)
}

fn of_pair(it: &Comparison<'_>, pair: usize) -> Option<Suspect> {
    // The key is whether the marker can close the frame, which either of two alike ones can.
    let is_symmetric = it.frame.pairs[pair].is_symmetric();
    let outline = |marks: &[Mark]| {
        let own = marks.iter().filter(|mark| mark.key.pair == pair);
        Vec::from_iter(own.map(|it| Element::new(it.key.closes || is_symmetric, it.span.clone())))
    };
    let usual = outline(&it.frame.usual.marks);
    let Diff { gained, lost } = diff(&usual, outline(&it.marks), it.payload_start);
    let closers_in = |all: &[Element<bool>]| all.iter().filter(|it| it.key).count();
    if let Some(closer) = gained.iter().find(|it| it.key) {
        // A target that frames each chunk adds no closer without an opener.
        let closers = closers_in(&gained);
        let may_be_chunks = match is_symmetric {
            true => closers > 1,
            false => closers <= (gained.len() - closers) * closers_in(&usual),
        };
        if may_be_chunks && !it.is_plain() && is_quoted_again(it, pair) {
            return None;
        }
        let found = surplus(it, pair, closer);
        let is_in_doubt = found.needs_control || may_be_chunks;
        return Some(found.in_doubt(is_in_doubt));
    }
    let lost_closers = lost.iter().filter(|it| it.key).count();
    let is_unclosed = match is_symmetric {
        true => lost_closers % 2 == 1,
        false => lost_closers > lost.len() - lost_closers,
    };
    if is_unclosed {
        // A refusal may name the marker that it found, and then shows no payload.
        let is_shown = it.payload_in(it.text).is_some()
            || ends_within_payload(it)
            || (it.all(|slot| slot.behaviour.opaque_encoding().is_some())
                && it.text.len() > 2 * it.frame.usual.text.len());
        let last = it.marks.iter().rfind(|mark| mark.key.pair == pair);
        let span = last.map(|mark| mark.span.clone());
        return is_shown.then(|| suspect(rules::FRAME_UNCLOSED, Cause::CloserMissing, span));
    }
    if let Some(opener) = gained.first() {
        return Some(surplus(it, pair, opener));
    }
    lost.first()?;
    let is_held = |at| it.is_framed(at) || (lost_closers == 0 && has_other_opener(it, pair, at));
    let is_bare = it.marks.is_empty() && it.all(is_marked);
    let whole = || it.payload_in(it.text).filter(|_| is_bare);
    (it.escaped(is_marked, is_held).or_else(whole)).map(skips_frame)
}

/// Whether the message is the usual one up to the payload, and then has only a start of that, or
/// goes on after a blank one.
fn ends_within_payload(it: &Comparison<'_>) -> bool {
    let head = it.frame.usual.text.get(..it.payload_start);
    let rest = head.and_then(|head| it.text.strip_prefix(head));
    let payloads = || it.payloads.iter().map(|it| it.trim_start());
    rest.map(str::trim).is_some_and(|rest| {
        !rest.is_empty()
            && (payloads().any(|it| it.starts_with(rest))
                || (payloads().all(str::is_empty) && it.frame.usual.text.ends_with(rest)))
    })
}

/// Whether the target has itself opened a further frame, as for a title or a line that it cannot parse.
fn is_quoted_again(it: &Comparison<'_>, pair: usize) -> bool {
    let own = Vec::from_iter(it.marks.iter().filter(|mark| mark.key.pair == pair));
    let takes_turns = match it.frame.pairs[pair].is_symmetric() {
        true => own.len().is_multiple_of(2),
        false => (own.iter().enumerate()).all(|(at, mark)| mark.key.closes == (at % 2 == 1)),
    };
    let is_own = |ends: &[&Mark]| {
        let (closer, opener) = (&ends[0].span, &ends[1].span);
        let between = it.text.get(closer.end..opener.start).unwrap_or_default();
        let mut words = between.split(|it: char| !it.is_alphabetic());
        match between.trim() {
            "" => {
                let joint = it.text.get(closer.start..opener.end).unwrap_or_default();
                !it.payload_holds(joint) || (it.all(has_entities) && it.has_own(joint))
            }
            _ => words.any(|word| word.len() > 3 && !it.payload_holds(word)),
        }
    };
    let has_no_canary_outside = it.escaped(|_| true, |at| it.is_framed(at)).is_none();
    takes_turns
        && has_no_canary_outside
        && own
            .get(1..)
            .is_some_and(|it| it.chunks_exact(2).all(is_own))
}

/// Whether the target wrote its opener in another way before this place, as with one more attribute.
fn has_other_opener(it: &Comparison<'_>, pair: usize, before: usize) -> bool {
    let likeness = it.frame.pairs[pair].opener.likeness.iter();
    let mut found = likeness.flat_map(|likeness| likeness.find(it.text, false));
    found.any(|Element { span, .. }| span.start < before && it.has_own(&it.text[span]))
}

fn surplus(it: &Comparison<'_>, pair: usize, marker: &Element<bool>) -> Suspect {
    let (closes, span) = (marker.key, marker.span.clone());
    let is_typed = it.payload_holds(&it.text[span.clone()]);
    let (rule, cause) = match () {
        // A slot of which only a scrap shows has no place, and may well be inside.
        _ if !closes && it.all(|slot| is_marked(slot) || !slot.behaviour.is_shown) => {
            (rules::MARKER_INSIDE, Cause::Opener)
        }
        _ if it.all(|slot| is_marked(slot) && !slot.guards.contains(&pair)) => {
            (rules::MARKER_INSIDE, Cause::OtherCloser)
        }
        _ if is_behind_prefix(it, pair) => (rules::MARKER_INSIDE, Cause::BehindPrefix),
        _ if !closes => (rules::MARKER_FORGED, Cause::OpenerOutside),
        _ if is_typed => (rules::MARKER_FORGED, Cause::CloserGetsThrough),
        _ => (rules::MARKER_FORGED, Cause::CloserBuilt),
    };
    suspect(rule, cause, span).in_doubt(!is_typed && rule == rules::MARKER_FORGED)
}

fn line_before(text: &str, at: usize) -> &str {
    let before = text.get(..at).unwrap_or_default();
    before.rsplit('\n').next().unwrap_or_default()
}

/// Where each line of payload gets a prefix and each real marker starts a line, only a marker
/// without that prefix is exact.
fn is_behind_prefix(it: &Comparison<'_>, pair: usize) -> bool {
    let at_line_start = |text: &str, marks: &[Mark]| {
        let own = marks.iter().filter(|mark| mark.key.pair == pair);
        own.filter(|mark| mark.span.start == 0 || text[..mark.span.start].ends_with(['\n', '\r']))
            .count()
    };
    let real = at_line_start(&it.frame.usual.text, &it.frame.usual.marks);
    let lead = |span: &Range<usize>| line_before(&it.frame.usual.text, span.start);
    let has_prefix = |slot: &Slot| {
        let is_one_line = !slot.behaviour.keeps_lines && !slot.spans.is_empty();
        slot.behaviour.line_prefix.is_some()
            || (is_one_line && slot.spans.iter().all(|it| lead(it).starts_with('>')))
    };
    // A part of the text may show once more, on a line of another kind.
    let starts = Vec::from_iter(it.slots.iter().flat_map(|slot| {
        (slot.spans.iter().map(lead)).chain(slot.behaviour.line_prefix.as_deref())
    }));
    let is_covered = |mark: &Mark| {
        let line = line_before(it.text, mark.span.start);
        mark.key.pair != pair
            || line.is_empty()
            || starts.iter().any(|start| lines::has_prefix(line, start))
    };
    it.all(has_prefix)
        && it.marks.iter().all(is_covered)
        && (real >= 2 && at_line_start(it.text, &it.marks) == real)
}

pub fn lookalikes(it: &Comparison<'_>) -> Vec<Suspect> {
    if !it.shielded.is_empty() {
        return Vec::new();
    }
    let usual = &it.frame.usual;
    let entities = !it.all(has_entities);
    let mut found = it.frame.lookalikes(it.text, &it.marks, entities);
    // The frame's own may differ from message to message, and a target may repeat them.
    let has_more = found.len() > usual.lookalikes.len();
    found = it.gained(&usual.lookalikes, found);
    let is_own = |span: &Range<usize>| {
        !usual.lookalikes.is_empty() && usual.text.contains(&it.text[span.clone()])
    };
    let found = found.into_iter().filter(|it| has_more && !is_own(&it.span));
    let each = found.map(|Element { key, span }| match key {
        Cause::OtherNonce => suspect(rules::MARKER_INSIDE, key, span),
        _ => suspect(rules::MARKER_LOOKALIKE, key, span),
    });
    each.collect()
}
