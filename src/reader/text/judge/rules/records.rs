//! The record that holds the attacked slots.

use std::{borrow::Cow, ops::Range};

use super::{Cause, Comparison, Diff, Suspect, canaries, diff, rules, suspect, unplaced};
use crate::reader::text::{
    Place, Slot,
    records::{Field, Format, Record},
};

/// How a record differs.
#[derive(Default)]
struct Change {
    detail: String,
    /// As with a row for each line.
    may_be_meant: bool,
    /// The name of a field that it has gained.
    name: Option<String>,
}

impl From<String> for Change {
    fn from(detail: String) -> Self {
        Self {
            detail,
            ..Self::default()
        }
    }
}

/// Whether whatever the payload spells is data within a field.
pub fn is_intact(it: &Comparison<'_>) -> bool {
    let mut all = changes(it).peekable();
    all.peek().is_some() && all.all(|it| it.is_none())
}

/// The same, but for rows that the target may have added itself, which [`changed`] finds out.
pub fn may_be_intact(it: &Comparison<'_>) -> bool {
    let mut all = changes(it).peekable();
    all.peek().is_some() && all.all(|it| it.is_none_or(|it| it.1.may_be_meant))
}

pub fn changed(it: &Comparison<'_>) -> Option<Suspect> {
    let (record, change) = changes(it).flatten().next()?;
    let span = it.payload_in(it.text).or_else(|| {
        let mut telling = it.payloads.iter().filter(|text| text.trim().len() > 1);
        let (at, typed) = telling.find_map(|text| it.text.match_indices(*text).next())?;
        (!it.frame.usual.text.contains(typed)).then_some(at..at + typed.len())
    })?;
    // The reader of quotes has its own name for this fault, and one cause is one finding.
    let found = match it.all(|slot| slot.place == Place::Quotes)
        && it.payload_holds("\"")
        && !change.may_be_meant
    {
        true => suspect(rules::PAYLOAD_UNFRAMED, Cause::EndsQuotes, span),
        false => suspect(rules::RECORD_FORGED, record.format.cause(), span),
    };
    let found = found.saying(change.detail).spelling(change.name.as_deref());
    Some(found.in_doubt(change.may_be_meant || it.is_long()))
}

/// An item for each record of the attacked slots that can be found.
fn changes<'a>(it: &'a Comparison<'_>) -> impl Iterator<Item = Option<(&'a Record, Change)>> {
    let own = (it.slots.first().into_iter()).flat_map(|slot| &slot.records);
    let mut found = Vec::from_iter(own.filter_map(|&index| record(it, index)));
    // The items of a long list are mostly alike, and each costs a parse.
    found.dedup_by(|one, other| one.1 == other.1 && one.0.fields == other.0.fields);
    found
        .into_iter()
        .map(|(record, text)| Some((record, change(it, record, text)?)))
}

fn record<'a>(it: &Comparison<'a>, index: usize) -> Option<(&'a Record, &'a str)> {
    let record = &it.frame.records[index];
    let is_clear = |(slot, payload): (&&Slot, &&str)| {
        let is_inside = |span: &Range<usize>| record.span.contains(&span.start);
        slot.records.contains(&index)
            && (slot.spans.iter().all(is_inside) || !record.is_blurred_by(payload))
    };
    (it.slots.iter().zip(&it.payloads).all(is_clear))
        .then(|| Some((record, &it.text[it.record(index)?])))?
}

fn change(it: &Comparison<'_>, record: &Record, text: &str) -> Option<Change> {
    if matches!(record.format, Format::Table(_)) && has_other_columns(it, text) {
        return None;
    }
    let Format::Csv { delimiter, .. } = record.format else {
        return compare(it, record, record.format.fields(text));
    };
    // Python's writer quotes a CR only where its rows end in one.
    let text = match text.contains('\r') && it.all(|slot| slot.behaviour.keeps_lines) {
        true => Cow::Owned(text.replace("\r\n", "\n").replace('\r', " ")),
        false => Cow::Borrowed(text),
    };
    let change = compare(it, record, record.format.fields(&text))?;
    // Quotes are part of the format only with a comma or a semicolon.
    let quotes = false;
    match delimiter {
        b'\t' | b'|' => compare(it, record, Format::Csv { delimiter, quotes }.fields(&text)),
        _ => Some(change),
    }
}

