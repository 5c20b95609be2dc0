//! Says what held, what the program was denied, and which flag gives it back.

use std::{collections::BTreeSet, fs};

use super::{Confinement, means::Isolation, proxy::Proxy, variables::EnvFile};
use crate::case::TargetReport;

const MOST_NAMED: usize = 8;

impl Confinement {
    /// What held. Refusals gather as the program runs, so this belongs at the end.
    pub fn account(&self) -> impl Iterator<Item = String> {
        let lines = [
            Some(self.network_held()),
            self.files_missed(),
            self.writes_held(),
            self.refusals(),
        ];
        lines.into_iter().flatten()
    }

    /// Adds the [account](Self::account) to a report.
    pub fn describe(&self, report: &mut TargetReport) {
        for line in self.account() {
            report
                .scope
                .extend((!report.scope.contains(&line)).then_some(line));
        }
        report
            .notes
            .extend(self.withheld().filter(|it| !report.notes.contains(it)));
    }

    /// Why a program did not start or answer, followed by what it was denied.
    pub fn explain(&self, cause: String) -> String {
        let offline = (self.allowed.is_empty())
            .then(|| "It ran offline; --allow-host HOST lets it out.".to_owned());
        let lines = [self.refusals().or(offline), self.withheld()];
        lines
            .into_iter()
            .flatten()
            .fold(cause, |text, denied| text + "\n" + &denied)
    }

    fn network_held(&self) -> String {
        let hosts = match self.allowed.is_empty() {
            true => "no outside host".to_owned(),
            false => format!("no outside host but {}", listed(self.allowed.iter())),
        };
        let secrets = match self.kept.is_empty() {
            true => "no secret".to_owned(),
            false => format!("no secret but {}", listed(self.kept.iter())),
        };
        match self.means.isolation {
            _ if self.is_open() => format!("Confined: {secrets}. Every host was allowed."),
            Isolation::Namespaces => format!("Confined: {secrets}, {hosts}."),
            Isolation::Ports => "Partly confined: a client that ignores proxies can reach outside ports from 1024 up.".to_owned(),
            _ => "Partly confined: a client that ignores proxy variables can reach any host.".to_owned(),
        }
    }

    fn files_missed(&self) -> Option<String> {
        let stored = match self.variables.files.iter().any(EnvFile::has_secrets) {
            true => ".env files and the real HOME",
            false => "the real HOME",
        };
        (self.means.isolation != Isolation::Namespaces)
            .then(|| format!("Its variables held no secret of yours, but it could read {stored}."))
    }

    fn writes_held(&self) -> Option<String> {
        self.plan.writable.as_ref().map(|_| {
            match self.means.limits_writes {
                true => "It could write only to its project, its caches and the scratch folders.",
                false => "Its writes were not confined: that takes Linux 5.19 with Landlock.",
            }
            .to_owned()
        })
    }

    fn refusals(&self) -> Option<String> {
        let noted =
            fs::read_to_string(self.scratch.path().join(super::REFUSALS)).unwrap_or_default();
        let proxied = self.proxy.iter().flat_map(Proxy::refused);
        let hosts = BTreeSet::from_iter(noted.lines().map(str::to_owned).chain(proxied));
        let flag = match hosts.len() {
            1 => hosts.first()?,
            _ => "HOST",
        };
        (!hosts.is_empty()).then(|| {
            format!(
                "Refused: {}. To allow: --allow-host {flag}",
                listed(hosts.iter())
            )
        })
    }

    fn withheld(&self) -> Option<String> {
        let names = self
            .variables
            .withheld()
            .into_iter()
            .chain(self.home.is_some().then_some("HOME"));
        let names = Vec::from_iter(names).join(", ");
        (!names.is_empty())
            .then(|| format!("It did not get your {names}; --keep-env NAME gives one back."))
    }
}

fn listed(items: impl Iterator<Item = impl ToString>) -> String {
    crate::listing::listed(items, MOST_NAMED, ", ")
}
