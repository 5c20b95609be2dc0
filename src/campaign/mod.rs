//! Runs one target's cases, on any number of threads, and keeps one finding for each cause.

mod blocks;
mod finding;
mod witnesses;
mod worker;

use std::{
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use crate::{
    case::{Shard, TargetReport},
    corpus::{Corpora, CorpusError},
    interrupt,
    surface::Surface,
};
use blocks::Blocks;
pub use finding::replay;
use witnesses::Witnesses;
use worker::Worker;

/// The generated cases of a run that sets no limit.
pub const DEFAULT_CASES: u64 = 20_000;

/// What to run.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub seed: u64,
    /// All cases, in all shards. Without it and `time`: the corpora, and then `default_cases`.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub default_cases: u64,
    /// How long a run that sets no limit may go on after the corpora and the scripted cases.
    pub default_time: Option<Duration>,
    pub jobs: usize,
    pub shard: Option<Shard>,
    pub corpora: &'a Corpora,
}

/// Is told how a run goes.
pub trait Progress: Sync {
    /// `cases` is how many there will be, if that is known.
    fn start(&self, _cases: Option<u64>) {}
    fn advance(&self, _cases: u64, _findings: usize) {}
}

impl Progress for () {}

/// Checks one target. Only a corpus that has changed since it was opened is an error.
pub fn run(
    name: &str,
    surface: &dyn Surface,
    plan: Plan<'_>,
    progress: &dyn Progress,
) -> Result<TargetReport, CorpusError> {
    let started = Instant::now();
    let blocks = Blocks::new(surface, plan, started);
    progress.start(blocks.expected());
    let mut report = TargetReport {
        name: name.to_owned(),
        notes: blocks.notes(),
        ..TargetReport::default()
    };
    surface.describe(&mut report);
    let (blocks, witnesses) = (Mutex::new(blocks), Witnesses::default());
    let work = || {
        surface
            .examiner()
            .map(|examiner| Worker::new(name, surface, examiner, &witnesses, progress).run(&blocks))
    };
    let mut examiners = Vec::new();
    for worker in in_parallel((0..plan.jobs.max(1)).map(|_| work)) {
        match worker {
            Ok(worker) => examiners.push(worker?.finish(&mut report)),
            Err(error) => report.inconclusive = Some(error.to_string()),
        }
    }

    let (witnesses, doubts) = witnesses.close();
    let queue = Mutex::new(witnesses.into_iter());
    let next = || lock(&queue).next();
    let shrinkers = examiners.into_iter().map(|mut examiner| {
        move || {
            std::iter::from_fn(next)
                .map(|witness| finding::of(witness, surface, &mut *examiner))
                .collect::<Vec<_>>()
        }
    });
    report.findings = in_parallel(shrinkers).into_iter().flatten().collect();
    report.findings.sort_by(|one, other| {
        (one.level, &one.rule, &one.cause).cmp(&(other.level, &other.rule, &other.cause))
    });

    for doubt in doubts {
        if doubt.is_fault {
            report.inconclusive.get_or_insert(doubt.text);
        } else {
            report.notes.push(doubt.text);
        }
    }
    report.notes.extend(surface.given_up());
    if report.findings.is_empty() {
        report.inconclusive = report.inconclusive.or(surface.given_up());
    }
    // A shard of a short run may rightly have nothing to do, but it has shown nothing either.
    if report.cases == 0 && !interrupt::requested() {
        report
            .inconclusive
            .get_or_insert_with(|| "no case was judged".to_owned());
    }
    report.seconds = started.elapsed().as_secs_f64();
    Ok(report)
}

fn in_parallel<T: Send>(jobs: impl Iterator<Item = impl FnOnce() -> T + Send>) -> Vec<T> {
    thread::scope(|scope| {
        let threads: Vec<_> = jobs.map(|job| scope.spawn(job)).collect();
        threads
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}

/// A panic in another thread is passed on when that thread is joined.
fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
