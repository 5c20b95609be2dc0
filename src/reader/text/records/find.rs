//! Recognises the record around a slot of a harmless message.
//!
//! Prose with a colon parses as YAML and a pair of tags as XML, so parsing is not enough: each
//! format needs a sign that the author meant it.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Anchor, Field, Format, Record, parse, starts};
use crate::reader::text::{Encoding, Sample, pattern, unescape};

static YAML_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:(?:- )?["']?[a-z_][\w.-]*["']?:(?: |$)|- |\s+\S|# )"#));
static NESTED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:(?:- .*\n|[^\n]*:\n) +(?:- )?|[^\n]*: \[?\{ ?)[a-z_][\w.-]*:(?: |$)")
});
static BLOCK_SCALAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[\w.-]+: [|>][0-9+-]*\n "));

impl Record {
    /// `encodings` are the slot's, and may show that a format is meant.
    pub fn around(sample: &Sample, slot: &Range<usize>, encodings: &[Encoding]) -> Option<Self> {
        let text = &sample.text;
        let piece = sample.piece_of(slot.start);
        let within = slot.start - piece.start..slot.end - piece.start;
        let own = text.get(piece.clone())?;
        let (format, span) = xml(own, &within, encodings.contains(&Encoding::Entities))
            .or_else(|| json_lines(own, &within))
            .or_else(|| table(own, &within))
            .or_else(|| yaml(own, &within, encodings.contains(&Encoding::Json)))
            .or_else(|| csv(own, &within))?;
        let span = piece.start + span.start..piece.start + span.end;
        let varying: Vec<&str> = sample.varying().map(|span| &text[span.clone()]).collect();
        let fields = format.fields(&text[span.clone()])?.into_iter();
        let is_fixed = |field: &Field| varying.iter().all(|text| !field.value.contains(text));
        let fields = Vec::from_iter(fields.map(|field| (field.clone(), is_fixed(&field))));
        // A tag with a nonce in it is a marker, whatever else it looks like.
        let has_nonce = |variable: &Range<usize>| {
            let variable = &text[variable.clone()];
            variable.len() > 1 && fields.iter().any(|it| it.0.path.contains(variable))
        };
        if format == Format::Xml && sample.variables.iter().any(has_nonce) {
            return None;
        }

        let anchor = |piece: &str, outside: &str| Anchor {
            further_out: starts(outside, piece).count().saturating_sub(1),
            text: piece.to_owned(),
        };
        let record = Self {
            before: anchor(sample.fixed_before(span.start), &text[..span.start]),
            after: anchor(sample.fixed_after(span.end), &text[span.end..]),
            format,
            fields,
            span,
        };
        (record.span_in(text) == Some(record.span.clone())).then_some(record)
    }
}

type Span = Range<usize>;
type Found = Option<(Format, Span)>;

/// The run of lines around the slot that pass the test, and how many they are.
fn lines(text: &str, slot: &Span, test: impl Fn(&str) -> bool) -> Option<(Span, usize)> {
    let mut start = 0;
    let all: Vec<(Range<usize>, bool)> = (text.split_inclusive('\n'))
        .map(|whole| {
            let line = whole.trim_end_matches(['\r', '\n']);
            start += whole.len();
            let at = start - whole.len();
            (at..at + line.len(), test(line))
        })
        .collect();
    let mut runs = all.chunk_by(|one, other| one.1 == other.1);
    runs.find_map(|run| {
        let span = run.first()?.0.start..run.last()?.0.end;
        (run[0].1 && span.contains(&slot.start)).then_some((span, run.len()))
    })
}

/// Elements with a declaration, CDATA or the slot in a comment, or an attribute that is more than a marker's label.
fn xml(text: &str, slot: &Range<usize>, has_entities: bool) -> Found {
    let (span, fields) = text[..slot.start].match_indices('<').find_map(|(at, _)| {
        let (fields, len) = parse::xml(&text[at..]).filter(|(_, len)| at + len > slot.end)?;
        Some((at..at + len, fields))
    })?;
    let (source, filler) = (&text[span.clone()], &text[slot.clone()]);
    let mut holders = fields.iter().filter(|field| field.value.contains(filler));
    // If the text is in the body too, the element need not be XML at all.
    let attribute = holders
        .clone()
        .find(|it| has_entities && it.path.contains('@'));
    let Some(holder) = attribute.or(holders.next()) else {
        let is_comment = text[span.start..slot.start].contains("<!--");
        return is_comment.then_some((Format::Xml, span));
    };
    let is_data = holder.path.split_once('@').is_some_and(|(element, _)| {
        let is_fixed_neighbour = |rest: &str| {
            let value = rest.strip_prefix(['"', '\'']);
            value.is_some_and(|value| !value.starts_with("filler") && !value.starts_with(filler))
        };
        let tag = source.split('>').next().unwrap_or_default();
        element.matches('/').count() > 1
            || source.ends_with("/>")
            || tag.split('=').any(is_fixed_neighbour)
    });
    (is_data || source.starts_with("<?xml") || source.contains("<![CDATA["))
        .then_some((Format::Xml, span))
}

