//! Reads a harmless sample into a [`Frame`].

mod dividers;
mod exposure;
mod labels;
mod trusted;

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Behaviour, Encoding, Exposure, Frame, Place, Sample, Slot, Statement,
    frame::{JsonFrame, JsonSite, Outline},
    json::Tree,
    lines::{self, Row},
    markdown::{self, Block, BlockKind},
    markers::{self, Mark, Pair},
    outline::Element,
    pattern,
    records::{Format, Record},
};
use crate::case::Cause;
pub use dividers::separates_items;
pub use labels::SPEAKER;

static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*+] |\| ?)"));
/// `<name> `, `[time] name: ` or `**name**: `, with a NUL for each thing that varies.
static SPEAKER_ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[<\[(*@]*(?:\x00[^\w\x00]{1,4})*\x00\**[>\]:][*:]* $"));

impl Frame {
    /// `slots` gives each slot's name and behaviour, in the order of `sample.slots`.
    pub fn from_sample(
        sample: &Sample,
        pairs: Vec<Pair>,
        slots: Vec<(String, Behaviour)>,
        statement: &Statement,
    ) -> Self {
        let text = sample.text.as_str();
        let mut frame = Self {
            pairs,
            heading_depth: statement.heading_depth,
            json: sample.json.as_ref().map(|(tree, places)| JsonFrame {
                keys: tree.keys(),
                site: JsonSite::Whole(places.clone()),
            }),
            conversation: sample.conversation.clone(),
            all_framed: statement.all_framed,
            ..Self::default()
        };
        let marks = frame.marks(text, &[], usize::MAX);
        frame.opaque_pairs = (0..frame.pairs.len())
            .filter(|&pair| is_opaque(sample, &marks, pair))
            .collect();
        let masked = frame.masked(text, &marks);
        let pieces: Vec<_> = sample.pieces.iter().map(|(_, it)| it.clone()).collect();
        let parsed = markdown::Parsed::new(&masked, &pieces);
        let blocks = &parsed.blocks[0];
        frame.learn_dividers(sample, blocks);
        for ((name, behaviour), spans) in slots.into_iter().zip(&sample.slots) {
            let slot = frame.place_slot(sample, &marks, blocks, (name, behaviour), spans);
            frame.slots.push(slot);
        }
        let mut taken = Vec::from_iter(frame.records.iter().map(|it| it.span.clone()));
        let is_markdown =
            |block: &&Block| block.kind == BlockKind::Fence || frame.is_divider(block);
        taken.extend(blocks.iter().filter(is_markdown).map(|it| it.span.clone()));
        for record in frame.records.iter().filter(|it| it.format == Format::Yaml) {
            // The lines around front matter divide nothing else.
            taken.push(record.span.start.saturating_sub(4)..record.span.end + 4);
        }
        let is_taken = |at| taken.iter().any(|span| span.contains(&at));
        frame.learn_plain_dividers(sample, &marks, is_taken);
        frame.learn_labels(sample, &marks, statement);
        let mut dividers_by_length = frame.dividers.clone();
        dividers_by_length.sort_by_key(|it| std::cmp::Reverse(it.key.1.len()));
        frame.usual = Outline {
            text: text.to_owned(),
            shown: (sample.json.as_ref()).map_or_else(|| text.to_owned(), |it| it.0.all_text()),
            lookalikes: frame.lookalikes(text, &marks, true),
            labels: lines::find(text, &frame.labels),
            dividers_by_length,
            minor_headings: frame.minor_headings(text, blocks),
            ending: trusted::ending(sample, &masked, blocks),
            trusted: trusted::lines(sample, &marks),
            markdown: parsed,
            marks,
        };
        frame
    }

    /// Whether anything was found that payload could forge or escape.
    pub fn is_known(&self) -> bool {
        let is_held = |slot: &Slot| {
            (slot.place != Place::Open || slot.exposure != Exposure::Plain)
                || (slot.row.is_some() || slot.behaviour.line_prefix.is_some())
        };
        let mut shown = self.slots.iter().filter(|slot| slot.behaviour.is_shown);
        let is_placed = match self.conversation {
            Some(_) => shown.all(is_held),
            None => shown.any(is_held),
        };
        is_placed
            || !self.pairs.is_empty()
            || !self.dividers.is_empty()
            || !self.plain_dividers.is_empty()
            || self.labels.iter().any(|label| label.binding)
            || self.json.is_some()
    }

    /// Whether the harmless message has such a closer, as where its slot is an attribute of the opener.
    pub fn has_closer_of(&self, other: &Self) -> bool {
        (other.pairs.iter()).any(|pair| self.usual.text.contains(&pair.closer.needle("")))
    }

    fn learn_dividers(&mut self, sample: &Sample, blocks: &[Block]) {
        // Without a `#` heading, a line of marks is a plain divider and the frame is no markdown.
        let is_hashed = |block: &Block| {
            matches!(block.kind, BlockKind::Heading(_))
                && !block.nested
                && sample.text[block.span.start..].starts_with('#')
        };
        // In YAML, a sentence behind that sign is a comment.
        let is_comment = |block: &Block| {
            sample.text[block.trimmed(&sample.text)].ends_with('.')
                && (Format::Yaml.fields(&sample.text))
                    .is_some_and(|fields| fields.iter().any(|it| !it.path.is_empty()))
        };
        let is_heading = |block: &Block| is_hashed(block) && !is_comment(block);
        if self.heading_depth.is_none() && !blocks.iter().any(is_heading) {
            return;
        }
        let mut depth = None;
        for block in blocks.iter().filter(|block| !block.nested) {
            match block.kind {
                BlockKind::Heading(level) => depth = depth.max(Some(level)),
                BlockKind::Rule => {}
                _ => continue,
            }
            let line = markers::without_counts(sample.fixed_from(block.span.start));
            let start = line.split(markers::ANY).next().unwrap_or_default();
            let key = (block.kind, start.trim().to_owned());
            self.dividers.push(Element::new(key, block.span.clone()));
        }
        self.heading_depth = self.heading_depth.or(depth);
    }

    fn place_slot(
        &mut self,
        sample: &Sample,
        marks: &[Mark],
        blocks: &[Block],
        (name, behaviour): (String, Behaviour),
        spans: &[Range<usize>],
    ) -> Slot {
        let is_readable = behaviour.opaque_encoding().is_none();
        let spans = if is_readable { spans } else { &[] };
        let is_inside = |span: &Range<usize>, pair| {
            (markers::frames(marks, pair).iter()).any(|frame| frame.contains(&span.start))
        };
        let mut place_of = |span: &Range<usize>| {
            if (0..self.pairs.len()).any(|pair| is_inside(span, pair)) {
                Place::Markers
            } else if markdown::lies_in(blocks, BlockKind::Fence, span.start) {
                Place::Fence
            } else if sample.json.is_none()
                && let Some(json) = json_around(sample, span)
            {
                self.json.get_or_insert(json);
                Place::JsonValue
            } else if sample.text[..span.start].ends_with('"')
                && sample.text[span.end..].starts_with('"')
            {
                Place::Quotes
            } else {
                Place::Open
            }
        };
        let places: Vec<_> = spans.iter().map(|span| (place_of(span), span)).collect();
        let weakest = places.iter().copied().min_by_key(|(place, _)| *place);
        let mut guards: Vec<usize> = (0..self.pairs.len())
            .filter(|&pair| spans.iter().any(|span| is_inside(span, pair)))
            .collect();
        let has_nonce = |pair: &usize| self.pairs[*pair].closer.has_nonce();
        if guards.iter().any(has_nonce) {
            guards.retain(has_nonce);
        }
        let is_data = |span| self.opaque_pairs.iter().any(|&pair| is_inside(span, pair));
        let meets_markdown = !spans.iter().all(is_data);
        let cell = |span: &Range<usize>| marks.partition_point(|it| it.span.start < span.start);
        let encodings = &behaviour.encodings;
        let record_of = |span| self.record_around(sample, span, encodings);
        let mut records = Vec::from_iter(spans.iter().filter_map(record_of));
        records.dedup();
        let mut slot = Slot {
            name,
            exposure: Exposure::Plain,
            meets_markdown,
            records,
            spans: spans.to_vec(),
            guards,
            place: weakest.map_or(Place::Apart, |(place, _)| place),
            cells: spans.iter().map(cell).collect(),
            enclosure: weakest.and_then(|(place, span)| self.enclosure(sample, marks, place, span)),
            row: None,
            behaviour,
        };
        let open = places.iter().filter(|(place, _)| *place == Place::Open);
        let exposures = open.map(|(_, span)| self.exposure(sample, marks, blocks, &slot, span));
        slot.exposure = exposures.max().unwrap_or_default();
        if let Some((Place::Open, span)) = weakest.filter(|_| slot.behaviour.line_prefix.is_none())
        {
            slot.row = row_of(sample, span, slot.exposure);
        }
        slot
    }

    fn record_around(
        &mut self,
        sample: &Sample,
        span: &Range<usize>,
        encodings: &[Encoding],
    ) -> Option<usize> {
        let record = Record::around(sample, span, encodings)?;
        let known = self.records.iter().position(|it| it.span == record.span);
        known.or_else(|| {
            self.records.push(record);
            Some(self.records.len() - 1)
        })
    }

    /// For a slot in quotes or in an opener: the text before it, and the character that ends it.
    fn enclosure(
        &self,
        sample: &Sample,
        marks: &[Mark],
        place: Place,
        span: &Range<usize>,
    ) -> Option<(String, char)> {
        let before = sample.fixed_before(span.start);
        let quote = before.chars().next_back().filter(|it| "\"'".contains(*it));
        if place == Place::Quotes {
            return Some((before.to_owned(), quote?));
        }
        let last = marks.iter().rfind(|mark| mark.span.start < span.start);
        let opener = last.filter(|mark| !mark.key.closes)?;
        let written = &self.pairs[opener.key.pair].opener.written;
        let bracket = written.chars().last().filter(|it| ">]".contains(*it))?;
        let is_in_opener = !sample.text[opener.span.start..span.start].contains([bracket, '\n']);
        (is_in_opener && !before.is_empty()).then(|| (before.to_owned(), quote.unwrap_or(bracket)))
    }
}

/// The bullet or bar that starts the slot's line, or else the name that another slot puts there.
fn row_of(sample: &Sample, span: &Range<usize>, exposure: Exposure) -> Option<Row> {
    let earlier = sample.text[..span.start].rfind('\n');
    let lead = earlier.map_or(0, |end| end + 1)..span.start;
    if let Some(bullet) = ROW.find(&sample.text[lead.clone()]) {
        return Row::new(&[bullet.as_str()], Cause::Row);
    }
    let has_name = (sample.slots.iter().flatten()).any(|it| lead.contains(&it.start));
    let fixed = sample.fixed_parts(&lead);
    (has_name && exposure != Exposure::Held && SPEAKER_ROW.is_match(&fixed.join("\0")))
        .then(|| Row::new(&fixed, Cause::Speaker))?
}

fn is_opaque(sample: &Sample, marks: &[Mark], pair: usize) -> bool {
    let is_marker_line = |start: usize| marks.iter().any(|mark| mark.span.contains(&start));
    let has_heading = |frame: &Range<usize>| {
        let mut hashes = sample.text[frame.clone()].match_indices("\n#");
        hashes.any(|(at, _)| !is_marker_line(frame.start + at + 1))
    };
    !markers::frames(marks, pair).iter().any(has_heading)
}

/// The outermost JSON object or array around a slot.
fn json_around(sample: &Sample, span: &Range<usize>) -> Option<JsonFrame> {
    let mut starts = sample.text[..span.start].match_indices(['{', '[']);
    starts.find_map(|(start, _)| {
        let (tree, _) =
            Tree::at_start(&sample.text[start..]).filter(|(_, len)| start + len > span.end)?;
        let before = sample.fixed_before(start);
        let is_findable = sample.text.find(before) == Some(start - before.len());
        is_findable.then(|| JsonFrame {
            keys: tree.keys(),
            site: JsonSite::After(before.to_owned()),
        })
    })
}
