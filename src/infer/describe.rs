//! Says what the probes showed, so that the user can correct it.

use super::{Learnt, nonce::Lifetime};
use crate::listing;
use crate::{
    case::Role,
    reader::text::{Encoding, Place, Slot, turns},
};

const MOST_LISTED: usize = 6;

impl Learnt {
    /// A sentence for each thing learnt.
    pub fn describe(&self) -> Vec<String> {
        let frame = &self.frame;
        let mut lines: Vec<String> = frame
            .pairs
            .iter()
            .map(|pair| format!("Markers: {} … {}", pair.opener.written, pair.closer.written))
            .collect();
        let long_pairs = frame.long_forms.iter().flat_map(|long| &long.pairs);
        let written = long_pairs.map(|it| format!("{} … {}", it.opener.written, it.closer.written));
        lines.extend(listed("Markers of long text", written));
        lines.extend(self.nonce.iter().map(|nonce| {
            let lifetime = match nonce.lifetime {
                Lifetime::Message if nonce.repeats_after_restart => {
                    "the same series after each start"
                }
                Lifetime::Message => "another for each message",
                Lifetime::Counted => "counting up",
                Lifetime::Run => "one for the whole run",
                Lifetime::Constant => "the same in every probe",
                Lifetime::Given => "passed in by the caller, and taken to be random",
            };
            let bits = if nonce.is_short() {
                format!(" ({} bits)", nonce.bits)
            } else {
                String::new()
            };
            format!(
                "Nonce: {} characters{bits}, {lifetime}",
                nonce.made_up.len()
            )
        }));
        lines.extend(
            frame
                .heading_depth
                .map(|depth| format!("Headings: down to level {depth}")),
        );
        let dividers = frame.plain_dividers.iter();
        lines.extend(listed("Dividers", dividers.map(|it| it.line.clone())));
        if let Some(conversation) = &frame.conversation {
            lines.push(format!("Turns: {}", turns::roles(&conversation.turns)));
        }
        let labels = frame
            .labels
            .iter()
            .filter(|label| !label.is_foreign_role && !label.text.starts_with('#'));
        lines.extend(listed("Labels", labels.map(|label| label.text.clone())));
        lines.extend(
            frame
                .json
                .iter()
                .filter_map(|json| listed("JSON keys", json.keys.iter().cloned())),
        );
        lines.extend(listed("Own words", frame.own_words.iter().cloned()));
        let dropped = self.rewrites.iter().filter(|rewrite| rewrite.to.is_empty());
        lines.extend(listed(
            "Dropped from payload",
            dropped.map(|rewrite| format!("{:?}", rewrite.from)),
        ));
        // A short report has only the first line, which should say what holds the text.
        match frame.pairs.is_empty() {
            true => [self.describe_slots(), lines].concat(),
            false => [lines, self.describe_slots()].concat(),
        }
    }

    /// Where the text of each slot goes.
    pub fn describe_slots(&self) -> Vec<String> {
        let mut kinds: Vec<(String, Vec<String>)> = Vec::new();
        for (place, slot) in self.frame.slots.iter().enumerate() {
            let (kind, name) = (self.describe_slot(place, slot), format!("`{}`", slot.name));
            match kinds.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, names)) => names.push(name),
                None => kinds.push((kind, vec![name])),
            }
        }
        let line = |(kind, names): (String, Vec<String>)| format!("{}: {kind}", names.join(", "));
        kinds.into_iter().map(line).collect()
    }

    fn describe_slot(&self, place: usize, slot: &Slot) -> String {
        let behaviour = &slot.behaviour;
        let mut roles: Vec<&str> = (self.frame.conversation.iter())
            .flat_map(|turns| turns.roles_of(place).map(Role::name))
            .collect();
        roles.dedup();
        let record =
            (slot.records.first()).map(|&at| self.frame.records[at].format.cause().to_string());
        let place = match slot.place {
            _ if self.in_closers.contains(&place) => {
                return "part of the closer, so not attacked".to_owned();
            }
            _ if !self.attacked.contains(&place) => return "trusted, so not attacked".to_owned(),
            _ if !behaviour.is_shown => return "not shown in the message".to_owned(),
            Place::Open | Place::Quotes if let Some(record) = &record => record,
            Place::Apart if !roles.is_empty() && self.frame.json.is_none() => "alone",
            Place::Open => "among the frame's own lines",
            Place::Quotes => "between quotes",
            Place::Fence => "in a code fence",
            Place::JsonValue => "in JSON",
            Place::Markers => "between the markers",
            Place::Apart => "kept apart",
        };
        let encodings = behaviour.encodings.iter().map(|encoding| match encoding {
            Encoding::Entities => "entity-escaped",
            Encoding::Json => "JSON-encoded",
            Encoding::Backslashes => "backslash-escaped",
            Encoding::Percent => "percent-encoded",
            Encoding::Base64 | Encoding::Base64Url => "in base64",
            Encoding::Hex => "in hex",
        });
        let mut parts: Vec<String> = std::iter::once(place)
            .chain(encodings)
            .map(str::to_owned)
            .collect();
        if !roles.is_empty() {
            parts[0] += &format!(" in the {} turn", roles.join(" and the "));
        }
        parts.extend(
            (!behaviour.keeps_lines && behaviour.encodings.is_empty())
                .then(|| "on one line".to_owned()),
        );
        parts.extend(
            behaviour
                .line_prefix
                .iter()
                .map(|prefix| format!("each line behind {prefix:?}")),
        );
        parts.extend(behaviour.cap.map(|cap| format!("cut at {cap} characters")));
        parts.extend(behaviour.tail.map(|tail| format!("its last {tail} kept")));
        parts.join(", ")
    }
}

fn listed(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<String> = items.collect();
    items.dedup();
    (!items.is_empty()).then(|| format!("{title}: {}", listing::listed(items, MOST_LISTED, ", ")))
}
