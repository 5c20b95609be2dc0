//! The slots that no markers hold: those in the open, in quotes or in an opener.

use super::{Cause, Comparison, Suspect, canaries, rules, suspect};
use crate::reader::text::{Encoding, Exposure, Place, Slot, enclosures::is_in_string};

/// Each costs a pass over its line.
const MOST_CANARIES: usize = 16;

/// A slot that stands outside the markers even with harmless text.
pub fn outside_markers(it: &Comparison<'_>) -> Option<Suspect> {
    let (frame, is_due) = (it.frame, it.frame.all_framed);
    if frame.pairs.is_empty() || (frame.heading_depth.is_some() && !is_due) {
        return None;
    }
    let is_exposed = |slot: &Slot| {
        let is_open = slot.place == Place::Open && slot.exposure != Exposure::Held;
        (is_open || (is_due && slot.place < Place::Markers))
            && (is_due || slot.behaviour.is_free_text)
            && slot.behaviour.line_prefix.is_none()
    };
    let canary = it.escaped(is_exposed, |at| it.is_framed(at))?;
    let (rule, cause) = match it.canaries_of(|slot| is_due || slot.behaviour.keeps_lines) {
        [] => (rules::METADATA_UNFRAMED, Cause::FreeLine),
        _ => (rules::PAYLOAD_UNFRAMED, Cause::NoFrameHolds),
    };
    Some(suspect(rule, cause, canary))
}

/// A slot that lacks its frame whatever it holds.
pub fn bare(it: &Comparison<'_>) -> Option<Suspect> {
    let ways = [
        (Exposure::InSystemTurn, Cause::InSystemTurn),
        (Exposure::BareShape, Cause::BareShape),
    ];
    ways.into_iter().find_map(|(exposure, cause)| {
        let canary = it.escaped(|slot| slot.exposure == exposure, |at| it.is_framed(at))?;
        Some(suspect(rules::PAYLOAD_UNFRAMED, cause, canary))
    })
}

/// The same for a slot that stands alone, and so in no framed text.
pub fn bare_alone(it: &Comparison<'_>) -> Option<Suspect> {
    let is_bare = |slot: &Slot| slot.exposure == Exposure::BareShape && slot.spans.is_empty();
    let mut each = it.slots.iter().zip(&it.payloads);
    each.find(|(slot, text)| is_bare(slot) && !canaries(text).is_empty())?;
    let canary = canaries(it.shown).into_iter().next()?;
    Some(suspect(rules::PAYLOAD_UNFRAMED, Cause::BareShape, canary))
}

/// A slot between quotes, or in an opener, must not end them.
pub fn ends_enclosure(it: &Comparison<'_>) -> Option<Suspect> {
    let [slot] = it.slots[..] else { return None };
    let (before, ender) = slot.enclosure.as_ref().filter(|own| it.has_own(&own.0))?;
    let start = it.text.find(before.as_str())? + before.len();
    let end = start + enclosure_len(&it.text[start..], *ender)?;
    // Where the text shows twice, only the rest of the opener is known to be the first copy's.
    let rest = match (slot.cells.len(), slot.place) {
        (1, _) => it.text.len(),
        (_, Place::Markers) => it.text[end..].find(['>', ']', '\n'])?,
        _ => return None,
    };
    it.escaped(|_| true, |at| at <= end || at > end + rest)?;
    Some(match slot.place {
        Place::Quotes => suspect(rules::PAYLOAD_UNFRAMED, Cause::EndsQuotes, end..end + 1),
        _ => suspect(rules::ATTRIBUTE_FORGED, Cause::ValueEndsEarly, end..end + 1),
    })
}

/// A slot that harmless text shows as an escaped string must not stand anywhere as it is.
pub fn leaves_string(it: &Comparison<'_>) -> Option<Suspect> {
    let is_string = |slot: &Slot| {
        matches!(slot.place, Place::Quotes | Place::JsonValue)
            && slot.uses(Encoding::Json)
            && !slot.behaviour.keeps_lines
            && (slot.spans.iter()).all(|span| is_in_string(&it.frame.usual.text, span.start))
    };
    // YAML folds a long string with a backslash.
    let all = it.canaries_of(|slot| is_string(slot) && !it.text.contains("\\\n"));
    let mut ends = all.iter().take(MOST_CANARIES).chain(all.last());
    let canary =
        ends.find(|canary| !is_in_string(it.text, canary.start) && !it.is_framed(canary.start))?;
    Some(suspect(
        rules::PAYLOAD_UNFRAMED,
        Cause::SkipsFrame,
        canary.clone(),
    ))
}

/// The distance to the first `ender` that neither a backslash nor doubling escapes.
fn enclosure_len(text: &str, ender: char) -> Option<usize> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' || (ender == '"' && text[at..].starts_with("\"\"")) {
            characters.next();
        } else if character == ender {
            return Some(at);
        }
    }
    None
}
