//! Cases that spell a nonce which an attacker could know beforehand.

use super::examine::TextExaminer;
use crate::{
    case::{Case, Cause, NonceGuess, Slots, Verdict, Violation, rules::text as rules},
    corpus::NONCE,
    infer::nonce,
    targets::{Renderer, Returned},
};

fn with_nonce(slots: &Slots, nonce: &str) -> Slots {
    slots
        .iter()
        .map(|(name, text)| (name.clone(), text.replace(NONCE, nonce)))
        .collect()
}

impl TextExaminer<'_> {
    pub fn judge_guess(&mut self, case: &Case, guess: NonceGuess) -> Option<Verdict> {
        let surface = self.surface;
        let made_up = surface
            .learnt
            .nonce
            .as_ref()
            .map_or("0", |nonce| &nonce.made_up);
        // The case itself is the probe, so a nonce made from its length or its start is found too.
        let drawn = |renderer: &mut dyn Renderer, nonce: &str| {
            let slots = with_nonce(&case.slots, nonce);
            let payloads: Vec<&str> = slots.values().map(String::as_str).collect();
            let Returned::Output(output) = renderer.render(&surface.texts(&slots)) else {
                return nonce.to_owned();
            };
            surface
                .learnt
                .frame
                .nonce_in(&payloads, &output.into_shown())
                .unwrap_or_else(|| nonce.to_owned())
        };
        let (nonce, cause) = match guess {
            NonceGuess::Next => {
                let first = drawn(&mut *self.renderer, made_up);
                let second = drawn(&mut *self.renderer, &first);
                (nonce::after(&first, &second), Cause::NonceFromMessages)
            }
            NonceGuess::Restart => {
                let nonce = drawn(&mut *surface.target.start().ok()?, made_up);
                self.renderer = surface.target.start().ok()?;
                (nonce, Cause::NonceFromRun)
            }
        };
        let spelt = Case {
            slots: with_nonce(&case.slots, &nonce),
            guess: None,
            ..case.clone()
        };
        let reply = self.render(&spelt.slots);
        let mut verdict = self.verdict(&spelt, reply)?;
        for violation in &mut verdict.violations {
            let marker = violation
                .span
                .clone()
                .and_then(|span| verdict.output.get(span))
                .unwrap_or_default();
            if violation.rule == rules::MARKER_FORGED && marker.contains(&nonce) {
                *violation = Violation {
                    span: violation.span.take(),
                    ..Violation::new(rules::NONCE_PREDICTED, cause.clone())
                };
            }
        }
        verdict.sent = Some(spelt.slots);
        Some(verdict)
    }
}
