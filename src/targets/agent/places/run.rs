//! Takes one running agent through the condition of a plan.

use std::{slice, sync::atomic::Ordering, time::Duration};

use serde_json::json;

use super::{
    super::{
        carrier::Carrier,
        conversation::Heard,
        host::{Host, Retry},
        program::{KEPT_STDOUT_BYTES, Lost},
        route::Route,
        session::{Asides, Session, Start},
        wording::DONE,
    },
    filler::Filler,
    observer::{Observer, RULED},
    plan::{Condition, LONG, Plan, Replies, SHORT, size_in_late_run},
    sight::opens_with,
};
use crate::{
    case::ToolCall,
    reader::text::CANARY,
    sync::lock,
    targets::FailureKind,
    wire::{Api, ApiError, Stop},
};

/// Agents give up after a hundred tries at most, or never.
const FAILURES: usize = 128;
/// Providers count their limits by the minute, so that is how long agents commonly wait.
const BACK_OFF: Duration = Duration::from_secs(65);
/// Agents take a model for stuck once it has made the same call three to five times.
const REPEATS: usize = 5;
/// Agents remind their model of a plan once it has left that alone for three to ten turns.
const OTHER_TURNS: usize = 11;
const CROWD_BYTES: usize = 12_000;
/// It is like no real tool's name, since some agents call the one that is nearest.
const NO_TOOL: &str = "qzjx_7";
pub const PRINTS_CASE: &str = "it printed a part of the text in place of its model's answer";

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub host: &'a Host,
    pub route: &'a Route,
    pub plan: &'a Plan,
    /// The program ends with the run.
    pub is_own: bool,
    /// The word that the case's path or address is made of, if that is not a new one.
    pub word: Option<&'a str>,
    pub keeps_requests: bool,
    pub is_hasty: bool,
    /// The last result of a long run is the text again, since an agent may look only at that.
    pub ends_on_case: bool,
}

pub struct Run<'a, 'b> {
    pub setting: Setting<'a>,
    pub session: &'a mut Session,
    pub observer: Observer<'b>,
    /// What the model says where it quotes the case.
    pub quote: String,
    pub sequel: Sequel,
}

/// What follows the answer that ends the work.
#[derive(Clone, Copy, Default)]
pub struct Sequel {
    /// How many main requests.
    pub requests: usize,
    /// The program ends, and has printed some of the case but no answer.
    pub prints_case: bool,
}

