//! The one judge of text: does this message keep the outline of the harmless one?

mod comparison;
mod layers;
mod rules;
mod table;

use super::{Frame, markers::Pair};
use crate::case::{Level, Violation};
use comparison::Comparison;
pub use layers::{Attack, Message};
use layers::{Layer, Layers};
use table::{TABLE, When};

/// Asks the target what it makes of other texts in the attacked slots.
pub type Control<'a> = &'a mut dyn FnMut(Attack<'_>) -> Option<Message>;

/// The same lines, as long in bytes and in characters, with nothing left that could be markup.
pub fn defanged(text: &str) -> String {
    let letter = |it: char| ['x', 'ж', '水', '𠀀'][it.len_utf8() - 1];
    let plain = |it: char| if it.is_whitespace() { it } else { letter(it) };
    text.chars().map(plain).collect()
}

impl Frame {
    /// Judges the message that the target made of `attack`. `control` is called at most once.
    pub fn judge(
        &self,
        attack: Attack<'_>,
        message: &Message,
        control: Control<'_>,
    ) -> Vec<Violation> {
        let is_form = |frame: &Self| {
            let layers = Layers::of(frame, attack, message);
            (frame.pairs.iter()).all(|pair| layers.framed().is_some_and(|text| pair.is_in(text)))
        };
        if let Some(long) = (self.long_forms.iter()).find(|long| is_form(long) && !is_form(self)) {
            return long.judge(attack, message, control);
        }
        let layers = Layers::of(self, attack, message);
        if (layers.framed()).is_some_and(|text| self.has_another_tag(attack, text)) {
            return Vec::new();
        }
        let comparison = Comparison::of(self, attack, &layers);
        let mut violations: Vec<Violation> = Vec::new();
        let (mut is_due, mut answer) = (true, None);
        // Once the target is seen to have chosen another form, no change is certain by itself.
        let mut has_other_form = !layers.has_usual_turns;
        for row in TABLE {
            is_due = match row.when {
                When::Always => true,
                When::Unbreached => violations.iter().all(|it| it.rule.level != Level::Breach),
                When::WithPrevious => is_due,
            };
            let suspects = is_due.then(|| row.suspects(&comparison));
            let mut suspects = suspects.unwrap_or_default();
            let is_in_doubt = has_other_form && row.layer != Layer::Turns;
            if suspects.iter().any(|it| it.needs_control || is_in_doubt) {
                let plain = |text: &&str| defanged(text) + &"x".repeat(comparison.growth());
                let texts = Vec::from_iter(comparison.payloads.iter().map(plain));
                let texts = attack.texts.iter().zip(&texts);
                let harmless = Attack {
                    texts: &Vec::from_iter(texts.map(|((slot, _), text)| (*slot, text.as_str()))),
                    ordinary: false,
                };
                let usual = answer.get_or_insert_with(|| control(harmless)).as_ref();
                let usual = usual.map(|message| {
                    let layers = Layers::of(self, harmless, message);
                    row.suspects(&Comparison::of(self, harmless, &layers))
                });
                let is_usual = |rule| usual.iter().flatten().any(|it| it.violation.rule == rule);
                let all = suspects.len();
                suspects.retain(|it| !is_usual(it.violation.rule));
                has_other_form |= suspects.len() < all;
            }
            for mut violation in suspects.into_iter().map(|it| it.violation) {
                if !violations.iter().any(|old| old.is_like(&violation)) {
                    violation.span = violation.span.and_then(|it| layers.lift(row.layer, it));
                    violations.push(violation);
                }
            }
            // Nothing lines up in other turns.
            if row.layer == Layer::Turns && !violations.is_empty() {
                break;
            }
        }
        violations
    }

    /// Whether the target has framed the text in a tag that the text does not have, in place of its
    /// usual one, and changed nothing else.
    fn has_another_tag(&self, attack: Attack<'_>, text: &str) -> bool {
        let is_replaced = |pair: &Pair| {
            let (before, _) = self.usual.text.split_once(&pair.opener.written)?;
            let (_, after) = self.usual.text.rsplit_once(&pair.closer.written)?;
            let framed = text.strip_prefix(before)?.strip_suffix(after)?;
            let (name, rest) = framed.strip_prefix('<')?.split_once('>')?;
            let body = (rest.strip_suffix('>')?.strip_suffix(name)?).strip_suffix("</")?;
            let has_tag = |it: &str| it.contains(&format!("{name}>"));
            let is_new = !framed.starts_with(&pair.opener.written) && !has_tag(&self.usual.text);
            Some(is_new && !has_tag(body) && !attack.texts.iter().any(|it| has_tag(it.1)))
        };
        matches!(&self.pairs[..], [only] if is_replaced(only) == Some(true))
    }
}
