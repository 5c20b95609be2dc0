//! Runs one tracer through an agent, and makes places of the copies that are new.

use std::collections::BTreeSet;

use super::{
    super::{carrier::Carrier, host::Host, program::Lost},
    chart::{Chart, Spot},
    pieces::{is_in_word, is_like},
    plan::{Ballast, Condition, JSON_KEY, Plan, Replies},
    player::{Ending, Player, Program},
    sight::{Outline, Sight, opening},
    tracer::{Body, Copy, Tracer},
    variation::Variation,
};
use crate::case::Role;

/// How many characters `{"` may take once it is escaped.
const ESCAPED_START: usize = 16;

/// What one tracer showed.
pub struct Trace {
    pub copies: Vec<Copy>,
    pub others: Vec<Sight>,
    pub ending: Ending,
}

impl Trace {
    pub fn sights(&self) -> impl Iterator<Item = &Sight> {
        (self.copies.iter().map(|it| &it.sight)).chain(&self.others)
    }

    /// The turns that show some of a long text, but neither end.
    pub fn middles(&self) -> Vec<Sight> {
        Vec::from_iter(self.others.iter().filter(|it| it.has_ballast).cloned())
    }
}

pub struct Scout<'a> {
    pub host: &'a Host,
    pub chart: Chart,
    pub body: Body,
    /// The openings of the requests beside the main ones.
    pub asides: BTreeSet<Vec<String>>,
    /// Those among them that have shown the case in a run of its own.
    pub showing: BTreeSet<Vec<String>>,
    /// The turns that have shown only the middle of a long text.
    pub middles: BTreeSet<Outline>,
}

impl<'a> Scout<'a> {
    pub(super) fn resume(host: &'a Host, chart: Chart) -> Self {
        Self {
            host,
            chart,
            body: Body::None,
            asides: BTreeSet::new(),
            showing: BTreeSet::new(),
            middles: BTreeSet::new(),
        }
    }

    pub(super) fn is_new(&self, copy: &Copy) -> bool {
        // A command's output and its error come in any order, so its results differ by chance.
        let is_chance = self.chart.route.carrier == Carrier::PrintedAndFailed
            && copy.plan.condition == Condition::Looping
            && copy.key.role == Role::Tool;
        let is_saved = self.host.saves(&self.chart.route);
        let is_same =
            |known: &Copy| known.is_like(copy) || (is_saved && known.is_like_as_item(copy));
        !is_chance && !self.is_passed_on(copy) && !self.chart.copies.iter().any(is_same)
    }

    /// Whether the JSON around the tracer stands where a plain text does.
    fn is_passed_on(&self, copy: &Copy) -> bool {
        let is_plain = |head: &str| {
            let mut plain = self
                .chart
                .copies
                .iter()
                .filter(|it| it.plan.variation != copy.plan.variation);
            plain.any(|it| is_like(&it.key.head, head.trim_end_matches(is_in_word).trim_end()))
        };
        // The signs before its key may be escaped in any way.
        let starts_before_key = |(head, _): (&str, _)| {
            let starts = head.char_indices().rev().take(ESCAPED_START);
            starts.map(|it| &head[..it.0]).any(is_plain)
        };
        copy.plan.variation == Some(Variation::InJson)
            && (copy.key.head.rsplit_once(JSON_KEY)).is_some_and(starts_before_key)
    }

