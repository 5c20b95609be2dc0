//! Arguments and exit codes. Not part of the library's API.

mod access;
mod caller;
mod check;
mod choice;
mod completions;
mod corpus;
mod exit;
mod explain;
mod guard;
mod init;
mod measure;
mod merge;
mod output;
mod progress;
mod publish;
mod render;
mod replay;
mod serve;
mod target_options;
mod tokens;

use std::{env, ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};

use crate::targets::agent;
use exit::{Exit, Stop};

const EXIT_CODES: &str = "\
Exit codes:
  0  no finding at a failing level
  1  findings, or a failed gate
  2  bad arguments, configuration or input file
  3  inconclusive, which is never a pass";

/// Shows whether an LLM agent's handling of untrusted text holds
#[derive(Debug, Parser)]
#[command(name = "framebreak", version, after_help = EXIT_CODES)]
struct Cli {
    /// For the packages: once standard input closes, stop and remove this folder
    #[arg(long, hide = true, value_name = "DIR")]
    callers_scratch: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Attack wrappers and guards, and show the smallest inputs that break them
    Check(check::Args),
    /// Record today's findings, so that `check --baseline` fails only on others
    Baseline(check::BaselineArgs),
    /// Apply a built-in defence to standard input
    Render(render::Args),
    /// Judge a tool call by the hardened shell rules, as a PreToolUse hook
    Guard(guard::Args),
    /// Give back the original of what `render` made of a text
    Restore(render::RestoreArgs),
    /// Print a chat template's control tokens, as a JSON list for a defence
    Tokens(tokens::Args),
    /// Run a saved finding again; exits 0 once it is fixed
    Replay(replay::Args),
    /// Join the reports of a sharded run
    Merge(merge::Args),
    /// Show, check and convert corpora
    Corpus(corpus::Args),
    /// Measure how often a model follows a planted instruction
    Measure(Box<measure::Args>),
    /// Write framebreak.toml with what the probes learn about the targets
    Init(init::Args),
    /// Put a built-in target behind the adapter protocol
    Serve(serve::Args),
    /// Say what a rule means and how to mend it
    Explain(explain::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Be the stdio end of the MCP server of `check --source mcp`
    #[command(hide = true)]
    McpRelay,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let program = env::current_exe().unwrap_or("framebreak".into());
    let own = vec![program.to_string_lossy().into_owned()];
    ExitCode::from(run(own, env::args_os().skip(1)))
}

/// Runs a command and gives its exit code. It takes the process over: its streams, its signals and
/// its end. `own` are the words that start framebreak again.
pub fn run(own: Vec<String>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    crate::own_command::set(own);
    let words = Vec::from_iter(["framebreak".into()].into_iter().chain(arguments));
    // Every start of a checked program passes here, and the parser takes a millisecond to build.
    #[cfg(target_os = "linux")]
    if let Some(status) = crate::confine::keeper::run(&words[1..]) {
        return status;
    }
    let cli = Cli::parse_from(words);
    let _caller = cli.callers_scratch.map(caller::Caller::watch);
    let outcome = match cli.command {
        Command::Check(args) => check::run(args),
        Command::Baseline(args) => check::record(args),
        Command::Render(args) => render::run(args),
        Command::Guard(args) => guard::run(args),
        Command::Restore(args) => render::restore(args),
        Command::Tokens(args) => tokens::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Corpus(args) => corpus::run(args),
        Command::Measure(args) => measure::run(*args),
        Command::Init(args) => init::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args),
        Command::McpRelay => agent::relay().map(|()| Exit::Pass).map_err(Stop::bad_input),
    };
    let exit = outcome.unwrap_or_else(|stop| {
        output::note(&format!("error: {}", stop.message));
        stop.exit
    });
    exit as u8
}
