//! The process between framebreak and one program, on Linux. It confines the program, carries its
//! connections, and ends all that it started.
//!
//! Namespaces and Landlock apply to a thread and to what that starts. So one thread goes inside,
//! and the others stay where the machine's services are.

mod descendants;
mod limits;
pub mod names;
mod namespaces;
mod netlink;
mod network;
mod packets;
mod routes;
mod services;

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, Write},
    process::Command,
};

use nix::unistd;

use super::plan::{KEEPER, Network, Plan};
use descendants::Descendants;
pub use limits::can_limit_writes;
use namespaces::Inside;

/// As a shell's, for a command that it cannot run.
const NOT_RUN: u8 = 127;

/// If these are a keeper's arguments, runs the program and gives its status. Without a program, that
/// only shows whether the plan works.
pub fn run(arguments: &[OsString]) -> Option<u8> {
    let [name, plan, words @ ..] = arguments else {
        return None;
    };
    (name == KEEPER).then(|| {
        keep(plan, words).unwrap_or_else(|error| {
            let _ = writeln!(io::stderr(), "{error}");
            NOT_RUN
        })
    })
}

fn keep(plan: &OsStr, words: &[OsString]) -> io::Result<u8> {
    let plan: Plan = serde_json::from_slice(plan.as_encoded_bytes())?;
    let inside = confine(&plan)
        .map_err(|error| io::Error::other(format!("cannot run it confined: {error}")))?;
    let Some((program, arguments)) = words.split_first() else {
        return Ok(0);
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .envs(plan.home.map(|it| ("HOME", it)));
    if let Some(folder) = plan.folder {
        command.current_dir(folder);
    }
    let started = Descendants::start(|| inside.run(move || command.spawn()));
    let descendants = started
        .map_err(|error| io::Error::other(format!("cannot run {}: {error}", program.display())))?;
    // A stream that the program closes has to end.
    let _ =
        File::open("/dev/null").map(|null| (unistd::dup2_stdin(&null), unistd::dup2_stdout(&null)));
    Ok(descendants.outlast())
}

fn confine(plan: &Plan) -> io::Result<Inside> {
    let inside = Inside::enter(&plan.masks, matches!(plan.network, Network::Own(_)))?;
    match &plan.network {
        Network::Shared => {}
        Network::Own(own) => network::lay(&inside, own)?,
        Network::LowPortsClosed(open) => {
            let local = services::listening().into_iter().map(|it| it.port());
            let open = local.chain(open.iter().copied()).collect();
            inside.run(move || limits::close_low_ports(open))?;
        }
    }
    if let Some(writable) = plan.writable.clone() {
        inside.run(move || limits::limit_writes(&writable))?;
    }
    Ok(inside)
}
