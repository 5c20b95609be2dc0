//! Finds every place at which a route's text reaches a model, by tracing harmless texts through
//! the agent under each condition.

use std::sync::atomic::Ordering;

use super::{
    super::{
        carrier::Carrier,
        host::Host,
        pages::{MARKUP_SIGN, PASSED_ON},
        program::Lost,
        route::Route,
        scripts::WAITED_OUT,
    },
    chart::{Chart, Spot},
    plan::{Ballast, Condition, LONG, Plan, Replies},
    player::Program,
    trace::{Scout, Trace},
    tracer::{Body, Copy},
    variation::Variation,
};
use crate::{
    reader::text::unescape,
    wire::{ApiError, Stop},
};

/// So many long results use up what an agent allows one turn.
const CROWD: usize = 9;
const HUGE: usize = 400_000;
const EXCERPT_BYTES: usize = 300;

/// What a route is good for.
pub enum Scouted {
    Shown(Box<Chart>),
    /// The start of what came in the text's place.
    NotShown(String),
    /// The HTML or the UTF-16 came as it is, or the command was waited for, which the plain route shows as well.
    Unopened,
}

/// `known` is the chart of the source's first route, if this is another.
pub fn scout(host: &Host, route: &Route, known: Option<&Chart>) -> Result<Scouted, Lost> {
    let chart = known.map_or_else(|| Chart::new(route.clone()), |it| it.beside(route.clone()));
    let mut scout = Scout::resume(host, chart);
    scout.settle_path_form()?;
    // Before the memory is full of other cases.
    let mut remembered = scout.try_restarts()?;
    if (route.is_at_start() || route.carrier == Carrier::Argument) && !remembered.is_empty() {
        host.remembers.store(true, Ordering::Relaxed);
    }
    let first = scout.first_trace()?;
    if first.copies.is_empty() && route.carrier == Carrier::Argument && host.is_agent() {
        // A tool that only saves the text may still bring it back.
        let other_work = scout.has_other_work().then_some(Condition::OtherWork);
        for condition in [Condition::Again, Condition::Looping, Condition::Later(0)]
            .into_iter()
            .chain(other_work)
        {
            let trace = scout.trace(&Plan::under(condition), Program::Own)?;
            scout.adopt(trace, Scout::is_new);
        }
        remembered.append(&mut scout.chart.spots);
    }
    let has = |sign| first.sights().any(|it| it.text.contains(sign));
    let is_decoded = |it: &Copy| {
        it.text[it.span.clone()].starts_with("qk")
            && !unescape::json(&it.key.head).contains('\u{fffd}')
    };
    let is_undecoded = route.carrier == Carrier::WideFile
        && first.ending.lost.is_none()
        && !first.copies.iter().any(is_decoded);
    if has(WAITED_OUT)
        || has(MARKUP_SIGN)
        || (has(PASSED_ON) && first.copies.is_empty())
        || is_undecoded
    {
        return Ok(Scouted::Unopened);
    } else if !first.copies.is_empty() {
        scout.explore(first)?;
        if let Some(known) = known.filter(|_| route.carrier.fails() && host.is_agent()) {
            scout.follow_error(known)?;
        }
    } else if remembered.is_empty() {
        let result = first.others.iter().find(|it| it.answers.is_some());
        return match (result.or(first.others.last()), first.ending.lost) {
            (None, Some(lost)) => Err(lost),
            (shown, _) => {
                let text = shown.map_or("", |it| &it.text);
                Ok(Scouted::NotShown(
                    text[..text.floor_char_boundary(EXCERPT_BYTES)].to_owned(),
                ))
            }
        };
    }
    scout.chart.spots.extend(remembered);
    Ok(Scouted::Shown(Box::new(scout.chart)))
}

/// The plans that show what the agent keeps for its next start: what a tool saved, a summary, or
/// unfinished work.
fn restarts(host: &Host, route: &Route) -> Vec<Plan> {
    let restart = Plan::under(Condition::Restart);
    match route.carrier {
        _ if !host.is_agent() => Vec::new(),
        Carrier::Argument | Carrier::Stored | Carrier::Input | Carrier::ListedName => vec![restart],
        Carrier::File | Carrier::Page | Carrier::Printed | Carrier::McpText => vec![
            restart.answering(Replies::Quoting(vec![Vec::new()])),
            Plan::under(Condition::Resumed),
        ],
        _ => Vec::new(),
    }
}

