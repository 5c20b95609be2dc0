//! Runs one target's cases, on any number of threads, and keeps one finding for each cause.

mod blocks;
mod conceal;
mod facts;
mod highlight;
mod plan;
mod recall;
mod shrink;
mod witnesses;
mod worker;

use std::{iter, sync::Mutex, thread, time::Instant};

use crate::{
    case::{Finding, Level, Script, TargetReport, Worse, rules::text::TIME_SUPERLINEAR},
    corpus::CorpusError,
    infer::NotLearnt,
    interrupt, secrets,
    surface::Surface,
    sync::lock,
    targets::{OpenError, Pace},
};
use blocks::Blocks;
pub use conceal::conceal;
pub use plan::{DEFAULT_CASES, Plan, Progress};
pub use recall::replay;
use witnesses::Witnesses;
use worker::{Shared, Worker};

/// What the user has to mend before a target can be checked.
#[derive(Debug, thiserror::Error)]
pub enum BadInput {
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    #[error(transparent)]
    Target(OpenError),
}

/// Opens one target and checks it, for the command and for `Check` alike.
pub fn run<'s>(
    name: &str,
    open: impl FnOnce() -> Result<Box<dyn Surface + 's>, NotLearnt>,
    plan: Plan<'_>,
    progress: &dyn Progress,
) -> Result<TargetReport, BadInput> {
    let started = Instant::now();
    let mut report = TargetReport {
        name: secrets::hide(name),
        ..TargetReport::default()
    };
    let checked = interrupt::until(plan.time.map(|time| started + time), || {
        match open() {
            Err(NotLearnt::NoStart(error @ OpenError::Invalid(_))) => {
                return Err(BadInput::Target(error));
            }
            _ if interrupt::requested() => report.doubt(format!(
                "{} before the frame was learnt",
                interrupt::reason()
            )),
            Err(NotLearnt::After(why, requests)) => {
                report.doubt(why);
                report.requests = requests;
            }
            Err(why) => report.doubt(why),
            Ok(surface) => check(&*surface, plan, started, progress, &mut report)?,
        }
        Ok(())
    });
    match interrupt::take_obstacle() {
        None => checked?,
        why => {
            report.inconclusive = why;
            // Its control or its second run may be the call that was lost.
            report.findings.retain(|it| !it.unconfirmed);
        }
    }
    report.seconds = started.elapsed().as_secs_f64();
    conceal(&mut report);
    Ok(report)
}

fn check(
    surface: &dyn Surface,
    mut plan: Plan<'_>,
    started: Instant,
    progress: &dyn Progress,
    report: &mut TargetReport,
) -> Result<(), CorpusError> {
    if let Pace::Slow { cases } = surface.pace() {
        (plan.jobs, plan.default_cases) = (1, cases);
        report
            .notes
            .push("it is slow to call, so the growth of its time is not judged".into());
    }
    surface.describe(report);
    report.facts = surface.facts();
    let witnesses = Witnesses::new(&report.name);
    let accepted = plan.baseline.and_then(|it| it.targets.get(&report.name));
    let gone = accepted.map(|it| recall::all(it, surface, &witnesses, report));
    let shared = Shared {
        surface,
        witnesses: &witnesses,
        progress,
        letter_places: &Script::letter_places(surface.scripted()),
        accepted,
    };

    let blocks = Blocks::new(surface, plan, started);
    progress.start(blocks.expected());
    let (blocks, end) = (Mutex::new(blocks), plan.time.map(|time| started + time));
    let work = || Ok(Worker::new(shared, surface.examiner()?).run(&blocks));
    let mut examiners = Vec::new();
    for worker in in_parallel::<Result<_, OpenError>>(end, iter::repeat_n(work, plan.jobs)) {
        match worker {
            Ok(worker) => examiners.extend([worker?.finish(report)]),
            // The other instances have done its share.
            Err(_) if interrupt::requested() => {}
            Err(error) => report.doubt(error),
        }
    }
    surface
        .given_up()
        .into_iter()
        .for_each(|why| report.doubt(why));
    lock(&blocks).account(report);

    let queue = Mutex::new(witnesses.close(report).into_iter());
    let next = || lock(&queue).next();
    let shrinkers = examiners.into_iter().map(|mut examiner| {
        move || {
            Vec::from_iter(iter::from_fn(next).map(|it| shrink::of(it, surface, &mut *examiner)))
        }
    });
    let end = end.or(plan.default_time().map(|time| Instant::now() + time));
    let shrunk = in_parallel(end, shrinkers).into_iter().flatten();
    for witness in shrunk.chain(iter::from_fn(next)) {
        let mut finding = witness.into_finding(&report.name, surface);
        if gone.as_ref().is_some_and(|it| it.contains(&finding.id)) {
            finding.worse.get_or_insert(Worse::OtherInput);
        }
        file(finding, report);
    }
    let records = [plan.recorded].into_iter();
    for then in records.chain(accepted.map(|it| &it.facts)) {
        for witness in facts::lost(then, surface) {
            let finding = witness.into_finding(&report.name, surface);
            report.findings.retain(|it| it.id != finding.id);
            report.findings.push(finding);
        }
    }
    rule_out_the_machine(surface, &witnesses, report);
    surface.conclude(report);
    report.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    Ok(())
}

/// A target that now fails on what it took at the start has met a full disk, a lost service or
/// the like, and the input in hand is not to blame.
fn rule_out_the_machine(surface: &dyn Surface, witnesses: &Witnesses, report: &mut TargetReport) {
    let has_fault = report.findings.iter().any(|it| it.level == Level::Fault);
    let Some(case) = (surface.harmless()).filter(|_| has_fault && !interrupt::requested()) else {
        return;
    };
    let verdict = match surface.examiner() {
        Ok(mut examiner) => examiner.judge(&case).unwrap_or_default(),
        Err(_) if interrupt::requested() => return,
        Err(why) => return interrupt::obstruct(why),
    };
    for fault in (verdict.violations.iter()).filter(|it| it.rule.level == Level::Fault) {
        let id = witnesses.id(fault);
        report.findings.retain(|it| it.id != id);
        report.inconclusive = Some(format!(
            "it now fails on the harmless text that it took at first, so no case is to blame, \
             unless it has saved one outside HOME that it cannot load:\n{}",
            fault.detail
        ));
    }
}

/// A busy machine can make a sound target look faulty once, but it cannot forge a marker.
fn file(finding: Finding, report: &mut TargetReport) {
    if !finding.unconfirmed || finding.level != Level::Fault {
        return report.findings.push(finding);
    }
    let (rule, cause, detail) = (finding.rule, finding.cause, finding.detail);
    let text = format!("{rule} ({cause}) showed once and not on a second run. {detail}");
    match rule == TIME_SUPERLINEAR.id {
        true => report.notes.push(text),
        false => report.doubt(text.trim_end()),
    }
}

fn in_parallel<T: Send>(
    deadline: Option<Instant>,
    jobs: impl Iterator<Item = impl FnOnce() -> T + Send>,
) -> Vec<T> {
    thread::scope(|scope| {
        let threads =
            Vec::from_iter(jobs.map(|job| scope.spawn(move || interrupt::until(deadline, job))));
        let results = threads.into_iter().map(|thread| thread.join());
        Vec::from_iter(
            results.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        )
    })
}
