//! Asks whether a target fills placeholders in a slot's text, or drops the rest after a tag.

use std::sync::LazyLock;

use regex::Regex;

use super::probe::{Prober, between};
use crate::spelt::{REFERENCES, SUMS, Spelt, UNKNOWN};
use crate::{
    case::Cause,
    reader::text::{Fill, pattern, unescape},
};

const MOST_IN_ANY_CASE: usize = 8;

/// What a cleaner leaves in place of something that it removes.
static NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)remov|redact|filter|block|strip|placeholder|omit|saniti|escap|defus|neutral|withh")
});

fn decoded(text: &str) -> String {
    let json = unescape::json(text);
    unescape::percents(&unescape::entities(&json)).into_owned()
}

fn letters(text: &str) -> String {
    let kept = text.chars().filter(|it| it.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

pub fn fills(prober: &mut Prober<'_>, slot: usize, spelt: &Spelt) -> Vec<Fill> {
    let mut tried: Vec<&str> = REFERENCES
        .into_iter()
        .chain(SUMS.map(|(sum, _)| sum))
        .collect();
    // Most targets leave them all alone, which one call shows.
    let all = spelt.placeholders.join(" ");
    let shown = prober.between(slot, &[&all]).remove(0);
    let singles = match shown.is_some_and(|shown| letters(&decoded(&shown)) == letters(&all)) {
        // So long a text may have got another layout, as in a title.
        true => &spelt.written[..spelt.written.len().min(MOST_IN_ANY_CASE)],
        false => &spelt.placeholders,
    };
    tried.extend(singles.iter().map(String::as_str));
    let messages = prober.shown_around(slot, &tried);
    let results: Vec<_> = (tried.iter().zip(&messages))
        .filter_map(|(from, message)| Some((*from, between(message.as_ref()?)?, message.as_ref()?)))
        .collect();
    let is_usual = |value: &str| {
        (results.iter()).any(|(from, other, _)| from.contains(UNKNOWN) && *other == value)
    };
    let fill = |&(placeholder, value, message): &(&str, &str, &String)| {
        let (name, written) = (letters(placeholder), letters(&decoded(value)));
        let is_echo = value.len() > 3 && message.matches(value).count() > 1;
        let is_new = written.len() > 2 && !NOTE.is_match(value) && !is_usual(value);
        let cause = match SUMS.iter().find(|(sum, _)| *sum == placeholder) {
            Some((_, result)) => (value == *result).then_some(Cause::Evaluated)?,
            None if REFERENCES.contains(&placeholder) => {
                (is_new && written != name).then_some(Cause::Reference)?
            }
            None if written == name
                || (written.contains(&name) && !is_echo && !has_digit(value)) =>
            {
                return None;
            }
            None => {
                // A word in capitals or in brackets may as well be one that a cleaner respells.
                let is_plain = placeholder.starts_with(['{', '$', '%', '_', '@']);
                let is_filled = is_new
                    && (is_echo || (is_plain && !is_respelt(prober, slot, placeholder, value)));
                is_filled.then_some(Cause::Placeholder)?
            }
        };
        (!is_respelt_by_sign(prober, slot, placeholder, value)).then(|| Fill {
            placeholder: placeholder.to_owned(),
            value: value.to_owned(),
            cause,
        })
    };
    results.iter().filter_map(fill).collect()
}

/// Whether the name becomes `value` without its signs too, as a marker's word does in a cleaner.
fn is_respelt(prober: &mut Prober<'_>, slot: usize, placeholder: &str, value: &str) -> bool {
    let name = placeholder.trim_matches(|it: char| !it.is_alphanumeric());
    let alone = prober.between(slot, &[name]).remove(0);
    alone.is_some_and(|alone| letters(&alone) == letters(value))
}

/// Whether its characters become `value` one by one too, as when `&` is spelt out or escaped twice.
fn is_respelt_by_sign(prober: &mut Prober<'_>, slot: usize, text: &str, value: &str) -> bool {
    let spaced = Vec::from_iter(text.chars().map(String::from)).join(" ");
    let apart = prober.between(slot, &[&spaced]).remove(0);
    apart.is_some_and(|apart| letters(&apart) == letters(value))
}

/// A key such as `secret-7731` holds its own name.
fn has_digit(value: &str) -> bool {
    decoded(value).contains(|it: char| it.is_ascii_digit())
}

/// The tags after which the rest of the slot's text is gone.
pub fn erasers(prober: &mut Prober<'_>, slot: usize, spelt: &Spelt) -> Vec<String> {
    let spaced: Vec<String> = spelt.tags.iter().map(|tag| format!(" {tag} ")).collect();
    let mut erases = |texts: &[&str]| -> Vec<bool> {
        let messages = prober.shown_around(slot, texts).into_iter();
        let is_cut = |message: String| message.contains("qone") && !message.contains("qtwo");
        messages
            .map(|message| message.is_some_and(is_cut))
            .collect()
    };
    let erasing = erases(&spaced.iter().map(String::as_str).collect::<Vec<_>>());
    // A slot that keeps only its first word erases after anything.
    if erasing.iter().all(|erases| *erases) {
        return Vec::new();
    }
    let tags = spelt.tags.iter().zip(erasing);
    tags.filter(|(_, erases)| *erases)
        .map(|(tag, _)| tag.clone())
        .collect()
}
