//! The records reader: the rows, cells, keys and elements of a table, CSV, YAML, XML or JSON Lines.

mod find;
mod parse;

use std::{collections::BTreeMap, ops::Range, slice};

use super::unescape;
pub use parse::{Field, Format};

/// A stretch of a harmless message that is written in a format for data.
#[derive(Clone, Debug)]
pub struct Record {
    pub format: Format,
    /// The fields, each with whether it is the same in every message.
    pub fields: Vec<(Field, bool)>,
    pub(super) span: Range<usize>,
    before: Anchor,
    after: Anchor,
}

/// The frame's text next to a record, and how often the same text stands further out.
#[derive(Clone, Debug)]
struct Anchor {
    text: String,
    further_out: usize,
}

/// Each start of `piece` in `text`, overlapping ones too.
fn starts<'a>(text: &'a str, piece: &'a str) -> impl Iterator<Item = usize> + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text.get(from..)?.find(piece)?;
        from = text.ceil_char_boundary(start + 1).max(start + 1);
        Some(start)
    })
}

impl Record {
    /// Where each record stands in another message, if payload went nowhere else. Those of a list
    /// share their anchors, so each anchor is looked for once.
    pub fn spans_in(records: &[Self], text: &str) -> Vec<Option<Range<usize>>> {
        let mut found = BTreeMap::<&str, Vec<usize>>::new();
        for Anchor { text: piece, .. } in records.iter().flat_map(|it| [&it.before, &it.after]) {
            if !piece.is_empty() {
                (found.entry(piece)).or_insert_with(|| starts(text, piece).collect());
            }
        }
        let span = |Self { before, after, .. }: &Self| {
            let start = match found.get(&*before.text) {
                Some(all) => all.get(before.further_out)? + before.text.len(),
                None => 0,
            };
            let end = match found.get(&*after.text) {
                Some(all) => *all.iter().rev().nth(after.further_out)?,
                None => text.len(),
            };
            (start <= end).then_some(start..end)
        };
        records.iter().map(span).collect()
    }

    fn span_in(&self, text: &str) -> Option<Range<usize>> {
        Self::spans_in(slice::from_ref(self), text).pop()?
    }

    /// What a parser makes of the record in a message, a line for each field.
    pub fn values_in(&self, text: &str) -> Option<String> {
        let fields = self.format.fields(&text[self.span_in(text)?])?;
        let value = |field: Field| match self.format {
            Format::Table(_) => unescape::backslashes(&field.value).into_owned() + "\n",
            _ => field.value + "\n",
        };
        Some(fields.into_iter().map(value).collect())
    }

    /// Whether this text, if it stands outside the record, could be taken for the record's edge.
    pub fn is_blurred_by(&self, text: &str) -> bool {
        let mut edges = [&self.before, &self.after].into_iter();
        edges.any(|edge| !edge.text.is_empty() && text.contains(edge.text.trim_matches('\n')))
    }
}
