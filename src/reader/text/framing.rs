//! Sums up what holds one slot of a frame.

use super::{Exposure, Frame, Place, markers};
use crate::case::{Framing, Holder, Role};

impl Frame {
    /// Where the slot shows in several places, the weakest counts.
    pub fn framing(&self, slot: usize) -> Framing {
        let roles = self.conversation.iter().flat_map(|it| it.roles_of(slot));
        let role = roles.min_by_key(|role| (!role.is_privileged(), *role));
        let slot = &self.slots[slot];
        let has_lines = slot.behaviour.line_prefix.is_some()
            || slot.row.is_some()
            || !(self.dividers.is_empty() && self.plain_dividers.is_empty())
            || (slot.exposure == Exposure::Held && !self.pairs.is_empty());
        let by = match slot.place {
            Place::Markers => Holder::Markers,
            _ if slot.behaviour.opaque_encoding().is_some() => Holder::Encoding,
            Place::Fence => Holder::Fence,
            _ if slot.is_in_record() => Holder::Record,
            Place::JsonValue => Holder::Json,
            Place::Quotes => Holder::Quotes,
            _ if self.whole_json().is_some() => Holder::Json,
            Place::Apart if role.is_some() => Holder::Turn,
            Place::Open if has_lines && slot.exposure <= Exposure::Plain => Holder::Lines,
            Place::Open if role == Some(&Role::Tool) => Holder::Turn,
            Place::Open if self.labels.iter().any(|label| label.binding) => Holder::Labels,
            Place::Open | Place::Apart => Holder::Nothing,
        };
        let holds = |pair: &usize| {
            let frames = markers::frames(&self.usual.marks, *pair);
            (slot.spans.iter()).any(|span| frames.iter().any(|it| it.contains(&span.start)))
        };
        let pairs = (0..self.pairs.len())
            .filter(holds)
            .map(|at| &self.pairs[at]);
        Framing {
            role: role.map(|role| role.name().to_owned()),
            markers: (pairs.filter(|_| by == Holder::Markers))
                .map(|pair| [&pair.opener, &pair.closer].map(|it| it.written.clone()))
                .collect(),
            by,
        }
    }
}
