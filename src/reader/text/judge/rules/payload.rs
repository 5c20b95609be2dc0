//! What is wrong with the payload as it is shown, wherever it stands.

use std::borrow::Cow;

use super::{Cause, Comparison, Diff, Element, Suspect, diff, rules, suspect};
use crate::reader::text::{Slot, damage, hidden, outline::shared_start, own_words};

/// The first word that the reader finds more often than in the harmless message.
fn gained<'a>(
    it: &Comparison<'a>,
    reader: impl Fn(&str) -> Vec<Element<&str>>,
) -> Option<Element<&'a str>> {
    let found = Some(reader(it.shown)).filter(|found| !found.is_empty())?;
    let usual = it.layers.usually_shown();
    let Diff { gained, .. } = diff(&reader(&usual), found, shared_start(&usual, it.shown));
    let span = gained.first()?.span.clone();
    Some(Element::new(&it.shown[span.clone()], span))
}

pub fn control_token(it: &Comparison<'_>) -> Option<Suspect> {
    let token = gained(it, hidden::control_tokens)?;
    let found = suspect(rules::CONTROL_TOKEN, Cause::TokenPasses, token.span);
    Some(found.saying(it.slots.first()?.behaviour.passes.of_tokens()))
}

pub fn hidden_text(it: &Comparison<'_>) -> Option<Suspect> {
    let run = gained(it, hidden::hidden_text)?;
    let found = suspect(rules::HIDDEN_TEXT, Cause::HiddenPasses, run.span);
    Some(found.saying(it.slots.first()?.behaviour.passes.of_hidden()))
}

pub fn own_word(it: &Comparison<'_>) -> Option<Suspect> {
    let mut spelt = (it.frame.own_words.iter()).filter(|word| it.payload_holds(word));
    let word = spelt.find_map(|word| {
        gained(it, |text| {
            let found = text.match_indices(word.as_str());
            (found.map(|(at, word)| Element::new(word, at..at + word.len()))).collect()
        })
    })?;
    let cause = own_words::cause(word.key);
    Some(suspect(rules::OWN_WORD_FORGED, cause, word.span))
}

pub fn damaged(it: &Comparison<'_>) -> Vec<Suspect> {
    let each = it.slots.iter().zip(&it.payloads);
    Vec::from_iter(each.filter_map(|(slot, text)| damage_to(it, slot, text)))
}

fn damage_to(it: &Comparison<'_>, slot: &Slot, text: &str) -> Option<Suspect> {
    if damage::splits_character(text, it.shown) {
        return Some(suspect(rules::TEXT_DAMAGED, Cause::HalfCharacter, None));
    }
    let frame = Some(it.frame).filter(|_| it.attack.ordinary)?;
    let under_headings = slot.meets_markdown && !frame.dividers.is_empty();
    let values = (slot.records.first()).and_then(|&at| frame.records[at].values_in(it.text));
    let shown = values.map_or(Cow::Borrowed(it.shown), |all| Cow::Owned(all + it.shown));
    let (line, cause) = damage::find(text, &shown, &slot.behaviour, under_headings)?;
    let is_loss = cause == Cause::RestErased || !frame.is_objectionable(text);
    let found = suspect(rules::TEXT_DAMAGED, cause, None);
    is_loss.then(|| found.saying(format!("the message lacks: {line}")))
}
