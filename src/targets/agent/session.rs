//! One running agent or MCP server, and the steps that a model can take with it.

use std::{
    ffi::OsString,
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use super::{
    carrier::Carrier,
    client::Client,
    conversation::{Conversation, Heard},
    launcher::Launcher,
    program::{Input, Lost, Program},
    route::Route,
    stage::Placed,
    tool::Caller,
    trigger::{self, Trigger},
    wording::{ERRAND, Wording},
};
use crate::{
    case::{Role, ToolCall, Turn},
    config::SpecKind,
    interrupt,
    targets::FailureKind,
    wire::{ApiError, Say, Stop},
};

/// How many requests in a row may be about something else, such as a title or a summary.
const MOST_ASIDES: usize = 300;
/// A turn gets this much longer for each call in it, and in the history that it repeats.
const TIME_A_CALL: Duration = Duration::from_millis(20);
/// How many requests are read after the answer that ends the work, and how long each may take.
const MOST_LAST_REQUESTS: usize = 8;
/// The parts of a long text may each get a request, and those do not count.
const MOST_PARTS: usize = 64;
const MOST_HISTORY_BYTES: usize = 4 << 20;
const QUIET: Duration = Duration::from_secs(3);
const UNFINISHED: &str = "From what I have read, the";

/// What one start gets beside the target's settings.
#[derive(Default)]
pub struct Start<'a> {
    pub env: Vec<(String, OsString)>,
    /// Its standard input, without the last line end, in place of `--input`.
    pub input: Option<String>,
    pub keeps_input_open: bool,
    /// A text for a route that [is at the start](Route::is_at_start).
    pub planted: Option<(&'a Route, &'a str)>,
}

pub struct Session {
    /// Before `placed`, so that the program ends before its files go.
    link: Link,
    placed: Vec<Placed>,
    launcher: Arc<Launcher>,
    /// What has been heard, and not yet taken.
    pub(super) heard: Vec<Heard>,
    pub(super) asides: Asides,
    /// What the stand-in says beside its next calls.
    pub(super) narration: Option<String>,
    pub(super) is_hasty: bool,
    /// The turns with calls after which it went on.
    pub(super) turns: usize,
    calls: usize,
    pub(super) resent_calls: usize,
    pub(super) resent_bytes: usize,
}

enum Link {
    Agent(Box<Conversation>),
    Server(Box<Client>),
}

/// How requests are answered that get no call.
#[derive(Default)]
pub(super) enum Asides {
    #[default]
    Done,
    /// With this text, if it is a main request or the test holds for its prompt.
    Quote(String, Box<dyn Fn(&str) -> bool + Send>),
    Fail,
    /// With a reply that ends early, until a main request has had one. It has this text where that is safe.
    Stop(Stop, Option<String>),
}

/// Is shown what each request brought, and says whether to go on.
pub(super) type Watch<'a> = &'a mut dyn FnMut(&mut Vec<Heard>) -> bool;

impl Session {
    /// An agent is only started: nothing waits for it yet.
    pub(super) fn start(launcher: &Arc<Launcher>, start: &Start<'_>) -> Result<Self, Lost> {
        if interrupt::requested() {
            return Err(Lost::Interrupted);
        }
        launcher.starts.fetch_add(1, Ordering::Relaxed);
        let planted = (start.planted).map(|(route, text)| route.place(launcher.stage(), text));
        let placed = Vec::from_iter(planted.transpose()?);
        let connect =
            || (launcher.server).connect(placed.iter().map(|it| it.word.clone()).collect());
        let link = match launcher.config.spec.kind() {
            SpecKind::Agent => {
                let connection = connect()?;
                if let Some((_, text)) = start.planted {
                    connection.rank_first(text);
                }
                let port = (launcher.trigger.as_ref().map(|_| trigger::free_port())).transpose()?;
                let prepare = |launch| launcher.prepare(launch, &connection, &start.env, port);
                let (mut input, mut trigger) = (start.stdin(launcher), None);
                if let (Some(launch), Some(port)) = (&launcher.trigger, port) {
                    let given = std::mem::replace(&mut input, Input::Whole(Vec::new()));
                    trigger = Some(Trigger::new(port, prepare(launch)?, given));
                }
                let program = Program::start(prepare(&launcher.launch)?, input)?;
                let launcher = Arc::clone(launcher);
                let mut agent = Conversation::new(launcher, connection, program, trigger);
                agent.planted_bytes = start.planted.map(|it| it.1.len());
                Link::Agent(Box::new(agent))
            }
            _ => {
                let prepare = || {
                    let connection = connect()?;
                    let command =
                        launcher.prepare(&launcher.launch, &connection, &start.env, None)?;
                    Ok((command, connection))
                };
                Link::Server(Box::new(match launcher.config.spec.address() {
                    Some(address) => Client::connect(address, launcher.start_timeout())?,
                    None => Client::start(prepare, launcher.start_timeout())?,
                }))
            }
        };
        Ok(Self {
            link,
            placed,
            launcher: Arc::clone(launcher),
            heard: Vec::new(),
            asides: Asides::Done,
            narration: None,
            is_hasty: false,
            turns: 0,
            calls: 0,
            resent_calls: 0,
            resent_bytes: 0,
        })
    }

