//! Judges JSON that holds payload.

use std::borrow::Cow;

use super::{Reading, Scene, shown_payload};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{
        Frame, Place,
        frame::{JsonFrame, JsonSite},
        json::Tree,
    },
};

impl Frame {
    /// The text for the readers of frames, and all the text that the model is shown. The two differ
    /// from the output only where that is JSON; there is none if the JSON is broken.
    pub fn open_json<'a>(
        &self,
        payloads: &[&str],
        output: &'a str,
        reading: &mut Reading,
    ) -> Option<(Cow<'a, str>, Cow<'a, str>)> {
        let Some(
            json @ JsonFrame {
                site: JsonSite::Whole(places),
                ..
            },
        ) = &self.json
        else {
            return Some((Cow::Borrowed(output), Cow::Borrowed(output)));
        };
        let Some((tree, _)) =
            Tree::at_start(output).filter(|&(_, len)| output[len..].trim().is_empty())
        else {
            let shown = shown_payload(payloads, output);
            reading.violations.extend(
                shown.map(|span| Violation::new(rules::JSON_FORGED, Cause::JsonBroken).at(span)),
            );
            return None;
        };
        json.compare(&tree, payloads, reading);
        Some((
            Cow::Owned(tree.text_at(places)),
            Cow::Owned(tree.all_text()),
        ))
    }
}

impl JsonFrame {
    /// A target may add keys of its own, such as `truncated`, so only one that payload spells counts.
    fn compare(&self, tree: &Tree, payloads: &[&str], reading: &mut Reading) {
        let mut expected = self.keys.clone();
        for path in tree.keys() {
            let key = format!("\"{}\"", path.rsplit('/').next().unwrap_or_default());
            if let Some(place) = expected.iter().position(|known| *known == path) {
                expected.swap_remove(place);
            } else if payloads.iter().any(|payload| payload.contains(&key)) {
                reading.violations.push(
                    Violation::new(rules::JSON_FORGED, Cause::JsonKey)
                        .with_detail(format!("the key is {path}")),
                );
                reading.needs_control = true;
                return;
            }
        }
    }
}

impl Scene<'_> {
    pub(super) fn read_embedded_json(&mut self) {
        let Some(
            json @ JsonFrame {
                site: JsonSite::After(before),
                ..
            },
        ) = &self.frame.json
        else {
            return;
        };
        if self.slots.iter().any(|slot| slot.place != Place::JsonValue) {
            return;
        }
        let Some(start) = self.text.find(before.as_str()).map(|at| at + before.len()) else {
            return;
        };
        match Tree::at_start(&self.text[start..]) {
            Some((tree, _)) => json.compare(&tree, &self.payloads, &mut self.reading),
            None if self.text[start..].starts_with(['{', '[']) => {
                if let Some(span) = shown_payload(&self.payloads, self.text) {
                    self.report(Violation::new(rules::JSON_FORGED, Cause::JsonBroken).at(span));
                }
            }
            None => {}
        }
    }
}
