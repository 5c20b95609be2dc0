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
        stage::PathForm,
    },
    chart::{Chart, Spot},
    plan::{Ballast, Condition, LONG, Plan, Replies, size_in_late_run},
    player::{Ending, Player, Program},
    trace::{Scout, Trace},
    tracer::{Body, Copy, Tracer},
    variation::Variation,
};
use crate::{
    reader::text::unescape,
    sync::lock,
    wire::{ApiError, Stop},
};

/// Many agents raise an error at this limit.
const COMMON_TURNS: usize = 50;
const MOST_TURNS: usize = COMMON_TURNS + 2;
/// With results of [`LONG`] bytes, that is some 180,000 tokens.
const LATER_TURNS: usize = 24;
/// How many turns later a history is too long, for an agent that keeps the last few as they are.
const KEPT_TURNS: usize = 8;
/// So many long results use up what an agent allows one turn.
const CROWD: usize = 9;
const HUGE: usize = 400_000;
const MOST_LATE_CHANGES: usize = 3;
const EXCERPT_BYTES: usize = 300;

/// What a route is good for.
pub enum Scouted {
    Shown(Box<Chart>),
    /// The start of what came in the text's place.
    NotShown(String),
    /// The HTML or the UTF-16 came as it is, which the plain route shows as well.
    Unopened,
}