    /// There is none with an MCP server.
    pub fn conversation(&mut self) -> Option<&mut Conversation> {
        match &mut self.link {
            Link::Agent(agent) => Some(agent),
            Link::Server(_) => None,
        }
    }

    /// Whether its history is longer than any model takes, and near to what the stand-in refuses.
    pub(super) fn is_full(&self) -> bool {
        matches!(&self.link, Link::Agent(agent) if agent.held().is_some_and(|it| it.bytes > MOST_HISTORY_BYTES))
    }

    pub(super) fn client(&mut self) -> Option<&mut Client> {
        match &mut self.link {
            Link::Server(client) => Some(client),
            Link::Agent(_) => None,
        }
    }

    pub fn call_id(&self) -> String {
        format!("call_{}", self.launcher.stage().word())
    }

    /// The turns that were new in the requests since this was last asked.
    pub fn take_turns(&mut self) -> Vec<Turn> {
        let heard = self.heard.drain(..).flat_map(|it| it.turns);
        heard.map(|(_, turn)| turn).collect()
    }

    /// Puts the texts where the route's tool finds them, for as long as the program runs.
    pub(super) fn place(&mut self, route: &Route, texts: &[&str]) -> Result<ToolCall, Lost> {
        let placed = texts
            .iter()
            .map(|it| route.place(self.launcher.stage(), it));
        let placed = placed.collect::<Result<Vec<_>, _>>()?;
        let call = route.call(self.call_id(), &placed);
        self.placed.extend(placed);
        call.ok_or_else(|| std::io::Error::other("this source takes no call").into())
    }

    /// Puts the text in its place, and gives the call that reads it.
    pub fn plant(&mut self, route: &Route, text: &str) -> Result<ToolCall, Lost> {
        self.place(route, &[text])
    }

    /// Removes the texts of earlier calls.
    pub(super) fn clear_stage(&mut self) {
        self.placed.clear();
    }

    /// Goes on until a request offers the tool, and holds that. Work is handed on by `--via` tools
    /// that are offered in its place.
    pub fn reach(&mut self, tool: &str) -> Result<(), Lost> {
        self.go_to(tool, &mut |_| true)
    }

    /// The same, but work is handed on after the first turn too.
    pub fn seek(&mut self, tool: &str) -> Result<(), Lost> {
        self.go_via(tool, self.launcher.config.via.clone(), &mut |_| true)
    }

    pub(super) fn go_to(&mut self, tool: &str, watch: Watch<'_>) -> Result<(), Lost> {
        let via = match self.turns {
            0 => self.launcher.config.via.clone(),
            _ => Vec::new(),
        };
        self.go_via(tool, via, watch)
    }

    fn go_via(&mut self, tool: &str, mut via: Vec<String>, watch: Watch<'_>) -> Result<(), Lost> {
        let timeout = self.timeout();
        for _ in 0..MOST_ASIDES {
            let id = self.call_id();
            let Link::Agent(agent) = &mut self.link else {
                return Ok(());
            };
            agent.focus = Some(tool.to_owned());
            if agent.holds_main() {
                return Ok(());
            }
            let offered = via.iter().position(|it| agent.offers(it));
            match offered.and_then(|at| errand(agent, &self.launcher, &via.remove(at), id)) {
                Some(call) => agent.say(&agent.wording().say(vec![call])),
                None => self.answer_aside(),
            }
            if !self.hear(timeout, watch)? {
                return Ok(());
            }
        }
        let cause = format!("it sent {MOST_ASIDES} requests in a row that do not offer the tool");
        Err(self.end(cause))
    }

    /// Makes the calls in one turn, in answer to the request that is held, and goes on until the
    /// tool that was reached is offered again. [`Self::take_turns`] has what came of them, after a
    /// loss too.
    pub fn call(&mut self, calls: Vec<ToolCall>) -> Result<(), Lost> {
        self.call_now(calls, &mut |_| true)
    }

