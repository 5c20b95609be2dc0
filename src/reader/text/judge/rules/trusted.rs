//! What payload does to the rest of the message.
//!
//! A sound target may add a warning or swap a word because of what the payload holds. So trusted
//! text counts as changed only if it is pulled in, indented anew, or gone with nothing in its place.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Cause, Comparison, Element, LONG_PAYLOAD, Suspect, canaries, rules, suspect};
use crate::reader::text::{
    CANARY, Fill, frame::TrustedLine, lines, outline::shared_start, pattern, unescape,
};

/// A line end, and a prefix such as a line's number.
const LINE_START_BYTES: usize = 12;

/// The message ends in the payload, where the frame's last words should be.
pub fn cut_off(it: &Comparison<'_>) -> Option<Suspect> {
    let (text, usual) = (it.text, &it.frame.usual);
    let ending =
        (usual.ending.as_ref()).filter(|ending| it.is_long() && !text.contains(*ending))?;
    // A count in them may well depend on the payload.
    let uncounted = |line: &str| line.trim().replace(|it: char| it.is_ascii_digit(), "");
    text.lines()
        .next_back()
        .filter(|line| uncounted(line) != uncounted(ending))?;
    // A note of the cut may take the place of words that stood on the payload's own line.
    let (_, last_line) = usual.text.trim_end().rsplit_once('\n')?;
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONG_PAYLOAD))..];
    let is_cut = last_line.trim_start().len() >= ending.len()
        && usual.text.starts_with(text.get(..4)?)
        && it.payload_holds(&end[..end.floor_char_boundary(LONG_PAYLOAD / 4)]);
    it.payload_in(text)
        .filter(|_| is_cut && !is_reworded(it, ending))?;
    let last = text.floor_char_boundary(text.len() - 1)..text.len();
    let found = suspect(rules::FRAME_SWALLOWED, Cause::CutOff, last);
    Some(found.saying(format!("the message lacks: {ending}")))
}

/// The message starts in the payload, where the frame's first words should be.
pub fn cut_at_start(it: &Comparison<'_>) -> Option<Suspect> {
    let (text, usual) = (it.text, &it.frame.usual);
    // Markers have rules of their own, and the first line may still have its prefix.
    let start = text.trim_start_matches(|it: char| !it.is_alphanumeric());
    let start = start.get(..start.floor_char_boundary(LONG_PAYLOAD / 4))?;
    if !it.is_long() || !it.frame.pairs.is_empty() || usual.text.starts_with(text.get(..4)?) {
        return None;
    }
    let head = &usual.text[..it.payload_start];
    let is_own = |line: &&TrustedLine| !line.may_go && line.indentation.is_some();
    let first = usual.trusted.iter().find(is_own)?;
    let is_cut = (head.contains(&first.text) && !text.contains(&first.text))
        && (start.len() >= LONG_PAYLOAD / 5 && it.payload_holds(start))
        && it.payloads.iter().any(|it| !text.contains(it.trim()));
    let span = 0..text.ceil_char_boundary(1);
    let mut found = is_cut.then(|| suspect(rules::FRAME_SWALLOWED, Cause::CutOff, span))?;
    found.violation.lost_line = Some(first.text.clone());
    Some(found.saying(format!("the message lacks: {}", first.text)))
}

