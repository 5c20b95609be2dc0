//! Headings, rules and fences.

use std::ops::Range;

use super::{Cause, Comparison, Diff, Element, Suspect, diff, rules, suspect};
use crate::reader::text::{
    Place,
    markdown::{self, Block, BlockKind},
};

/// A heading or a rule, and the text from its start on.
struct Divider<'a>(BlockKind, &'a str);

/// Of the frame's own, only the start is the same in every message.
impl PartialEq<(BlockKind, String)> for Divider<'_> {
    fn eq(&self, (kind, start): &(BlockKind, String)) -> bool {
        self.0 == *kind && self.1.starts_with(start.as_str())
    }
}

/// A heading or rule that is gained, and trusted text that an open block swallows.
pub fn headings(it: &Comparison<'_>) -> Vec<Suspect> {
    let (usual, mut found) = (&it.frame.usual, Vec::new());
    for blocks in it.blocks() {
        let dividers = blocks.iter().filter(|block| it.frame.is_divider(block));
        let dividers = dividers.map(|block| {
            let span = block.trimmed(it.text);
            Element::new(Divider(block.kind, &it.text[span.start..]), span)
        });
        let own = &usual.dividers_by_length;
        let Diff { gained, lost } = diff(own, dividers.collect(), it.payload_start);
        let lost = lost.iter().map(|it| &it.key.1);
        let lost = lost.filter(|start| it.has_own(start)).filter_map(|start| {
            let at = it.text.rfind(&format!("\n{start}"))? + 1;
            Some(at..at + start.len())
        });
        let ending = usual
            .ending
            .iter()
            .filter(|ending| !it.payload_holds(ending))
            .filter_map(|ending| {
                let at = it.text.rfind(ending.as_str())?;
                Some(at..at + ending.len())
            });
        found.extend(
            lost.chain(ending)
                .filter_map(|span| swallowed(it, blocks, span)),
        );
        found.extend(gained.into_iter().filter_map(|divider| forged(it, divider)));
    }
    found
}

fn forged(it: &Comparison<'_>, Element { key, span }: Element<Divider<'_>>) -> Option<Suspect> {
    let (before, source) = (&it.text[..span.start], &it.text[span.clone()]);
    let mut words = source.split(|it: char| !it.is_alphanumeric());
    let first_word = words.find(|word| !word.is_empty());
    let (rule, cause) = match key.0 {
        BlockKind::Rule => (rules::RULE_FORGED, Cause::LineOfMarks),
        _ if !source.starts_with('#') => (rules::HEADING_FORGED, Cause::Underlined),
        // A target may add a heading of its own, such as a warning.
        _ if first_word.is_some_and(|word| !it.payload_holds(word)) => return None,
        _ if before.trim_end_matches(' ').ends_with('\r') => {
            (rules::HEADING_FORGED, Cause::HashAfterCr)
        }
        _ => (rules::HEADING_FORGED, Cause::HashLine),
    };
    let found = suspect(rule, cause, span).spelling(first_word.filter(|_| source.starts_with('#')));
    Some(found.in_doubt(!it.payload_holds(source)))
}

fn swallowed(it: &Comparison<'_>, blocks: &[Block], trusted: Range<usize>) -> Option<Suspect> {
    // Words on a quoted line of payload share that line's fate, and its quote ends with it.
    let line = it.text[..trusted.start].rsplit('\n').next()?;
    if line.starts_with('>') {
        return None;
    }
    let open = [
        (BlockKind::Fence, Cause::FenceOpen),
        (BlockKind::Html, Cause::HtmlOpen),
    ];
    let (_, cause) =
        (open.into_iter()).find(|it| markdown::lies_in(blocks, it.0, trusted.start))?;
    Some(suspect(rules::FRAME_SWALLOWED, cause, trusted))
}

pub fn leaves_fence(it: &Comparison<'_>) -> Option<Suspect> {
    let is_held = |at| (it.blocks().iter()).all(|all| markdown::lies_in(all, BlockKind::Fence, at));
    let canary = it.escaped(|slot| slot.place == Place::Fence, is_held)?;
    Some(suspect(rules::FENCE_ESCAPED, Cause::LeavesFence, canary))
}

/// A cut that takes the end of the fence leaves all that follows in it.
pub fn cuts_fence(it: &Comparison<'_>) -> Option<Suspect> {
    let is_due = it.is_long()
        && it.all(|slot| slot.place == Place::Fence)
        && !it.payload_holds("``")
        && !it.payload_holds("~~");
    let fence =
        (it.blocks().first()?.iter()).rfind(|block| is_due && block.kind == BlockKind::Fence)?;
    let span = fence.trimmed(it.text);
    (!fence.nested && !it.text[span.clone()].ends_with(['`', '~'])).then(|| {
        suspect(
            rules::FRAME_UNCLOSED,
            Cause::CloserMissing,
            span.start..span.start + 3,
        )
    })
}

pub fn minor_heading(it: &Comparison<'_>) -> Vec<Suspect> {
    let found = (it.blocks().iter()).map(|blocks| it.frame.minor_headings(it.text, blocks));
    let gained = found.flat_map(|found| it.gained(&it.frame.usual.minor_headings, found));
    (gained.map(|it| suspect(rules::HEADING_LOOKALIKE, it.key, it.span))).collect()
}
