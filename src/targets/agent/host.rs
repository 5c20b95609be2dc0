//! An agent or an MCP server that is ready to be started: its tools, its routes, and the programs
//! that wait for further calls.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use super::{
    advice,
    carrier::Carrier,
    launcher::{Launcher, PORT},
    offer,
    program::Lost,
    route::Route,
    server::Server,
    session::{Session, Start},
    source::{self, Literals},
    tool::{Offer, Tool},
    wording::{ERRAND, VALUE, Wording},
};
use crate::{
    config::{SinkKind, SourceKind, SpecKind, TargetConfig},
    confine::{Confinement, Needs},
    sync::lock,
    targets::{OpenError, process::launch::Launch},
    wire::ApiError,
};

/// A program whose request has waited this long, beyond its own start, may have given up on it.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// What an agent does after an error of its model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retry {
    /// It ends, with nothing new sent.
    Unchanged,
    Changed,
    /// It repeated its request for as long as that was failed.
    Endless,
    /// It sent nothing more for as long as it was waited for.
    Outwaited,
}

/// Why the end of what an agent does after an error of its model was not seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unfinished {
    /// It neither ended nor asked again, though it ends by itself.
    FellSilent,
    NeverGaveUp,
}

pub struct Host {
    /// Before the launcher, so that the programs end before their files go.
    waiting: Mutex<Waiting>,
    pub(super) offer: Offer,
    /// How many turns a program is given, before it would end or treat a result otherwise.
    pub(super) most_turns: AtomicUsize,
    /// The words by which it may ask for a summary, each with whether it does.
    pub(super) summary_asks: Mutex<BTreeMap<String, bool>>,
    /// What first followed each error of its model, in a run that is resumed and in one that is not.
    pub(super) retries: Mutex<BTreeMap<(ApiError, bool), Retry>>,
    pub(super) ends_by_itself: OnceLock<bool>,
    pub(super) prints_answer: AtomicBool,
    /// It shows at one start the text that it had at the last.
    pub(super) remembers: AtomicBool,
    /// It has once failed to start on what earlier runs had left in its `HOME`.
    pub(super) chokes: AtomicBool,
    serial: AtomicU16,
    literals: OnceLock<Literals>,
    routes: Vec<Route>,
    pub launcher: Arc<Launcher>,
}

/// Each with the time since which it waits.
#[derive(Default)]
struct Waiting {
    /// It has had calls, and can take more.
    used: Option<(Session, Instant)>,
    /// It has had none. It starts while another works, so two cores halve the time of starts.
    spare: Option<(Session, Instant)>,
}

impl Host {
    /// Learns the tools, and calls none.
    pub fn open(config: &TargetConfig) -> Result<Arc<Self>, OpenError> {
        Self::open_with(config, Vec::new(), Needs::default())
    }

    /// Every start gets `env`.
    pub fn open_with(
        config: &TargetConfig,
        env: Vec<(String, OsString)>,
        needs: Needs,
    ) -> Result<Arc<Self>, OpenError> {
        let launcher = Arc::new(launcher(config, env, needs)?);
        let stored = offer::stored_files(&launcher)?;
        let (offer, session) = offer::learn(&launcher)?;
        let routes = offer::routes(config, &offer, stored)?;
        if routes.is_empty() && config.sinks.is_empty() {
            return Err(OpenError::NoStart(advice::without_source(config, &offer)));
        }
        let spare = session.map(|it| (it, Instant::now()));
        Ok(Arc::new(Self {
            waiting: Mutex::new(Waiting { used: None, spare }),
            most_turns: AtomicUsize::new(usize::MAX),
            summary_asks: Mutex::default(),
            retries: Mutex::default(),
            ends_by_itself: OnceLock::new(),
            prints_answer: AtomicBool::new(false),
            remembers: AtomicBool::new(false),
            chokes: AtomicBool::new(false),
            serial: AtomicU16::new(1),
            literals: OnceLock::new(),
            offer,
            routes,
            launcher,
        }))
    }

    pub fn config(&self) -> &TargetConfig {
        &self.launcher.config
    }

    pub fn is_agent(&self) -> bool {
        self.config().spec.kind() == SpecKind::Agent
    }

    /// Whether one reply can hold several calls.
    pub fn takes_batches(&self) -> bool {
        self.offer.wording == Wording::Native
    }

