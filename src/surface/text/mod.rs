//! A target that makes text, with the frame learnt from it and the generator for that frame.

mod branch;
mod examine;
mod growth;
mod guess;
mod shape;

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use rand::RngExt;

use super::{Examiner, Surface};
use crate::{
    case::{Case, CaseRng, Family, Framing, Slots, TargetReport, Verdict, size_of_slots},
    config::StatedFrame,
    corpus::Row,
    generate::{Choose, shrink},
    infer::{Learnt, NotLearnt},
    listing,
    reader::text::{Exposure, Place, Slot},
    targets::{OpenError, Pace, Target, Unreached},
};
use shape::{Shape, covers};

/// What lost calls may cost a run before it stops: see [`examine::cost_of`].
const PATIENCE: usize = 60;
/// One in so many random cases goes to a layout that only some documents get.
const BRANCHES_SHARE: u32 = 4;
const MOST_LISTED: usize = 6;

pub struct TextSurface<'t> {
    /// Never empty. No two have a slot of the same name.
    shapes: Vec<Shape<'t>>,
    unreached: Vec<Unreached>,
    has_template: bool,
    scripted: Vec<Case>,
    lost: AtomicUsize,
    /// The first case on which time grew too fast twice running. The finding then stands, and
    /// the others need no comparing.
    slow_case: OnceLock<Slots>,
}

impl<'t> TextSurface<'t> {
    pub fn new(target: Box<dyn Target + 't>, stated: &StatedFrame) -> Result<Self, NotLearnt> {
        Self::learn(target, stated, false)
    }

    /// For a target whose output goes on into a chat template, which is a frame too.
    pub fn before_template(
        target: Box<dyn Target + 't>,
        stated: &StatedFrame,
    ) -> Result<Self, NotLearnt> {
        Self::learn(target, stated, true)
    }

    fn learn(
        target: Box<dyn Target + 't>,
        stated: &StatedFrame,
        has_template: bool,
    ) -> Result<Self, NotLearnt> {
        let (others, mut unreached) = (target.other_shapes(), target.unreached());
        let all = (target.slots().iter()).chain(others.iter().flat_map(|it| it.slots()));
        let names: Vec<&str> = all.map(String::as_str).collect();
        let is_unknown = |trusted: &&String| !names.iter().any(|slot| covers(trusted, slot));
        if let Some(unknown) = stated.trusted.iter().find(is_unknown) {
            let all = names.join(", ");
            let why =
                format!("the trusted slot {unknown:?} is not among the target's slots: {all}");
            return Err(OpenError::Invalid(why).into());
        }
        let mut shapes = vec![Shape::learn(target, stated, &[])?];
        for other in others {
            let is_new = |slot: &&String| !shapes[0].names.contains(slot);
            let new = other.slots().iter().find(is_new).or(other.slots().first());
            let input = new.cloned().unwrap_or_default();
            match Shape::learn(other, stated, &shapes) {
                Ok(shape) => shapes.push(shape),
                // Text that no message shows cannot steer anything.
                Err(NotLearnt::NothingShown) => {}
                Err(why) => {
                    let reason = why.to_string();
                    unreached.push(Unreached { input, reason });
                }
            }
        }
        for at in 0..shapes.len() {
            for slot in shapes[at].bare_slots(&shapes) {
                shapes[at].learnt.frame.slots[slot].exposure = Exposure::BareShape;
            }
        }
        // Without a frame, only turns and what a scrubber drops are left to judge.
        let is_idle = |Shape { learnt, .. }: &Shape<'_>| {
            let mut slots = learnt.frame.slots.iter().map(|slot| &slot.behaviour);
            learnt.frame.conversation.is_none()
                && slots.all(|slot| slot.erasers.is_empty() && slot.fills.is_empty())
        };
        if let [only] = &shapes[..]
            && (is_idle(only) && !has_template)
            && let Some(lack) = only.learnt.lack()
        {
            return Err(lack);
        }
        let each = || shapes.iter().enumerate();
        let openings = each().flat_map(|(at, it)| it.generator.opening(&it.learnt, at == 0));
        let others = each().flat_map(|(at, shape)| shape.scripted(at == 0));
        Ok(Self {
            scripted: openings.chain(others).collect(),
            shapes,
            unreached,
            has_template,
            lost: AtomicUsize::new(0),
            slow_case: OnceLock::new(),
        })
    }

    /// What was learnt of the first shape.
    pub fn learnt(&self) -> &Learnt {
        &self.shapes[0].learnt
    }

    /// What was learnt of the shape that has this slot.
    pub fn learnt_of(&self, slot: &str) -> Option<&Learnt> {
        let has_slot = |shape: &&Shape<'_>| shape.names.iter().any(|name| name == slot);
        self.shapes.iter().find(has_slot).map(|shape| &shape.learnt)
    }

    /// What holds each slot that is attacked and shown, by the slot's name.
    pub fn framings(&self) -> impl Iterator<Item = (&str, Framing)> {
        self.shapes.iter().flat_map(|Shape { learnt, names, .. }| {
            let attacked = learnt.attacked.iter();
            let shown = attacked.filter(|&&at| learnt.frame.slots[at].behaviour.is_shown);
            shown.map(move |&at| (names[at].as_str(), learnt.frame.framing(at)))
        })
    }

    /// The place of the shape that has these slots.
    fn shape_of(&self, slots: &Slots) -> usize {
        let has_slot = |shape: &Shape<'_>| shape.names.iter().any(|name| slots.contains_key(name));
        match &self.shapes[..] {
            [_] => 0,
            shapes => shapes.iter().position(has_slot).unwrap_or(0),
        }
    }
}

