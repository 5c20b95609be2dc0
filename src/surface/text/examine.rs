//! Renders cases and hands the messages to the readers.

use std::sync::atomic::Ordering;

use super::{TextSurface, shape::Shape};
use crate::{
    case::{
        Blame, Case, Cause, Family, Level, Output, Slots, Verdict, Violation, rules::text as rules,
    },
    infer::{Ahead, Rehearsal},
    interrupt,
    reader::text::{Attack, Message},
    surface::{Examiner, Surface},
    targets::{Failure, FailureKind, OpenError, Pace, Renderer, Returned},
};

pub struct TextExaminer<'a> {
    pub surface: &'a TextSurface<'a>,
    /// The shape that `renderer` belongs to.
    pub shape: &'a Shape<'a>,
    pub renderer: Box<dyn Renderer + 'a>,
    /// A signal has cut a control of the case in hand short.
    lacks_control: bool,
    /// Some case has needed a control.
    has_asked: bool,
}

/// Holds a renderer's place while that is handed back, or busy.
struct Released;

impl Renderer for Released {
    fn render(&mut self, _: &[&str]) -> Returned {
        Returned::Interrupted
    }
}

/// A hang takes seconds and a restart a fraction of one.
pub fn cost_of(reply: &Returned) -> usize {
    let Returned::Failed(Failure { kind, .. }) = reply else {
        return 0;
    };
    match kind {
        FailureKind::Hung => 30,
        FailureKind::Flooded => 10,
        FailureKind::Threw(_) => 0,
        _ => 1,
    }
}

fn is_breach(violation: &Violation) -> bool {
    violation.rule.level == Level::Breach
}

fn is_unframed(violation: &Violation) -> bool {
    violation.cause == Cause::SkipsFrame
}

/// Whether the case takes a single call, so that it can be sent along with others.
fn is_plain(case: &Case) -> bool {
    case.guess.is_none() && case.family != Family::Growth
}

impl Examiner for TextExaminer<'_> {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        self.turn_to(&case.slots)?;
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
        let mut verdicts = vec![None; cases.len()];
        // The plain cases of one shape go out together.
        let batch = |&at: &usize| (surface.shape_of(&cases[at].slots), !is_plain(&cases[at]));
        let mut order: Vec<usize> = (0..cases.len()).collect();
        order.sort_by_cached_key(batch);
        for mut rest in order.chunk_by(|one, other| batch(one) == batch(other)) {
            while let Some(&first) = rest.first()
                && surface.given_up().is_none()
                && !interrupt::requested()
                && self.turn_to(&cases[first].slots).is_some()
            {
                if !is_plain(&cases[first]) {
                    verdicts[first] = self.judge_alone(&cases[first]);
                    rest = &rest[1..];
                    continue;
                }
                let calls = rest.iter().map(|&at| self.shape.texts(&cases[at].slots));
                let batch = rest.iter().map(|&at| &cases[at]);
                let (mut replies, early) = self.render_and_judge(&Vec::from_iter(calls), batch);
                let (answered, later) = rest.split_at(replies.len().min(rest.len()));
                if let cost @ 1.. = replies.iter().map(cost_of).sum() {
                    surface.lost.fetch_add(cost, Ordering::Relaxed);
                }
                replies.drain(..early.len());
                let open = answered[early.len()..].iter().map(|&at| &cases[at]);
                let judged = early.into_iter().chain(self.verdicts(open, replies));
                for (&at, verdict) in answered.iter().zip(judged) {
                    verdicts[at] = verdict;
                }
                rest = later;
            }
        }
        verdicts
    }
}

impl<'a> TextExaminer<'a> {
    pub fn new(surface: &'a TextSurface<'a>) -> Result<Self, OpenError> {
        let shape = &surface.shapes[0];
        let mut renderer = shape.target.resume()?;
        renderer.use_revealed_nonce();
        Ok(Self::with(surface, shape, renderer))
    }

    fn with(
        surface: &'a TextSurface<'a>,
        shape: &'a Shape<'a>,
        renderer: Box<dyn Renderer + 'a>,
    ) -> Self {
        Self {
            surface,
            shape,
            renderer,
            lacks_control: false,
            has_asked: false,
        }
    }