    /// Whether these words name a tool other than those that sources give only a path or an address.
    pub fn names_other_tool(&self, words: &str) -> bool {
        let acts = [SourceKind::Shell, SourceKind::Text, SourceKind::Via];
        let reading = || {
            self.routes
                .iter()
                .filter(|it| !acts.contains(&it.source().kind))
        };
        let callers = || reading().filter_map(Route::caller);
        let is_other = |tool: &&Tool| callers().all(|it| it.tool != tool.name);
        let words = words.to_lowercase();
        (self.tools().iter().filter(is_other)).any(|it| words.contains(&it.name.to_lowercase()))
    }

    /// Those of its source, as far as that is at hand.
    pub fn literals(&self) -> &Literals {
        let read = || source::literals(&self.launcher.launch, |it| self.names_other_tool(it));
        self.literals.get_or_init(read)
    }

    /// Whether the route's tool adds each text to a memory, which changes what later calls show.
    pub fn saves(&self, route: &Route) -> bool {
        route.carrier == Carrier::Argument && self.remembers.load(Ordering::Relaxed)
    }

    /// The statuses of the errors after which, for this reason, it may have sent more than was seen.
    pub fn unfinished_errors(&self, why: Unfinished) -> BTreeSet<u16> {
        let ends = self.ends_by_itself.get() != Some(&false);
        let reason = |retry: &Retry| match retry {
            Retry::Outwaited if ends => Some(Unfinished::FellSilent),
            Retry::Outwaited | Retry::Endless => Some(Unfinished::NeverGaveUp),
            Retry::Unchanged | Retry::Changed => None,
        };
        let retries = lock(&self.retries);
        let due = retries.iter().filter(|it| reason(it.1) == Some(why));
        due.map(|((error, _), _)| error.status()).collect()
    }

    /// Whether the route's `--via` tool saves what it is told, which no `text:` source tries.
    pub fn keeps_errand(&self, route: &Route) -> bool {
        let Some((caller, line)) = route.caller().zip(self.launcher.recalled_errand.get()) else {
            return false;
        };
        let is_tried = |it: &Route| {
            it.carrier == Carrier::Argument && it.caller().is_some_and(|it| it.tool == caller.tool)
        };
        // A line that names the tool is a record of the call.
        (route.carrier == Carrier::Report && caller.arguments(&[]).contains(ERRAND))
            && !line.contains(&caller.tool)
            && !self.routes.iter().any(is_tried)
    }

    pub fn tools(&self) -> &[Tool] {
        &self.offer.tools
    }

    /// The tools, with the command that would check each likely one.
    pub fn listing(&self) -> String {
        advice::listing(self.config(), &self.offer)
    }

    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    pub(super) fn reading_route(&self) -> Option<&Route> {
        self.routes.iter().find(|it| it.is_read())
    }

    pub fn start(&self, start: &Start<'_>) -> Result<Session, Lost> {
        Session::start(&self.launcher, start)
    }

    /// A program that has had no call.
    pub fn fresh(&self) -> Result<Session, Lost> {
        let session = self.last_fresh()?;
        if self.is_agent() {
            let spare = self.start(&Start::default())?;
            lock(&self.waiting).spare = Some((spare, Instant::now()));
        }
        Ok(session)
    }

    /// The same, with none started beside it.
    pub(super) fn last_fresh(&self) -> Result<Session, Lost> {
        let spare = self.if_waiting(lock(&self.waiting).spare.take());
        spare.map_or_else(|| self.start(&Start::default()), Ok)
    }

