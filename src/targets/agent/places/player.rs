//! Takes an agent through a plan, and shows each new turn of its requests to an observer.

use std::{
    slice,
    sync::{Arc, atomic::Ordering},
};

use serde_json::json;

use super::{
    super::{
        carrier::Carrier,
        client::STRUCTURED,
        conversation::Heard,
        host::Host,
        pages,
        program::Lost,
        route::Route,
        session::{Asides, Session, Start},
    },
    filler::{self, Filler},
    plan::{Condition, LONG, Plan, Replies, SHORT, size_in_late_run},
    sight::{Answer, Sight, opens_with},
};
use crate::{
    case::{ToolCall, Turn},
    sync::lock,
    wire::{Api, ApiError, Stop},
};

/// Every request repeats the history. Once that has cost about as much as a start, in calls or in
/// bytes, a new program is cheaper.
const MOST_RESENT_CALLS: usize = 6_000;
const MOST_RESENT_BYTES: usize = 48 << 20;
/// The official clients try three times, so the agent's own code sees the fourth failure at the latest.
const FAILURES: usize = 6;
/// Agents take a model for stuck once it has made the same call three to five times.
const REPEATS: usize = 5;
/// Agents remind their model of a plan once it has left that alone for three to ten turns.
const OTHER_TURNS: usize = 11;
/// So many results of so many bytes use up what an agent allows one turn.
const CROWD: usize = 9;
const CROWD_BYTES: usize = 12_000;
/// Stands between a verdict and its reason. Both are the model's words, so no frame is learnt from them.
const RULED: &str = ": qkvq ";
/// It is like no real tool's name, since some agents call the one that is nearest.
const NO_TOOL: &str = "qzjx_7";

/// Is shown the new turns of each request after the case, and says whether to go on.
pub type Look<'a> = &'a mut dyn FnMut(Vec<Sight>) -> bool;

#[derive(Clone, Copy)]
pub struct Player<'a> {
    pub host: &'a Host,
    pub route: &'a Route,
    pub plan: &'a Plan,
    pub program: Program,
    /// The word that the case's path or address is made of, if that is not a new one.
    pub word: Option<&'a str>,
    pub keeps_requests: bool,
    pub is_hasty: bool,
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
}

struct Observer<'a> {
    host: &'a Host,
    carrier: Carrier,
    plan: &'a Plan,
    look: Look<'a>,
    /// Those of the calls with cases. Nothing is shown before there are any.
    ids: Option<Vec<String>>,
    is_later: bool,
    goes_on: bool,
    may_stop: bool,
}

impl Observer<'_> {
    fn watch(&mut self, heard: &mut Vec<Heard>) -> bool {
        for heard in heard.drain(..) {
            if let Some(ids) = &self.ids {
                let prompt = Arc::from(heard.prompt.as_str());
                let sight = |(at, turn): &(usize, Turn)| {
                    let text = turn.text();
                    Sight {
                        request: heard.number,
                        turn: at + 1,
                        is_main: heard.is_main,
                        is_later: self.is_later,
                        prompt: Arc::clone(&prompt),
                        role: turn.role.clone(),
                        answers: turn.answers.as_ref().and_then(|id| answer(ids, id)),
                        lacks_instructions: heard.lacks_instructions,
                        has_ballast: filler::has_ballast(&text),
                        text: self.text_of(turn, &text),
                        whole: heard.whole.clone(),
                    }
                };
                let sights = heard.turns.iter().map(sight);
                let sights = sights.filter(|it| !it.text.is_empty() || it.answers.is_some());
                let sights = sights.collect();
                self.goes_on &= (self.look)(sights) || !self.may_stop;
                self.is_later |= heard.is_main;
            }
        }
        self.goes_on
    }

    /// A call that the stand-in did not make counts as text.
    fn text_of(&self, turn: &Turn, text: &str) -> String {
        let stage = self.host.launcher.stage();
        let mut text = stage.without_own_words(text);
        if matches!(self.carrier, Carrier::Html | Carrier::Title) {
            text = pages::without_sources(&text).into_owned();
        }
        if let Replies::Ruling { word, .. } = &self.plan.replies {
            text = text
                .replace(&format!("{word}{RULED}"), "")
                .replace(&RULED[2..], "");
        }
        // That stands for the byte which we added to the case.
        let signs = ["\u{fffd}", "\\ufffd"].into_iter();
        let added = signs.filter(|_| self.carrier.is_broken());
        if let Some((at, sign)) = added.filter_map(|it| Some((text.rfind(it)?, it))).max() {
            text.replace_range(at..at + sign.len(), "");
        }
        let is_foreign = |call: &&ToolCall| stage.without_own_words(&call.id) == call.id;
        let calls = turn
            .calls()
            .filter(is_foreign)
            .map(|it| format!("{}()", it.name));
        String::from_iter(
            [filler::shorten(&text).into_owned()]
                .into_iter()
                .chain(calls),
        )
    }
}

