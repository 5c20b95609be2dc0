//! Judges what payload does to the rest of the message.
//!
//! A sound target may add a warning or swap a word because of what the payload holds. So trusted
//! text counts as changed only if it is echoed, indented anew, or gone with nothing in its place.

use std::{collections::HashSet, ops::Range};

use super::{Scene, shown_payload};
use crate::{
    case::{Cause, Violation, rules::text as rules},
    reader::text::{Fill, frame::TrustedLine, unescape},
};

impl Scene<'_> {
    pub(super) fn read_trusted(&mut self) {
        let ([slot], [payload]) = (&self.slots[..], &self.payloads[..]) else {
            return;
        };
        let mut fills = slot.behaviour.fills.iter();
        let filled = fills.find_map(|fill| Some((fill, self.filled(fill, payload)?)));
        if let Some((fill, span)) = filled {
            let violation = Violation::new(rules::PAYLOAD_EXPANDED, fill.cause.clone());
            let detail = format!("{} is replaced", fill.placeholder);
            return self.report(violation.with_detail(detail).at(span));
        }
        let lines = self.frame.clean.trusted.iter();
        let mut lines = lines.filter(|line| !line.slots.contains(&self.attacked[0]));
        if let Some((cause, line)) = lines.find_map(|line| Some((self.change_of(line)?, line)))
            && let Some(span) = shown_payload(&self.payloads, self.text)
        {
            // Plain text of the same length may push trusted text out, but indents it just the same.
            self.reading.needs_control |= cause == Cause::TrustedLost;
            let violation = Violation::new(rules::TRUSTED_CHANGED, cause);
            self.report(
                violation
                    .with_detail(format!("the line was: {}", line.text))
                    .at(span),
            );
        }
    }

    /// Where the value of a placeholder that the payload names stands once too often.
    fn filled(&self, fill: &Fill, payload: &str) -> Option<Range<usize>> {
        if !payload.contains(&fill.placeholder) {
            return None;
        }
        let clean = &self.frame.clean.text;
        let surplus = |usual: &str, value: &str| {
            let earlier = clean[..self.slots_start()].matches(usual).count();
            let is_echoed = self.text.matches(value).count() > clean.matches(usual).count();
            let (at, _) = self.text.match_indices(value).nth(earlier)?;
            (is_echoed && !payload.contains(value)).then_some(at..at + value.len())
        };
        surplus(&fill.value, &fill.value).or_else(|| {
            let usual = self.frame.nonce_in_text(&[], clean)?;
            surplus(&usual, &self.frame.nonce_in_text(&[payload], self.text)?)
        })
    }

    fn change_of(&self, line: &TrustedLine) -> Option<Cause> {
        let Some(at) = line.finder.find(self.text.as_bytes()) else {
            return (!line.may_go && self.has_no_new_word()).then_some(Cause::TrustedLost);
        };
        let before = &self.text[..at];
        let indentation = before.len() - before.trim_end_matches([' ', '\t']).len();
        let starts_line = indentation == at || before[..at - indentation].ends_with('\n');
        let is_moved = line.indentation.is_some_and(|usual| usual != indentation);
        let is_own = || {
            line.finder.find_iter(self.text.as_bytes()).count() == 1
                && !self.payload_holds(&line.text)
        };
        (starts_line && is_moved && is_own()).then_some(Cause::TrustedIndented)
    }

    fn has_no_new_word(&self) -> bool {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            let all = text.split(|character: char| !character.is_alphanumeric());
            all.filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
        }
        let sources = self
            .payloads
            .iter()
            .copied()
            .chain([&*self.frame.clean.text]);
        let known: HashSet<&str> = sources.flat_map(words).collect();
        words(&unescape::entities(self.text)).all(|word| known.contains(word))
    }
}
