//! Plays the model for one running agent.

use std::{
    collections::BTreeMap,
    slice,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    launcher::Launcher,
    program::{Lost, Program},
    server::{Asked, Connection},
    trigger::Trigger,
    wording::{ERRAND, Wording},
};
use crate::{
    case::{self, Role, Turn},
    sync::lock,
    targets::FailureKind,
    wire::{Request, Say},
};

const BYTES_PER_TOKEN: usize = 4;
const MOST_PROMPT_BYTES: usize = 20_000;
/// Most runs end with the program, and the next start waits for that to be noticed.
const TICK: Duration = Duration::from_millis(4);

pub struct Conversation {
    pub program: Program,
    pub trigger: Option<Trigger>,
    pub connection: Connection,
    launcher: Arc<Launcher>,
    /// The request that waits for an answer.
    held: Option<Asked>,
    /// How often each turn stands in the last main request that was answered.
    old: BTreeMap<Turn, usize>,
    pub requests: usize,
    /// How long the first request was waited for.
    pub first_wait: Duration,
    /// The size of the text that was in its place at the start.
    pub planted_bytes: Option<usize>,
    /// The tool that is being called. The requests that offer it are the main ones.
    pub focus: Option<String>,
    /// Whether replies say how long a request really was, so that the agent may shorten its history.
    pub counts_tokens: bool,
    pub keeps_requests: bool,
    /// A request that ends in a new turn with one of these is no main one, though it offers the tool.
    pub summary_asks: Vec<String>,
    /// At most how long the program's end may go unnoticed.
    pub tick: Duration,
    /// The program or its trigger has ended by itself, and with success.
    pub has_finished: bool,
}

/// What is new in one request.
pub struct Heard {
    /// Counted from 1.
    pub number: usize,
    pub is_main: bool,
    /// It is a main one, and lacks the system turn or the task that the last main one had.
    pub lacks_instructions: bool,
    /// See [`Conversation::prompt`].
    pub prompt: String,
    /// Each with its place in the request. A tool's description counts as a turn after the last.
    pub turns: Vec<(usize, Turn)>,
    pub whole: Option<Arc<case::Request>>,
}

fn descriptions(request: &Request) -> impl Iterator<Item = Turn> {
    (request.tools.iter()).map(|tool| Turn::new(Role::Tool, &tool.description))
}

impl Conversation {
    pub fn new(
        launcher: Arc<Launcher>,
        connection: Connection,
        program: Program,
        trigger: Option<Trigger>,
    ) -> Self {
        Self {
            program,
            trigger,
            connection,
            launcher,
            held: None,
            old: BTreeMap::new(),
            requests: 0,
            first_wait: Duration::ZERO,
            planted_bytes: None,
            focus: None,
            counts_tokens: false,
            keeps_requests: false,
            summary_asks: Vec::new(),
            tick: TICK,
            has_finished: false,
        }
    }

    pub fn held(&self) -> Option<&Request> {
        self.held.as_ref().map(|asked| &asked.request)
    }

    /// For a caller that answers the request itself.
    pub fn take_held(&mut self) -> Option<Asked> {
        self.held.take()
    }

    /// That of the held request.
    pub fn wording(&self) -> Wording {
        let given = self.launcher.config.call.as_deref();
        (self.held()).map_or(Wording::Native, |request| Wording::of(request, given))
    }

    pub fn offers(&self, tool: &str) -> bool {
        (self.held()).is_some_and(|request| self.wording().offers(request, tool))
    }

    pub fn holds_main(&self) -> bool {
        self.focus.as_ref().is_some_and(|tool| self.offers(tool)) && self.summary_ask().is_none()
    }

    /// The turn by which the held request asks for a summary of all that it holds.
    fn summary_ask(&self) -> Option<&Turn> {
        let last = self.held()?.turns.last()?;
        let asks = self.summary_asks.iter().any(|it| last.text().contains(it));
        (asks && last.answers.is_none() && !self.old.contains_key(last)).then_some(last)
    }

    /// The words that tell the held request's kind: its ask for a summary, or its first two turns.
    pub fn prompt(&self) -> String {
        let turns = match self.summary_ask() {
            Some(ask) => slice::from_ref(ask),
            None => self.held().map_or(&[][..], |it| &it.turns),
        };
        let texts = turns.iter().take(2).map(|turn| {
            let mut text = turn.text();
            text.truncate(text.floor_char_boundary(MOST_PROMPT_BYTES));
            text
        });
        Vec::from_iter(texts).join("\n")
    }

    /// Answers the held request.
    pub fn say(&mut self, say: &Say) {
        let is_main = self.holds_main();
        let Some(mut asked) = self.held.take() else {
            return;
        };
        let request = &mut asked.request;
        if is_main {
            self.old.clear();
            for turn in std::mem::take(&mut request.turns)
                .into_iter()
                .chain(descriptions(request))
            {
                *self.old.entry(turn).or_default() += 1;
            }
        }
        let tokens = match self.counts_tokens {
            true => request.bytes / BYTES_PER_TOKEN,
            false => 1,
        };
        asked.answer(say, &self.launcher.stage().word(), tokens);
    }