    /// Changes to the shape that has these slots, unless it does not start.
    fn turn_to(&mut self, slots: &Slots) -> Option<()> {
        let shape = &self.surface.shapes[self.surface.shape_of(slots)];
        if !std::ptr::eq(shape, self.shape) {
            // Shapes share their instances, so the one in hand is the next to be resumed.
            std::mem::replace(&mut self.renderer, Box::new(Released)).release();
            self.shape = shape;
            let resumed = shape.target.resume();
            let stop = |why| (!interrupt::requested()).then(|| interrupt::obstruct(why));
            self.renderer = resumed.map_err(stop).ok()?;
        }
        Some(())
    }

    fn judge_alone(&mut self, case: &Case) -> Option<Verdict> {
        let verdict = self.judge(case)?;
        if (verdict.violations.iter()).any(|violation| violation.rule == rules::TARGET_HUNG) {
            (self.surface.lost).fetch_add(super::PATIENCE, Ordering::Relaxed);
        }
        Some(verdict)
    }

    pub fn render(&mut self, slots: &Slots) -> Returned {
        self.renderer.render(&self.shape.texts(slots))
    }

    /// The replies, and the verdicts of the first ones. Those are judged while the target works on
    /// the rest, until one needs a control, for which the target has to be free.
    fn render_and_judge<'c>(
        &mut self,
        calls: &[Vec<&str>],
        mut cases: impl Iterator<Item = &'c Case>,
    ) -> (Vec<Returned>, Vec<Option<Verdict>>) {
        let mut judge = Self::with(self.surface, self.shape, Box::new(Released));
        let (mut verdicts, mut goes_on) = (Vec::new(), true);
        let replies = self.renderer.render_all_watched(calls, &mut |reply| {
            if goes_on && let Some(case) = cases.next() {
                let verdict = judge.verdict(case, reply.clone());
                goes_on = !judge.has_asked;
                verdicts.extend(goes_on.then_some(verdict));
            }
        });
        (replies, verdicts)
    }

    /// A slow target gets the controls of all these cases in one batch.
    fn verdicts<'c>(
        &mut self,
        cases: impl Iterator<Item = &'c Case> + Clone,
        replies: Vec<Returned>,
    ) -> Vec<Option<Verdict>> {
        let (surface, shape) = (self.surface, self.shape);
        let judge = |examiner: &mut TextExaminer<'_>, replies: Vec<Returned>| {
            let replies = cases.clone().zip(replies);
            Vec::from_iter(replies.map(|(case, reply)| examiner.verdict(case, reply)))
        };
        if shape.target.pace() == Pace::Quick || replies.len() == 1 {
            return judge(self, replies);
        }
        let mut rehearsal = Rehearsal::default();
        judge(
            &mut TextExaminer::with(surface, shape, Box::new(&mut rehearsal)),
            replies.clone(),
        );
        let ahead = interrupt::in_overtime(|| Ahead::new(&mut *self.renderer, rehearsal));
        judge(
            &mut TextExaminer::with(surface, shape, Box::new(ahead)),
            replies,
        )
    }

    pub fn verdict(&mut self, case: &Case, reply: Returned) -> Option<Verdict> {
        let violation = match reply {
            Returned::Output(output) => {
                let verdict = self.read(case, output);
                return (!std::mem::take(&mut self.lacks_control)).then_some(verdict);
            }
            Returned::Refused(why) => {
                let is_due = |(name, text): (&String, &String)| self.must_accept(name, text);
                let refusal = Violation::new(rules::TEXT_REFUSED, Cause::DeclaredRefusal);
                (case.ordinary && case.slots.iter().all(is_due)).then(|| refusal.with_detail(why))
            }
            Returned::Failed(failure) => Some(failure.into()),
            Returned::Interrupted => return None,
        };
        Some(Verdict::of(violation, ""))
    }

    fn must_accept(&self, name: &str, text: &str) -> bool {
        let frame = &self.shape.learnt.frame;
        let takes_any_text = frame.slots.iter().any(|slot| {
            slot.name == name && slot.behaviour.is_free_text && slot.behaviour.keeps_lines
        });
        takes_any_text && !text.trim().is_empty() && !frame.is_objectionable(text)
    }

    fn violations(&mut self, slots: &Slots, ordinary: bool, message: &Message) -> Vec<Violation> {
        let shape = self.shape;
        let place = |name: &String| shape.names.iter().position(|own| own == name);
        let texts = (slots.iter()).filter_map(|(name, text)| Some((place(name)?, text.as_str())));
        let texts = &Vec::from_iter(texts);
        let mut violations = Vec::new();
        if let (&[(slot, text)], false) = (&texts[..], ordinary)
            && let Some((branch, text)) = shape.branch_of(slot, text, &message.text)
        {
            let control = &mut |other: Attack<'_>| {
                let document = branch.document.holding(other.texts.first()?.1);
                self.message(&[(slot, &document)])
            };
            let texts = &[(slot, text.as_str())];
            violations = (branch.learnt.frame).judge(Attack { texts, ordinary }, message, control);
            // A field does not show that what is forged behind the prefix of each line is harmless.
            let has_prefix = shape.learnt.frame.slots[slot]
                .behaviour
                .line_prefix
                .is_some();
            let is_forged =
                |it: &Violation| [rules::MARKER_FORGED, rules::JSON_FORGED].contains(&it.rule);
            if has_prefix && violations.iter().any(is_forged) {
                violations.retain(|it| !is_forged(it));
            } else if branch.holds || violations.iter().any(is_breach) {
                return violations;
            }
        }
        let control = &mut |harmless: Attack<'_>| self.message(harmless.texts);
        let attack = Attack { texts, ordinary };
        let usual = shape.learnt.frame.judge(attack, message, control);
        if let (&[(slot, _)], true) = (&texts[..], usual.iter().any(is_unframed))
            && let Some(branch) = shape.other_layout(slot, &message.text)
            && let other = branch.learnt.frame.judge(attack, message, control)
            && !other.iter().any(is_breach)
        {
            return other;
        }
        [violations, usual].concat()
    }

    /// What the target makes of these texts, even once the run's time is up.
    fn message(&mut self, texts: &[(usize, &str)]) -> Option<Message> {
        self.has_asked = true;
        let mut call = Vec::from_iter(self.shape.learnt.fillers.iter().map(String::as_str));
        texts.iter().for_each(|&(slot, text)| call[slot] = text);
        match interrupt::in_overtime(|| self.renderer.render(&call)) {
            Returned::Output(output) => Some(output.into()),
            _ => {
                self.lacks_control |= interrupt::signalled();
                None
            }
        }
    }

    fn read(&mut self, case: &Case, output: Output) -> Verdict {
        let message = Message::from(output);
        let mut violations = self.violations(&case.slots, case.ordinary, &message);
        self.weigh_nonce(&mut violations, &message.text);
        self.name_slots(&case.slots, &mut violations);
        Verdict {
            violations,
            output: message.text,
            turns: message.turns.unwrap_or_default(),
            ..Verdict::default()
        }
    }

    /// A breach that one of several slots gives alone is left to the cases that attack only that one.
    fn name_slots(&mut self, slots: &Slots, violations: &mut Vec<Violation>) {
        if slots.len() > 1 && violations.iter().any(is_breach) {
            for (name, text) in slots {
                let alone = Slots::from([(name.clone(), text.clone())]);
                let place = self.shape.names.iter().position(|own| own == name);
                let message = place.and_then(|slot| self.message(&[(slot, text.as_str())]));
                let found = message.map(|message| self.violations(&alone, false, &message));
                if let Some(breach) = found.into_iter().flatten().find(is_breach) {
                    *violations = vec![Violation {
                        blame: self.shape.blame(name),
                        span: None,
                        ..breach
                    }];
                    return;
                }
            }
        }
        for violation in violations.iter_mut().filter(|it| is_breach(it)) {
            violation.blame = match slots.first_key_value() {
                Some((name, _)) if slots.len() == 1 => self.shape.blame(name),
                _ => Blame::Slots,
            };
        }
    }
}