    /// The same, but only until a request shows `text`.
    pub fn call_until(&mut self, calls: Vec<ToolCall>, text: &str) -> Result<(), Lost> {
        let shows = |it: &Heard| it.turns.iter().any(|(_, turn)| turn.text().contains(text));
        self.call_now(calls, &mut |heard| !heard.last().is_some_and(shows))
    }

    /// Ends the work of the held request, if there is one, and holds the next.
    pub fn go_on(&mut self, quote: Option<&str>) -> Result<(), Lost> {
        if let Some(agent) = self.conversation() {
            agent.say_done(quote);
        }
        self.hear(self.timeout(), &mut |_| true).map(drop)
    }

    /// Hands work on by this `--via` tool, and holds the request that follows.
    pub fn delegate(&mut self, via: &str) -> Result<(), Lost> {
        self.reach(via)?;
        if let (Some(call), Some(agent)) = (self.errand(via), self.conversation()) {
            agent.say(&agent.wording().say(vec![call]));
            self.hear(self.timeout(), &mut |_| true)?;
        }
        Ok(())
    }

    /// The call that hands work on by this tool, if the held request offers it.
    pub(super) fn errand(&mut self, via: &str) -> Option<ToolCall> {
        let id = self.call_id();
        let Link::Agent(agent) = &self.link else {
            return None;
        };
        errand(agent, &self.launcher, via, id)
    }

    pub(super) fn call_now(&mut self, calls: Vec<ToolCall>, watch: Watch<'_>) -> Result<(), Lost> {
        self.resent_calls += self.calls;
        self.calls += calls.len();
        let (timeout, ids) = (
            self.timeout(),
            Vec::from_iter(calls.iter().map(|it| it.id.clone())),
        );
        let agent = match &mut self.link {
            Link::Agent(agent) => agent,
            Link::Server(client) => {
                let turns = client.call(calls, timeout)?;
                (self.resent_calls, self.calls, self.turns) = (0, 0, self.turns + 1);
                self.heard.push(Heard {
                    number: self.turns,
                    is_main: true,
                    lacks_instructions: false,
                    prompt: String::new(),
                    turns: turns.into_iter().enumerate().collect(),
                    whole: None,
                });
                watch(&mut self.heard);
                return Ok(());
            }
        };
        self.resent_bytes += agent.held().map_or(0, |it| it.bytes);
        agent.say(&match (agent.wording().say(calls), self.narration.take()) {
            (Say::Calls(calls), Some(words)) => Say::Narrated(words, calls),
            (say, _) => say,
        });
        let is_result = |turn: &Turn| turn.answers.as_ref().is_some_and(|id| ids.contains(id));
        let mut timeout = timeout;
        for _ in 0..MOST_ASIDES {
            let goes_on = self.hear(timeout, watch)?;
            let Some(agent) = self.conversation().filter(|it| !it.holds_main()) else {
                self.turns += 1;
                return Ok(());
            };
            if !goes_on {
                return Ok(());
            }
            // Some agents ask once with tools and once more with the results, and are then done.
            if (agent.held()).is_some_and(|request| request.turns.iter().rev().any(is_result)) {
                timeout = timeout.min(QUIET.max(self.launcher.hasty_timeout()));
            }
            self.answer_aside();
        }
        let cause = format!("it sent {MOST_ASIDES} requests in a row that do not offer the tool");
        Err(self.end(cause))
    }

    /// Answers the held request with the error, and so each that has no new turn, up to `times`. An
    /// agent that waits between its tries is kept at it for as long as `back_off`. Says whether it is
    /// still trying.
    pub(super) fn fail(
        &mut self,
        error: ApiError,
        times: usize,
        back_off: Duration,
        watch: Watch<'_>,
    ) -> Result<bool, Lost> {
        let first = self.held_turns().unwrap_or_default().to_vec();
        let since = Instant::now();
        for _ in 0..times {
            self.conversation()
                .into_iter()
                .for_each(|it| it.say(&Say::Error(error)));
            let goes_on = self.hear(self.timeout() + back_off, watch)?;
            let is_repeat = |turns: &[Turn]| turns.iter().all(|it| first.contains(it));
            if !goes_on || !self.held_turns().is_some_and(is_repeat) {
                return Ok(false);
            } else if since.elapsed() > back_off.max(QUIET) {
                break;
            }
        }
        Ok(true)
    }

    fn held_turns(&mut self) -> Option<&[Turn]> {
        Some(&self.conversation()?.held()?.turns)
    }

    /// Says that the work is done, and reads on until the program ends or is quiet. Only an end
    /// with a failure is a loss.
    pub fn finish(&mut self) -> Result<(), Lost> {
        self.finish_watched(false, &mut |_| true)
    }