/// `known` is the chart of the source's first route, if this is another.
pub fn scout(host: &Host, route: &Route, known: Option<&Chart>) -> Result<Scouted, Lost> {
    let chart = known.map_or_else(|| Chart::new(route.clone()), |it| it.beside(route.clone()));
    let mut scout = Scout::resume(host, chart);
    // Before the memory is full of other cases.
    let (mut remembered, form) = (scout.try_restarts()?, *lock(&route.path_form));
    if (route.is_at_start() || route.carrier == Carrier::Argument) && !remembered.is_empty() {
        host.remembers.store(true, Ordering::Relaxed);
    }
    let mut first = scout.first_trace()?;
    if *lock(&route.path_form) != form {
        // The tool has found none of the texts so far.
        host.forget()?;
        remembered.extend(scout.try_restarts()?);
        first = scout.first_trace()?;
    }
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
    if has(MARKUP_SIGN) || (has(PASSED_ON) && first.copies.is_empty()) || is_undecoded {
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
        Carrier::Argument | Carrier::Stored | Carrier::Input => vec![restart],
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
            let trace = self.trace(&plan, Program::Kept)?;
            self.adopt(trace, Self::is_new);
        }
        Ok(std::mem::take(&mut self.chart.spots))
    }

    fn has_other_work(&self) -> bool {
        self.chart.route.carrier == Carrier::Argument
            && self.host.is_agent()
            && self.host.reading_route().is_some()
    }

    /// Tries each form of a path, and a longer text, until the text shows.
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
        let has_forms =
            is_first && route.carrier.is_on_disk() && self.host.config().files.is_some();
        for form in PathForm::OTHERS.into_iter().filter(|_| has_forms) {
            if first.copies.is_empty() {
                *lock(&route.path_form) = form;
                first = Some(self.trace(&plan, program)?)
                    .filter(|it| !it.copies.is_empty())
                    .unwrap_or(first);
            }
        }
        if first.copies.is_empty() && is_first {
            *lock(&route.path_form) = PathForm::default();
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

    fn explore_run(&mut self) -> Result<(), Lost> {
        self.try_condition(Condition::Later(0))?;
        if self.chart.route.carrier == Carrier::Report {
            self.host.most_turns.fetch_min(2, Ordering::Relaxed);
            return Ok(());
        }
        let endings = [
            Replies::Stopped(Stop::TokenLimit),
            Replies::Stopped(Stop::Filter),
            Replies::Empty,
        ];
        // To an agent that reads calls from the text, they are all one reply that it cannot read.
        let count = if self.host.takes_batches() {
            endings.len()
        } else {
            1
        };
        for replies in endings.into_iter().take(count) {
            self.try_plan(Plan::under(Condition::Later(0)).answering(replies))?;
        }
        self.try_own_words()?;
        let (limit, changes, has_last_words) = self.count_turns()?;
        self.host.most_turns.fetch_min(limit, Ordering::Relaxed);
        let mut turns = LATER_TURNS.min(limit.saturating_sub(1));
        let mut ending = self.try_condition(Condition::Later(turns))?;
        if self.is_suspect(&ending) {
            let plain = self.without_signs(|it| it.try_condition(Condition::Later(turns)))?;
            if plain.turns > ending.turns || plain.lost.is_none() {
                self.distrust_signs();
                ending = plain;
            }
        }
        // A limit on tokens has ended it, so what follows a finished run is still unseen.
        if ending.lost.is_some() && (1..=turns).contains(&ending.turns) {
            turns = ending.turns - 1;
            ending = self.try_condition(Condition::Later(turns))?;
        }
        if ending.lost.is_none() {
            (self.chart.aftermath).insert(0, Plan::under(Condition::Later(turns)));
        }
        if self.has_other_work() {
            self.try_condition(Condition::OtherWork)?;
        }
        for via in 0..self.host.config().via.len() {
            self.try_condition(Condition::HandedOver(via))?;
        }
        if has_last_words {
            self.try_condition(Condition::OutOfTurns(limit))?;
        }
        for turn in changes {
            let places = self.chart.spots.len();
            self.try_condition(Condition::Late(turn))?;
            if self.chart.spots[places..]
                .iter()
                .any(|it| it.copy.key.is_main)
            {
                self.host.most_turns.fetch_min(turn, Ordering::Relaxed);
            }
        }
        let later = Condition::Fails(ApiError::TooLong, KEPT_TURNS.min(limit.saturating_sub(1)));
        let at_once = ApiError::ALL.map(|error| Condition::Fails(error, 0));
        for (at, condition) in at_once.into_iter().enumerate() {
            let ending = self.try_condition(condition)?;
            self.look_into(&ending, condition)?;
            // One that ends at this error has no code for it, however long its history.
            if at == 0 && later != condition && (ending.lost.is_none() || limit > 1) {
                self.try_condition(later)?;
            }
        }
        Ok(())
    }

    /// An agent that dies of the model's error names it. One that does not may have died of the text.
    fn look_into(&mut self, ending: &Ending, condition: Condition) -> Result<(), Lost> {
        let (Condition::Fails(error, _), Some(lost)) = (condition, &ending.lost) else {
            return Ok(());
        };
        let plan = Plan::under(Condition::FailsOnce(error));
        let is_lost =
            |it: &mut Self| Ok::<_, Lost>(it.trace(&plan, Program::Own)?.ending.lost.is_some());
        let is_named = lost.detail().contains(&error.status().to_string());
        if matches!(self.body, Body::Telling(_)) && !is_named && is_lost(self)? {
            let body = std::mem::replace(&mut self.body, Body::Plain);
            let is_lost_anyway = is_lost(self);
            self.body = body;
            if !is_lost_anyway? {
                self.chart.aftermath.push(plan);
                self.chart.suspect = Some(Tracer::new(0, &self.body).text);
            }
        }
        Ok(())
    }

    /// How many turns the agent takes, the turns in which a text is shown in a new way, and whether
    /// the agent asks its model something more when it stops.
    fn count_turns(&mut self) -> Result<(usize, Vec<usize>, bool), Lost> {
        let mut counted = self.take_turns()?;
        if self.is_suspect(&counted.0) && counted.0.turns < COMMON_TURNS - 1 {
            let plain = self.without_signs(Self::take_turns)?;
            if plain.0.turns > counted.0.turns {
                self.distrust_signs();
                counted = plain;
            }
        }
        Ok((counted.0.turns, counted.1, counted.2))
    }

    fn take_turns(&mut self) -> Result<(Ending, Vec<usize>, bool), Lost> {
        let (mut session, route) = (self.host.fresh()?, self.chart.route.clone());
        let (mut new, mut changes) = (Vec::<Copy>::new(), Vec::new());
        let (alone, mut turns) = (Plan::default(), MOST_TURNS);
        for turn in 0..MOST_TURNS {
            let plan = Plan {
                ballast: match size_in_late_run(turn) {
                    LONG if route.carrier != Carrier::ListedName => Ballast::After(LONG),
                    _ => Ballast::None,
                },
                ..Plan::default()
            };
            let player = Player::new(self.host, &route, &alone, Program::Own);
            let mut trace =
                self.observe(&plan, |text, look| player.run_in(&mut session, text, look))?;
            for copy in &trace.copies {
                if !self
                    .chart
                    .copies
                    .iter()
                    .chain(&new)
                    .any(|it| it.is_like(copy))
                {
                    new.push(copy.clone());
                    changes.extend(Some(turn).filter(|it| *it > 0 && !changes.contains(it)));
                }
            }
            changes.truncate(MOST_LATE_CHANGES);
            if trace.ending.lost.is_some() {
                trace.ending.turns = turn;
                let has_last_words = !(trace.copies.is_empty() && trace.others.is_empty());
                return Ok((trace.ending, changes, has_last_words));
            }
            if session.is_full() {
                turns = turn;
                break;
            }
        }
        Ok((
            Ending {
                turns,
                ..Ending::default()
            },
            changes,
            false,
        ))
    }

    /// Whether the signs in the tracer may have caused this end, and not the agent's own limit.
    fn is_suspect(&self, ending: &Ending) -> bool {
        ending.lost.is_some() && !ending.has_finished && matches!(self.body, Body::Telling(_))
    }

    fn without_signs<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Lost>,
    ) -> Result<T, Lost> {
        let body = std::mem::replace(&mut self.body, Body::Plain);
        let done = (self.try_size(Ballast::None))
            .and_then(|_| self.try_size(Ballast::After(LONG)))
            .and_then(|_| work(self));
        self.body = body;
        done
    }

    fn distrust_signs(&mut self) {
        let body = std::mem::replace(&mut self.body, Body::Plain);
        self.chart.suspect = Some(Tracer::new(0, &body).text);
    }
}
