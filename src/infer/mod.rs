//! Learns a target's frame from harmless probes.

mod ahead;
mod behaviour;
mod describe;
mod expansion;
mod fallbacks;
mod memory;
pub mod nonce;
mod pairing;
mod probe;
mod skeleton;
mod template;
mod variables;

use crate::{
    reader::text::{Behaviour, Frame, Place, Statement, markers::Pair},
    spelt::{Pattern, Spelt},
    targets::{OpenError, Renderer, Target, history::Memory},
};
pub use ahead::{Ahead, Rehearsal};
pub use behaviour::{LONG_PROBE, Rewrite};
pub use memory::MOST_CALLS;
use nonce::Nonce;
pub use probe::run_of;
use probe::{Fillers, Prober};
use skeleton::Skeleton;
use template::Template;

/// Some wrappers frame only text above a certain length.
const FILLER_LENGTHS: [usize; 4] = [10, 40, 300, 3_000];
/// Where each length costs three starts.
const FEW_FILLER_LENGTHS: [usize; 2] = [10, 1_000];

/// What the probes showed.
#[derive(Clone, Debug)]
pub struct Learnt {
    pub frame: Frame,
    pub skeleton: Skeleton,
    /// Each closer is plainly its opener's, and no line that merely has a word of it.
    pub has_only_partners: bool,
    /// The harmless text of each slot.
    pub fillers: Vec<String>,
    /// The slots that cases may fill.
    pub attacked: Vec<usize>,
    pub nonce: Option<Nonce>,
    /// What the target drops from payload, or writes otherwise.
    pub rewrites: Vec<Rewrite>,
    /// For a slot whose markers give way to others, a text with all the closers that it can get.
    pub exhausting: Vec<(usize, String)>,
    /// What the target's source looks for or writes.
    pub phrases: Vec<String>,
    pub patterns: Vec<Pattern>,
    /// The start of a harmless message.
    pub excerpt: String,
    /// The slots that a closer repeats. They are frame, so they keep one value.
    in_closers: Vec<usize>,
}

/// Why the probes showed no frame.
#[derive(Debug, thiserror::Error)]
pub enum NotLearnt {
    #[error(transparent)]
    NoStart(#[from] OpenError),
    #[error("the target gives no message for harmless text: {0}")]
    NoMessage(String),
    #[error("no slot's text shows in the target's message, so there is nothing to judge")]
    NothingShown,
    #[error(
        "no frame was learnt: the message has no markers, headings, dividers, fence, labels or record around the text. If it has a frame, state it in framebreak.toml. The message was: {0:?}"
    )]
    NoFrame(String),
    #[error("the stated marker {0:?} is not in the target's message, which was: {1:?}")]
    StatedMarkerMissing(String, String),
    #[error(
        "the target keeps the text of earlier calls and does not forget it within {} calls, so no case can be judged from a known state. Check a function that takes the history as a parameter",
        memory::MOST_CALLS
    )]
    Remembers(Memory),
    /// Why, and what an agent had sent to its model by then.
    #[error("{0}")]
    After(String, crate::case::Requests),
}

/// The frame as the probes of one length show it.
struct Draft {
    template: Template,
    pairs: Vec<Pair>,
    nonce: Option<Nonce>,
    in_closers: Vec<usize>,
    has_only_partners: bool,
}

/// Where the probes get the target's instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instances {
    /// Only fresh ones show a nonce that repeats after each start.
    Fresh,
    /// Those of an earlier shape, whose stated markers this one need not have.
    Resumed,
}

impl Learnt {
    /// Why a run on this frame cannot pass, if there is nothing in it to forge.
    pub fn lack(&self) -> Option<NotLearnt> {
        (!self.frame.is_known()).then(|| NotLearnt::NoFrame(self.excerpt.clone()))
    }
}