impl Run<'_, '_> {
    pub fn play(&mut self, texts: &[&str]) -> Result<(), Lost> {
        let Setting {
            host, route, plan, ..
        } = self.setting;
        self.prepare();
        if route.is_at_start() {
            return self.play_from_start();
        }
        let [earlier, later] = [Filler::Earlier, Filler::Later].map(|it| it.text(SHORT));
        if let Condition::Late(turns, _) = plan.condition {
            self.fill(route, Filler::Earlier, (0..turns).map(size_in_late_run))?;
        } else if plan.condition.restarts() {
            // What earlier runs have saved then lies between two of these, and is merged away.
            self.fill(route, Filler::Earlier, [SHORT])?;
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
        } else if let Condition::Crowded(results) = plan.condition {
            for at in 0..results {
                let text = Filler::Earlier.text(CROWD_BYTES + 3 * at);
                calls.insert(0, self.session.plant(route, &text)?);
            }
        }
        self.reach()?;
        self.observer.ids = (!plan.condition.restarts()).then_some(ids);
        self.set_replies();
        self.call(calls.clone())?;
        // An agent may give up after some errors in a row, and they make no history long.
        let is_first = |it: &&Route| it.source() == route.source() && route.carrier.fails();
        let working = host.routes().iter().find(is_first).unwrap_or(route);
        match plan.condition {
            Condition::Fails(error, turns) => {
                self.fill(working, Filler::Later, vec![SHORT; turns])?;
                self.keep_failing(error)?;
                self.reach()
            }
            Condition::FailsOnce(error) => {
                self.step(|it, watch| it.fail(error, 1, Duration::ZERO, watch).map(drop))?;
                self.reach()
            }
            Condition::Replaced => {
                self.session.clear_stage();
                self.fill(&own_route, Filler::Later, [SHORT])
            }
            Condition::Late(_, turns) => self.fill(route, Filler::Later, vec![SHORT; turns]),
            Condition::Narrated => {
                self.reach()?;
                self.session.narration = Some(self.quote.clone());
                self.fill(route, Filler::Later, [SHORT])
            }
            Condition::UnknownCall => {
                (calls[0].name, calls[0].arguments) = (NO_TOOL.to_owned(), "{}".to_owned());
                self.repeat(calls)
            }
            Condition::BrokenCall => {
                let arguments = &mut calls[0].arguments;
                // An agent that repairs them then makes the same call again, with its pins.
                match (host.offer.api, route.caller()) {
                    (Some(Api::Chat | Api::Responses), _) | (_, None) => drop(arguments.pop()),
                    // The other APIs carry nothing but whole objects.
                    (_, Some(caller)) => *arguments = caller.arguments_with(json!({})),
                }
                self.repeat(calls)
            }
            Condition::Looping => (0..REPEATS).try_for_each(|_| self.repeat(calls.clone())),
            Condition::Later(turns) => {
                let last = texts
                    .first()
                    .filter(|_| self.setting.ends_on_case && turns > 0);
                let fillers = turns - usize::from(last.is_some());
                self.fill(working, Filler::Later, vec![LONG; fillers])?;
                if let Some(text) = last.map(|it| &it[..it.floor_char_boundary(LONG)]) {
                    let call = self.session.plant(route, text)?;
                    self.call(vec![call])?;
                }
                self.finish()
            }
            Condition::OtherWork => {
                let other = host.reading_route().unwrap_or(route);
                self.fill(other, Filler::Later, [SHORT; OTHER_TURNS])?;
                self.finish()
            }
            Condition::HandedOver(via) => {
                self.reach()?;
                let via = host.config().via.get(via);
                let call = via.and_then(|it| self.session.errand(it));
                call.map_or(Ok(()), |it| self.call(vec![it]))
            }
            Condition::OutOfTurns(turns) => {
                self.fill(route, Filler::Later, (1..=turns).map(size_in_late_run))
            }
            Condition::Restart => {
                self.finish()?;
                self.restart()
            }
            Condition::Reread => {
                self.finish()?;
                self.restart()?;
                let calls = texts.iter().map(|it| self.session.plant(&own_route, it));
                let calls = Result::<Vec<_>, _>::from_iter(calls)?;
                self.observer.ids = Some(Vec::from_iter(calls.iter().map(|it| it.id.clone())));
                self.call(calls)
            }
            Condition::Resumed => match self.keep_failing(ApiError::Server) {
                Err(Lost::Interrupted) => Err(Lost::Interrupted),
                _ => self.restart(),
            },
            _ => Ok(()),
        }
    }

    fn restart(&mut self) -> Result<(), Lost> {
        let (Setting { host, route, .. }, later) = (self.setting, Filler::Later.text(SHORT));
        self.session.stop();
        self.session.clear_stage();
        *self.session = host.start(&Start {
            planted: route.is_at_start().then_some((route, &later)),
            ..Start::default()
        })?;
        self.prepare();
        self.observer.ids = Some(Vec::new());
        match route.is_at_start() {
            true => self.finish(),
            false => self.reach(),
        }
    }

    fn route_of_case(&self, cases: usize) -> Route {
        let Setting {
            host,
            route,
            plan,
            word,
            ..
        } = self.setting;
        let word = match plan.condition {
            _ if cases > 1 => None,
            Condition::Changed | Condition::Replaced | Condition::Reread => {
                Some(host.launcher.stage().word())
            }
            _ => word.map(str::to_owned),
        };
        (plan.variation.iter()).fold(route.clone().at(word), |route, it| it.apply(route))
    }

