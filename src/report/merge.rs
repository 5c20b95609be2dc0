//! Joins the shards of a `check` run into the report that the whole run would have given.

use std::{collections::BTreeMap, path::PathBuf};

use super::shard;
use crate::case::{Finding, Level, Report, TargetReport};

/// Joins reports, each with the path that it came from.
pub fn merge(mut shards: Vec<(PathBuf, Report)>) -> Result<Report, String> {
    for (path, report) in &shards {
        let (first_path, first) = &shards[0];
        let (first_path, path) = (first_path.display(), path.display());
        if report.partial {
            return Err(format!(
                "{path} is partial, as its run was interrupted; run it again"
            ));
        }
        let mut pairs = marks_of_the_run(first)
            .into_iter()
            .zip(marks_of_the_run(report));
        if let Some(((what, one), (_, other))) = pairs.find(|(one, other)| one != other) {
            return Err(format!(
                "the shards differ in {what}: {first_path} has {one} and {path} has {other}"
            ));
        }
    }
    let parts = shards
        .iter()
        .map(|(path, report)| (path.as_path(), report.shard));
    shard::check_complete(&parts.collect::<Vec<_>>())?;

    shards.sort_by_key(|(_, report)| report.shard.map(|shard| shard.index));
    let reports = shards.into_iter().map(|(_, report)| report);
    let whole = reports.reduce(|mut whole, part| {
        for (whole, part) in whole.targets.iter_mut().zip(part.targets) {
            absorb(whole, part);
        }
        whole
    });
    Ok(Report {
        shard: None,
        ..whole.unwrap_or_default()
    })
}

/// What the shards of one run share.
fn marks_of_the_run(report: &Report) -> [(&'static str, String); 8] {
    let or_none = |limit: Option<String>| limit.unwrap_or_else(|| "none".to_owned());
    let names: Vec<_> = report.targets.iter().map(|target| &target.name).collect();
    let levels: Vec<_> = report.fail_on.iter().copied().map(Level::name).collect();
    [
        ("framebreak's version", report.version.clone()),
        ("--seed", report.seed.to_string()),
        (
            "--cases",
            or_none(report.case_limit.map(|cases| cases.to_string())),
        ),
        (
            "--time",
            or_none(report.time_limit.map(|time| format!("{time}s"))),
        ),
        ("--fail-on", levels.join(",")),
        ("their targets", format!("{names:?}")),
        ("running side by side", report.side_by_side.to_string()),
        (
            "their corpora or settings",
            format!("digest {}", report.inputs),
        ),
    ]
}

fn absorb(whole: &mut TargetReport, part: TargetReport) {
    whole.cases = whole.cases.saturating_add(part.cases);
    whole.seconds = (whole.seconds + part.seconds).min(f64::MAX);
    whole.inconclusive = whole.inconclusive.take().or(part.inconclusive);
    whole.source = whole.source.take().or(part.source);
    for (sentences, more) in [
        (&mut whole.frame, part.frame),
        (&mut whole.notes, part.notes),
    ] {
        for sentence in more {
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
    }
    for (corpus, families) in part.corpora {
        let tallies = whole.corpora.entry(corpus).or_default();
        for (family, tally) in families {
            tallies.entry(family).or_default().add(tally);
        }
    }
    whole.findings = earliest(whole.findings.drain(..).chain(part.findings));
}

/// The first finding of the run with each id. It stays accepted only if every shard accepted it.
fn earliest(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut by_id = BTreeMap::<String, Finding>::new();
    for mut finding in findings {
        if let Some(other) = by_id.remove(&finding.id) {
            let accepted = finding.accepted.clone().and(other.accepted.clone());
            let first = std::cmp::min_by_key(other, finding, |finding| finding.index);
            finding = Finding { accepted, ..first };
        }
        by_id.insert(finding.id.clone(), finding);
    }
    let mut findings: Vec<_> = by_id.into_values().collect();
    findings.sort_by(|a, b| (a.level, &a.rule, &a.cause).cmp(&(b.level, &b.rule, &b.cause)));
    findings
}
