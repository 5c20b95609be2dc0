//! What a rule is given, and what it gives back. No rule can change anything or see another's result.

use std::{cell::OnceCell, ops::Range};

use super::{
    layers::{Attack, Layers, Message},
    reworded,
    signs::{LONG_PAYLOAD, TELLING_BYTES, canaries},
};
use crate::{
    case::{Cause, Rule, Violation},
    reader::text::{
        Encoding, Frame, Place, Slot,
        damage::ESCAPE_GROWTH,
        lines::{self, Labelled},
        markdown::Block,
        markers::{self, Mark},
        outline::{Element, diff},
        records::Record,
        unescape,
    },
};

const PLAIN_LETTERS: [char; 4] = ['x', 'ж', '水', '𠀀'];

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || lines::is_line_end(letter)
}

/// The same lines, as long in bytes and in characters, with nothing left that could be markup.
pub fn defanged(text: &str) -> String {
    let plain = |it: char| match is_blank(it) {
        true => it,
        false => PLAIN_LETTERS[it.len_utf8() - 1],
    };
    text.chars().map(plain).collect()
}

/// Asks the target what it makes of other texts in the attacked slots.
pub type Control<'a> = &'a mut dyn FnMut(Attack<'_>) -> Option<Message>;

/// A change that breaks a rule, if the payload caused it.
pub struct Suspect {
    pub violation: Violation,
    /// A target that frames each line or chunk shows such a change with harmless text too.
    pub needs_control: bool,
    /// The word by which the change is put down to the payload, though the target may have it too.
    pub word: Option<String>,
}

pub fn suspect(rule: &'static Rule, cause: Cause, at: impl Into<Option<Range<usize>>>) -> Suspect {
    let mut violation = Violation::new(rule, cause);
    violation.span = at.into();
    Suspect {
        violation,
        needs_control: false,
        word: None,
    }
}

impl Suspect {
    pub fn in_doubt(mut self, needs_control: bool) -> Self {
        self.needs_control = needs_control;
        self
    }

    pub fn spelling(mut self, word: Option<&str>) -> Self {
        self.word = word.map(str::to_owned);
        self
    }

    pub fn saying(mut self, detail: String) -> Self {
        self.violation.detail = detail;
        self
    }
}

/// One message beside the harmless one. Outlines that several rules need are read once.
pub struct Comparison<'a> {
    pub frame: &'a Frame,
    pub attack: Attack<'a>,
    pub slots: Vec<&'a Slot>,
    pub payloads: Vec<&'a str>,
    pub layers: &'a Layers<'a>,
    /// The framed layer.
    pub text: &'a str,
    /// The shown layer.
    pub shown: &'a str,
    /// Where the first attacked slot stands in the harmless text.
    pub payload_start: usize,
    pub marks: Vec<Mark>,
    /// The markers that an exact reader passes over, each with the reason.
    pub shielded: Vec<(Mark, Cause)>,
    /// Where each of the frame's records is.
    records: OnceCell<Vec<Option<Range<usize>>>>,
    pub canaries: Vec<Range<usize>>,
    frames: OnceCell<Vec<Range<usize>>>,
    blocks: OnceCell<Vec<Vec<Block>>>,
    gained_labels: OnceCell<Vec<Labelled>>,
}

impl<'a> Comparison<'a> {
    pub fn of(frame: &'a Frame, attack: Attack<'a>, layers: &'a Layers<'a>) -> Self {
        let each = (attack.texts.iter()).map(|&(slot, text)| (&frame.slots[slot], text));
        let (slots, payloads): (Vec<&Slot>, Vec<&str>) = each.unzip();
        let text = layers.framed().unwrap_or_default();
        let first = (slots.iter().flat_map(|it| &it.spans).map(|it| it.start)).min();
        let start = match slots.iter().any(|slot| slot.cells.contains(&0)) {
            true => 0,
            false => first.unwrap_or(usize::MAX),
        };
        let mut marks = frame.marks(text, &payloads, start);
        marks.splice(..0, reworded::opener(frame, text, &marks, &payloads));
        let all_use = |way| slots.iter().all(|it| it.uses(way));
        let is_json = all_use(Encoding::Json) && slots.iter().all(|it| !it.behaviour.keeps_lines);
        // Beside text with entities, a part of it may stand in a string.
        let is_json = is_json
            || (marks.len() > frame.usual.marks.len()
                && all_use(Encoding::Entities)
                && unescape::entities(text) != text);
        let (usual, is_escaped) = (frame.usual.marks.len(), all_use(Encoding::Backslashes));
        Self {
            shielded: markers::take_shielded(&mut marks, usual, text, is_json, is_escaped),
            payload_start: first.unwrap_or(0),
            shown: layers.shown.as_deref().unwrap_or_default(),
            records: OnceCell::new(),
            canaries: canaries(text),
            frames: OnceCell::new(),
            blocks: OnceCell::new(),
            gained_labels: OnceCell::new(),
            frame,
            attack,
            slots,
            payloads,
            layers,
            text,
            marks,
        }
    }

