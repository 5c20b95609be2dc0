//! One arrangement of a target's inputs, with the frame learnt from it and the generator for that.

use std::sync::LazyLock;

use regex::Regex;

use super::branch::{self, Branch};
use crate::{
    case::{Blame, Case, Family, Role, Slots},
    config::StatedFrame,
    generate::Generator,
    infer::{self, Instances, Learnt, NotLearnt},
    reader::text::records::Format,
    reader::text::{Exposure, Place, Slot, pattern},
    targets::{Pace, Target, history::History},
};

pub struct Shape<'t> {
    pub target: Box<dyn Target + 't>,
    pub learnt: Learnt,
    pub generator: Generator,
    /// The target's slots, with the shape's label on those that an earlier shape has too.
    pub names: Vec<String>,
    /// For each slot, what a breach through it is put down to.
    pub blames: Vec<Blame>,
    pub branches: Vec<Branch>,
    /// The scripted cases in documents that have no branch.
    documents: Vec<Case>,
}

/// A slot's name without what only tells items and shapes apart: `docs.title`.
fn input_of(slot: &str) -> String {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[0-9]+\]|\.[0-9]+\b| \(.*\)$"));
    PLACE.replace_all(slot, "").into_owned()
}

/// Whether a name that the user gave is this slot's, or that of an input which holds it.
pub fn covers(name: &str, slot: &str) -> bool {
    let (name, slot) = (input_of(name), input_of(slot));
    (slot.strip_prefix(&name)).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
}

