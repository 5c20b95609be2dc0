//! Targets that run in a child process and speak the protocol of `docs/adapters.md`.

mod arguments;
mod child;
mod connection;
mod family;
mod launch;
pub mod protocol;
#[cfg(test)]
mod tests;

use std::{
    path::Path,
    sync::{Mutex, OnceLock},
    time::Duration,
};

use super::{FailureKind, OpenError, Renderer, Target};
use crate::{case::SourceLocation, config::TargetConfig};
use arguments::Arguments;
use child::{Child, Silence};
use connection::Connection;
use launch::Launch;
use protocol::Greeting;

const START_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_GREETING_BYTES: usize = 1 << 20;

struct ProcessTarget {
    config: TargetConfig,
    launch: Launch,
    arguments: Arguments,
    source: Option<SourceLocation>,
    /// The child that told us the slots, kept for the first connection since loading can be slow.
    spare: Mutex<Option<Child>>,
    /// Children that are free again, each with the number of calls that it has answered.
    released: Mutex<Vec<(Child, u64)>>,
    /// How long the very first call took. A function may load a library when it is first called.
    warm_up: OnceLock<Duration>,
}

/// Opens a `py:`, `js:` or `cmd:` target.
pub fn open(config: &TargetConfig) -> Result<Box<dyn Target>, OpenError> {
    let launch = Launch::new(config).map_err(|cause| invalid(config, &cause))?;
    let (child, greeting) = greet(&launch, config)?;
    let arguments = Arguments::new(&greeting, config).map_err(|cause| invalid(config, &cause))?;
    Ok(Box::new(ProcessTarget {
        config: config.clone(),
        launch,
        arguments,
        source: greeting.source.map(|at| relative(at, &config.folder)),
        spare: Mutex::new(Some(child)),
        released: Mutex::default(),
        warm_up: OnceLock::new(),
    }))
}

impl Target for ProcessTarget {
    fn slots(&self) -> &[String] {
        self.arguments.slots()
    }

    fn source(&self) -> Option<SourceLocation> {
        self.source.clone()
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(Box::new(Connection::new(self, self.fresh_child()?, 0)))
    }

    fn resume(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        match self.released.lock().ok().and_then(|mut free| free.pop()) {
            Some((child, answered)) => Ok(Box::new(Connection::new(self, child, answered))),
            None => self.start(),
        }
    }
}

impl ProcessTarget {
    fn fresh_child(&self) -> Result<Child, OpenError> {
        match self.spare.lock().ok().and_then(|mut spare| spare.take()) {
            Some(child) => Ok(child),
            None => Ok(greet(&self.launch, &self.config)?.0),
        }
    }
}

fn invalid(config: &TargetConfig, cause: &str) -> OpenError {
    OpenError::Invalid(format!("{}: {cause}", config.spec))
}

/// Starts a child and reads its first line.
fn greet(launch: &Launch, config: &TargetConfig) -> Result<(Child, Greeting), OpenError> {
    let no_start = |cause| OpenError::NoStart(format!("{} did not start: {cause}", config.spec));
    let mut child = Child::spawn(launch.command())
        .map_err(|error| no_start(format!("cannot run {}: {error}", launch.program())))?;
    let timeout = config.start_timeout.unwrap_or(START_TIMEOUT);
    let greeting = match child.next_line(timeout, MAX_GREETING_BYTES) {
        Ok(line) => Greeting::parse(line),
        Err(Silence::Interrupted) => return Err(no_start("the run was stopped".into())),
        Err(Silence::Failed(FailureKind::Hung, _)) => Err(format!(
            "it sent no greeting in {timeout:?}; is its output flushed, and `start-timeout` long enough?"
        )),
        Err(Silence::Failed(_, cause)) => Err(cause),
    };
    match greeting {
        Ok(Greeting {
            error: Some(cause), ..
        }) => Err(invalid(config, &cause)),
        Ok(greeting) => Ok((child, greeting)),
        Err(cause) => Err(no_start(child.end(cause))),
    }
}

/// The location as seen from the working folder, given one as seen from `folder`.
fn relative(at: SourceLocation, folder: &Path) -> SourceLocation {
    let path = folder.join(&at.file);
    let working = std::env::current_dir().unwrap_or_default();
    let file = path.strip_prefix(working).unwrap_or(&path);
    SourceLocation {
        file: file
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
        ..at
    }
}