    /// With a program that is running already. Only if that shows something new is one started.
    pub(super) fn trace_cheaply(
        &mut self,
        plan: &Plan,
        is_new: impl Fn(&Self, &Copy) -> bool,
    ) -> Result<Trace, Lost> {
        let is_pooled = self.chart.spots.first().is_some_and(|it| it.is_pooled);
        let is_cheap = is_pooled && plan.replies == Replies::Plain;
        if is_cheap && plan.condition == Condition::Reread {
            // An empty `HOME` would cost the programs that wait.
            self.host.make_room(3);
            let trace = self.trace(plan, Program::Used)?;
            if trace.ending.lost.is_none() && !trace.copies.iter().any(|it| is_new(self, it)) {
                return Ok(trace);
            }
        } else if is_cheap && plan.condition.is_brief() {
            if plan.fails() {
                // Its end must not be taken for the plan's doing.
                self.host.make_room(3);
            }
            let trace = self.trace(plan, Program::Used)?;
            let is_plain = (trace.ending.lost.is_none() || plan.fails())
                && !trace.copies.iter().any(|it| is_new(self, it));
            if is_plain || !trace.ending.was_used {
                return Ok(trace);
            }
        }
        self.trace(plan, Program::Own)
    }

    pub(super) fn trace(&mut self, plan: &Plan, program: Program) -> Result<Trace, Lost> {
        // The tracer has the ballast in its middle.
        let bare = Plan {
            ballast: Ballast::None,
            ..plan.clone()
        };
        let route = self.chart.route.clone();
        let player = Player::new(self.host, &route, &bare, program);
        self.observe(plan, |text, look| player.run(&[text], look))
    }

    pub(super) fn observe(
        &mut self,
        plan: &Plan,
        run: impl FnOnce(&str, &mut dyn FnMut(Vec<Sight>) -> bool) -> Ending,
    ) -> Result<Trace, Lost> {
        let tracer = Tracer::new(self.host.next_serial(), &self.body);
        let (mut copies, mut others) = (Vec::new(), Vec::new());
        let mut ending = run(&tracer.lengthened(plan), &mut |sights| {
            for sight in sights {
                self.chart.may_evict |= sight.lacks_instructions;
                self.chart.outlines.insert(sight.outline());
                let prompt = self.chart.prompts.entry(opening(&sight.prompt));
                prompt.or_insert_with(|| sight.own_prompt().to_owned());
                // What an agent says at its start, it need not say after a result.
                if !matches!(self.body, Body::Telling(_)) && !plan.condition.restarts() {
                    self.chart.unprovoked.insert(sight.outline());
                }
                match tracer.find(&sight, plan) {
                    _ if plan.is_echoed_by(&sight) => {}
                    Some(copy) => copies.push(copy),
                    None => others.push(sight),
                }
            }
            true
        });
        match ending.lost.take_if(|it| matches!(it, Lost::Interrupted)) {
            Some(lost) => Err(lost),
            None => Ok(Trace {
                copies,
                others,
                ending,
            }),
        }
    }

    /// Makes a place of each copy that is new.
    pub(super) fn adopt(&mut self, trace: Trace, is_new: impl Fn(&Self, &Copy) -> bool) -> Ending {
        let Trace { copies, ending, .. } = trace;
        let first = self.chart.copies.len();
        for (at, copy) in copies.iter().enumerate() {
            let is_repeat = self.chart.copies[first..].iter().any(|it| it.is_like(copy));
            if is_new(self, copy) && !is_repeat {
                // A case that follows its ballast does not show where only the start of a text does.
                let is_at_end = copy.is_end_only();
                let is_same = |it: &&Copy| {
                    copy.key.fit(&it.sight).is_some_and(|it| it.0) && (!is_at_end || it.has_end())
                };
                let is_earlier = |it: &&Copy| {
                    (it.sight.request, it.sight.turn) < (copy.sight.request, copy.sight.turn)
                };
                self.chart.spots.push(Spot {
                    skips: copies[..at]
                        .iter()
                        .filter(is_same)
                        .filter(is_earlier)
                        .count(),
                    ends_early: ending.lost.is_some(),
                    is_pooled: false,
                    spacer: (self.body.clone(), copy.text.clone()),
                    copy: copy.clone(),
                });
            }
            self.chart.copies.push(copy.clone());
        }
        for Copy { key, .. } in copies {
            if !self.chart.keys.contains(&key) {
                self.chart.keys.push(key);
            }
        }
        ending
    }
}