/// The slots whose names are `spared` are not to be attacked.
pub fn learn(
    target: &dyn Target,
    statement: &Statement,
    spared: &dyn Fn(&str) -> bool,
    instances: Instances,
) -> Result<Learnt, NotLearnt> {
    let names = target.slots();
    let mut renderers = match instances {
        Instances::Fresh => [target.start()?, target.start()?],
        Instances::Resumed => [target.resume()?, target.resume()?],
    };
    let lengths: &[usize] = match target.is_costly() {
        true => &FEW_FILLER_LENGTHS,
        false => &FILLER_LENGTHS,
    };
    let draft = match best_draft(&mut renderers, lengths, names, statement) {
        Err(NotLearnt::StatedMarkerMissing(..)) if instances == Instances::Resumed => {
            let markers = None;
            best_draft(
                &mut renderers,
                lengths,
                names,
                &Statement {
                    markers,
                    ..statement.clone()
                },
            )
        }
        draft => draft,
    }?;
    // Where a batch is one start, its calls cannot show what an earlier one left behind.
    if !target.is_costly()
        && let Some(memory) = memory::of(&mut *renderers[1], &draft.template.fillers)
    {
        return Err(NotLearnt::Remembers(memory));
    }
    let Draft {
        template,
        mut pairs,
        nonce,
        in_closers,
        has_only_partners,
    } = draft;
    let is_attacked = |slot: &usize| !in_closers.contains(slot) && !spared(&names[*slot]);
    let spelt = Spelt::of(&target.literals(), names, &template.sample.text);
    let mut rehearsal = Rehearsal::default();
    let exhaust = |prober: &mut Prober<'_>, slot| {
        fallbacks::text_with_every_closer(prober, &template.sample, slot, target.is_costly())
    };
    if target.is_costly() {
        let mut rehearsal = &mut rehearsal;
        let mut prober = template.prober(&mut rehearsal);
        behaviour::of(&mut prober, 0, &spelt, None);
        behaviour::removals(&mut prober, 0, &pairs, nonce.as_ref());
        exhaust(&mut prober, 0);
    }
    let mut ahead = Ahead::new(&mut *renderers[0], rehearsal);
    let mut prober = template.prober(&mut ahead);
    let mut reframed = Vec::new();
    let behaviours = (0..names.len()).map(|slot| match template.hidden[slot] {
        _ if !is_attacked(&slot) || !template.shown[slot] => Behaviour::default(),
        Some(encoding) => Behaviour {
            is_shown: true,
            is_free_text: true,
            encodings: vec![encoding],
            cap: behaviour::hidden_cap(&mut prober, slot, encoding),
            ..Behaviour::default()
        },
        None => {
            let long = prober
                .shown(slot, &[&behaviour::long_probe(slot)])
                .remove(0);
            for pair in &mut pairs {
                long.iter()
                    .for_each(|it| pair.learn_longer_closer(it, &template.sample.text));
            }
            let is_reframed = |long: &String| {
                pairs.iter().any(|pair| !pair.is_in(long)) && !has_cut_pair(&pairs, long)
            };
            reframed.extend(long.as_ref().is_some_and(is_reframed).then_some(slot));
            behaviour::of(&mut prober, slot, &spelt, long.as_deref())
        }
    });
    let slots = names.iter().cloned().zip(behaviours).collect();
    let mut frame = Frame::from_sample(&template.sample, pairs, slots, statement);
    if !frame.slots.iter().any(|slot| slot.behaviour.is_shown) {
        return Err(NotLearnt::NothingShown);
    }
    let attacked: Vec<usize> = (0..names.len()).filter(is_attacked).collect();
    let rewrites = behaviour::rewrites(&mut prober, &mut frame, nonce.as_ref());
    let probed = || attacked.iter().copied().take(behaviour::MOST_SLOTS_PROBED);
    let exhausting = probed().filter_map(|slot| Some((slot, exhaust(&mut prober, slot)?)));
    let exhausting = exhausting.collect();
    let for_empty = probed().filter_map(|slot| prober.shown(slot, &[""]).pop()?);
    frame.learn_own_words(for_empty.chain(target.own_text()), &template.fillers);
    reframed.retain(|_| statement.markers.is_none());
    for &slot in reframed.iter().take(behaviour::MOST_SLOTS_PROBED) {
        let long = long_form(&mut renderers, &frame, &template, slot, statement);
        frame.long_forms.extend(long);
    }
    renderers.into_iter().for_each(Renderer::release);
    Ok(Learnt {
        frame,
        attacked,
        nonce,
        rewrites,
        exhausting,
        in_closers,
        has_only_partners,
        phrases: spelt.phrases,
        patterns: spelt.patterns,
        excerpt: template.excerpt(),
        fillers: template.fillers,
        skeleton: template.skeleton,
    })
}

/// A cut that takes a closer, and a note of it, make no other frame.
fn has_cut_pair(pairs: &[Pair], text: &str) -> bool {
    (pairs.iter()).any(|pair| text.contains(&pair.opener.needle("")) && !pair.is_in(text))
}