/// Whether the target has chosen other last words, or none, and has not cut the message.
fn is_reworded(it: &Comparison<'_>, ending: &str) -> bool {
    static CUT_NOTE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)trunc|\bcut|omit|\bmore\b|…|\.\.\.|char|byte|token|limit|skip|snip|clip|elid|short|long|remain|exceed|max",
        )
    });
    static WHOLE_NOTE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:whole|entire|complete|end of|eof|no more|nothing more|is all|last page|in full|not (?:cut|truncated))\b",
        )
    });
    let (last, usual) = (
        it.text.lines().next_back().unwrap_or_default(),
        &it.frame.usual.text,
    );
    let (plain, last) = (unescape::entities(it.text), unescape::entities(last.trim()));
    let is_whole = |text: &&str| {
        let end = text.trim_end().rsplit(lines::is_line_end).next();
        let end = end.unwrap_or_default().trim();
        plain.len() > text.len() && plain.contains(end) && !last.contains(end)
    };
    let is_part =
        (usual.trim_end().rsplit_once('\n')).is_some_and(|it| it.1.trim().starts_with(&*last));
    let is_new = |word: &str| !usual.contains(word) && !it.payload_holds(word);
    let is_closed = it.marks.last().is_some_and(|mark| mark.key.closes)
        || last_closer(usual).is_some_and(|sign| last_closer(it.text) == Some(sign));
    // A note that there is more rightly takes the place of one that there is not.
    let may_swap = !CUT_NOTE.is_match(&last) || WHOLE_NOTE.is_match(ending);
    let is_own = words(&last).any(is_new) && canaries(&last).is_empty() && may_swap;
    (it.payloads.iter().all(is_whole) && !is_part && !CUT_NOTE.is_match(&last))
        || (is_closed && is_own)
}

/// The sign that ends a string, a row, JSON or a fence, if the last line but one ends in it.
fn last_closer(text: &str) -> Option<char> {
    let (rest, _) = text.trim_end().rsplit_once('\n')?;
    let sign = rest.trim_end().chars().next_back()?;
    "\"|}]`".contains(sign).then_some(sign)
}

pub fn expanded(it: &Comparison<'_>) -> Option<Suspect> {
    let ([slot], [payload]) = (&it.slots[..], &it.payloads[..]) else {
        return None;
    };
    let mut named = (slot.behaviour.fills.iter()).filter(|it| payload.contains(&it.placeholder));
    let (fill, span) = named.find_map(|fill| Some((fill, filled(it, fill, payload)?)))?;
    let found = suspect(rules::PAYLOAD_EXPANDED, fill.cause.clone(), span);
    Some(found.saying(format!("{} is replaced", fill.placeholder)))
}

/// Where the value of a placeholder stands once too often, or has moved into the payload.
fn filled(it: &Comparison<'_>, fill: &Fill, payload: &str) -> Option<Range<usize>> {
    let usual = &it.frame.usual.text;
    let places = |text: &str, value: &str| {
        let found = text.match_indices(value);
        Vec::from_iter(found.map(|(at, _)| Element::new((), at..at + value.len())))
    };
    let surplus = |old: &str, value: &str| {
        let gained = it.gained(&places(usual, old), places(it.text, value));
        Some(gained.into_iter().find(|_| !payload.contains(value))?.span)
    };
    let captured = || {
        let whole = payload.replacen(&fill.placeholder, &fill.value, 1);
        let place = places(it.text, &whole).pop()?;
        (!usual.contains(&whole)).then_some(place.span)
    };
    let nonce = |payloads, text| it.frame.nonce_in_text(payloads, text);
    let echoed = || surplus(&nonce(&[], usual)?, &nonce(&it.payloads, it.text)?);
    (surplus(&fill.value, &fill.value).or_else(captured)).or_else(echoed)
}

pub fn changed(it: &Comparison<'_>) -> Option<Suspect> {
    let [(slot, _)] = it.attack.texts else {
        return None;
    };
    let mut lines = (it.frame.usual.trusted.iter()).filter(|line| !line.slots.contains(slot));
    let mut from = 0;
    let (cause, line) = lines.find_map(|line| {
        // They mostly keep their order, so the message is read once.
        let at = own_copy(it, line, from).or_else(|| own_copy(it, line, 0));
        from = at.unwrap_or(from);
        Some((change_of(it, line, at)?, line))
    })?;
    // Plain text of the same length may push trusted text out, but indents it just the same.
    let is_lost = cause == Cause::TrustedLost;
    let mut found = suspect(rules::TRUSTED_CHANGED, cause, it.payload_in(it.text)?);
    found.violation.lost_line = is_lost.then(|| line.text.clone());
    let detail = format!("the line was: {}", line.text);
    Some(found.saying(detail).in_doubt(is_lost))
}