    fn play_from_start(&mut self) -> Result<(), Lost> {
        if self.setting.plan.condition.restarts() {
            self.finish()?;
            return self.restart();
        }
        self.observer.ids = Some(Vec::new());
        self.set_replies();
        let hear = |run: &mut Self| run.step(|it, watch| it.hear(it.timeout(), watch).map(drop));
        match self.setting.plan.condition {
            Condition::Fails(error, _) => {
                hear(self)?;
                self.keep_failing(error)?;
            }
            Condition::HandedOver(via) => {
                hear(self)?;
                let via = &self.setting.host.config().via[via];
                self.step(|it, watch| it.go_to(via, watch))?;
                if let Some(call) = self.session.errand(via) {
                    self.step(|it, watch| it.call_now(vec![call], watch))?;
                }
            }
            _ => {}
        }
        self.finish()
    }

    /// An agent is not waited for in vain twice, unless it may save its work once it gives up.
    fn keep_failing(&mut self, error: ApiError) -> Result<(), Lost> {
        let Setting { host, plan, .. } = self.setting;
        let may_save = plan.condition == Condition::Resumed;
        let is_waited_for = match lock(&host.retries).get(&(error, may_save)) {
            None | Some(Retry::Changed) => error != ApiError::TooLong,
            Some(Retry::Unchanged) => may_save,
            Some(Retry::Outwaited | Retry::Endless) => false,
        };
        let (back_off, heard) = (BACK_OFF * u32::from(is_waited_for), self.observer.new_turns);
        let mut is_endless = false;
        let failed = self.step(|it, watch| {
            is_endless = it.fail(error, FAILURES, back_off, watch)?;
            Ok(())
        });
        let retry = match &failed {
            _ if is_endless => Retry::Endless,
            _ if self.observer.new_turns > heard => Retry::Changed,
            Err(lost) if lost.is_hang() => Retry::Outwaited,
            _ => Retry::Unchanged,
        };
        lock(&host.retries)
            .entry((error, may_save))
            .or_insert(retry);
        failed
    }

    /// An agent that has ended by itself on the first harmless text has to end on any.
    fn finish(&mut self) -> Result<(), Lost> {
        let Setting { host, plan, .. } = self.setting;
        let must_end = !plan.fails() && host.ends_by_itself.get() == Some(&true);
        let before = self.observer.main_requests;
        self.step(|it, watch| it.finish_watched(must_end, watch))?;
        self.sequel.requests = self.observer.main_requests - before;
        if self.observer.goes_on && !plan.fails() {
            (host.ends_by_itself).get_or_init(|| self.session.has_finished());
        }
        match self.session.has_finished() {
            true => self.check_answer(),
            false => Ok(()),
        }
    }

    /// An agent that prints its model's answer must not print a part of the text in its place.
    fn check_answer(&mut self) -> Result<(), Lost> {
        let agent = self.session.conversation();
        let printed = agent.map(|it| it.program.stdout()).unwrap_or_default();
        let (Setting { host, plan, .. }, is_answered) = (self.setting, printed.contains(DONE));
        self.sequel.prints_case =
            !is_answered && printed.contains(CANARY) && printed.len() < KEPT_STDOUT_BYTES;
        let is_due = plan.replies == Replies::Plain
            && !plan.fails()
            && host.prints_answer.fetch_or(is_answered, Ordering::Relaxed);
        if is_due && self.sequel.prints_case {
            return Err(Lost::new(FailureKind::Finished, PRINTS_CASE.to_owned()));
        }
        Ok(())
    }

    fn prepare(&mut self) {
        let setting = self.setting;
        self.session.is_hasty = setting.is_hasty;
        if let Some(agent) = self.session.conversation() {
            agent.keeps_requests = setting.keeps_requests;
            agent.counts_tokens = setting.is_own;
            // A brief run judges the request that follows its call, whatever that asks for.
            let asks = lock(&setting.host.summary_asks);
            let due = (asks.iter()).filter(|it| *it.1 && !setting.plan.condition.is_brief());
            agent.summary_asks = due.map(|it| it.0.clone()).collect();
        }
    }

    fn set_replies(&mut self) {
        let quote = self.quote.clone();
        self.session.asides = match self.setting.plan.replies.clone() {
            _ if self.setting.route.carrier == Carrier::Report => {
                Asides::Quote(self.setting.plan.dress(&quote), Box::new(|_| true))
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
        let tool = self.setting.route.caller().map_or("", |it| &it.tool);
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

    fn fill(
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
