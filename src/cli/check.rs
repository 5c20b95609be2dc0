//! `framebreak check` and `framebreak baseline`.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use sha2::{Digest, Sha256};

use super::{Exit, Stop, choice, output, progress::Bar, publish};
use crate::{
    campaign::{self, DEFAULT_CASES, Plan},
    case::{Baseline, Facts, Finding, Level, REPORT_SCHEMA, Report, Shard},
    config::{self, TargetConfig},
    corpus::{self, Corpora, ReadOptions},
    interrupt,
    report::{
        atomic,
        baseline::{self, Known},
        outcome::{self, Outcome},
        saved, terminal,
    },
    surface,
    targets::origin,
};

/// Keeps the run of all built-in targets to a few seconds.
const SIDE_BY_SIDE_CASES: u64 = 6_000;
const MOST_JOBS: usize = 256;

/// The targets, and the cases for them.
#[derive(Debug, clap::Args)]
struct Search {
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
    /// How many threads and instances of the target to use [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten, next_help_heading = "Corpus layout")]
    fields: ReadOptions,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long each target may take in all, such as 20s or 5m [default, without --cases: all
    /// corpus and scripted cases, then at most 20s for random ones and 20s for shrinking]
    #[arg(long, value_name = "TIME", value_parser = config::parse_duration)]
    time: Option<Duration>,
    /// Run only part K of N; `framebreak merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    gate: publish::Gate,
    #[command(flatten)]
    to: publish::Destination,
    #[command(flatten)]
    search: Search,
}

#[derive(Debug, clap::Args)]
pub struct BaselineArgs {
    /// The file to write, for `check --baseline`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    search: Search,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let known = args.gate.known(args.search.targets.config()?)?;
    let prepare = || args.to.prepare(&[saved::FOLDER]);
    let report = (args.search).run(&known, args.time, args.shard, args.shard.is_some(), prepare)?;
    args.to.publish(&args.gate.judge(report, &known))
}

pub fn record(BaselineArgs { out, search }: BaselineArgs) -> Result<Exit, Stop> {
    let known = publish::Gate::default().known(search.targets.config()?)?;
    let prepare = || atomic::prepare(out.parent().unwrap_or(&out)).map_err(Stop::bad_input);
    let mut outcome = Outcome::new(search.run(&known, None, None, true, prepare)?, &known);
    let is_open = |it: &Finding| it.level == Level::Breach && it.accepted.is_none();
    let has_unconfirmed = outcome
        .findings()
        .any(|(_, it)| it.unconfirmed && is_open(it));
    if has_unconfirmed || !outcome.doubts().is_empty() {
        output::print_styled(&terminal::report(&outcome, None))?;
        return Err(Stop::inconclusive(
            "no baseline was written: it takes a conclusive run, whose breaches repeat or are suppressed",
        ));
    }
    for target in &mut outcome.report.targets {
        // What a reason accepts must fail again once that reason is withdrawn.
        target.findings.retain(|it| it.accepted.is_none());
    }
    let baseline = Baseline::from(&outcome.report);
    atomic::write(&out, baseline::to_json(&baseline)).map_err(Stop::bad_input)?;
    let accepted = match outcome::counts(outcome.findings().map(|it| it.1)) {
        none if none.is_empty() => "no finding".to_owned(),
        counts => counts,
    };
    output::note(&format!("{} accepts {accepted}.", out.display()));
    Ok(Exit::Pass)
}

impl Search {
    /// Calls `prepare` once the input has been found usable.
    fn run(
        &self,
        known: &Known,
        time: Option<Duration>,
        shard: Option<Shard>,
        is_repeatable: bool,
        prepare: impl FnOnce() -> Result<(), Stop>,
    ) -> Result<Report, Stop> {
        let mut targets = self.targets.chosen(&known.config)?;
        let side_by_side = targets.is_empty();
        if side_by_side {
            targets.extend(
                surface::built_in_names()
                    .into_iter()
                    .map(TargetConfig::named),
            );
            self.targets.add_template(&mut targets);
        }
        corpus::built_in_corpora()?;
        let corpora = Corpora::open(
            &[&known.config.corpora[..], &self.corpus].concat(),
            &self.fields,
        )?;
        corpora.notes().iter().for_each(|note| output::note(note));
        prepare()?;
        let jobs = self.jobs.or(std::thread::available_parallelism().ok());
        let plan = Plan {
            seed: self.seed,
            cases: self.cases.map(NonZeroU64::get),
            time,
            default_cases: if side_by_side {
                SIDE_BY_SIDE_CASES
            } else {
                DEFAULT_CASES
            },
            is_repeatable,
            jobs: jobs.map_or(1, NonZeroUsize::get).min(MOST_JOBS),
            shard,
            corpora: &corpora,
            baseline: known.baseline.as_ref(),
            recorded: &Facts::default(),
        };
        let (mut inputs, mut reports) = (Sha256::new_with_prefix(corpora.digest()), Vec::new());
        interrupt::catch_signals();
        for target in targets.iter().take_while(|_| !interrupt::signalled()) {
            let is_news = |id: &str, rule: &str| {
                !(side_by_side || known.has(id) || target.ignore.contains_key(rule))
            };
            let (open, bar) = (|| surface::open(target), Bar::new(&target.spec, &is_news));
            let recorded = &Facts {
                frames: target.recorded.clone(),
                ..Facts::default()
            };
            let plan = Plan { recorded, ..plan };
            let mut report =
                campaign::run(&target.spec, open, plan, &bar).map_err(Stop::bad_input)?;
            origin::describe(target, &mut report);
            report.settings = choice::settings(target);
            report.ignored = target.ignore.clone();
            inputs.update(report.settings.to_string());
            reports.push(report);
        }
        Ok(Report {
            schema: REPORT_SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: plan.seed,
            case_limit: plan.cases,
            time_limit: time.map(|time| time.as_secs_f64()),
            inputs: hex::encode(&inputs.finalize()[..8]),
            shard,
            side_by_side,
            partial: interrupt::signalled(),
            skipped_input: corpora.skipped().iter().map(ToString::to_string).collect(),
            targets: reports,
            ..Report::default()
        })
    }
}
