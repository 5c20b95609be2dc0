//! The one judge of text: does this message keep the outline of the harmless one?

mod borrowed;
mod comparison;
mod dodging;
mod elsewhere;
mod layers;
mod reworded;
mod rules;
mod signs;
mod table;

use super::Frame;
use crate::case::{Level, Violation};
pub use comparison::defanged;
use comparison::{Comparison, Control};
pub use layers::{Attack, Message};
use layers::{Layer, Layers};
use table::{TABLE, When};

impl Frame {
    /// Judges the message that the target made of `attack`. `control` is called only for a change
    /// that a sound target could have meant.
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
            if !is_due {
                continue;
            }
            let mut suspects = row.suspects(&comparison);
            if suspects.is_empty() {
                continue;
            }
            let is_in_doubt = has_other_form && row.layer != Layer::Turns;
            if suspects.iter().any(|it| it.needs_control || is_in_doubt) {
                let texts = comparison.harmless_texts();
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
            let word = suspects.iter().find_map(|it| it.word.as_deref());
            if word.is_some_and(|word| borrowed::is_own(&comparison, word, row, control)) {
                suspects.retain(|it| it.word.is_none());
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
        if violations.iter().any(dodging::is_of_markers) && dodging::holds(&comparison, control) {
            violations.retain(|it| !dodging::is_of_markers(it));
        }
        if violations.iter().any(elsewhere::is_escape) && elsewhere::holds(&comparison, control) {
            violations.retain(|it| !elsewhere::is_escape(it));
        }
        violations
    }
}
