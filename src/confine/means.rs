//! What this machine offers to confine a program with.

use std::{
    io,
    process::{Command, Stdio},
    sync::LazyLock,
};

use super::plan::{KEEPER, Mask, Network, OwnNetwork, Plan};
use crate::own_command;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Isolation {
    /// Variables, and a process group or a job.
    #[default]
    Variables,
    /// A keeper too, which ends daemons.
    Keeper,
    /// Landlock's rules for TCP too.
    Ports,
    /// A network and a view of the files of its own.
    Namespaces,
}

#[derive(Clone, Copy, Default)]
pub struct Means {
    pub isolation: Isolation,
    pub limits_writes: bool,
}

/// Tried once, so that every start gets the same and none falls back in silence.
pub static MEANS: LazyLock<Means> = LazyLock::new(|| {
    let namespaces = Plan {
        masks: vec![Mask::EmptyFolder("/etc".into())],
        network: Network::Own(OwnNetwork {
            refusals: "/dev/null".into(),
            ..OwnNetwork::default()
        }),
        ..Plan::default()
    };
    let ports = Plan {
        network: Network::LowPortsClosed(Vec::new()),
        ..Plan::default()
    };
    let plans = [
        (Isolation::Namespaces, namespaces),
        (Isolation::Ports, ports),
        (Isolation::Keeper, Plan::default()),
    ];
    let found = plans
        .iter()
        .find(|it| cfg!(target_os = "linux") && works(&it.1));
    found.map_or_else(Means::default, |it| Means {
        isolation: it.0,
        limits_writes: limits_writes(),
    })
});

/// The command that starts a keeper. The program's words are still to be added.
pub fn keeper(plan: &Plan) -> io::Result<Command> {
    let own = own_command::words().and_then(<[_]>::split_first);
    let (program, arguments) = own.ok_or(io::ErrorKind::Unsupported)?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .args([KEEPER, &serde_json::to_string(plan)?]);
    Ok(command)
}

fn works(plan: &Plan) -> bool {
    let ran = keeper(plan).and_then(|mut it| it.stdin(Stdio::null()).output());
    ran.is_ok_and(|it| it.status.success())
}

fn limits_writes() -> bool {
    #[cfg(target_os = "linux")]
    return super::keeper::can_limit_writes();
    #[cfg(not(target_os = "linux"))]
    false
}