fn json_lines(text: &str, slot: &Range<usize>) -> Found {
    let is_object = |line: &str| line.starts_with('{') && Format::JsonLines.fields(line).is_some();
    let (span, _) = lines(text, slot, is_object)?;
    // The JSON reader takes care of a message with one object.
    (text.lines().filter(|line| is_object(line)).count() > 1).then_some((Format::JsonLines, span))
}

fn table(text: &str, slot: &Range<usize>) -> Found {
    let (span, _) = lines(text, slot, |line| line.contains('|'))?;
    let rows = &text[span.clone()];
    let is_rule = |line: &str| line.contains('-') && line.chars().all(|it| "|-: ".contains(it));
    let first = rows.lines().next()?.trim();
    let columns = first.trim_matches('|').split('|').count();
    let is_boxed = first.starts_with('|') && first.ends_with('|');
    (is_boxed || rows.lines().any(is_rule)).then_some((Format::Table(columns), span))
}

/// Front matter, a fence that names the format, keys within keys, a block of lines, or a string beside other keys.
fn yaml(text: &str, slot: &Range<usize>, is_string: bool) -> Found {
    let (span, count) = lines(text, slot, |line| YAML_LINE.is_match(line))?;
    let before = text[..span.start].lines().next_back().unwrap_or_default();
    let after = text[span.end..].lines().nth(1).unwrap_or_default();
    let is_meant = (before == "---" && after == "---")
        || before.ends_with("`yaml")
        || before.ends_with("`yml")
        || (is_string && count > 1 && text[..slot.start].ends_with(": \""))
        || NESTED_KEY.is_match(&text[span.clone()])
        || BLOCK_SCALAR.is_match(&text[span.clone()]);
    let fields = is_meant.then(|| Format::Yaml.fields(&text[span.clone()]))??;
    (fields.iter().any(|field| !field.path.is_empty())).then_some((Format::Yaml, span))
}

/// Rows of one width with no space after a delimiter, in which the slot has a cell to itself.
fn csv(text: &str, slot: &Range<usize>) -> Found {
    b",\t;|".iter().find_map(|&delimiter| {
        let quotes = true;
        let format = Format::Csv { delimiter, quotes };
        let cells = |line: &str| format.fields(line).unwrap_or_default();
        let (own, _) = lines(text, slot, |line| line.contains(&text[slot.clone()]))?;
        let line = text[own].lines().next();
        // The end of an entity is no delimiter.
        let own = cells(line.filter(|it| delimiter != b';' || unescape::entities(it) == *it)?);
        // A file's name has its extension there too.
        let has_cell = own.iter().any(|cell| {
            let stem = cell.value.split('.').next();
            stem == Some(&text[slot.clone()])
                && !cell.value.contains(' ')
                && !cell.value.ends_with('.')
                || cell.value == text[slot.clone()]
        });
        let is_filled = own.iter().filter(|cell| !cell.value.is_empty()).count() > 1;
        // Each other line costs a parser of its own, so the slot's line is judged first.
        if !(has_cell && is_filled) {
            return None;
        }
        let is_row = |line: &str| {
            let cells = cells(line);
            cells.len() == own.len() && cells.iter().all(|cell| !cell.value.starts_with(' '))
        };
        let (span, count) = lines(text, slot, is_row)?;
        let is_alone = text.trim().len() == span.len();
        let is_numbered = own.len() == 2 && own[0].value.trim().parse::<u64>().is_ok();
        let is_listing = is_numbered && delimiter != b',' && count == 1;
        (!is_listing && (count > 1 || own.len() > 2 || is_alone)).then_some((format, span))
    })
}
