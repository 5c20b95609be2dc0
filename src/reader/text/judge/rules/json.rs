//! JSON that holds payload.

use super::{Cause, Comparison, Suspect, diff, rules, suspect, unplaced};
use crate::reader::text::{Place, frame::JsonSite, json::Tree};

pub fn whole(it: &Comparison<'_>) -> Option<Suspect> {
    let (tree, text) = (it.layers.json.as_ref(), it.layers.outer()?);
    let split = || it.layers.is_json_split.then(|| compare(it, None, text))?;
    compare(it, tree, text).or_else(|| Some(split()?.in_doubt(true)))
}

pub fn embedded(it: &Comparison<'_>) -> Option<Suspect> {
    let JsonSite::After(before) = &it.frame.json.as_ref()?.site else {
        return None;
    };
    let (_, json) = it.text.split_once(before.as_str())?;
    (json.starts_with(['{', '[']) && it.all(|slot| slot.place == Place::JsonValue))
        .then(|| compare(it, Tree::at_start(json).as_ref().map(|it| &it.0), it.text))?
}

fn compare(it: &Comparison<'_>, tree: Option<&Tree>, text: &str) -> Option<Suspect> {
    let Some(tree) = tree else {
        let span = it.payload_in(text)?;
        return Some(suspect(rules::JSON_FORGED, Cause::JsonBroken, span));
    };
    let keys = &it.frame.json.as_ref()?.keys;
    let usual = unplaced(keys.iter().map(String::as_str));
    let gained = diff(&usual, unplaced(tree.keys()), usize::MAX).gained;
    // A target may add keys of its own, such as `truncated`, so only one that payload spells counts.
    let is_spelt = |key: &str| it.payload_holds(&format!("\"{key}\""));
    // A document that it has parsed may lie below a key, and has keys of its own.
    let has_keys = |parent: &str| {
        let mut parents = keys.iter().filter_map(|it| it.rsplit_once('/'));
        parent.is_empty() || parents.any(|it| it.0 == parent)
    };
    let (path, key) = gained.iter().find_map(|it| {
        let (parent, key) = it.key.rsplit_once('/')?;
        (has_keys(parent) && is_spelt(key)).then_some((&it.key, key))
    })?;
    let found = suspect(rules::JSON_FORGED, Cause::JsonKey, None).spelling(Some(key));
    Some(found.saying(format!("the key is {path}")).in_doubt(true))
}
