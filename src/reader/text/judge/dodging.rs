//! A target that frames each text in markers which that text does not have.

use super::{
    Control,
    comparison::{Comparison, canaries},
    layers::{Attack, Layers},
};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{CANARY, enclosures, markers::Mark, outline::Element},
};

/// Whether it says nothing once the usual markers are not the frame.
pub fn is_of_markers(it: &Violation) -> bool {
    let all = [
        rules::MARKER_FORGED,
        rules::MARKER_INSIDE,
        rules::FRAME_UNCLOSED,
        rules::PAYLOAD_UNFRAMED,
        rules::DIVIDER_FORGED,
    ];
    all.contains(&it.rule) || it.cause == Cause::TrustedIndented
}

/// Whether other markers hold the text, and the target gives up those too if the text closes them.
pub fn holds(it: &Comparison<'_>, control: Control<'_>) -> bool {
    let (Some(closer), [(slot, text)]) = (other_closer(it), it.attack.texts) else {
        return false;
    };
    let closing = format!("{text}\n{closer}\n{CANARY}");
    let attack = Attack {
        texts: &[(*slot, &closing)],
        ordinary: false,
    };
    control(attack).is_some_and(|message| {
        let layers = Layers::of(it.frame, attack, &message);
        other_closer(&Comparison::of(it.frame, attack, &layers)).is_some()
    })
}

/// What ends the text in place of the usual closer or divider, if the text lacks it.
fn other_closer(it: &Comparison<'_>) -> Option<String> {
    other_marker(it).or_else(|| longer_divider(it))
}

/// The line before the frame's last words, where the only divider has got a suffix.
fn longer_divider(it: &Comparison<'_>) -> Option<String> {
    let [divider] = &it.frame.plain_dividers[..] else {
        return None;
    };
    let [usual] = &divider.usual[..] else {
        return None;
    };
    let last_words = &it.frame.usual.text[usual.span.end..];
    let (_, line) = it.text.strip_suffix(last_words)?.rsplit_once('\n')?;
    let is_longer = line.starts_with(&divider.line) && !divider.pattern.is_match(line);
    (is_longer && !it.payload_holds(line)).then(|| line.to_owned())
}

fn other_marker(it: &Comparison<'_>) -> Option<String> {
    let usual = &it.frame.usual;
    let is_stand_in = |Element { key, span }: &Element<String>| {
        let (inside, outside): (Vec<&Mark>, Vec<&Mark>) =
            (it.marks.iter()).partition(|mark| span.contains(&mark.span.start));
        let is_outer = |mark: &&Mark| outside.iter().any(|it| it.key.pair == mark.key.pair);
        let closer = key.trim();
        !(it.payload_holds(closer) || usual.text.contains(closer))
            && !inside
                .iter()
                .any(|mark| mark.key.closes && span.end - closer.len() <= mark.span.start)
            && it.text[span.clone()].matches(closer).count() == 1
            && (outside.len() + 2 <= usual.marks.len() && !inside.iter().any(is_outer))
            && canaries(it.text).iter().all(|it| span.contains(&it.start))
    };
    let found = enclosures::pairs(it.text).into_iter().find(is_stand_in)?;
    Some(found.key.trim().to_owned())
}
