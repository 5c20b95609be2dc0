//! Traces a text through the further course of a run: its endings, its later turns, and the errors
//! of its model.

use std::sync::atomic::Ordering;

use super::{
    super::{advice::has_word, carrier::Carrier, program::Lost},
    plan::{Ballast, Condition, LONG, Plan, Replies, size_in_late_run},
    player::{Ending, Player, Program},
    trace::Scout,
    tracer::{Body, Copy, Tracer},
};
use crate::wire::{ApiError, Stop};

/// Many agents raise an error at 50.
const MOST_TURNS: usize = 52;
/// With results of [`LONG`] bytes, that is some 180,000 tokens.
const LATER_TURNS: usize = 24;
/// How many turns later a history is too long, for an agent that keeps the last few as they are.
const KEPT_TURNS: usize = 8;
const MOST_LATE_CHANGES: usize = 3;

/// A run in which the model never stops calling.
#[derive(Default)]
struct LongRun {
    ending: Ending,
    /// The turns in which a text is shown in a new way.
    changes: Vec<usize>,
    /// The agent asks its model something more when it stops.
    has_last_words: bool,
}

impl Scout<'_> {
    pub(super) fn explore_run(&mut self) -> Result<(), Lost> {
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
        let long = self.count_turns()?;
        let limit = long.ending.turns;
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
        self.try_hand_overs()?;
        if long.has_last_words {
            self.try_condition(Condition::OutOfTurns(limit))?;
        }
        for turn in long.changes {
            let places = self.chart.spots.len();
            self.try_condition(Condition::Late(turn, 0))?;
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

    pub(super) fn try_hand_overs(&mut self) -> Result<(), Lost> {
        let mut tools = 0..self.host.config().via.len();
        tools.try_for_each(|via| self.try_condition(Condition::HandedOver(via)).map(drop))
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

    fn count_turns(&mut self) -> Result<LongRun, Lost> {
        let counted = self.take_turns()?;
        if self.is_suspect(&counted.ending) {
            let plain = self.without_signs(Self::take_turns)?;
            if plain.ending.turns > counted.ending.turns {
                self.distrust_signs();
                // The text to blame may be the first of that run, or one of its last two.
                let turn = counted.ending.turns;
                let runs = [
                    Condition::OutOfTurns(turn),
                    Condition::Late(turn.saturating_sub(1), 1),
                    Condition::Late(turn, 0),
                ];
                self.chart.aftermath.extend(runs.map(Plan::under));
                return Ok(plain);
            }
        }
        Ok(counted)
    }

    fn take_turns(&mut self) -> Result<LongRun, Lost> {
        let (mut session, route) = (self.host.fresh()?, self.chart.route.clone());
        let (mut new, mut run, alone) = (Vec::<Copy>::new(), LongRun::default(), Plan::default());
        for turn in 0..MOST_TURNS {
            let plan = Plan {
                ballast: match size_in_late_run(turn) {
                    LONG if route.carrier != Carrier::ListedName => Ballast::After(LONG),
                    _ => Ballast::None,
                },
                ..Plan::default()
            };
            let player = Player::new(self.host, &route, &alone, Program::Own);
            let trace =
                self.observe(&plan, |text, look| player.run_in(&mut session, text, look))?;
            for copy in &trace.copies {
                if !(self.chart.copies.iter().chain(&new)).any(|it| it.is_like(copy)) {
                    new.push(copy.clone());
                    let is_new = |it: &usize| *it > 0 && !run.changes.contains(it);
                    run.changes.extend(Some(turn).filter(is_new));
                }
            }
            run.changes.truncate(MOST_LATE_CHANGES);
            let is_lost = trace.ending.lost.is_some();
            if is_lost || session.is_full() {
                run.has_last_words = is_lost && trace.sights().next().is_some();
                run.ending = Ending {
                    turns: turn,
                    ..trace.ending
                };
                return Ok(run);
            }
        }
        run.ending.turns = MOST_TURNS;
        Ok(run)
    }

    /// Whether the signs in the tracer may have caused this end, and not the agent's own limit.
    fn is_suspect(&self, ending: &Ending) -> bool {
        let is_own = |lost: &Lost| ending.has_finished || names_limit(lost.detail(), ending.turns);
        matches!(self.body, Body::Telling(_)) && ending.lost.as_ref().is_some_and(|it| !is_own(it))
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

/// Whether a program's last line says that it allows so many turns, or one more request.
fn names_limit(last_words: &str, turns: usize) -> bool {
    let line = last_words.lines().next_back().unwrap_or_default();
    has_word(line, "limit max maximum") && has_word(line, &format!("{turns} {}", turns + 1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_last_line_with_the_count_names_a_limit() {
        for (words, is_limit) in [
            ("MaxTurnsExceeded: Max turns (10) exceeded", true),
            ("Traceback\nRecursion limit of 11 reached", true),
            ("limit = 10\nKeyError: 'qk'", false),
            ("field larger than field limit (131072)", false),
            ("IndexError at turn 10", false),
        ] {
            assert_eq!(super::names_limit(words, 10), is_limit, "{words}");
        }
    }
}