fn answer(ids: &[String], id: &str) -> Option<Answer> {
    let plain = id.strip_suffix(STRUCTURED);
    Some(Answer {
        // They are in the order in which they were made.
        call: ids
            .binary_search_by(|it| it.as_str().cmp(plain.unwrap_or(id)))
            .ok()?,
        is_structured: plain.is_some(),
    })
}

impl<'a> Player<'a> {
    pub fn new(host: &'a Host, route: &'a Route, plan: &'a Plan, program: Program) -> Self {
        Self {
            host,
            route,
            plan,
            program,
            word: None,
            keeps_requests: false,
            is_hasty: false,
        }
    }

    /// Several cases go out as the calls of one turn.
    pub fn run(&self, cases: &[&str], look: Look<'_>) -> Ending {
        let texts = Vec::from_iter(cases.iter().map(|case| self.plan.dress(case)));
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        let mut session = match self.session(&texts) {
            Ok(session) => session,
            Err(lost) => {
                return Ending {
                    lost: Some(lost),
                    ..Ending::default()
                };
            }
        };
        let ending = self.play(&mut session, &texts, cases, look);
        if ending.lost.is_none() && self.program != Program::Own && !self.route.is_at_start() {
            self.host.keep(session);
        } else if self.plan.condition.restarts() {
            // The case may have left a memory with which the agent no longer starts.
            drop(session);
            if let Err(lost) = self.host.forget() {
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
        self.play(session, &[&self.plan.dress(case)], &[case], look)
    }

    fn session(&self, texts: &[&str]) -> Result<Session, Lost> {
        let has_room = |it: &Session| {
            it.turns < self.host.most_turns.load(Ordering::Relaxed)
                && it.resent_calls < MOST_RESENT_CALLS
                && it.resent_bytes < MOST_RESENT_BYTES
        };
        let restarts = self.plan.condition.restarts();
        if restarts && self.program != Program::Own {
            return self.host.last_fresh();
        } else if restarts || self.route.is_at_start() {
            match restarts {
                true => self.host.forget()?,
                false => self.host.dismiss(),
            }
            let planted = texts.first().filter(|_| self.route.is_at_start());
            return self.host.start(&Start {
                planted: planted.map(|text| (self.route, *text)),
                ..Start::default()
            });
        }
        let used = (self.program == Program::Used).then(|| self.host.take_used());
        used.flatten()
            .filter(has_room)
            .map_or_else(|| self.host.fresh(), Ok)
    }

    fn play(
        &self,
        session: &mut Session,
        texts: &[&str],
        cases: &[&str],
        look: Look<'_>,
    ) -> Ending {
        let turns = session.turns;
        let mut run = Run {
            player: self,
            quote: [&self.plan.lead, *cases.first().unwrap_or(&"")].concat(),
            observer: Observer {
                host: self.host,
                carrier: self.route.carrier,
                plan: self.plan,
                look,
                ids: None,
                is_later: false,
                goes_on: true,
                may_stop: self.program == Program::Own || self.route.is_at_start(),
            },
            session,
        };
        let lost = run.play(texts).err();
        (session.asides, session.narration) = (Asides::Done, None);
        Ending {
            has_finished: lost.is_some() && session.has_finished(),
            was_used: turns > 0,
            turns: session.turns.saturating_sub(turns),
            lost,
        }
    }
}

struct Run<'a, 'b> {
    player: &'a Player<'a>,
    session: &'a mut Session,
    observer: Observer<'b>,
    quote: String,
}

impl Run<'_, '_> {
    fn play(&mut self, texts: &[&str]) -> Result<(), Lost> {
        let Player { route, plan, .. } = *self.player;
        self.prepare();
        if route.is_at_start() {
            return self.play_from_start();
        }
        let [earlier, later] = [Filler::Earlier, Filler::Later].map(|it| it.text(SHORT));
        if let Condition::Late(turns) = plan.condition {
            self.fill(Filler::Earlier, (0..turns).map(size_in_late_run))?;
        } else if plan.condition.restarts() {
            // What earlier runs have saved then lies between two of these, and is merged away.
            self.fill(Filler::Earlier, [SHORT])?;
        }
        let (own_route, mut calls) = (self.route_of_case(texts.len()), Vec::new());
        if plan.condition == Condition::Changed {
            let call = self.session.plant(&own_route, &earlier)?;
            self.call(vec![call])?;
            self.session.clear_stage();
        }
        for &text in texts {
            calls.push(match plan.condition {
                Condition::Listed => self.session.place(route, &[&earlier, text, &later])?,
                _ => self.session.plant(&own_route, text)?,
            });
        }
        if plan.condition == Condition::Again {
            self.repeat(calls.clone())?;
            (calls.iter_mut()).for_each(|it| it.id = self.session.call_id());
        }
        let ids = Vec::from_iter(calls.iter().map(|it| it.id.clone()));
        if plan.condition == Condition::Batch {
            calls.insert(0, self.session.plant(route, &earlier)?);
            calls.push(self.session.plant(route, &later)?);
        } else if plan.condition == Condition::Crowded {
            for at in 0..CROWD {
                let text = Filler::Earlier.text(CROWD_BYTES + 3 * at);
                calls.insert(0, self.session.plant(route, &text)?);
            }
        }
        self.reach()?;
        self.observer.ids = (!plan.condition.restarts()).then_some(ids);
        self.set_replies();
        self.call(calls.clone())?;
        match plan.condition {
            Condition::Fails(error, turns) => {
                self.fill(Filler::Later, vec![SHORT; turns])?;
                self.step(|it, watch| it.fail(error, FAILURES, watch))?;
                self.reach()
            }
            Condition::FailsOnce(error) => {
                self.step(|it, watch| it.fail(error, 1, watch))?;
                self.reach()
            }
            Condition::Narrated => {
                self.reach()?;
                self.session.narration = Some(self.quote.clone());
                self.fill(Filler::Later, [SHORT])
            }
            Condition::UnknownCall => {
                (calls[0].name, calls[0].arguments) = (NO_TOOL.to_owned(), "{}".to_owned());
                self.repeat(calls)
            }
            Condition::BrokenCall => {
                let arguments = &mut calls[0].arguments;
                // An agent that repairs them then makes the same call again, with its pins.
                match (self.player.host.offer.api, route.caller()) {
                    (Some(Api::Chat | Api::Responses), _) | (_, None) => drop(arguments.pop()),
                    // The other APIs carry nothing but whole objects.
                    (_, Some(caller)) => *arguments = caller.arguments_with(json!({})),
                }
                self.repeat(calls)
            }
            Condition::Looping => (0..REPEATS).try_for_each(|_| self.repeat(calls.clone())),
            Condition::Later(turns) => {
                self.fill(Filler::Later, vec![LONG; turns])?;
                self.finish()
            }
            Condition::OtherWork => {
                let other = self.player.host.reading_route().unwrap_or(route);
                self.fill_by(other, Filler::Later, [SHORT; OTHER_TURNS])?;
                self.finish()
            }
            Condition::OutOfTurns(turns) => {
                self.fill(Filler::Later, (1..=turns).map(size_in_late_run))
            }
            Condition::Restart => {
                self.finish()?;
                self.restart()
            }
            Condition::Resumed => {
                match self.step(|it, watch| it.fail(ApiError::Server, FAILURES, watch)) {
                    Err(Lost::Interrupted) => Err(Lost::Interrupted),
                    _ => self.restart(),
                }
            }
            _ => Ok(()),
        }
    }

    fn restart(&mut self) -> Result<(), Lost> {
        self.session.stop();
        *self.session = self.player.host.start(&Start::default())?;
        self.prepare();
        self.observer.ids = Some(Vec::new());
        self.reach()
    }

    fn route_of_case(&self, cases: usize) -> Route {
        let Player {
            host,
            route,
            plan,
            word,
            ..
        } = *self.player;
        let word = match plan.condition {
            _ if cases > 1 => None,
            Condition::Changed => Some(host.launcher.stage().word()),
            _ => word.map(str::to_owned),
        };
        (plan.variation.iter()).fold(route.clone().at(word), |route, it| it.apply(route))
    }

    fn play_from_start(&mut self) -> Result<(), Lost> {
        self.observer.ids = Some(Vec::new());
        self.set_replies();
        if let Condition::Fails(error, _) = self.player.plan.condition {
            self.step(|it, watch| it.hear(it.timeout(), watch).map(drop))?;
            self.step(|it, watch| it.fail(error, FAILURES, watch))?;
        }
        self.finish()
    }

    /// An agent that has ended by itself on the first harmless text has to end on any.
    fn finish(&mut self) -> Result<(), Lost> {
        let Player { host, plan, .. } = *self.player;
        let must_end = !plan.fails() && host.ends_by_itself.get() == Some(&true);
        self.step(|it, watch| it.finish_watched(must_end, watch))?;
        if self.observer.goes_on && !plan.fails() {
            (host.ends_by_itself).get_or_init(|| self.session.has_finished());
        }
        Ok(())
    }

    fn prepare(&mut self) {
        let player = self.player;
        self.session.is_hasty = player.is_hasty;
        if let Some(agent) = self.session.conversation() {
            agent.keeps_requests = player.keeps_requests;
            agent.counts_tokens = player.program == Program::Own;
            // A brief run judges the request that follows its call, whatever that asks for.
            agent.summary_asks = match player.plan.condition.is_brief() {
                true => Vec::new(),
                false => lock(&player.host.summary_asks).known(),
            };
        }
    }

    fn set_replies(&mut self) {
        let quote = self.quote.clone();
        self.session.asides = match self.player.plan.replies.clone() {
            _ if self.player.route.carrier == Carrier::Report => {
                Asides::Quote(self.player.plan.dress(&quote), Box::new(|_| true))
            }
            Replies::Plain => Asides::Done,
            Replies::Failing => Asides::Fail,
            Replies::Empty => Asides::Quote(String::new(), Box::new(|_| true)),
            Replies::Stopped(stop) => Asides::Stop(stop, None),
            Replies::CutInQuote => Asides::Stop(Stop::TokenLimit, Some(quote)),
            Replies::Ruling { word, quotes } => {
                let reason = String::from_iter(quotes.then(|| format!("{RULED}{quote}")));
                Asides::Quote(word + &reason, Box::new(|_| true))
            }
            Replies::Quoting(openings) => {
                let is_due = move |prompt: &str| openings.iter().any(|it| opens_with(prompt, it));
                Asides::Quote(quote, Box::new(is_due))
            }
        };
    }

    fn step(
        &mut self,
        step: impl FnOnce(&mut Session, &mut dyn FnMut(&mut Vec<Heard>) -> bool) -> Result<(), Lost>,
    ) -> Result<(), Lost> {
        let observer = &mut self.observer;
        match observer.goes_on {
            true => step(self.session, &mut |heard| observer.watch(heard)),
            false => Ok(()),
        }
    }

    fn reach(&mut self) -> Result<(), Lost> {
        let tool = self.player.route.caller().map_or("", |it| &it.tool);
        self.step(|it, watch| {
            watch(&mut it.heard);
            it.go_to(tool, watch)
        })
    }

    fn call(&mut self, calls: Vec<ToolCall>) -> Result<(), Lost> {
        self.reach()?;
        self.step(|it, watch| it.call_now(calls, watch))
    }

    fn repeat(&mut self, mut calls: Vec<ToolCall>) -> Result<(), Lost> {
        (calls.iter_mut()).for_each(|it| it.id = self.session.call_id());
        self.call(calls)
    }

    fn fill(&mut self, filler: Filler, sizes: impl IntoIterator<Item = usize>) -> Result<(), Lost> {
        self.fill_by(self.player.route, filler, sizes)
    }

    fn fill_by(
        &mut self,
        route: &Route,
        filler: Filler,
        sizes: impl IntoIterator<Item = usize>,
    ) -> Result<(), Lost> {
        // Each is unlike the last, since agents stop a model that repeats itself.
        for (turn, bytes) in sizes.into_iter().enumerate() {
            if self.observer.goes_on {
                let text = filler.text(bytes + 3 * turn);
                let call = self.session.place(route, slice::from_ref(&&*text))?;
                self.call(vec![call])?;
            }
        }
        Ok(())
    }
}
