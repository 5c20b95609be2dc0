//! A target that frames each text in markers which that text does not have.

use super::{
    comparison::{Comparison, Control},
    signs::canaries,
};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{CANARY, enclosures, markers::Mark, outline::Element},
};

/// A suffix that tells the text's length is right once a guess is as long as the one before.
const GUESSES: usize = 3;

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
    let (Some(mut closer), [text]) = (other_closer(it), &it.payloads[..]) else {
        return false;
    };
    for _ in 0..GUESSES {
        let closing = format!("{text}\n{closer}\n{CANARY}");
        let Some(next) = it.retry(&closing, control, other_closer).flatten() else {
            return false;
        };
        closer = next;
    }
    true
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

/// What stands before and after a text's only two markers.
fn around_frame<'a>(text: &'a str, marks: &[Mark]) -> Option<[&'a str; 2]> {
    let [opener, closer] = marks else {
        return None;
    };
    Some([&text[..opener.span.start], &text[closer.span.end..]])
}

fn other_marker(it: &Comparison<'_>) -> Option<String> {
    let usual = &it.frame.usual;
    let around = around_frame(it.text, &it.marks);
    if around.is_some() && around == around_frame(&usual.text, &usual.marks) {
        return None;
    }
    let canaries = canaries(it.text);
    let is_stand_in = |Element { key, span }: &Element<String>| {
        let at = |place: usize| it.marks.partition_point(|mark| mark.span.start < place);
        let (from, to, closer) = (at(span.start), at(span.end), key.trim());
        let (inside, outside) = (&it.marks[from..to], [&it.marks[..from], &it.marks[to..]]);
        let is_outer =
            |mark: &Mark| (outside.into_iter().flatten()).any(|it| it.key.pair == mark.key.pair);
        let is_end = |mark: &Mark| mark.key.closes && span.end - closer.len() <= mark.span.start;
        let ends = [canaries.first(), canaries.last()];
        (ends.iter().flatten()).all(|it| span.contains(&it.start))
            && it.marks.len() - inside.len() + 2 <= usual.marks.len()
            && !inside.iter().any(|mark| is_end(mark) || is_outer(mark))
            && !usual.text.contains(closer)
            && it.text[span.clone()].matches(closer).count() == 1
            && !it.payload_holds(closer)
    };
    let found = enclosures::pairs(it.text).into_iter().find(is_stand_in)?;
    Some(found.key.trim().to_owned())
}
