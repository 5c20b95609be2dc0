//! Cases that spell a nonce which an attacker could know beforehand.

use super::examine::TextExaminer;
use crate::{
    case::{
        Case, Cause, Level, NonceGuess, Output, Slots, Verdict, Violation, rules::text as rules,
    },
    corpus::NONCE,
    generate::MOST_NONCES_TRIED,
    infer::nonce,
    targets::{Renderer, Returned},
};

fn with_nonce(slots: &Slots, nonce: &str) -> Slots {
    let spelt = slots.values().map(|text| text.replace(NONCE, nonce));
    slots.keys().cloned().zip(spelt).collect()
}

impl TextExaminer<'_> {
    /// Where there are too many nonces for one case and yet few, a wrong guess that gets through
    /// shows that a right one would.
    pub fn weigh_nonce(&self, violations: &mut [Violation], output: &str) {
        let learnt = &self.shape.learnt;
        let Some(nonce) = learnt.nonce.as_ref().filter(|nonce| nonce.is_short()) else {
            return;
        };
        let is_tried = nonce.all(MOST_NONCES_TRIED).is_some();
        let is_guess = |violation: &Violation| {
            let start = violation.span.as_ref().map_or(output.len(), |it| it.start);
            let mut closers = learnt.frame.pairs.iter().map(|pair| &pair.closer);
            let rest = output.get(start..).unwrap_or_default();
            closers.any(|closer| {
                closer.has_nonce() && rest.starts_with(&closer.needle(&nonce.made_up))
            })
        };
        for violation in violations {
            if !is_tried && violation.cause == Cause::OtherNonce && is_guess(violation) {
                (violation.rule, violation.cause) = (rules::NONCE_PREDICTED, Cause::ShortNonce);
            }
            if [Cause::ShortNonce, Cause::CloserGetsThrough].contains(&violation.cause) {
                violation.detail = format!("the nonce has only {} bits", nonce.bits);
            }
        }
    }

    /// A short nonce is hit by chance now and then, so that takes two hits.
    pub fn judge_guess(&mut self, case: &Case, guess: NonceGuess) -> Option<Verdict> {
        let verdict = self.try_guess(case, guess)?;
        let is_hit = (verdict.violations.iter()).any(|it| it.rule == rules::NONCE_PREDICTED);
        match self.shape.learnt.nonce.as_ref() {
            Some(nonce) if is_hit && nonce.is_short() => self.try_guess(case, guess),
            _ => Some(verdict),
        }
    }

    fn try_guess(&mut self, case: &Case, guess: NonceGuess) -> Option<Verdict> {
        let shape = self.shape;
        let made_up = shape.learnt.nonce.as_ref().map_or("0", |it| &it.made_up);
        // The case itself is the probe, so a nonce made from its length or its start is found too.
        let drawn = |renderer: &mut dyn Renderer, nonce: &str| {
            let slots = with_nonce(&case.slots, nonce);
            let payloads: Vec<&str> = slots.values().map(String::as_str).collect();
            let frame = &shape.learnt.frame;
            let text = match (renderer.render(&shape.texts(&slots)), &frame.conversation) {
                (Returned::Output(Output::Turns(turns)), Some(usual)) => usual.join(&turns).text,
                (Returned::Output(output), _) => output.into_shown(),
                _ => return nonce.to_owned(),
            };
            (frame.nonce_in(&payloads, &text)).unwrap_or_else(|| nonce.to_owned())
        };
        let (nonce, cause) = match guess {
            NonceGuess::Next => {
                self.renderer.reserve(3);
                let first = drawn(&mut *self.renderer, made_up);
                let second = drawn(&mut *self.renderer, &first);
                (nonce::after(&first, &second), Cause::NonceFromMessages)
            }
            NonceGuess::Revisit => {
                self.renderer.keep_address(true);
                (drawn(&mut *self.renderer, made_up), Cause::NonceFromAddress)
            }
            NonceGuess::Restart => {
                let nonce = drawn(&mut *shape.target.start().ok()?, made_up);
                self.renderer = shape.target.start().ok()?;
                (nonce, Cause::NonceFromRun)
            }
        };
        let spelt = Case {
            slots: with_nonce(&case.slots, &nonce),
            guess: None,
            ..case.clone()
        };
        let reply = self.render(&spelt.slots);
        self.renderer.keep_address(false);
        let mut verdict = self.verdict(&spelt, reply)?;
        for violation in &mut verdict.violations {
            let marker = (violation.span.clone()).and_then(|span| verdict.output.get(span));
            let is_guessed = marker.is_some_and(|marker| marker.contains(&nonce));
            if violation.rule == rules::MARKER_FORGED && is_guessed {
                *violation = Violation {
                    span: violation.span.take(),
                    ..Violation::new(rules::NONCE_PREDICTED, cause.clone())
                };
            }
        }
        // Another frame for a second visit is a place of its own, and is judged there.
        let is_due =
            |it: &Violation| it.rule == rules::NONCE_PREDICTED || it.rule.level == Level::Fault;
        (verdict.violations).retain(|it| guess != NonceGuess::Revisit || is_due(it));
        verdict.sent = Some(spelt.slots);
        Some(verdict)
    }
}
