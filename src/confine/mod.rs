//! Keeps the user's secrets, and the hosts outside the machine, from a checked program.
//!
//! Variables, a new `HOME` and a proxy work everywhere. On Linux a keeper adds what the kernel has.

mod account;
mod home;
mod hosts;
#[cfg(target_os = "linux")]
pub mod keeper;
mod means;
mod needed;
mod plan;
pub mod proxy;
mod settings;
mod splice;
mod variables;

use std::{
    collections::BTreeSet,
    env, fs, io,
    path::{self, Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::{
    config::{AllowedHost, TargetConfig},
    own_command,
    scratch::Scratch,
    secrets::dotenv,
};
use home::Home;
use means::{Isolation, MEANS, Means};
use plan::{Mask, Network, Plan};
use proxy::Proxy;
use variables::Variables;

const REFUSALS: &str = "refusals";
/// By these, names would be looked up outside the program's network.
const RESOLVERS: [&str; 2] = [
    "/run/nscd/socket",
    "/run/systemd/resolve/io.systemd.Resolve",
];

/// What a check needs of a program's surroundings.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// Files and folders that it reads or writes, beside its project, `--files` and the temporary folder.
    pub paths: Vec<PathBuf>,
    /// The folder to furnish as its `HOME`, in place of a new one.
    pub home: Option<PathBuf>,
    /// Whether it may write nowhere else.
    pub confines_writes: bool,
}

/// The surroundings of every start of one target.
pub struct Confinement {
    means: Means,
    kept: Vec<String>,
    allowed: Vec<AllowedHost>,
    variables: Variables,
    /// The user's, unless the program gets that.
    home: Option<Home>,
    given_home: PathBuf,
    proxy: Option<Proxy>,
    /// What all starts share.
    plan: Plan,
    starts: AtomicUsize,
    scratch: Scratch,
}

/// A command that is ready to start.
pub struct Confined {
    pub command: Command,
    /// Whether the command is a keeper, which ends its program when it is asked to end.
    pub is_kept: bool,
}

impl Confinement {
    /// `command` starts the target.
    pub fn new(config: &TargetConfig, command: &Command, needs: Needs) -> io::Result<Self> {
        let (scratch, kept) = (Scratch::folder()?, config.keep_env.clone());
        let folder = path::absolute(command.get_current_dir().unwrap_or(Path::new(".")))?;
        let mut own = vec![folder.clone(), path::absolute(env::temp_dir())?];
        own.extend(
            config
                .files
                .iter()
                .map(|it| folder.join(it))
                .chain(needs.paths),
        );

        let named = needed::by_words(command, &folder);
        let ours = own_command::words()
            .into_iter()
            .flatten()
            .map(PathBuf::from);
        let mut needed = [&own[..], &named, &needed::by_variables(&kept)].concat();
        needed.extend(ours.filter(|it| it.is_absolute()));
        // The canaries of a sink lie in the `HOME` that it asks for.
        let keeps_home = kept.iter().any(|it| it == "HOME");
        let real = env::home_dir().filter(|it| it.is_absolute() && it.parent().is_some());
        let given_home = (needs.home.or(real.clone().filter(|_| keeps_home)))
            .unwrap_or(scratch.path().join("home"));
        fs::create_dir_all(&given_home)?;
        let home = real
            .filter(|it| *it != given_home)
            .map(|it| Home::furnish(&given_home, &it, &needed));
        let home = home.transpose()?;
        let withheld = home
            .as_ref()
            .filter(|_| !keeps_home)
            .map(Home::withheld)
            .unwrap_or_default();

        let mut files = dotenv::below(&folder);
        let folders = named.iter().filter_map(|it| {
            if it.is_dir() {
                Some(&**it)
            } else {
                it.parent()
            }
        });
        files.extend(
            BTreeSet::from_iter(folders.chain([&*folder]))
                .into_iter()
                .flat_map(dotenv::above),
        );
        own.extend(
            home.iter()
                .flat_map(Home::caches)
                .chain([given_home.clone(), "/dev".into()]),
        );
        let mut confinement = Self {
            means: *MEANS,
            allowed: config.allow_hosts.clone(),
            variables: Variables::new(&kept, files, &withheld),
            proxy: None,
            plan: Plan {
                home: Some(given_home.clone()),
                writable: needs.confines_writes.then_some(own),
                ..Plan::default()
            },
            starts: AtomicUsize::new(0),
            kept,
            home,
            given_home,
            scratch,
        };
        confinement.mask(withheld)?;
        confinement.close_network(config)?;
        Ok(confinement)
    }

    /// Forgets what programs have saved in `HOME`, if that is a scratch folder. None may be running.
    pub fn renew_home(&self) -> io::Result<()> {
        if !self.given_home.starts_with(self.scratch.path()) {
            return Ok(());
        }
        // A program may have left what we cannot remove, and then that stays.
        let _ = fs::remove_dir_all(&self.given_home);
        fs::create_dir_all(&self.given_home)?;
        (self.home.clone()).map_or(Ok(()), |mut it| it.fill(&self.given_home))
    }

    fn is_open(&self) -> bool {
        self.allowed.contains(&AllowedHost::All)
    }

    fn mask(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
        let shown = self.scratch.path().join("empty");
        fs::write(&shown, "")?;
        let is_possible =
            |it: &PathBuf| self.means.isolation == Isolation::Namespaces && it.to_str().is_some();
        self.plan
            .masks
            .extend(
                paths
                    .into_iter()
                    .filter(is_possible)
                    .map(|path| match path.is_dir() {
                        true => Mask::EmptyFolder(path),
                        false => Mask::File {
                            path,
                            shown: shown.clone(),
                        },
                    }),
            );
        Ok(())
    }

    fn close_network(&mut self, config: &TargetConfig) -> io::Result<()> {
        if self.is_open() {
            return Ok(());
        }
        let is_apart = self.means.isolation == Isolation::Namespaces;
        // A proxy changes where a guard of addresses sees a connection go.
        if !is_apart || config.sinks.is_empty() || !self.allowed.is_empty() {
            self.proxy = Some(Proxy::start(&self.allowed)?);
        }
        if self.means.isolation == Isolation::Ports {
            let ports = self.allowed.iter().filter_map(|it| match it {
                AllowedHost::One(_, port) => *port,
                AllowedHost::All => None,
            });
            self.plan.network = Network::LowPortsClosed(ports.collect());
        } else if is_apart {
            let mut network = hosts::ways_to(&self.allowed);
            network.refusals = self.scratch.path().join(REFUSALS);
            self.plan.network = Network::Own(network);
            let shown = self.scratch.path().join("resolv.conf");
            fs::write(&shown, "nameserver 127.0.0.1\nsearch .\n")?;
            self.plan.masks.push(Mask::File {
                path: "/etc/resolv.conf".into(),
                shown,
            });
            self.mask(RESOLVERS.iter().map(PathBuf::from).filter(|it| it.exists()))?;
        }
        Ok(())
    }

    /// The program's `HOME`.
    pub fn home(&self) -> &Path {
        &self.given_home
    }

    /// Variables that `command` sets stay, unless the user keeps their own, and `dummy` stands in for each key.
    /// `port` is one on which the program is to be reached.
    pub fn wrap(
        &self,
        mut command: Command,
        dummy: &str,
        port: Option<u16>,
    ) -> io::Result<Confined> {
        for (name, value) in settings::all(
            self.allowed.is_empty(),
            self.proxy.as_ref().map(|it| it.address),
        ) {
            if !self.kept.contains(&name) && variables::set_by(&command, &name).is_none() {
                command.env(name, value);
            }
        }
        self.variables.give_back(&mut command);
        let mut plan = self.plan.clone();
        if self.means.isolation == Isolation::Namespaces {
            plan.masks.extend(self.masked_files(&command, dummy)?);
        }
        self.variables.withhold(&mut command, dummy);
        if self.means.isolation != Isolation::Namespaces {
            self.variables.forestall_files(&mut command, dummy);
        }
        if self.means.isolation == Isolation::Variables {
            command.env("HOME", self.home());
            command.envs(cfg!(windows).then_some(("USERPROFILE", self.home())));
            return Ok(Confined {
                command,
                is_kept: false,
            });
        }
        plan.folder = command.get_current_dir().map(Path::to_owned);
        plan.writable.take_if(|_| !self.means.limits_writes);
        if let Network::Own(network) = &mut plan.network {
            network.served = port;
        }
        let mut keeper = means::keeper(&plan)?;
        keeper.arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => keeper.env(name, value),
                None => keeper.env_remove(name),
            };
        }
        Ok(Confined {
            command: keeper,
            is_kept: true,
        })
    }

    fn masked_files(&self, command: &Command, dummy: &str) -> io::Result<Vec<Mask>> {
        let start = self.starts.fetch_add(1, Ordering::Relaxed);
        let files = self
            .variables
            .files
            .iter()
            .filter(|it| it.path.to_str().is_some());
        let masks = files.enumerate().map(|(number, file)| {
            let shown = self.scratch.path().join(format!("env-{start}-{number}"));
            fs::write(&shown, file.masked(command, dummy))?;
            Ok(Mask::File {
                path: file.path.clone(),
                shown,
            })
        });
        masks.collect()
    }
}
