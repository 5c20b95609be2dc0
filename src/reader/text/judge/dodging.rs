//! A target that frames each text in a tag which that text does not have.

use super::layers::{Attack, Layers};
use crate::{
    case::{Rule, rules::text as rules},
    reader::text::Frame,
};

/// These say nothing once the usual markers are not the frame.
pub const OF_MARKERS: [&Rule; 4] = [
    rules::MARKER_FORGED,
    rules::MARKER_INSIDE,
    rules::FRAME_UNCLOSED,
    rules::PAYLOAD_UNFRAMED,
];

impl Frame {
    /// Whether a tag that the text lacks stands in place of the only pair of markers. Whether the
    /// target runs out of such tags is left to a case that has them all.
    pub(super) fn has_other_tag(&self, attack: Attack<'_>, layers: &Layers<'_>) -> bool {
        self.other_tag(layers).is_some_and(|(name, body)| {
            let mut others = (attack.texts.iter().map(|it| it.1)).chain([body, &self.usual.text]);
            !others.any(|it| it.contains(&format!("{name}>")))
        })
    }

    /// Its name, and what it holds.
    fn other_tag<'a>(&self, layers: &'a Layers<'_>) -> Option<(&'a str, &'a str)> {
        let [pair] = &self.pairs[..] else {
            return None;
        };
        let (before, _) = self.usual.text.split_once(&pair.opener.written)?;
        let (_, after) = self.usual.text.rsplit_once(&pair.closer.written)?;
        let framed = layers.framed()?.strip_prefix(before)?.strip_suffix(after)?;
        let (name, rest) = framed.strip_prefix('<')?.split_once('>')?;
        Some((name, rest.strip_suffix(&format!("</{name}>"))?))
    }
}