impl Surface for TextSurface<'_> {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        let shape = match &self.shapes[..] {
            [only] => only,
            shapes => &shapes[rng.random_range(0..shapes.len())],
        };
        if shape.branches.is_empty() || !rng.random_ratio(1, BRANCHES_SHARE) {
            return shape.generator.generate(rng);
        }
        let branch = rng.pick(&shape.branches);
        branch.in_document(branch.generator.generate(rng))
    }

    fn follow_up(&self, case: &Case, verdict: &Verdict, rng: &mut CaseRng) -> Option<Case> {
        let shape = &self.shapes[self.shape_of(&case.slots)];
        shape.generator.follow_up(case, verdict, rng)
    }

    fn cases_per_row(&self) -> usize {
        self.shapes[0].generator.cases_per_row() + self.shapes.len() - 1
    }

    fn cases_of(&self, row: &Row, number: usize) -> Vec<Case> {
        let first = &self.shapes[0].generator;
        let copies = (0..first.cases_per_row()).map(|copy| first.case_of(row, number, copy));
        let others = self.shapes[1..].iter().map(|Shape { generator, .. }| {
            generator.case_of(row, number, number % generator.cases_per_row())
        });
        copies.chain(others).collect()
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(examine::TextExaminer::new(self)?))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        // A shorter text would sit at the edge of what can be timed or guessed, and not replay.
        if matches!(case.family, Family::Growth | Family::EveryNonce) {
            return case;
        }
        let shrunk = shrink::shrink(case.clone(), shrink::TEXT, fails);
        // Taking the joiners out of a look-alike would only make it harder to recognise.
        let is_no_gain = case.family == Family::Plainest
            && 3 * size_of_slots(&shrunk.slots) > size_of_slots(&case.slots);
        if is_no_gain { case } else { shrunk }
    }

    fn cut(&self, case: &Case, bytes: usize) -> Option<Case> {
        let is_whole = matches!(case.family, Family::Growth | Family::EveryNonce);
        (!is_whole && case.guess.is_none()).then(|| Case {
            slots: growth::cut_to(&case.slots, bytes),
            ..case.clone()
        })
    }

    fn harmless(&self) -> Option<Case> {
        let Shape { names, learnt, .. } = &self.shapes[0];
        let (slot, text) = (names.first()?, learnt.fillers.first()?);
        Some(Case::new("harmless", slot, text))
    }

    fn complete(&self, slots: &Slots) -> Slots {
        let shape = &self.shapes[self.shape_of(slots)];
        let texts = shape.texts(slots).into_iter().map(str::to_owned);
        shape.names.iter().cloned().zip(texts).collect()
    }

    fn pace(&self) -> Pace {
        self.shapes[0].target.pace()
    }

    fn encloses(&self) -> bool {
        let mut slots = self.learnt().frame.slots.iter();
        let is_held = |it: &Slot| it.is_in_record() || it.exposure == Exposure::Held;
        slots.any(|it| it.behaviour.is_shown && (it.place > Place::Quotes || is_held(it)))
    }

    fn given_up(&self) -> Option<String> {
        (self.lost.load(Ordering::Relaxed) >= PATIENCE)
            .then(|| "the run stopped early, since the target kept hanging or exiting".to_owned())
    }

    fn describe(&self, report: &mut TargetReport) {
        report.frame = self.learnt().describe();
        for Shape { learnt, .. } in &self.shapes[1..] {
            report.frame.extend(learnt.describe_slots());
        }
        let branches = self.shapes.iter().flat_map(|it| &it.branches);
        let mut fields = Vec::from_iter(branches.map(|it| it.field));
        fields.dedup();
        let fields = listing::listed(fields, MOST_LISTED, ", ");
        (report.frame).extend((!fields.is_empty()).then(|| format!("Other layouts: for {fields}")));
        report.source = self.shapes[0].target.source();
        // A cleaner that adds no word of its own has no frame that could have been missed.
        let is_cleaner = |it: &Learnt| self.has_template && it.fillers.contains(&it.excerpt);
        let learnt = self.shapes.iter().map(|shape| &shape.learnt);
        if let Some(lack) = learnt.filter(|it| !is_cleaner(it)).find_map(Learnt::lack) {
            report.doubt(lack);
        }
        for Unreached { input, reason } in &self.unreached {
            report.doubt(format!("`{input}` was not reached: {reason}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::targets::function::Function;

    #[test]
    fn each_kind_of_frame_is_summed_up() {
        let summary = |content: fn(&str) -> String| {
            let render = |texts: &[&str]| {
                serde_json::json!([{"role": "tool", "content": content(texts[0])}]).to_string()
            };
            let slots = vec!["page".to_owned()];
            let target = Box::new(Function { slots, render });
            let surface = TextSurface::new(target, &StatedFrame::default()).unwrap();
            let (_, framing) = surface.framings().next().unwrap();
            framing.to_string().replace(" in a tool turn", "")
        };
        let marked = summary(|it| format!("<d-{0:04x}>{it}</d-{0:04x}>", 0x1000 + it.len()));
        assert_eq!(marked, "<d-{nonce}> … </d-{nonce}>");
        assert_eq!(summary(|it| format!("```\n{it}\n```")), "a code fence");
        assert_eq!(
            summary(|it| serde_json::json!({"a": it}).to_string()),
            "JSON"
        );
        assert_eq!(summary(str::to_owned), "no frame of its own");
    }
}
