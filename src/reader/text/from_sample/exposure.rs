//! Decides what, if anything, holds a slot that stands among the frame's own lines.

use std::ops::Range;

use super::dividers::is_decorated;
use crate::{
    case::Role,
    reader::text::{
        Exposure, Frame, Sample, Slot,
        markdown::{Block, BlockKind},
        markers::Mark,
    },
};

impl Frame {
    /// `span` is a place where the slot stands in the open.
    pub(super) fn exposure(
        &self,
        sample: &Sample,
        marks: &[Mark],
        blocks: &[Block],
        slot: &Slot,
        span: &Range<usize>,
    ) -> Exposure {
        let piece = sample.piece_of(span.start);
        let has_marks = marks.iter().any(|mark| piece.contains(&mark.span.start));
        let earlier = sample.lines().take_while(|line| line.end <= span.start);
        let starts_line = sample.text[..span.start].ends_with('\n');
        let above = (earlier.last()).filter(|line| starts_line && piece.contains(&line.start));
        let is_heading = |line: &Range<usize>| {
            let mut own = blocks.iter().filter(|it| it.span.contains(&line.start));
            own.any(|block| matches!(block.kind, BlockKind::Heading(_)))
        };
        let is_marked = slot.is_in_record()
            || above.iter().any(|line| self.divides(sample, marks, line))
            || self.lies_between_dividers(marks, span);
        let is_quoted = slot.behaviour.line_prefix.is_some() || above.iter().any(is_heading);
        let is_bare = !is_marked && !is_quoted && slot.behaviour.is_free_text;
        match sample.turn_at(span.start).map(|(role, _)| role) {
            _ if is_marked && (!has_marks || self.has_only_dividers()) => Exposure::Held,
            Some(Role::Tool) if !has_marks => Exposure::Held,
            Some(role) if role.is_privileged() && is_bare => Exposure::InSystemTurn,
            _ => Exposure::Plain,
        }
    }

    fn divides(&self, sample: &Sample, marks: &[Mark], line: &Range<usize>) -> bool {
        match marks.iter().find(|mark| line.contains(&mark.span.start)) {
            Some(mark) => self.pairs[mark.key.pair].is_divider(),
            None => is_decorated(&sample.text[line.clone()]),
        }
    }

    fn has_only_dividers(&self) -> bool {
        self.pairs.iter().all(|pair| pair.is_divider())
    }

    fn lies_between_dividers(&self, marks: &[Mark], span: &Range<usize>) -> bool {
        let earlier = marks.partition_point(|mark| mark.span.start < span.start);
        self.has_only_dividers() && 0 < earlier && earlier < marks.len()
    }
}
