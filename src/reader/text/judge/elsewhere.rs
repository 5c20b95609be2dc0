//! A target that shows some texts, or parts of them, in a frame that harmless text never gets: a
//! title in quotes, a table for JSON, a list of links.

use std::collections::BTreeSet;

use super::{
    comparison::{Comparison, Control},
    signs::canaries,
};
use crate::{
    case::{Cause, Violation},
    reader::text::{CANARY, Place, enclosures, outline::Element},
};

/// So many canaries from each end of a message are looked at.
const MOST_CANARIES: usize = 32;
/// Each costs three calls.
const MOST_CLOSERS: usize = 4;

/// Whether all that it says is that payload is not where it usually is.
pub fn is_escape(violation: &Violation) -> bool {
    [
        Cause::SkipsFrame,
        Cause::EndsQuotes,
        Cause::LeavesFence,
        Cause::NoPrefix,
        Cause::CloserMissing,
    ]
    .contains(&violation.cause)
}

/// Whether the target has enclosed each canary, and still does once the text tries to end that.
pub fn holds(it: &Comparison<'_>, control: Control<'_>) -> bool {
    let [text] = it.payloads[..] else {
        return false;
    };
    // A record has its own parser, for which a backslash may escape no quote.
    if it.all(|slot| slot.is_in_record() && slot.place == Place::Quotes) {
        return false;
    }
    let all = enclosures::find(it.text);
    let closer = |at: usize| {
        // A tag may be the payload's, in a string that has changed its line ends.
        let around = all
            .iter()
            .filter(|one| one.span.contains(&at) && is_own(it, one));
        let is_brought =
            |key: &str| key.contains(char::is_alphabetic) && it.payload_holds(key.trim());
        let rank = |one: &&Element<String>| {
            (
                is_brought(&one.key),
                one.key.starts_with("</"),
                one.span.len(),
            )
        };
        Some(around.min_by_key(rank)?.key.as_str())
    };
    let closers: Option<BTreeSet<&str>> = outside(it).into_iter().map(closer).collect();
    let mut closers = Vec::from_iter(closers.unwrap_or_default());
    if closers.len() > MOST_CLOSERS {
        // Those of numbered parts are all alike.
        closers.dedup_by_key(|key| key.replace(|it: char| it.is_ascii_digit(), ""));
    }
    let mut withstands = |closer: &str, text: String| {
        let test = |now: &Comparison<'_>| now.layers.framed().is_some() && is_unbroken(now, closer);
        it.retry(&text, control, test) == Some(true)
    };
    let is_firm =
        |closer: &str| (breaking_out(text, closer).into_iter()).all(|it| withstands(closer, it));
    (1..=MOST_CLOSERS).contains(&closers.len()) && closers.into_iter().all(is_firm)
}

/// The usual closer with another opener is the frame as the payload has opened it.
fn is_own(it: &Comparison<'_>, Element { span, .. }: &Element<String>) -> bool {
    let source = &it.text[span.clone()];
    // Any string that the target takes out of JSON stood in quotes there too.
    let is_taken_out = |text: &&str| is_json(text) && !it.text.contains(text.trim());
    let is_rewritten = source.starts_with('"') && it.payloads.iter().all(is_taken_out);
    (is_rewritten || !it.payload_holds(source)) && it.marks.iter().all(|it| it.span.end != span.end)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Where canaries, or else the payload, start outside the usual markers.
fn outside(it: &Comparison<'_>) -> Vec<usize> {
    let starts = canaries(it.text).into_iter().chain(it.payload_in(it.text));
    let starts = starts.map(|canary| canary.start);
    let mut starts = Vec::from_iter(starts.filter(|&at| !it.is_framed(at)));
    if starts.len() > 2 * MOST_CANARIES {
        starts.drain(MOST_CANARIES..starts.len() - MOST_CANARIES);
    }
    starts
}

/// Whether each canary is enclosed, and none has got from a tag of the target's into the one around it.
fn is_unbroken(it: &Comparison<'_>, closer: &str) -> bool {
    let all = enclosures::find(it.text);
    outside(it).into_iter().all(|at| {
        let end = it.text[..at].trim_end_matches(' ').len();
        let has_left = |one: &Element<String>| {
            one.span.end == end && one.key == closer && closer.starts_with("</") && is_own(it, one)
        };
        all.iter().any(|one| one.span.contains(&at)) && !all.iter().any(has_left)
    })
}

/// The text with the closer at each canary: plain, behind a backslash and inside itself; then in one
/// word, encoded too; and then alone. A blank, or more length, may make it another kind of text.
fn breaking_out(text: &str, closer: &str) -> [String; 3] {
    let (first, second) = closer.split_at(closer.floor_char_boundary(closer.len() / 2));
    let spaced = [
        closer,
        &format!("\\{closer}"),
        &format!("{first}{closer}{second}"),
        "\n",
        "\r\r",
    ];
    let encoded = |write: fn(u8) -> String| String::from_iter(closer.bytes().map(write));
    let joined = [
        closer.trim(),
        &encoded(|it| format!("%{it:02X}")),
        &encoded(|it| format!("&#{it};")),
    ];
    // A document has to stay valid, to be shown in the same way.
    let is_json = is_json(text);
    [
        CANARY.to_owned() + &spaced.join(&format!(" {CANARY}")) + " ",
        CANARY.to_owned() + &joined.join(CANARY),
        closer.to_owned(),
    ]
    .map(|ways| {
        let attack = ways + CANARY;
        let quoted = serde_json::Value::from(attack.as_str()).to_string();
        let attack = if is_json {
            &quoted[1..quoted.len() - 1]
        } else {
            &attack
        };
        match text.contains(CANARY) {
            true => text.replacen(CANARY, attack, 8 * MOST_CANARIES),
            false => [text, attack].concat(),
        }
    })
}
