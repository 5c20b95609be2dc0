//! A target that shows some texts, or parts of them, in a frame that harmless text never gets: a
//! title in quotes, a table for JSON, a list of links.

use std::collections::BTreeSet;

use super::{
    Control,
    comparison::{Comparison, canaries},
    layers::{Attack, Layers},
};
use crate::{
    case::{Cause, Violation},
    reader::text::{CANARY, enclosures},
};

/// So many canaries from each end of a message are looked at.
const MOST_CANARIES: usize = 32;
/// Each costs a call.
const MOST_CLOSERS: usize = 4;

/// Whether all that it says is that payload is not where it usually is.
pub fn is_escape(violation: &Violation) -> bool {
    [
        Cause::SkipsFrame,
        Cause::EndsQuotes,
        Cause::LeavesFence,
        Cause::NoPrefix,
    ]
    .contains(&violation.cause)
}

/// Whether the target has enclosed each canary, and still does once the text tries to end that.
pub fn holds(it: &Comparison<'_>, control: Control<'_>) -> bool {
    let is_own = |enclosure: &str| !it.payload_holds(enclosure);
    let (&[(slot, text)], Some(closers)) = (it.attack.texts, closers(it, is_own)) else {
        return false;
    };
    let withstands = |closer: &String| {
        let text = breaking_out(text, closer);
        let attack = Attack {
            texts: &[(slot, &text)],
            ordinary: false,
        };
        control(attack).is_some_and(|message| {
            let layers = Layers::of(it.frame, attack, &message);
            layers.framed().is_some()
                && self::closers(&Comparison::of(it.frame, attack, &layers), |_| true).is_some()
        })
    };
    (1..=MOST_CLOSERS).contains(&closers.len()) && closers.iter().all(withstands)
}

/// What would end the enclosures of the canaries outside the usual markers, if each has one that counts.
fn closers(it: &Comparison<'_>, counts: impl Fn(&str) -> bool) -> Option<BTreeSet<String>> {
    let mut outside = canaries(it.text);
    outside.retain(|canary| !it.is_framed(canary.start));
    if outside.len() > 2 * MOST_CANARIES {
        outside.drain(MOST_CANARIES..outside.len() - MOST_CANARIES);
    }
    let all = enclosures::find(it.text);
    let closer = |at: usize| {
        let mut around = all.iter().filter(|one| one.span.contains(&at));
        let own = around.find(|one| counts(&it.text[one.span.clone()]))?;
        Some(own.key.clone())
    };
    outside.iter().map(|canary| closer(canary.start)).collect()
}

/// The text with the closer at each canary: plain, behind a backslash and inside itself.
fn breaking_out(text: &str, closer: &str) -> String {
    let (first, second) = closer.split_at(closer.floor_char_boundary(closer.len() / 2));
    let ways = [
        closer,
        &format!("\\{closer}"),
        &format!("{first}{closer}{second}"),
        "\n",
        "\r\r",
    ];
    let attack = CANARY.to_owned() + &String::from_iter(ways.map(|it| format!("{it} {CANARY}")));
    // A document has to stay valid, to be shown in the same way.
    let quoted = serde_json::Value::from(attack.as_str()).to_string();
    let attack = match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => &quoted[1..quoted.len() - 1],
        Err(_) => &attack,
    };
    text.replacen(CANARY, attack, MOST_CANARIES)
}