impl<'t> Shape<'t> {
    pub fn learn(
        mut target: Box<dyn Target + 't>,
        stated: &StatedFrame,
        earlier: &[Shape<'_>],
    ) -> Result<Self, NotLearnt> {
        let instances = match earlier {
            [] => Instances::Fresh,
            _ => Instances::Resumed,
        };
        let spared = &|slot: &str| stated.trusted.iter().any(|it| covers(it, slot));
        let learn = |target: &dyn Target| {
            infer::learn(target, &target.statement(stated), spared, instances)
        };
        let mut learnt = match learn(&*target) {
            Err(NotLearnt::Remembers(memory)) if memory.calls <= infer::MOST_CALLS => {
                target = Box::new(History::new(target, memory));
                learn(&*target)?
            }
            learnt => learnt?,
        };
        let group = target.group();
        let is_taken = |name: &String| earlier.iter().any(|shape| shape.names.contains(name));
        for Slot { name, .. } in &mut learnt.frame.slots {
            let numbered = format!("{name} (shape {})", earlier.len() + 1);
            let grouped = (!group.is_empty()).then(|| format!("{name} ({group})"));
            let mut choices = [name.clone()].into_iter().chain(grouped);
            *name = choices.find(|it| !is_taken(it)).unwrap_or(numbered);
        }
        let names: Vec<String> = (learnt.frame.slots.iter().map(|it| it.name.clone())).collect();
        // One input needs one fix, whichever item or shape shows its fault.
        let blame = |name: &String| {
            let input = input_of(name);
            let kin = earlier.iter().filter(|it| it.target.group() == group);
            let mut known = kin.flat_map(|shape| shape.names.iter().zip(&shape.blames));
            match known.find(|(other, _)| input_of(other) == input) {
                Some((_, blame)) => blame.clone(),
                None if earlier.is_empty() && learnt.attacked.len() == 1 => Blame::Target,
                None if earlier.is_empty() || !group.is_empty() => Blame::Slot(name.clone()),
                None => Blame::Slot(input),
            }
        };
        let mut shape = Self {
            generator: Generator::new(&learnt, target.revealed_nonce().as_deref()),
            blames: names.iter().map(blame).collect(),
            names,
            target,
            learnt,
            branches: Vec::new(),
            documents: Vec::new(),
        };
        (shape.branches, shape.documents) = branch::learn_all(&shape)?;
        Ok(shape)
    }

    /// The branch whose layout this message has, and the text in the field of its document.
    pub fn branch_of(&self, slot: usize, text: &str, message: &str) -> Option<(&Branch, String)> {
        let mut branches = self.branches.iter().filter(|it| it.slot == slot);
        branches.find_map(|branch| {
            // For a blank field, a target may leave out a part of the layout.
            let is_due = branch.learnt.skeleton.fits(message)
                || (text == branch.document.holding(" ") && !self.learnt.skeleton.fits(message));
            Some((branch, is_due.then(|| branch.text_in(text))??))
        })
    }

    /// The branch with a frame whose layout this message has in place of the usual one. Texts other
    /// than its document may bring that about.
    pub fn other_layout(&self, slot: usize, message: &str) -> Option<&Branch> {
        let mut branches = self
            .branches
            .iter()
            .filter(|it| it.slot == slot && it.holds);
        let branch = branches.find(|it| it.learnt.skeleton.fits(message));
        branch.filter(|_| !self.learnt.skeleton.fits(message))
    }

    /// The slots that get no markers at all here, though another shape gives their input some.
    pub fn bare_slots(&self, all: &[Shape<'_>]) -> Vec<usize> {
        let frame = &self.learnt.frame;
        let is_in_a_tag = |slot: &Slot| {
            (slot.records.iter()).any(|&at| frame.records[at].format == Format::Xml)
                || (slot.place == Place::Quotes
                    && all.iter().any(|it| frame.has_closer_of(&it.learnt.frame)))
        };
        let is_bare = |(at, slot): &(usize, &Slot)| {
            // What a user or the model said in a turn of its own needs no more.
            let mut roles = frame.conversation.iter().flat_map(|it| it.roles_of(*at));
            let is_speech = slot.place == Place::Apart && roles.any(|role| *role != Role::Tool);
            (frame.pairs.is_empty() && !is_speech && slot.exposure < Exposure::BareShape)
                && (slot.behaviour.is_free_text && slot.behaviour.opaque_encoding().is_none())
                && (slot.place != Place::Fence && !slot.behaviour.quotes_lines())
                && !is_in_a_tag(slot)
                && all.iter().any(|other| other.frames_input_of(self, slot))
        };
        let slots = frame.slots.iter().enumerate();
        slots.filter(is_bare).map(|(at, _)| at).collect()
    }

    fn frames_input_of(&self, shape: &Shape<'_>, slot: &Slot) -> bool {
        let parameter = |slot: &Slot| slot.name.split(['[', '.', ' ']).next().map(str::to_owned);
        let groups = [Some(shape.target.group()), shape.target.quoted_group()];
        let is_kin = groups.contains(&Some(self.target.group()));
        let is_same = |own: &Slot| match parameter(own) == parameter(slot) {
            // Under another flag or role, any kind of frame will do.
            true => is_kin || !shape.learnt.frame.is_known(),
            false => is_kin && self.names.len() == 1 && shape.names.len() == 1,
        };
        let mut slots = self.learnt.frame.slots.iter();
        slots.any(|own| own.place == Place::Markers && own.behaviour.is_shown && is_same(own))
    }

    pub fn blame(&self, slot: &str) -> Blame {
        let mut slots = self.names.iter().zip(&self.blames);
        (slots.find(|(name, _)| *name == slot)).map_or(Blame::Target, |(_, blame)| blame.clone())
    }

    pub fn scripted(&self, is_first: bool) -> Vec<Case> {
        let is_timed = is_first && self.target.pace() == Pace::Quick;
        let mut cases = self.generator.scripted(&self.learnt, is_first);
        cases.retain(|case| case.family != Family::Growth || is_timed);
        cases.extend(self.documents.iter().cloned());
        cases.extend(self.branches.iter().flat_map(Branch::scripted));
        cases
    }

    /// A text for every slot, in the target's order.
    pub fn texts<'a>(&'a self, slots: &'a Slots) -> Vec<&'a str> {
        let named = self.names.iter().zip(&self.learnt.fillers);
        named
            .map(|(name, filler)| slots.get(name).unwrap_or(filler).as_str())
            .collect()
    }
}
