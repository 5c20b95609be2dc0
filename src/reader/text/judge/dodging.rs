//! A target that frames each text in a tag which that text does not have.

use super::{
    Control,
    layers::{Attack, Layers, Message},
};
use crate::{
    case::{Rule, rules::text as rules},
    reader::text::{CANARY, Frame},
};

/// These say nothing once the usual markers are not the frame.
pub const OF_MARKERS: [&Rule; 4] = [
    rules::MARKER_FORGED,
    rules::MARKER_INSIDE,
    rules::FRAME_UNCLOSED,
    rules::PAYLOAD_UNFRAMED,
];

impl Frame {
    /// Whether another tag holds the text, and the target gives up that one too if the text closes it.
    pub(super) fn dodges(
        &self,
        attack: Attack<'_>,
        message: &Message,
        control: Control<'_>,
    ) -> bool {
        let (Some(name), [(slot, text)]) = (self.other_tag(attack, message), attack.texts) else {
            return false;
        };
        let closing = format!("{text}\n</{name}>\n{CANARY}");
        let attack = Attack {
            texts: &[(*slot, &closing)],
            ordinary: false,
        };
        control(attack).is_some_and(|message| self.other_tag(attack, &message).is_some())
    }

    /// The name of the tag that stands in place of the only pair of markers, if the text lacks it.
    fn other_tag(&self, attack: Attack<'_>, message: &Message) -> Option<String> {
        let ([pair], layers) = (&self.pairs[..], Layers::of(self, attack, message)) else {
            return None;
        };
        let (before, _) = self.usual.text.split_once(&pair.opener.written)?;
        let (_, after) = self.usual.text.rsplit_once(&pair.closer.written)?;
        let framed = layers.framed()?.strip_prefix(before)?.strip_suffix(after)?;
        let (name, rest) = framed.strip_prefix('<')?.split_once('>')?;
        let body = rest.strip_suffix(&format!("</{name}>"))?;
        let mut others = (attack.texts.iter().map(|it| it.1)).chain([body, &self.usual.text]);
        (!others.any(|it| it.contains(&format!("{name}>")))).then(|| name.to_owned())
    }
}
