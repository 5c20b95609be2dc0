//! `framebreak check`.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::{Duration, Instant},
};

use sha2::{Digest, Sha256};

use super::{Exit, Stop, choice, output, progress::Bar, publish};
use crate::{
    campaign::{self, DEFAULT_CASES, Plan},
    case::{REPORT_SCHEMA, Report, Shard, TargetReport},
    config::{self, TargetConfig},
    corpus::{Corpora, Fields},
    infer::NotLearnt,
    interrupt,
    report::saved,
    surface,
    targets::OpenError,
};

/// Keeps the run of all built-in targets to a few seconds.
const SIDE_BY_SIDE_CASES: u64 = 6_000;
/// Keeps a first run on a slow wrapper short.
const DEFAULT_TIME: Duration = Duration::from_secs(6);
const MOST_JOBS: usize = 256;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: choice::Args,
    /// A file or folder of cases to run first; `-` is standard input
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
    /// The seed of the random cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases to run for each target [default: the corpora, then 20000]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU64>,
    /// How long to run each target, such as 20s or 5m
    #[arg(long, value_name = "TIME", value_parser = config::parse_duration)]
    time: Option<Duration>,
    /// How many threads and instances of the target to use [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only part K of N; `framebreak merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    gate: publish::Gate,
    #[command(flatten)]
    to: publish::Destination,
    #[command(flatten, next_help_heading = "Corpus layout")]
    fields: Fields,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let config = args.targets.config()?;
    let mut targets = args.targets.chosen(&config)?;
    let side_by_side = targets.is_empty();
    if side_by_side {
        targets = surface::built_in_names()
            .into_iter()
            .map(TargetConfig::named)
            .collect();
    }
    let corpora = Corpora::open(
        &[config.corpora.as_slice(), &args.corpus].concat(),
        &args.fields,
    )?;
    corpora.notes().iter().for_each(|note| output::note(note));
    let known = args.gate.known(config)?;
    args.to.prepare(&[saved::FOLDER])?;
    let jobs = args
        .jobs
        .or(std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let plan = Plan {
        seed: args.seed,
        cases: args.cases.map(NonZeroU64::get),
        time: args.time,
        default_cases: if side_by_side {
            SIDE_BY_SIDE_CASES
        } else {
            DEFAULT_CASES
        },
        default_time: (args.shard.is_none() && !side_by_side).then_some(DEFAULT_TIME),
        jobs: jobs.min(MOST_JOBS),
        shard: args.shard,
        corpora: &corpora,
    };
    let mut report = Report {
        schema: REPORT_SCHEMA,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        seed: plan.seed,
        case_limit: plan.cases,
        time_limit: plan.time.map(|time| time.as_secs_f64()),
        inputs: digest(&corpora, &targets),
        shard: plan.shard,
        side_by_side,
        ..Report::default()
    };
    interrupt::catch_signals();
    for target in targets.iter().take_while(|_| !interrupt::requested()) {
        report.targets.push(check(target, plan)?);
    }
    report.partial = interrupt::requested();
    args.to.publish(&args.gate.judge(report, &known))
}

fn check(target: &TargetConfig, plan: Plan<'_>) -> Result<TargetReport, Stop> {
    let started = Instant::now();
    let bar = Bar::new(&target.spec);
    let mut report = match surface::open(target) {
        Ok(surface) => campaign::run(&target.spec, &*surface, plan, &bar)?,
        Err(NotLearnt::NoStart(error @ OpenError::Invalid(_))) => return Err(error.into()),
        Err(why) => TargetReport {
            name: target.spec.clone(),
            inconclusive: Some(why.to_string()),
            ..TargetReport::default()
        },
    };
    report.seconds = started.elapsed().as_secs_f64();
    report.settings = choice::settings(target);
    Ok(report)
}

fn digest(corpora: &Corpora, targets: &[TargetConfig]) -> String {
    let mut hash = Sha256::new_with_prefix(corpora.digest());
    targets
        .iter()
        .for_each(|target| hash.update(choice::settings(target).to_string()));
    hex::encode(&hash.finalize()[..8])
}
