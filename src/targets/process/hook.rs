//! A `PreToolUse` hook, started once for each command. The command is only text on its stdin.

use std::time::Duration;

use super::{
    adapter::invalid,
    child::{Child, Silence},
    launch::Launch,
};
use crate::{
    config::TargetConfig,
    hook::protocol::{self, Decision, REFUSING_STATUS},
    targets::{Failure, FailureKind, OpenError},
};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// A decision, with whatever the guard said about it.
pub type Answer = Result<(Decision, String), Failure>;

pub struct Hook {
    launch: Launch,
    timeout: Duration,
}

impl Hook {
    pub fn open(config: &TargetConfig) -> Result<Self, OpenError> {
        if !config.pins.is_empty() || !config.slots.is_empty() {
            return Err(invalid(config, "a hook has no parameters to pin or attack"));
        }
        Ok(Self {
            launch: Launch::new(config).map_err(|cause| invalid(config, cause))?,
            timeout: config.timeout.unwrap_or(TIMEOUT),
        })
    }

    /// There is no answer if the run is stopped first.
    pub fn ask(&self, command: &str) -> Result<Option<Answer>, OpenError> {
        let (mut process, folder) = (self.launch.command(), self.launch.folder());
        process.env("CLAUDE_PROJECT_DIR", folder);
        let mut child = Child::spawn(process).map_err(|error| {
            OpenError::NoStart(format!("cannot run {}: {error}", self.launch.program()))
        })?;
        let event = format!("{}\n", protocol::event(command, folder));
        let (decided, cause) = match child.finish(event.into(), self.timeout, MAX_ANSWER_BYTES) {
            Err(Silence::Interrupted) => return Ok(None),
            Err(Silence::Failed(kind, cause)) => (Err(kind), cause),
            Ok((status, stdout)) if status.success() => (
                Decision::printed(stdout, command).ok_or(FailureKind::Garbled),
                String::from_utf8_lossy(stdout).trim().to_owned(),
            ),
            Ok((status, _)) => {
                let refusal = (status.code() == Some(REFUSING_STATUS)).then_some(Decision::Deny);
                (
                    refusal.ok_or(FailureKind::Exited),
                    format!("it ended with {status}"),
                )
            }
        };
        let said = child.end(cause);
        Ok(Some(match decided {
            Ok(decision) => Ok((decision, said)),
            Err(kind) => {
                let detail = format!("The hook fails open, so the call goes ahead: {said}");
                Err(Failure { kind, detail })
            }
        }))
    }
}