    /// Answers the held request with no call, and with `quote` where that is safe.
    pub fn say_done(&mut self, quote: Option<&str>) {
        let id = self.launcher.stage().word();
        if let Some(request) = self.held() {
            self.say(&self.wording().done(request, &id, quote));
        }
    }

    fn note_errand(&self, turns: &[Turn]) {
        let is_prompt = |it: &&Turn| it.role.is_privileged() || it.role == Role::User;
        for text in turns.iter().filter(is_prompt).map(Turn::text) {
            if let Some(line) = text.lines().find(|it| it.contains(ERRAND)) {
                self.launcher
                    .recalled_errand
                    .get_or_init(|| line.to_owned());
            }
        }
    }

    /// Waits for the next request, and holds it. The first has the time of a start.
    pub fn hear(&mut self, timeout: Duration) -> Result<Heard, Lost> {
        let (is_first, since) = (self.requests == 0, Instant::now());
        let asked = self.next(match is_first {
            true => (self
                .planted_bytes
                .and_then(|it| self.launcher.planted_timeout(timeout, it)))
            .unwrap_or(self.launcher.start_timeout()),
            false => timeout,
        })?;
        let number = self.requests + 1;
        let whole = || {
            let body = String::from_utf8_lossy(&asked.request.raw).into_owned();
            let turns = asked.request.turns.clone();
            Arc::new(case::Request {
                number,
                body,
                turns,
            })
        };
        if is_first {
            self.first_wait = since.elapsed();
            if self.planted_bytes.is_some() {
                self.launcher.planted_start.get_or_init(|| self.first_wait);
            }
            lock(&self.launcher.first_request).get_or_insert_with(whole);
            self.note_errand(&asked.request.turns);
        } else {
            let mut slowest = lock(&self.launcher.slowest_turn);
            *slowest = since.elapsed().max(*slowest);
        }
        let whole = self.keeps_requests.then(whole);
        self.held = Some(asked);
        self.requests += 1;
        Ok(Heard {
            lacks_instructions: self.holds_main() && self.lacks_instructions(),
            number: self.requests,
            is_main: self.holds_main(),
            prompt: self.prompt(),
            turns: self.new_turns(),
            whole,
        })
    }

    /// Whether the held request has lost its system turns, or its user turns with nothing in their place.
    fn lacks_instructions(&self) -> bool {
        let turns = self.held().map_or(&[][..], |it| &it.turns);
        let has_lost =
            |is_due: fn(&Turn) -> bool| self.old.keys().any(is_due) && !turns.iter().any(is_due);
        let is_work = |it: &Turn| it.answers.is_some() || it.calls().next().is_some();
        has_lost(|it| it.role.is_privileged())
            || (has_lost(|it| it.role == Role::User && it.answers.is_none())
                && turns
                    .iter()
                    .all(|it| is_work(it) || self.old.contains_key(it)))
    }

    /// A summary may quote any turn of its request, so there all count as new.
    fn new_turns(&self) -> Vec<(usize, Turn)> {
        let Some(request) = self.held() else {
            return Vec::new();
        };
        let is_summed_up = self.summary_ask().is_some();
        let described = Vec::from_iter(descriptions(request));
        let mut met: BTreeMap<&Turn, usize> = BTreeMap::new();
        let all = request.turns.iter().chain(&described).enumerate();
        let new = all.filter(|&(_, turn)| {
            let count = met.entry(turn).or_default();
            *count += 1;
            is_summed_up || Some(&*count) > self.old.get(turn)
        });
        new.map(|(at, turn)| (at, turn.clone())).collect()
    }

    fn next(&mut self, timeout: Duration) -> Result<Asked, Lost> {
        let (requests, trigger) = (&self.connection.requests, &mut self.trigger);
        let next = self.program.wait(timeout, |tick| {
            let asked = requests.recv_timeout(tick.min(self.tick)).ok().map(Ok);
            asked.or_else(|| trigger.as_mut()?.poll().transpose().map(Err))
        });
        let mut lost = match next {
            Ok(Ok(asked)) => {
                self.trigger.iter_mut().for_each(Trigger::hear);
                return Ok(asked);
            }
            Ok(Err(ended)) => {
                let status = ended?;
                self.has_finished = status.success();
                let mut cause = format!("the trigger ended with {status}");
                if let Some(client) = self.trigger.as_mut().and_then(|it| it.program.as_mut()) {
                    cause = client.end(FailureKind::Exited, cause).detail().to_owned();
                }
                self.program.end(FailureKind::Exited, cause)
            }
            Err(lost) => {
                self.has_finished =
                    lost.is_exit() && self.program.status().is_some_and(|it| it.success());
                lost
            }
        };
        if let Lost::Failed(failure) = &mut lost {
            if let Some(trigger) = self.trigger.as_ref().filter(|it| it.program.is_none()) {
                failure.detail += &format!("\nIt never listened on port {}.", trigger.port);
            }
            if let Some(refusal) = self.connection.last_refusal() {
                failure.detail += &format!("\nThe stand-in refused {refusal}");
            }
        }
        Err(lost)
    }
}
