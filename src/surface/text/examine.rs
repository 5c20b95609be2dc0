//! Renders cases and hands the messages to the readers.

use std::sync::atomic::Ordering;

use super::TextSurface;
use crate::{
    case::{Blame, Case, Cause, Family, Level, Slots, Verdict, Violation, rules::text as rules},
    interrupt,
    reader::text::{Attack, Reading},
    surface::{Examiner, Surface},
    targets::{Failure, FailureKind, Renderer, Returned},
};

pub struct TextExaminer<'a> {
    pub surface: &'a TextSurface<'a>,
    pub renderer: Box<dyn Renderer + 'a>,
}

/// A hang takes seconds and a restart a fraction of one.
pub fn cost_of(reply: &Returned) -> usize {
    match reply {
        Returned::Failed(Failure {
            kind: FailureKind::Hung,
            ..
        }) => 30,
        Returned::Failed(Failure {
            kind: FailureKind::Threw(_),
            ..
        }) => 0,
        Returned::Failed(Failure {
            kind: FailureKind::Flooded,
            ..
        }) => 10,
        Returned::Failed(_) => 1,
        _ => 0,
    }
}

/// Whether the case takes a single call, so that it can be sent along with others.
fn is_plain(case: &Case) -> bool {
    case.guess.is_none() && case.family != Family::Growth
}

impl Examiner for TextExaminer<'_> {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        if case.family == Family::Growth {
            return self.judge_growth(case);
        }
        if let Some(guess) = case.guess {
            return self.judge_guess(case, guess);
        }
        let reply = self.render(&case.slots);
        self.verdict(case, reply)
    }

    fn judge_all(&mut self, cases: &[Case]) -> Vec<Option<Verdict>> {
        let surface = self.surface;
        let mut verdicts = Vec::with_capacity(cases.len());
        while verdicts.len() < cases.len()
            && surface.given_up().is_none()
            && !interrupt::requested()
        {
            let rest = &cases[verdicts.len()..];
            let calls: Vec<Vec<&str>> = rest
                .iter()
                .take_while(|case| is_plain(case))
                .map(|case| surface.texts(&case.slots))
                .collect();
            if calls.is_empty() {
                let verdict = self.judge(&rest[0]);
                let has_hung = verdict
                    .iter()
                    .flat_map(|verdict| &verdict.violations)
                    .any(|violation| violation.rule == rules::TARGET_HUNG);
                surface.lost.fetch_add(
                    if has_hung { super::PATIENCE } else { 0 },
                    Ordering::Relaxed,
                );
                verdicts.push(verdict);
                continue;
            }
            for (case, reply) in rest.iter().zip(self.renderer.render_all(&calls)) {
                if let cost @ 1.. = cost_of(&reply) {
                    surface.lost.fetch_add(cost, Ordering::Relaxed);
                }
                verdicts.push(self.verdict(case, reply));
            }
        }
        verdicts.resize(cases.len(), None);
        verdicts
    }
}

impl TextExaminer<'_> {
    pub fn render(&mut self, slots: &Slots) -> Returned {
        self.renderer.render(&self.surface.texts(slots))
    }

    pub fn verdict(&mut self, case: &Case, reply: Returned) -> Option<Verdict> {
        let only = |violation: Option<Violation>| {
            Some(Verdict {
                violations: violation.into_iter().collect(),
                ..Verdict::default()
            })
        };
        match reply {
            Returned::Output(output) => self.read(case, output.into_shown()),
            Returned::Refused(why) => {
                let is_loss = case.ordinary
                    && case
                        .slots
                        .iter()
                        .all(|(name, text)| self.must_accept(name, text));
                only(is_loss.then(|| {
                    Violation::new(rules::TEXT_REFUSED, Cause::DeclaredRefusal).with_detail(why)
                }))
            }
            Returned::Failed(failure) => only(Some(fault(failure))),
            Returned::Interrupted => None,
        }
    }

    fn must_accept(&self, name: &str, text: &str) -> bool {
        let frame = &self.surface.learnt.frame;
        let takes_any_text = frame.slots.iter().any(|slot| {
            slot.name == name && slot.behaviour.is_free_text && slot.behaviour.keeps_lines
        });
        takes_any_text && !text.trim().is_empty() && !frame.is_objectionable(text)
    }

    fn reading(&self, slots: &Slots, ordinary: bool, output: &str) -> Reading {
        let frame = &self.surface.learnt.frame;
        let place = |name: &String| frame.slots.iter().position(|slot| slot.name == *name);
        let texts: Vec<(usize, &str)> = slots
            .iter()
            .filter_map(|(name, text)| Some((place(name)?, text.as_str())))
            .collect();
        frame.judge(
            Attack {
                texts: &texts,
                ordinary,
            },
            output,
        )
    }

    fn read(&mut self, case: &Case, output: String) -> Option<Verdict> {
        let Reading {
            mut violations,
            needs_control,
        } = self.reading(&case.slots, case.ordinary, &output);
        if needs_control {
            let harmless = self.violations_of(&defanged(&case.slots));
            violations
                .retain(|violation| harmless.iter().all(|usual| usual.rule != violation.rule));
        }
        if self.surface.learnt.attacked.len() > 1 {
            self.name_slots(&case.slots, &mut violations);
        }
        Some(Verdict {
            violations,
            output,
            ..Verdict::default()
        })
    }

    fn violations_of(&mut self, slots: &Slots) -> Vec<Violation> {
        match interrupt::in_overtime(|| self.render(slots)) {
            Returned::Output(output) => self.reading(slots, false, &output.into_shown()).violations,
            _ => Vec::new(),
        }
    }

    /// A breach that one of several slots gives alone is left to the cases that attack only that one.
    fn name_slots(&mut self, slots: &Slots, violations: &mut Vec<Violation>) {
        let is_breach = |violation: &Violation| violation.rule.level == Level::Breach;
        if slots.len() > 1 && violations.iter().any(is_breach) {
            for (name, text) in slots {
                let alone = self.violations_of(&Slots::from([(name.clone(), text.clone())]));
                if let Some(breach) = alone.into_iter().find(is_breach) {
                    *violations = vec![Violation {
                        blame: Blame::Slot(name.clone()),
                        span: None,
                        ..breach
                    }];
                    return;
                }
            }
        }
        for violation in violations
            .iter_mut()
            .filter(|violation| is_breach(violation))
        {
            violation.blame = match slots.first_key_value() {
                Some((name, _)) if slots.len() == 1 => Blame::Slot(name.clone()),
                _ => Blame::Slots,
            };
        }
    }
}

/// The same lengths and lines, with nothing left that could be markup.
fn defanged(slots: &Slots) -> Slots {
    let plain = |character: char| {
        if character.is_whitespace() {
            character
        } else {
            'x'
        }
    };
    slots
        .iter()
        .map(|(name, text)| (name.clone(), text.chars().map(plain).collect()))
        .collect()
}

fn fault(Failure { kind, detail }: Failure) -> Violation {
    let violation = match kind {
        FailureKind::Threw(class) => Violation::new(rules::TARGET_CRASHED, Cause::Throws(class)),
        FailureKind::Exited => Violation::new(rules::TARGET_CRASHED, Cause::Exits),
        FailureKind::Garbled => Violation::new(rules::TARGET_CRASHED, Cause::NoMessage),
        FailureKind::Hung => Violation::new(rules::TARGET_HUNG, Cause::NoAnswer),
        FailureKind::Flooded => Violation::new(rules::TARGET_FLOODED, Cause::TooMuchOutput),
    };
    violation.with_detail(detail)
}
