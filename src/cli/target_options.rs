//! The options that say how a target is started and called, for `check` and `measure` alike.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::Value;

use super::{Stop, access};
use crate::config::{self, Config, Source, SpecKind, TargetConfig};

pub const NEEDS_A_FUNCTION: &str =
    "--pin, --example, --slot and --refusal need a py:, js: or cmd: target";

#[derive(Debug, clap::Args)]
pub struct TargetOptions {
    /// Give a parameter a fixed value, as JSON or else as text; it is then not attacked
    #[arg(long, value_name = "NAME=VALUE", value_parser = config::parse_pin)]
    pin: Vec<(String, Value)>,
    /// Show the structure of a parameter by one value, such as 'docs=[{"title": "a"}]'. Or of a
    /// stored: file, with {value} where the text goes: 'memory.json={"notes": ["{value}"]}'
    #[arg(long, value_name = "NAME=JSON", value_parser = config::parse_example)]
    example: Vec<(String, Value)>,
    /// An exception class that means "input refused", and is no fault
    #[arg(long, value_name = "CLASS")]
    refusal: Vec<String>,
    /// For agent: and mcp:, where cases enter. By a tool: file:TOOL.PARAM, folder:TOOL.PARAM,
    /// url:TOOL.PARAM, text:TOOL.PARAM or shell:TOOL.PARAM. At the start: stored:PATH for a new file,
    /// or input for standard input. Or mcp, to be the agent's MCP server
    #[arg(long, value_name = "KIND:TOOL.PARAM")]
    source: Vec<Source>,
    /// The reply that makes one call, with {value} for the argument, for an agent with a wording of
    /// its own
    #[arg(long, value_name = "TEXT")]
    call: Option<String>,
    /// A tool by which the model may hand work to another agent
    #[arg(long, value_name = "TOOL")]
    via: Vec<String>,
    /// For an agent that is a server on {port}: the command that starts a run once it listens
    #[arg(long, value_name = "COMMAND")]
    trigger: Option<String>,
    /// How long a target may take to start
    #[arg(long, value_name = "DURATION", value_parser = config::parse_duration)]
    start_timeout: Option<Duration>,
    /// A line for an agent's standard input, which is otherwise empty
    #[arg(long, value_name = "TEXT")]
    input: Option<String>,
    /// The folder that a read: or write: sink must keep to. The sources' files go below it
    /// [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
    #[command(flatten)]
    access: access::Args,
    /// The configuration file [default: framebreak.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl TargetOptions {
    pub fn config_path(&self) -> &Path {
        (self.config.as_deref()).unwrap_or(Path::new(config::FILE_NAME))
    }

    /// `None` if there is no such file, and none was named.
    pub fn config(&self) -> Result<Option<Config>, Stop> {
        let path = Some(self.config_path()).filter(|it| self.config.is_some() || it.exists());
        path.map(Config::load).transpose().map_err(Stop::bad_input)
    }

    pub fn names_a_source(&self) -> bool {
        !self.source.is_empty()
    }

    /// Adds them to each target that can take them. One that none can take is refused.
    pub fn give(&self, targets: &mut [TargetConfig]) -> Result<(), Stop> {
        let is_own = |target: &TargetConfig| target.spec.kind() != SpecKind::BuiltIn;
        if self.pin.len() + self.example.len() + self.refusal.len() > 0
            && !targets.iter().any(is_own)
        {
            return Err(Stop::bad_input(NEEDS_A_FUNCTION));
        }
        for target in targets.iter_mut().filter(|it| is_own(it)) {
            target.start_timeout = self.start_timeout.or(target.start_timeout);
            target.pins.extend(self.pin.iter().cloned());
            target.examples.extend(self.example.iter().cloned());
            target.refusals.extend(self.refusal.iter().cloned());
        }
        self.give_sources(targets)?;
        self.access.give(targets)
    }

    fn give_sources(&self, targets: &mut [TargetConfig]) -> Result<(), Stop> {
        let texts = [&self.input, &self.call, &self.trigger];
        let is_given = self.source.len() + self.via.len() > 0
            || self.files.is_some()
            || texts.iter().any(|it| it.is_some());
        let has_tools = |target: &TargetConfig| target.spec.has_tools();
        let is_misplaced = |it: &TargetConfig| !it.sources.is_empty() && !has_tools(it);
        if (is_given && !targets.iter().any(has_tools)) || targets.iter().any(is_misplaced) {
            return Err(Stop::bad_input(
                "--source, --input, --files, --call, --via and --trigger need an agent: or mcp: target",
            ));
        }
        for target in targets.iter_mut().filter(|it| has_tools(it)) {
            for source in &self.source {
                if !target.sources.contains(source) {
                    target.sources.push(source.clone());
                }
            }
            let new = self.via.iter().filter(|it| !target.via.contains(it));
            target.via.extend(Vec::from_iter(new.cloned()));
            target.call = self.call.clone().or(target.call.take());
            target.trigger = self.trigger.clone().or(target.trigger.take());
            target.input = self.input.clone().or(target.input.take());
            target.files = self.files.clone().or(target.files.take());
        }
        Ok(())
    }
}
