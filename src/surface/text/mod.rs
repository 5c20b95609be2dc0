//! A target that makes text, with the frame learnt from it and the generator for that frame.

mod examine;
mod growth;
mod guess;

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use super::{Examiner, Surface};
use crate::{
    case::{Case, CaseRng, Family, Slots, TargetReport, Verdict, size_of_slots},
    config::StatedFrame,
    corpus::Row,
    generate::{Generator, shrink},
    infer::{self, Learnt, NotLearnt},
    reader::text::Place,
    targets::{OpenError, Pace, Target, history::History},
};

/// What lost calls may cost a run before it stops: see [`examine::cost_of`].
const PATIENCE: usize = 60;

pub struct TextSurface<'t> {
    target: Box<dyn Target + 't>,
    pub learnt: Learnt,
    generator: Generator,
    scripted: Vec<Case>,
    lost: AtomicUsize,
    /// The first case on which time grew too fast twice running. The finding then stands, and
    /// the others need no comparing.
    slow_case: OnceLock<Slots>,
}

impl<'t> TextSurface<'t> {
    pub fn new(mut target: Box<dyn Target + 't>, stated: &StatedFrame) -> Result<Self, NotLearnt> {
        if let Some(unknown) = stated
            .trusted
            .iter()
            .find(|name| !target.slots().contains(name))
        {
            let slots = target.slots().join(", ");
            return Err(OpenError::Invalid(format!(
                "the trusted slot {unknown:?} is not among the target's slots: {slots}"
            ))
            .into());
        }
        let learn =
            |target: &dyn Target| infer::learn(target, &target.statement(stated), &stated.trusted);
        let learnt = match learn(&*target) {
            Err(NotLearnt::Remembers(depth @ ..=infer::MOST_CALLS)) => {
                target = Box::new(History::new(target, depth));
                learn(&*target)?
            }
            learnt => learnt?,
        };
        let generator = Generator::new(&learnt, target.revealed_nonce().as_deref());
        let mut scripted = generator.scripted(&learnt);
        scripted.retain(|case| case.family != Family::Growth || target.pace() == Pace::Quick);
        Ok(Self {
            scripted,
            target,
            learnt,
            generator,
            lost: AtomicUsize::new(0),
            slow_case: OnceLock::new(),
        })
    }

    /// A text for every slot, in the target's order.
    fn texts<'a>(&'a self, slots: &'a Slots) -> Vec<&'a str> {
        let named = self.target.slots().iter().zip(&self.learnt.fillers);
        named
            .map(|(name, filler)| slots.get(name).unwrap_or(filler).as_str())
            .collect()
    }
}

impl Surface for TextSurface<'_> {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        self.generator.generate(rng)
    }

    fn follow_up(&self, case: &Case, verdict: &Verdict, rng: &mut CaseRng) -> Option<Case> {
        self.generator.follow_up(case, verdict, rng)
    }

    fn cases_per_row(&self) -> usize {
        self.generator.cases_per_row()
    }

    fn cases_of(&self, row: &Row, number: usize) -> Vec<Case> {
        (0..self.cases_per_row())
            .map(|copy| self.generator.case_of(row, number, copy))
            .collect()
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        let mut renderer = self.target.resume()?;
        renderer.use_revealed_nonce();
        Ok(Box::new(examine::TextExaminer {
            surface: self,
            renderer,
        }))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        // A shorter text would sit at the edge of what can be timed, and not replay.
        if case.family == Family::Growth {
            return case;
        }
        let shrunk = shrink::shrink(case.clone(), fails);
        // Taking the joiners out of a look-alike would only make it harder to recognise.
        if case.family == Family::Plainest
            && 3 * size_of_slots(&shrunk.slots) > size_of_slots(&case.slots)
        {
            case
        } else {
            shrunk
        }
    }

    fn complete(&self, slots: &Slots) -> Slots {
        self.target
            .slots()
            .iter()
            .cloned()
            .zip(self.texts(slots).into_iter().map(str::to_owned))
            .collect()
    }

    fn pace(&self) -> Pace {
        self.target.pace()
    }

    fn encloses(&self) -> bool {
        let mut slots = self.learnt.frame.slots.iter();
        slots.any(|slot| slot.behaviour.is_shown && slot.place > Place::Quotes)
    }

    fn given_up(&self) -> Option<String> {
        (self.lost.load(Ordering::Relaxed) >= PATIENCE)
            .then(|| "the run stopped early, since the target kept hanging or exiting".to_owned())
    }

    fn describe(&self, report: &mut TargetReport) {
        report.frame = self.learnt.describe();
        report.source = self.target.source();
    }
}