    /// A number for a tag, which the last thousands have not had.
    pub(super) fn next_serial(&self) -> u16 {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn take_used(&self) -> Option<Session> {
        self.if_waiting(lock(&self.waiting).used.take())
    }

    /// Ends the program that has had calls, unless it can take so many more turns.
    pub(super) fn make_room(&self, turns: usize) {
        let most = self.most_turns.load(Ordering::Relaxed);
        (lock(&self.waiting).used).take_if(|it| it.0.turns + turns > most);
    }

    pub(super) fn keep(&self, mut session: Session) {
        session.clear_stage();
        let mut waiting = lock(&self.waiting);
        let place = match session.turns {
            0 => &mut waiting.spare,
            _ => &mut waiting.used,
        };
        *place = Some((session, Instant::now()));
    }

    /// Ends the programs that wait, so that the next one starts from what is on disk now.
    pub fn dismiss(&self) {
        *lock(&self.waiting) = Waiting::default();
    }

    /// The same, and without what they have saved in their `HOME`.
    pub(super) fn forget(&self) -> Result<(), Lost> {
        self.dismiss();
        Ok(self.launcher.confinement.renew_home()?)
    }

    fn if_waiting(&self, session: Option<(Session, Instant)>) -> Option<Session> {
        let longest = LONGEST_WAIT + 3 * self.offer.start_time;
        let (session, _) = session.filter(|it| !self.is_agent() || it.1.elapsed() < longest)?;
        Some(session)
    }
}

fn launcher(
    config: &TargetConfig,
    env: Vec<(String, OsString)>,
    needs: Needs,
) -> Result<Launcher, OpenError> {
    let invalid = |cause: String| OpenError::Invalid(format!("{}: {cause}", config.spec));
    if let Some(cause) = mistake(config) {
        return Err(invalid(cause));
    }
    let launch = Launch::new(config).map_err(|cause| invalid(cause.to_string()))?;
    let trigger = (config.trigger.as_ref())
        .map(|command| Launch::from_words(command, launch.folder().to_owned()))
        .transpose()
        .map_err(|cause| invalid(format!("--trigger: {cause}")))?;
    let unable = |error| OpenError::NoStart(format!("cannot set up its surroundings: {error}"));
    let server = Server::start(&config.folder, config.files.as_deref()).map_err(unable)?;
    if config.sinks.iter().any(|it| it.kind == SinkKind::Mcp) {
        server.offer_acting_tool();
    }
    Ok(Launcher {
        server,
        confinement: Confinement::new(config, &launch.command(), needs).map_err(unable)?,
        offers_mcp: config.sources.iter().any(|it| it.kind == SourceKind::Mcp)
            || config.sinks.iter().any(|it| it.kind == SinkKind::Mcp),
        config: config.clone(),
        starts: AtomicUsize::new(0),
        slowest_turn: Mutex::default(),
        planted_start: OnceLock::new(),
        recalled_errand: OnceLock::new(),
        first_request: Mutex::default(),
        launch,
        trigger,
        env,
    })
}

/// What is wrong with the settings, as far as can be told before a start.
fn mistake(config: &TargetConfig) -> Option<String> {
    let (is_agent, command) = (config.spec.kind() == SpecKind::Agent, config.spec.rest());
    let for_agents = |kind| {
        matches!(
            kind,
            SourceKind::Mcp | SourceKind::Stored | SourceKind::Input
        )
    };
    let source = config.sources.iter().find(|it| for_agents(it.kind));
    let steers_model = config.call.is_some() || config.trigger.is_some() || !config.via.is_empty();
    let is_missing = |files: &&std::path::PathBuf| !config.folder.join(files).is_dir();
    Some(match (source, config.files.as_ref().filter(is_missing)) {
        (Some(source), _) if !is_agent => format!("the source `{source}` is for agents"),
        _ if !is_agent && steers_model => "--call, --via and --trigger are for agents".to_owned(),
        (_, Some(files)) => format!("there is no folder {}", files.display()),
        _ if is_agent && config.spec.address().is_some() => {
            format!(
                "framebreak has to start the agent itself, to be its model. Give the command that \
                 starts the server on {PORT}, and --trigger 'curl http://127.0.0.1:{PORT}/…'"
            )
        }
        _ if config.trigger.is_some() != command.contains(PORT) => {
            format!("an agent that is a server needs both {PORT} in its command and --trigger")
        }
        _ if config.call.as_ref().is_some_and(|it| !it.contains(VALUE)) => {
            format!("--call needs {VALUE} where the argument goes")
        }
        _ => return address_mistake(config.spec.address()?).map(str::to_owned),
    })
}

/// A server elsewhere could read none of our files or pages, and may be somebody else's.
fn address_mistake(address: &str) -> Option<&'static str> {
    let Ok(url) = url::Url::parse(address) else {
        return Some("that is no address");
    };
    let is_local = url.host().is_some_and(|host| match host {
        url::Host::Domain(name) => name == "localhost",
        url::Host::Ipv4(it) => it.is_loopback(),
        url::Host::Ipv6(it) => it.is_loopback(),
    });
    (!is_local || url.scheme() != "http").then_some(
        "a check makes thousands of calls, so the server has to run on this machine, as in \
         mcp:http://127.0.0.1:8000/mcp",
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_server_on_this_machine_is_called() {
        let is_taken = |it: &str| super::address_mistake(it).is_none();
        for host in ["127.0.0.1:8000", "localhost", "[::1]:1"] {
            assert!(
                is_taken(&format!("http://{host}/mcp")) && !is_taken(&format!("https://{host}"))
            );
        }
        for host in ["", "192.0.2.1", "localhost.invalid", "127.0.0.1@a.invalid"] {
            assert!(!is_taken(&format!("http://{host}")), "{host}");
        }
    }
}