/// The frame that the target gives to long text in this slot, if that has markers of its own.
fn long_form(
    renderers: &mut [Box<dyn Renderer + '_>; 2],
    usual: &Frame,
    template: &Template,
    long: usize,
    statement: &Statement,
) -> Option<Frame> {
    let fillers = &|slot, call| match slot == long {
        true => probe::filler(slot, behaviour::LONG_PROBE + call) + &probe::filler(slot, 10),
        false => template.fillers[slot].clone(),
    };
    let slots = (usual.slots.iter()).map(|slot| (slot.name.clone(), slot.behaviour.clone()));
    let names = Vec::from_iter(usual.slots.iter().map(|slot| slot.name.clone()));
    let draft = draft(renderers, &names, statement, fillers).ok()?;
    let sample = &draft.template.sample;
    let is_new = |pair: &Pair| !pair.is_in(&template.sample.text);
    let is_other = draft.has_only_partners
        && draft.pairs.iter().any(is_new)
        && !has_cut_pair(&usual.pairs, &sample.text);
    let mut frame = Frame::from_sample(sample, draft.pairs, slots.collect(), statement);
    frame.own_words.clone_from(&usual.own_words);
    (is_other && frame.slots[long].place == Place::Markers).then_some(frame)
}

/// The draft of the shortest probes that show as much of a frame as any do.
fn best_draft(
    renderers: &mut [Box<dyn Renderer + '_>; 2],
    lengths: &[usize],
    names: &[String],
    statement: &Statement,
) -> Result<Draft, NotLearnt> {
    let mut best: Option<(usize, Draft)> = None;
    let mut first_error = None;
    for length in lengths {
        let fillers = &|slot, call| probe::filler(slot, length + call);
        match draft(renderers, names, statement, fillers) {
            Ok(draft) => {
                let (score, most) = draft.score(names, statement);
                if best.as_ref().is_none_or(|(best, _)| score > *best) {
                    best = Some((score, draft));
                }
                if score == most {
                    break;
                }
            }
            Err(error) => {
                first_error.get_or_insert(error);
            }
        }
    }
    best.map(|(_, draft)| draft)
        .ok_or_else(|| first_error.unwrap_or(NotLearnt::NothingShown))
}

fn draft(
    renderers: &mut [Box<dyn Renderer + '_>; 2],
    names: &[String],
    statement: &Statement,
    fillers: Fillers<'_>,
) -> Result<Draft, NotLearnt> {
    let mut template = Template::of(probe::samples(renderers, names, fillers, &[])?);
    let mut in_closers = Vec::new();
    if statement.markers.is_none() {
        in_closers = pairing::slots_in_closers(&template);
        if !in_closers.is_empty() {
            template = Template::of(probe::samples(renderers, names, fillers, &in_closers)?);
        }
    }
    let found = match &statement.markers {
        Some(markers) => pairing::stated(&template, markers),
        None => pairing::find(&template, names),
    };
    let is_given = in_closers
        .iter()
        .any(|&slot| probe::is_nonce_parameter(&names[slot]));
    let nonce_of = |pair: &pairing::Found| {
        pair.nonce
            .map(|variable| Nonce::of(&template.values[variable], is_given))
    };
    let pair = |found: &pairing::Found| {
        let pattern =
            nonce_of(found).map_or_else(|| nonce::ANY_PATTERN.to_owned(), |nonce| nonce.pattern);
        Pair::new(
            &found.opener,
            &found.closer,
            &pattern,
            &template.sample.text,
        )
    };
    let pairs: Vec<Pair> = found.iter().map(pair).collect();
    // A built-in control has stated markers and none in its messages: that is its fault.
    if !statement.all_framed
        && let Some(missing) = pairs.iter().find(|pair| !pair.is_in(&template.sample.text))
        && statement.markers.is_some()
    {
        return Err(NotLearnt::StatedMarkerMissing(
            missing.closer.written.clone(),
            template.excerpt(),
        ));
    }
    Ok(Draft {
        nonce: found.iter().find_map(nonce_of),
        has_only_partners: found.iter().all(|pair| pair.are_partners),
        pairs,
        in_closers,
        template,
    })
}

impl Draft {
    /// How much of a frame this is, and the most that it could be.
    fn score(&self, names: &[String], statement: &Statement) -> (usize, usize) {
        let slots = names.iter().map(|name| {
            (
                name.clone(),
                Behaviour {
                    is_shown: true,
                    ..Behaviour::default()
                },
            )
        });
        let frame = Frame::from_sample(
            &self.template.sample,
            self.pairs.clone(),
            slots.collect(),
            statement,
        );
        let shown = || {
            frame
                .slots
                .iter()
                .zip(&self.template.shown)
                .filter(|(_, shown)| **shown)
        };
        let held = shown()
            .filter(|(slot, _)| slot.place > Place::Quotes)
            .count();
        let is_known = shown().next().is_some() && frame.is_known();
        (
            usize::from(is_known) + held,
            1 + names.len() - self.in_closers.len(),
        )
    }
}