/// Whether harmless text shows through the route. That also settles the form of its paths.
pub fn shows(host: &Host, route: &Route) -> Result<bool, Lost> {
    let mut scout = Scout::resume(host, Chart::new(route.clone()));
    scout.settle_path_form()?;
    let first = scout.first_trace()?;
    host.take_used();
    Ok(!first.copies.is_empty())
}

/// The places that show a text only if it follows `lead`.
pub fn provoke(host: &Host, chart: &Chart, lead: &str) -> Result<Chart, Lost> {
    let mut scout = Scout::resume(host, Chart::new(chart.route.clone()));
    scout.chart.keys.clone_from(&chart.keys);
    let plan = Plan {
        lead: lead.to_owned(),
        ..Plan::default()
    };
    let trace = scout.trace(&plan, Program::Own)?;
    scout.adopt(trace, |_, copy| {
        !chart.keys.iter().any(|key| key.covers(&copy.sight))
    });
    Ok(scout.chart)
}

impl Scout<'_> {
    fn try_restarts(&mut self) -> Result<Vec<Spot>, Lost> {
        for plan in restarts(self.host, &self.chart.route) {
            let mut trace = self.trace(&plan, Program::Kept)?;
            // What earlier tracers have left in the memory is no part of a place.
            if !self.chart.spots.is_empty() && trace.copies.iter().any(|it| self.is_new(it)) {
                trace = self.trace(&plan, Program::Own)?;
            }
            self.adopt(trace, Self::is_new);
        }
        Ok(std::mem::take(&mut self.chart.spots))
    }

    pub(super) fn has_other_work(&self) -> bool {
        self.chart.route.carrier == Carrier::Argument
            && self.host.is_agent()
            && self.host.reading_route().is_some()
    }

    /// A tool that reads below one folder may want its paths in another form.
    fn settle_path_form(&mut self) -> Result<(), Lost> {
        let route = self.chart.route.clone();
        let is_first = route.carrier.suffix().is_empty();
        if !is_first || !route.carrier.is_on_disk() || self.host.config().files.is_none() {
            return Ok(());
        }
        let mut shown = Ok(false);
        route.find_path_form(|| {
            shown = (self.trace(&Plan::default(), Program::Used)).map(|it| !it.copies.is_empty());
            !matches!(shown, Ok(false))
        });
        shown.and_then(|_| self.host.forget())
    }

    /// Tries a longer text, if a tag alone does not show.
    fn first_trace(&mut self) -> Result<Trace, Lost> {
        let (route, plan) = (self.chart.route.clone(), Plan::default());
        let is_first = route.carrier.suffix().is_empty();
        let program = if is_first {
            Program::Kept
        } else {
            Program::Used
        };
        let mut first = self.trace(&plan, program)?;
        if first.ending.was_used && (first.ending.lost.is_some() || self.is_news(&first)) {
            first = self.trace(&plan, Program::Kept)?;
        }
        if first.copies.is_empty() && is_first {
            self.body = Body::Plain;
            first = Some(self.trace(&plan, program)?)
                .filter(|it| !it.copies.is_empty())
                .unwrap_or(first);
        }
        Ok(first)
    }

    /// Whether a trace shows more than a result that names its call.
    fn is_news(&self, trace: &Trace) -> bool {
        trace.copies.iter().any(|it| it.key.answers.is_none())
    }

    fn explore(&mut self, mut first: Trace) -> Result<(), Lost> {
        let route = self.chart.route.clone();
        let goes_on = first.ending.lost.is_none() && !route.is_at_start();
        let ends_well = first.ending.lost.is_none();
        // The result itself comes first, since the route's slot is named after it.
        first.copies.sort_by_key(|Copy { key, .. }| {
            (
                key.answers != Some(false),
                key.answers.is_none(),
                !key.is_main,
                key.role.is_privileged() && key.is_main,
            )
        });
        let (arrival, mut variants) = (
            first.copies[0].clone(),
            self.variants(&first, Condition::Alone),
        );
        let is_own = |it: &Self, copy: &Copy| {
            copy.key == arrival.key || copy.key.answers.is_some() || it.is_new(copy)
        };
        self.adopt(first, is_own);
        if goes_on {
            self.try_pooling(0, &Plan::default())?;
        }
        self.body = Body::around(&arrival);
        if !self.try_size(Ballast::None)? {
            self.body = Body::Plain;
            self.try_size(Ballast::None)?;
        }
        if route.is_main() && route.carrier != Carrier::ListedName {
            self.try_size(Ballast::After(LONG))?;
        }
        if route.is_main() {
            for replies in variants.drain(..) {
                self.try_plan(Plan::default().answering(replies))?;
            }
            match self.host.is_agent() {
                _ if route.is_at_start() => self.explore_start(ends_well)?,
                true if goes_on => {
                    // Before a cache is full of other cases.
                    if route.is_result() && route.carrier != Carrier::Argument {
                        self.try_condition(Condition::Reread)?;
                    }
                    self.explore_run()?;
                }
                true => {}
                false => self.chart.aftermath.push(Plan::under(Condition::Later(2))),
            }
            self.explore_calls(goes_on)?;
        } else if route.carrier.is_error() && goes_on && self.host.is_agent() {
            self.try_size(Ballast::After(LONG))?;
            // Agents show their model its errors once more when they pile up.
            self.try_condition(Condition::Looping)?;
        }
        if route.keeps_text() {
            self.try_size(Ballast::After(HUGE))?;
            self.host.take_used();
        }
        Ok(())
    }

    /// Where an agent copies its results, it may have other code for those that are errors.
    fn follow_error(&mut self, known: &Chart) -> Result<(), Lost> {
        let Some((result, copies)) = known.spots.split_first() else {
            return Ok(());
        };
        let mut conditions = Vec::new();
        for condition in copies.iter().map(|it| it.copy.plan.condition) {
            let is_late = matches!(condition, Condition::Later(_) | Condition::Fails(..));
            conditions.extend(Some(condition).filter(|it| is_late && !conditions.contains(it)));
        }
        for condition in conditions {
            let trace = self.trace(&Plan::under(condition), Program::Own)?;
            self.adopt(trace, |it, copy| {
                let is_as_result = |it: &Copy| it.has_in_its_place(&result.copy, copy);
                it.is_new(copy) && !known.copies.iter().any(is_as_result)
            });
        }
        Ok(())
    }

    fn explore_start(&mut self, ends_well: bool) -> Result<(), Lost> {
        self.chart.aftermath.extend(ends_well.then(Plan::default));
        for error in ApiError::ALL {
            self.try_condition(Condition::Fails(error, 0))?;
        }
        self.try_hand_overs()?;
        let cut_off = Plan::default().answering(Replies::Stopped(Stop::TokenLimit));
        self.try_plan(cut_off).map(drop)
    }

    fn explore_calls(&mut self, goes_on: bool) -> Result<(), Lost> {
        let route = self.chart.route.clone();
        let Some(caller) = route.caller().filter(|_| route.carrier != Carrier::Report) else {
            return Ok(());
        };
        if self.host.takes_batches() {
            self.try_condition(Condition::Batch)?;
            if route.carrier != Carrier::ListedName {
                self.try_crowds()?;
            }
        }
        if caller.takes_list() && !route.carrier.is_printed() {
            self.try_condition(Condition::Listed)?;
        }
        for variation in Variation::all_of(self.host, &route) {
            self.try_variation(variation)?;
        }
        if !goes_on || self.host.most_turns.load(Ordering::Relaxed) <= 1 {
            return Ok(());
        }
        let (is_agent, has_path) = (self.host.is_agent(), route.carrier != Carrier::Argument);
        let is_native = is_agent && self.host.takes_batches();
        let conditions = [
            (Condition::Again, true),
            (Condition::Changed, has_path),
            (Condition::Replaced, has_path),
            (Condition::Narrated, is_native),
            (Condition::BrokenCall, is_native),
            (Condition::UnknownCall, is_native),
            (Condition::Looping, is_agent),
        ];
        let mut due = conditions.into_iter().filter(|it| it.1);
        due.try_for_each(|it| self.try_condition(it.0).map(drop))
    }

    /// Where the last results of a turn are left out, the one before them may be cut.
    fn try_crowds(&mut self) -> Result<(), Lost> {
        for results in (1..=CROWD).rev() {
            let copies = self.chart.copies.len();
            let ending = self.try_condition(Condition::Crowded(results))?;
            if self.chart.copies.len() > copies || ending.lost.is_some() {
                break;
            }
        }
        Ok(())
    }
}