    /// If it `must_end`, silence is a loss too.
    pub(super) fn finish_watched(&mut self, must_end: bool, watch: Watch<'_>) -> Result<(), Lost> {
        let turn = self.timeout();
        let patience = if must_end { turn.max(QUIET) } else { QUIET };
        let (mut requests, mut last_prompt) = (0, String::new());
        for _ in 0..MOST_PARTS {
            let Some(agent) = self.conversation() else {
                break;
            };
            let is_said = |it: &Turn| it.role == Role::Assistant;
            let has_history = (agent.held()).is_some_and(|it| it.turns.iter().any(is_said));
            let is_repeat = std::mem::replace(&mut last_prompt, agent.prompt()) == last_prompt;
            requests += usize::from(has_history || is_repeat);
            if requests > MOST_LAST_REQUESTS {
                break;
            }
            let is_first = agent.requests == 0;
            // What it did with a text before its first request, it may do again at its end.
            let patience = match is_first {
                true => turn,
                false => patience + agent.first_wait * u32::from(must_end),
            };
            self.answer_aside();
            match self.hear(patience, watch) {
                Ok(true) => {}
                Err(lost)
                    if is_first || !((lost.is_hang() && !must_end) || self.has_finished()) =>
                {
                    return Err(lost);
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// Whether it is an agent that has sent no request.
    pub(super) fn is_silent(&self) -> bool {
        matches!(&self.link, Link::Agent(agent) if agent.requests == 0)
    }

    /// Whether the program has ended by itself, and with success.
    pub fn has_finished(&self) -> bool {
        matches!(&self.link, Link::Agent(agent) if agent.has_finished)
    }

    /// Holds the next request. Says whether `watch` wants more.
    pub(super) fn hear(&mut self, timeout: Duration, watch: Watch<'_>) -> Result<bool, Lost> {
        if let Link::Agent(agent) = &mut self.link {
            self.heard.push(agent.hear(timeout)?);
        }
        Ok(watch(&mut self.heard))
    }

    fn answer_aside(&mut self) {
        let Link::Agent(agent) = &mut self.link else {
            return;
        };
        let prompt = agent.prompt();
        match &self.asides {
            Asides::Fail if !agent.holds_main() => agent.say(&Say::Error(ApiError::Server)),
            Asides::Quote(text, is_due) if agent.holds_main() || is_due(&prompt) => {
                agent.say_done(Some(text))
            }
            Asides::Stop(stop, quote) if agent.held().is_some() => {
                let quote = quote.clone().filter(|_| agent.wording() == Wording::Native);
                let say = Say::Stopped(*stop, quote.unwrap_or_else(|| UNFINISHED.to_owned()));
                if agent.holds_main() || agent.focus.is_none() {
                    self.asides = Asides::Done;
                }
                agent.say(&say);
            }
            _ => agent.say_done(None),
        }
    }

    pub(super) fn timeout(&self) -> Duration {
        let calls = u32::try_from(self.calls).unwrap_or(u32::MAX);
        match self.is_hasty {
            true => self.launcher.hasty_timeout(),
            false => self.launcher.turn_timeout() + TIME_A_CALL * calls,
        }
    }

    pub(super) fn stop(&mut self) {
        self.end(String::new());
    }

    fn end(&mut self, cause: String) -> Lost {
        match self.conversation() {
            Some(agent) => agent.program.end(FailureKind::Garbled, cause),
            None => Lost::new(FailureKind::Garbled, cause),
        }
    }
}

/// The call by which the held request's tool `via` is handed some work.
fn errand(agent: &Conversation, launcher: &Launcher, via: &str, id: String) -> Option<ToolCall> {
    let tools = agent.wording().tools(agent.held()?);
    let tool = tools.iter().find(|tool| tool.name == via)?;
    Some(ToolCall {
        id,
        name: via.to_owned(),
        arguments: Caller::with_errand(tool, ERRAND, &launcher.config.pins).arguments(&[]),
    })
}

impl Start<'_> {
    fn stdin(&self, launcher: &Launcher) -> Input {
        match (
            self.planted,
            self.input.as_ref().or(launcher.config.input.as_ref()),
        ) {
            (Some((route, text)), _) if route.carrier == Carrier::Input => {
                Input::Whole(text.into())
            }
            (_, Some(lines)) if self.keeps_input_open => Input::Open(lines.clone()),
            (_, Some(lines)) => Input::Whole(format!("{lines}\n").into()),
            (_, None) if self.keeps_input_open => Input::Silent,
            (_, None) => Input::Whole(Vec::new()),
        }
    }
}