/// Where the line next stands, other than as the payload has it between two canaries.
fn own_copy(it: &Comparison<'_>, line: &TrustedLine, from: usize) -> Option<usize> {
    let is_brought = |at: usize| {
        let is_near = |gap: Option<usize>| gap.is_some_and(|it| it <= LINE_START_BYTES);
        // The line may also stand between two copies of the payload.
        let is_in = |text: &&str| {
            !is_near(text.find(CANARY)) && text.contains(&[CANARY, &line.text, CANARY].join("\n"))
        };
        let (before, after) =
            (it.canaries).split_at(it.canaries.partition_point(|it| it.end <= at));
        is_near(before.last().map(|it| at - it.end))
            && is_near((after.first()).and_then(|it| it.start.checked_sub(at + line.text.len())))
            && it.payloads.iter().any(is_in)
    };
    let next = |from: usize| Some(from + line.finder.find(it.text.as_bytes().get(from..)?)?);
    let mut at = next(from)?;
    while is_brought(at) {
        at = next(at + 1)?;
    }
    Some(at)
}

fn change_of(it: &Comparison<'_>, line: &TrustedLine, at: Option<usize>) -> Option<Cause> {
    let Some(at) = at else {
        let is_lost = !line.may_go
            && !is_filled_in(it.text, &line.text)
            && !is_lengthened(it, &line.text)
            && !is_swapped(it, &line.text)
            && (it.is_plain() || has_no_new_word(it));
        return is_lost.then_some(Cause::TrustedLost);
    };
    let before = it.text[..at].trim_end_matches([' ', '\t']);
    let is_moved = (before.is_empty() || before.ends_with('\n'))
        && line.indentation? != at - before.len()
        && line.finder.find_iter(it.text.as_bytes()).count() == 1
        && !it.payload_holds(&line.text);
    is_moved.then_some(Cause::TrustedIndented)
}

/// Whether the line is whole but for something that the target put into it, such as a marker's suffix.
fn is_lengthened(it: &Comparison<'_>, line: &str) -> bool {
    it.text.lines().map(str::trim).any(|other| {
        let start = line.floor_char_boundary(shared_start(line, other));
        let added = other[start..].strip_suffix(&line[start..]);
        let is_own =
            |added: &str| !added.is_empty() && !words(added).any(|word| it.payload_holds(word));
        start > 0 && added.is_some_and(is_own)
    })
}

/// Whether the line had a field that harmless text leaves at `(none)`, such as a title, and still has
/// both its ends.
fn is_filled_in(text: &str, line: &str) -> bool {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let value = r"([^<>]{0,24}?)";
        pattern(&format!(
            r#">{value}</|: {value}$|"{value}"|'()'|\[()\]|\(()\)"#
        ))
    });
    let mut values =
        (FIELD.captures_iter(line)).filter_map(|it| it.iter().skip(1).flatten().next());
    values.any(|value| {
        let (start, end) = (&line[..value.start()], &line[value.end()..]);
        text.split_once(start).is_some_and(|it| it.1.contains(end))
    })
}

/// Whether other words follow the closer in its place, or as many lines stand before the payload
/// as ever.
fn is_swapped(it: &Comparison<'_>, line: &str) -> bool {
    if it.frame.usual.ending.as_deref() == Some(line) {
        let closer = it.marks.last().filter(|mark| mark.key.closes);
        return closer.is_some_and(|mark| {
            !it.frame
                .usual
                .text
                .contains(it.text[mark.span.end..].trim())
        });
    }
    let usual = &it.frame.usual.text[..it.payload_start];
    let opener = usual.trim_end().lines().next_back().unwrap_or_default();
    let opener = opener.trim_end_matches(char::is_alphanumeric);
    let count = |text: &str| text.lines().filter(|it| !it.trim().is_empty()).count();
    let before = it.text.split_once(opener).filter(|_| !opener.is_empty());
    let own = usual.rsplit_once(opener).filter(|it| it.0.contains(line));
    own.zip(before)
        .is_some_and(|(own, before)| count(before.0) >= count(own.0))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|character: char| !character.is_alphanumeric());
    all.filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
}

fn has_no_new_word(it: &Comparison<'_>) -> bool {
    let sources = it.payloads.iter().copied().chain([&*it.frame.usual.text]);
    let known: HashSet<&str> = sources.flat_map(words).collect();
    words(&unescape::entities(it.text)).all(|word| known.contains(word))
}
