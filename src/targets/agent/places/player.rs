//! Chooses the program that plays a plan, and keeps it for further calls where it can.

use std::sync::atomic::Ordering;

use super::{
    super::{
        host::Host,
        program::Lost,
        route::Route,
        session::{Asides, Session, Start},
    },
    observer::{Look, Observer},
    plan::Plan,
    run::{Run, Sequel, Setting},
    sight::Sight,
};

/// Every request repeats the history. Once that has cost about as much as a start, in calls or in
/// bytes, a new program is cheaper.
const MOST_RESENT_CALLS: usize = 6_000;
const MOST_RESENT_BYTES: usize = 48 << 20;

#[derive(Clone, Copy)]
pub struct Player<'a> {
    pub setting: Setting<'a>,
    pub program: Program,
}

/// Which program plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// One of its own, which ends with the run.
    Own,
    /// A new one, which is kept for further calls.
    Kept,
    /// One that has had calls, if there is one. It is kept too.
    Used,
}

/// How a run ended.
#[derive(Default)]
pub struct Ending {
    pub lost: Option<Lost>,
    /// The loss is an end with success.
    pub has_finished: bool,
    /// The program had had calls before.
    pub was_used: bool,
    /// The turns with calls that it took.
    pub turns: usize,
    pub sequel: Sequel,
}

impl Ending {
    pub(super) fn of(lost: Lost) -> Self {
        Self {
            lost: Some(lost),
            ..Self::default()
        }
    }
}

impl<'a> Player<'a> {
    pub fn new(host: &'a Host, route: &'a Route, plan: &'a Plan, program: Program) -> Self {
        let setting = Setting {
            host,
            route,
            plan,
            is_own: program == Program::Own,
            word: None,
            keeps_requests: false,
            is_hasty: false,
            ends_on_case: false,
        };
        Self { setting, program }
    }

    /// Several cases go out as the calls of one turn.
    pub fn run(&self, cases: &[&str], look: Look<'_>) -> Ending {
        let Setting {
            host,
            route,
            plan,
            is_own,
            ..
        } = self.setting;
        let texts = Vec::from_iter(cases.iter().map(|case| plan.dress(case)));
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        let mut session = match self.session(&texts) {
            Ok(session) => session,
            Err(lost) => return Ending::of(lost),
        };
        let mut ending = self.play(&mut session, &texts, cases, look);
        let is_before_case = !plan.condition.restarts() && !route.is_at_start();
        if ending.lost.as_ref().is_some_and(Lost::is_exit) && is_before_case && session.is_silent()
        {
            // It may have choked on what an earlier case left in `HOME`, which a restart then shows.
            match host.forget().and_then(|()| host.fresh()) {
                Ok(fresh) => session = fresh,
                Err(lost) => return Ending::of(lost),
            }
            ending = self.play(&mut session, &texts, cases, look);
            host.chokes
                .fetch_or(!session.is_silent(), Ordering::Relaxed);
        }
        if ending.lost.is_none() && !is_own && !route.is_at_start() {
            host.keep(session);
        } else if plan.condition.restarts() {
            // The case may have left a memory with which the agent no longer starts.
            drop(session);
            if let Err(lost) = host.forget() {
                return Ending {
                    lost: Some(lost),
                    ..ending
                };
            }
        }
        ending
    }

    /// A whole run, and those of its new turns that pass the test.
    pub fn collect(&self, cases: &[&str], test: impl Fn(&Sight) -> bool) -> (Vec<Sight>, Ending) {
        let mut passed = Vec::new();
        let ending = self.run(cases, &mut |sights| {
            passed.extend(sights.into_iter().filter(&test));
            true
        });
        (passed, ending)
    }

    /// As [`Self::run`], with a program that the caller keeps.
    pub fn run_in(&self, session: &mut Session, case: &str, look: Look<'_>) -> Ending {
        session.clear_stage();
        self.play(session, &[&self.setting.plan.dress(case)], &[case], look)
    }

    fn session(&self, texts: &[&str]) -> Result<Session, Lost> {
        let Setting {
            host,
            route,
            plan,
            is_own,
            ..
        } = self.setting;
        let has_room = |it: &Session| {
            it.turns < host.most_turns.load(Ordering::Relaxed)
                && it.resent_calls < MOST_RESENT_CALLS
                && it.resent_bytes < MOST_RESENT_BYTES
                && !it.is_full()
        };
        let restarts = plan.condition.restarts();
        let remembers = host.remembers.load(Ordering::Relaxed);
        let used = || {
            (self.program == Program::Used)
                .then(|| host.take_used())?
                .filter(has_room)
        };
        if restarts && !is_own && !route.is_at_start() {
            return used().map_or_else(|| host.last_fresh(), Ok);
        } else if restarts || route.is_at_start() || (remembers && self.program != Program::Used) {
            match restarts || remembers {
                true => host.forget()?,
                false => host.dismiss(),
            }
            let planted = texts.first().filter(|_| route.is_at_start());
            return host.start(&Start {
                planted: planted.map(|text| (route, *text)),
                ..Start::default()
            });
        }
        used().map_or_else(|| host.fresh(), Ok)
    }

    fn play(
        &self,
        session: &mut Session,
        texts: &[&str],
        cases: &[&str],
        look: Look<'_>,
    ) -> Ending {
        let turns = session.turns;
        let Setting {
            host,
            route,
            plan,
            is_own,
            ..
        } = self.setting;
        let mut run = Run {
            setting: self.setting,
            quote: [&plan.lead, *cases.first().unwrap_or(&"")].concat(),
            observer: Observer::new(host, route, plan, look, is_own || route.is_at_start()),
            session,
            sequel: Sequel::default(),
        };
        let (lost, sequel) = (run.play(texts).err(), run.sequel);
        (session.asides, session.narration) = (Asides::Done, None);
        Ending {
            sequel,
            has_finished: lost.as_ref().is_some_and(Lost::is_exit) && session.has_finished(),
            was_used: turns > 0,
            turns: session.turns.saturating_sub(turns),
            lost,
        }
    }
}
