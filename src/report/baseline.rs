//! Compares a run's findings with those that the user already knows of.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{
    case::{Finding, Level, Report, TargetReport},
    config::{Config, Suppression},
};

/// What `accepted` says of a finding that the baseline has.
const IN_BASELINE: &str = "in the baseline";

/// The findings that do not fail a run.
#[derive(Debug, Default)]
pub struct Known {
    pub baseline: Option<Report>,
    pub config: Config,
}

/// A finding of the baseline that this run did not meet.
#[derive(Debug, Serialize)]
pub struct Fixed {
    pub target: String,
    pub id: String,
    pub rule: String,
    pub level: Level,
    pub cause: String,
}

impl Known {
    /// Marks the known findings. What a shard accepted stays so, unless a baseline replaces its own.
    pub fn accept(&self, report: &mut Report) {
        let in_baseline = self.baseline.as_ref().map(ids);
        let reasons: BTreeMap<_, _> = (self.config.suppressions.iter())
            .map(|suppression| (&suppression.id, &suppression.reason))
            .collect();
        let targets = report.targets.iter_mut();
        for finding in targets.flat_map(|target| &mut target.findings) {
            if let Some(reason) = reasons.get(&finding.id) {
                finding.accepted = Some(format!("suppressed: {reason}"));
            } else if let Some(ids) = &in_baseline {
                let by_suppression = finding.accepted.take().filter(|why| why != IN_BASELINE);
                let known = ids.contains(finding.id.as_str());
                finding.accepted = by_suppression.or(known.then(|| IN_BASELINE.to_owned()));
            }
        }
    }

    /// What the baseline has and a whole run of the same target does not.
    pub fn fixed(&self, report: &Report) -> Vec<Fixed> {
        let found = ids(report);
        let before = self.baseline.iter().flat_map(|baseline| &baseline.targets);
        before
            .filter(|target| ran_in_full(report, &target.name))
            .flat_map(|target| target.findings.iter().map(move |finding| (target, finding)))
            .filter(|(_, finding)| !found.contains(finding.id.as_str()))
            .map(|(target, finding)| Fixed::new(target, finding))
            .collect()
    }

    /// An id does not tell its target, so only a whole run of them all shows a suppression stale.
    pub fn stale(&self, report: &Report) -> Vec<Suppression> {
        let names = report.targets.iter().map(|target| &target.name);
        let mut names = names.chain(self.config.targets.iter().map(|target| &target.spec));
        if !names.all(|name| ran_in_full(report, name)) {
            return Vec::new();
        }
        let found = ids(report);
        (self.config.suppressions.iter())
            .filter(|suppression| !found.contains(suppression.id.as_str()))
            .cloned()
            .collect()
    }
}

impl Fixed {
    fn new(target: &TargetReport, finding: &Finding) -> Self {
        Self {
            target: target.name.clone(),
            id: finding.id.clone(),
            rule: finding.rule.clone(),
            level: finding.level,
            cause: finding.cause.clone(),
        }
    }
}

fn ids(report: &Report) -> BTreeSet<&str> {
    let findings = report.targets.iter().flat_map(|target| &target.findings);
    findings.map(|finding| finding.id.as_str()).collect()
}

fn ran_in_full(report: &Report, name: &str) -> bool {
    let judged = |target: &TargetReport| target.cases > 0 && target.inconclusive.is_none();
    let mut targets = report.targets.iter();
    !report.partial
        && report.shard.is_none_or(|shard| shard.count == 1)
        && targets.any(|target| target.name == name && judged(target))
}