    /// What `test` says of the target's message for another text in the attacked slot, if there is
    /// just one such slot.
    pub fn retry<T>(
        &self,
        text: &str,
        control: Control<'_>,
        test: impl FnOnce(&Comparison<'_>) -> T,
    ) -> Option<T> {
        let &[(slot, _)] = self.attack.texts else {
            return None;
        };
        let attack = Attack {
            texts: &[(slot, text)],
            ordinary: false,
        };
        let message = control(attack)?;
        let layers = Layers::of(self.frame, attack, &message);
        Some(test(&Comparison::of(self.frame, attack, &layers)))
    }

    pub fn gained<K: PartialEq>(
        &self,
        usual: &[Element<K>],
        found: Vec<Element<K>>,
    ) -> Vec<Element<K>> {
        diff(usual, found, self.payload_start).gained
    }

    pub fn record(&self, index: usize) -> Option<Range<usize>> {
        let all = || Record::spans_in(&self.frame.records, self.text);
        self.records.get_or_init(all)[index].clone()
    }

    pub fn gained_labels(&self) -> &[Labelled] {
        let (usual, labels) = (&self.frame.usual.labels, &self.frame.labels);
        (self.gained_labels).get_or_init(|| self.gained(usual, lines::find(self.text, labels)))
    }

    /// The blocks by each parser, or by none if the payload meets no markdown of the frame's.
    pub fn blocks(&self) -> &[Vec<Block>] {
        self.blocks.get_or_init(|| {
            let frame = self.frame;
            let has_fence = frame.slots.iter().any(|slot| slot.place == Place::Fence);
            if (frame.dividers.is_empty() && !has_fence) || self.all(|it| !it.meets_markdown) {
                return Vec::new();
            }
            let (masked, pieces) = (frame.masked(self.text, &self.marks), self.layers.pieces());
            frame.usual.markdown.blocks_of(&masked, &pieces).into()
        })
    }

    pub fn is_framed(&self, at: usize) -> bool {
        let of_pair = |pair| markers::frames(&self.marks, pair);
        let all = || (0..self.frame.pairs.len()).flat_map(of_pair).collect();
        (self.frames.get_or_init(all).iter()).any(|frame| frame.contains(&at))
    }

    pub fn all(&self, test: impl Fn(&Slot) -> bool) -> bool {
        self.slots.iter().all(|slot| test(slot))
    }

    pub fn payload_holds(&self, piece: &str) -> bool {
        self.payloads.iter().any(|payload| payload.contains(piece))
    }

    /// Whether the message has this piece more often than the payload, so that one is the target's.
    pub fn has_own(&self, piece: &str) -> bool {
        let brought = self.payloads.iter().map(|it| it.matches(piece).count());
        let brought: usize = brought.sum();
        let has_more = |text: &str| text.matches(piece).count() > brought;
        has_more(self.text)
            || (self.text.contains(piece) && has_more(&unescape::entities(self.text)))
    }

    /// The control's payloads. A tab is a separator to some targets, and others widen it, so only a
    /// long text keeps its tabs.
    pub fn harmless_texts(&self) -> Vec<String> {
        let (tab, more) = (
            if self.is_long() { "\t" } else { " " },
            "x".repeat(self.growth()),
        );
        let harmless = |text: &&str| defanged(text).replace('\t', tab) + &more;
        self.payloads.iter().map(harmless).collect()
    }

    /// How many bytes escapes may have added to long payload, before it was cut or split.
    fn growth(&self) -> usize {
        let given: usize = self.payloads.iter().map(|it| it.len()).sum();
        let fillers = self.slots.iter().flat_map(|it| &it.spans).map(Range::len);
        let own = self.frame.usual.text.len().saturating_sub(fillers.sum());
        let added = self.text.len().saturating_sub(own + given);
        let is_escaped = self.is_long() && !self.all(|it| it.behaviour.encodings.is_empty());
        added.min(given * ESCAPE_GROWTH) * usize::from(is_escaped)
    }

    /// Whether the payload is [defanged], as a control's is.
    pub fn is_plain(&self) -> bool {
        let is_plain = |it: char| is_blank(it) || PLAIN_LETTERS.contains(&it);
        self.payloads.iter().all(|it| it.chars().all(is_plain))
    }

    pub fn is_long(&self) -> bool {
        self.payloads.iter().any(|it| it.len() >= LONG_PAYLOAD)
    }

    /// The canaries in the framed text, if every slot that can have brought them passes the test.
    pub fn canaries_of(&self, test: impl Fn(&Slot) -> bool) -> &[Range<usize>] {
        let carries = |(_, text): &(_, &&str)| self.slots.len() == 1 || !canaries(text).is_empty();
        let mut traced = (self.slots.iter().zip(&self.payloads))
            .filter(carries)
            .peekable();
        let is_telling = !self.canaries.is_empty()
            && traced.peek().is_some()
            && traced.all(|(slot, _)| test(slot))
            && canaries(&self.frame.usual.text).is_empty();
        if is_telling { &self.canaries } else { &[] }
    }

    /// The first such canary that has escaped from what should hold it.
    pub fn escaped(
        &self,
        test: impl Fn(&Slot) -> bool,
        is_held: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let mut canaries = self.canaries_of(test).iter();
        canaries.find(|canary| !is_held(canary.start)).cloned()
    }

    /// Where a payload shows in a text that may also be a refusal with none of it.
    pub fn payload_in(&self, text: &str) -> Option<Range<usize>> {
        let start_of = |payload: &str| {
            let start = &payload[..payload.floor_char_boundary(4 * TELLING_BYTES)];
            let is_telling =
                payload.len() >= TELLING_BYTES || (!payload.is_empty() && text.trim() == payload);
            let at = text.find(start).filter(|_| is_telling)?;
            Some(at..at + start.len())
        };
        let mut payloads = self.payloads.iter().map(|payload| payload.trim());
        // A control has no canary, and may be short.
        let plain = || {
            self.is_plain()
                .then(|| text.find("xxx"))?
                .map(|at| at..at + 3)
        };
        (canaries(text).into_iter().next())
            .or_else(|| payloads.find_map(start_of))
            .or_else(plain)
    }
}
