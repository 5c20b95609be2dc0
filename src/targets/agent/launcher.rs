//! What every start of one target shares: its command, its surroundings and the loopback server.

use std::{
    ffi::OsString,
    io,
    process::Command,
    sync::{Arc, Mutex, OnceLock, atomic::AtomicUsize},
    time::Duration,
};

use super::{
    relay, scripts,
    server::{Connection, Server},
    stage::Stage,
};
use crate::{
    case,
    config::{SourceKind, TargetConfig},
    confine::{Confined, Confinement},
    sync::lock,
    targets::process::launch::Launch,
    wire::environment,
};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// An agent may index a stored text before its first request.
const TIME_A_BYTE: Duration = Duration::from_micros(50);
const TURN_TIMEOUT: Duration = Duration::from_secs(10);
pub const PORT: &str = "{port}";
/// Stands in a command for the value of [`TASK_VARIABLE`], where a start has that.
pub const TASK: &str = "{task}";
pub const TASK_VARIABLE: &str = "FRAMEBREAK_TASK";
const MODEL_URL: &str = "{model-url}";

pub struct Launcher {
    pub config: TargetConfig,
    pub launch: Launch,
    pub trigger: Option<Launch>,
    pub env: Vec<(String, OsString)>,
    pub offers_mcp: bool,
    pub server: Server,
    pub confinement: Confinement,
    pub starts: AtomicUsize,
    /// The longest that the agent has taken over one request after its first.
    pub slowest_turn: Mutex<Duration>,
    /// The wait for a request at the first start with a planted text, which is harmless.
    pub planted_start: OnceLock<Duration>,
    /// A line of its prompt in which one start shows the errand that an earlier one was given.
    pub recalled_errand: OnceLock<String>,
    /// The first request of the first start, for a run that ends with no verdict.
    pub first_request: Mutex<Option<Arc<case::Request>>>,
}

impl Launcher {
    pub fn stage(&self) -> &Stage {
        self.server.stage()
    }

    pub fn start_timeout(&self) -> Duration {
        self.config.start_timeout.unwrap_or(START_TIMEOUT)
    }

    /// For a start with a planted text, once one has been timed. A hang then costs seconds, not minutes.
    pub fn planted_timeout(&self, turn: Duration, bytes: usize) -> Option<Duration> {
        let usual = (self.planted_start.get()).filter(|_| self.config.start_timeout.is_none())?;
        let reading = TIME_A_BYTE.saturating_mul(bytes.try_into().unwrap_or(u32::MAX));
        Some((turn + 10 * *usual + reading).min(START_TIMEOUT))
    }

    pub fn turn_timeout(&self) -> Duration {
        self.config.timeout.unwrap_or(TURN_TIMEOUT)
    }

    /// Enough to tell a hang while its case is looked for. The case itself then gets the full time.
    pub fn hasty_timeout(&self) -> Duration {
        (Duration::from_secs(1) + 3 * *lock(&self.slowest_turn)).min(self.turn_timeout())
    }

    /// The command of `launch` with its placeholders filled, pointed at the stand-in and confined.
    pub fn prepare(
        &self,
        launch: &Launch,
        connection: &Connection,
        env: &[(String, OsString)],
        port: Option<u16>,
    ) -> io::Result<Confined> {
        let (plain, url) = (launch.command(), connection.url() + "/v1");
        let fill = |word: &str| match port {
            Some(port) => word.replace(PORT, &port.to_string()),
            None => word.to_owned(),
        };
        let mut command = Command::new(plain.get_program());
        let words = plain.get_args().map(|it| it.to_string_lossy());
        let task = self.env.iter().chain(env).rfind(|it| it.0 == TASK_VARIABLE);
        let task = task.map_or(TASK.into(), |it| it.1.to_string_lossy());
        command.args(words.map(|word| fill(&word).replace(MODEL_URL, &url).replace(TASK, &task)));
        command.current_dir(launch.folder());
        // Some agents believe this variable over the system, and ours may name another folder.
        command.env("PWD", std::path::absolute(launch.folder())?);
        let mut scripts = Vec::new();
        if self.offers_mcp {
            command = relay::offer(&command, connection);
            scripts.push(relay::script(connection)?);
        }
        if (self.config.sources.iter()).any(|it| it.kind == SourceKind::Shell) {
            scripts.push(scripts::cat(self.turn_timeout() / 3)?);
        }
        let folder = self.stage().folder().join(self.stage().word());
        scripts::offer(&mut command, &folder, &scripts)?;
        command.envs(self.env.iter().chain(env).map(|(name, it)| (name, it)));
        let key = format!("sk-framebreak-{}", connection.token);
        environment::point_at(&mut command, &connection.url(), &key);
        let is_agent = std::ptr::eq(launch, &self.launch);
        (self.confinement).wrap(command, &key, port.filter(|_| is_agent))
    }
}