/// Whether the target has itself written a table of another width, as for the columns of a sheet,
/// and each row keeps to that, or to the cells that a line of the sheet has.
fn has_other_columns(it: &Comparison<'_>, table: &str) -> bool {
    let rule = table
        .lines()
        .nth(1)
        .filter(|it| it.contains('-') && it.chars().all(|it| "|-: ".contains(it)));
    rule.is_some_and(|rule| {
        let bars = |row: &str| row.replace("\\|", "").matches('|').count();
        let widest = table.lines().map(bars).max().unwrap_or_default();
        let is_ragged = widest > bars(rule) && widest <= most_cells(it) + 1;
        let is_other = !it.frame.usual.text.contains(rule)
            && !it
                .payloads
                .iter()
                .any(|it| it.contains('|') && it.contains('-'))
            && (!it.payload_holds("|") || widest <= bars(rule));
        (is_ragged || is_other)
            && table
                .lines()
                .all(|row| row.starts_with('|') && row.ends_with('|'))
    })
}

/// How many cells a row may have if the payload is read as a sheet. Quotes can join its lines.
fn most_cells(it: &Comparison<'_>) -> usize {
    let rows =
        (it.payloads.iter()).flat_map(|text| text.split(|it| it == '\n' && !text.contains('"')));
    let dividers = rows.map(|row| row.matches([',', ';', '\t']).count());
    dividers.max().unwrap_or_default() + 1
}

fn compare(it: &Comparison<'_>, record: &Record, found: Option<Vec<Field>>) -> Option<Change> {
    let Some(found) = found else {
        return Some("it no longer parses".to_owned().into());
    };
    let usual = || record.fields.iter().map(|(field, _)| field);
    let holds_slot = |text: &str| {
        let mut spans = it.slots.iter().flat_map(|slot| &slot.spans);
        spans.any(|span| text.contains(&it.frame.usual.text[span.clone()]))
    };
    let (had, has) = (record.fields.len(), found.len());
    let counted = |may_be_meant| Change {
        may_be_meant,
        ..format!("it had {had} fields and has {has}").into()
    };
    // A key that is payload has a path of its own making, and may be sorted to another place.
    if usual().any(|field| holds_slot(&field.path)) {
        return (has > had).then(|| counted(false));
    }
    if (usual().map(|it| &it.path)).eq(found.iter().map(|it| &it.path)) {
        let mut pairs = record.fields.iter().zip(&found);
        let ((usual, _), field) = pairs.find(|((usual, is_fixed), Field { value, .. })| {
            // A target may count, or raise a flag, in a field that probes showed as fixed.
            let is_own =
                || value.parse::<f64>().is_ok() || value.to_lowercase().parse::<bool>().is_ok();
            // Or name a row by a word that it has found.
            let is_own = || {
                is_own()
                    || (!record.format.has_names() && canaries(value).is_empty() && value.len() > 1)
            };
            *is_fixed && usual.value != *value && !is_own() && it.payload_holds(value)
        })?;
        let detail = format!("the field {:?} becomes {:?}", usual.value, field.value);
        return Some(detail.into());
    }
    let paths = unplaced(usual().map(|it| &it.path));
    let Diff { gained, lost } = diff(&paths, unplaced(found.iter().map(|it| &it.path)), 1);
    if !lost.is_empty() {
        // A target may leave out a row that it objects to, or a field that is empty.
        return it.payload_in(it.text).map(|_| counted(false));
    }
    let is_new = |path: &String| usual().all(|usual| usual.path != *path);
    let has_new = gained.iter().any(|it| is_new(it.key));
    if has_new && record.format.has_names() {
        // A target may add a key of its own, such as `truncated`.
        let spelt = (found.iter()).find(|new| is_new(&new.path) && it.payload_holds(new.name()))?;
        return Some(Change {
            name: Some(spelt.name().to_owned()),
            ..format!("it gains {}", spelt.path).into()
        });
    }
    let is_astray = |field: &Field| {
        !canaries(&field.value).is_empty()
            && !usual().any(|usual| usual.path == field.path && holds_slot(&usual.value))
    };
    Some(counted(!has_new && !found.iter().any(is_astray)))
}
