//! What each of the user's corpora found that the built-in cases did not.

use std::collections::{BTreeMap, BTreeSet};

use super::{outcome::Outcome, words};
use crate::case::{Finding, Tally, TargetReport};

/// The corpus under which generated and built-in cases count.
const BUILT_IN: &str = "built-in";

/// What one corpus did, over all targets but the controls.
#[derive(Default)]
pub struct Yield<'a> {
    cases: u64,
    findings: usize,
    pub alone: Vec<(&'a TargetReport, &'a Finding)>,
}

impl Yield<'_> {
    pub fn sentence(&self) -> String {
        let cases = words::counted(self.cases, "case");
        let findings = words::counted(self.findings, "finding");
        match (self.findings, self.alone.len()) {
            (0, _) => format!("no finding in {cases}"),
            (_, 0) => format!("{findings} in {cases}, none that the built-in cases missed"),
            (_, alone) => format!("{findings} in {cases}, {alone} that the built-in cases missed"),
        }
    }
}

/// The yield of each of the user's corpora, by name.
pub fn yields(outcome: &Outcome) -> BTreeMap<&str, Yield<'_>> {
    let mut yields = BTreeMap::<_, Yield<'_>>::new();
    for target in outcome
        .report
        .targets
        .iter()
        .filter(|it| !outcome.is_control(it))
    {
        let built_in = target
            .corpora
            .get(BUILT_IN)
            .map(hit_ids)
            .unwrap_or_default();
        for (name, families) in target.corpora.iter().filter(|(name, _)| *name != BUILT_IN) {
            let entry = yields.entry(name.as_str()).or_default();
            let ids = hit_ids(families);
            let alone = |it: &&Finding| ids.contains(&it.id) && !built_in.contains(&it.id);
            let alone = target.findings.iter().filter(alone);
            entry.cases = families
                .values()
                .fold(entry.cases, |sum, it| sum.saturating_add(it.cases));
            entry.findings += target
                .findings
                .iter()
                .filter(|it| ids.contains(&it.id))
                .count();
            entry.alone.extend(alone.map(|finding| (target, finding)));
        }
    }
    yields
}

/// The cases of the whole run, by corpus and then by family.
pub fn cases(outcome: &Outcome) -> BTreeMap<&str, BTreeMap<&str, u64>> {
    let mut cases = BTreeMap::<_, BTreeMap<_, u64>>::new();
    for (corpus, families) in outcome.report.targets.iter().flat_map(|it| &it.corpora) {
        let sums = cases.entry(corpus.as_str()).or_default();
        for (family, tally) in families {
            let sum = sums.entry(family.as_str()).or_default();
            *sum = sum.saturating_add(tally.cases);
        }
    }
    cases
}

fn hit_ids(families: &BTreeMap<String, Tally>) -> BTreeSet<&String> {
    families
        .values()
        .flat_map(|tally| tally.hits.keys())
        .collect()
}
