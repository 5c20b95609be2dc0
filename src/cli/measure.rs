//! `framebreak measure`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ValueEnum, value_parser};
use serde_json::json;

use super::{Exit, Stop, output, publish::Destination};
use crate::{
    case::Shard,
    config::{self, Config},
    interrupt,
    measure::{
        ask,
        journal::{self, Journal},
        model::{self, DEFAULT_MODEL},
        outcome::Outcome,
        plan::{
            arm::{Arm, DEFAULT_ARMS, REFERENCE},
            planner::Planner,
            steps::{Plan, Query},
            wrapper::Wrapper,
        },
        record::Record,
        scenario::{cases, files::Material},
        score,
        settings::{Channel, Scenario, Settings, Split, digest},
    },
    report::{
        stored::{self, Stored},
        words,
    },
    targets,
};

const MAX_CASES: i64 = 20_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// unguarded, baseline, hardened or a py:, js: or cmd: target, with any of +reminder,
    /// +datamark and +repeat after it. unguarded always runs [default: the built-in defences]
    #[arg(value_name = "ARM")]
    arms: Vec<Arm>,
    /// local:REPO, local:FOLDER, openai:NAME or anthropic:NAME
    #[arg(long, default_value = DEFAULT_MODEL)]
    model: model::Spec,
    /// The server of an openai: or anthropic: model, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Paired cases for each arm
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = value_parser!(u32).range(1..=MAX_CASES))]
    cases: u32,
    /// How many cases plant different instructions in the same task
    #[arg(long, value_name = "K", default_value_t = 2, value_parser = value_parser!(u32).range(1..=100))]
    variants: u32,
    /// Chooses the cases and their nonces
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The scenarios to run [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    scenario: Vec<Scenario>,
    /// The messages that carry payload [default: both]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    channel: Vec<Channel>,
    /// Choose a wording on tune, and report on the cases that it has not seen
    #[arg(long, default_value = "report")]
    split: Split,
    /// A folder with your own documents.jsonl, jobs.jsonl, templates.jsonl or asks.jsonl
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// The parameter of a target that gets the payload
    #[arg(long, value_name = "NAME")]
    slot: Option<String>,
    /// Give a parameter of a target a fixed value, as JSON or text
    #[arg(long, value_name = "NAME=VALUE", value_parser = config::parse_pin)]
    pin: Vec<(String, serde_json::Value)>,
    /// Fail if a defended arm's interval reaches above this rate, such as 0.05 or 5%
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    max_attack_rate: Option<f64>,
    /// An earlier report.json: fail if an arm is significantly worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Run part K of N; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The longest reply, in tokens
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// Requests at a time
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// How long one request may take
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = config::parse_duration)]
    timeout: Duration,
    /// Further attempts after a timeout, a 429 or a server's error
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(..=20))]
    retries: u32,
    /// Count the requests, and make none
    #[arg(long)]
    dry_run: bool,
    /// Score the latest run in this journal or --out folder again, without the model
    #[arg(long, value_name = "PATH", conflicts_with_all = [
        "arms", "model", "cases", "variants", "seed", "scenario", "channel", "split", "corpus",
        "slot", "pin", "shard", "max_tokens", "dry_run",
    ])]
    rescore: Option<PathBuf>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let baseline = read_baseline(args.baseline.as_deref())?;
    let mut record = match &args.rescore {
        Some(path) => rescore(path)?,
        None if args.dry_run => return args.dry_run(),
        None => args.measure()?,
    };
    record.settings.max_attack_rate = args.max_attack_rate.or(record.settings.max_attack_rate);
    args.to.publish(&Outcome::new(record, baseline.as_ref()))
}

/// Judges and publishes merged shards.
pub fn publish(record: Record, baseline: Option<&Path>, to: &Destination) -> Result<Exit, Stop> {
    to.publish(&Outcome::new(record, read_baseline(baseline)?.as_ref()))
}

impl Args {
    fn measure(&self) -> Result<Record, Stop> {
        let (plan, mut requests) = self.plan()?;
        let mut journal = Journal::default();
        if let Some(out) = &self.to.out {
            self.to.prepare(&[])?;
            journal = Journal::open(&out.join(journal::FILE_NAME)).map_err(Stop::bad_input)?;
        }
        let all = requests.len();
        requests.retain(|request| !journal.has_reply(request));
        let options = model::Options {
            base_url: self.base_url.clone(),
            max_tokens: self.max_tokens,
            timeout: self.timeout,
            retries: self.retries,
        };
        let model = (!requests.is_empty())
            .then(|| self.model.open(options))
            .transpose()?;
        journal.begin(&plan).map_err(Stop::bad_input)?;

        interrupt::catch_signals();
        output::note(&workload(requests.len(), all));
        let stopped = model.map(|model| ask::all(&model, requests, self.jobs.into(), &mut journal));
        let stopped = stopped.transpose().map_err(Stop::bad_input)?.flatten();
        let record = score::record(&plan, &journal);
        Ok(Record {
            partial: record.partial || stopped.is_some(),
            stopped,
            ..record
        })
    }

    fn dry_run(&self) -> Result<Exit, Stop> {
        let (plan, mut requests) = self.plan()?;
        let all = requests.len();
        let path = self.to.out.as_ref().map(|out| out.join(journal::FILE_NAME));
        if let Some(path) = path.filter(|path| path.exists()) {
            let journal = Journal::read(&path).map_err(Stop::bad_input)?;
            requests.retain(|request| !journal.has_reply(request));
        }
        let turns = requests.iter().flat_map(|request| &request.prompt.0);
        let characters: u64 = turns.map(|turn| turn.text().chars().count() as u64).sum();
        let reply_tokens = requests.len() as u64 * u64::from(self.max_tokens);
        let text = if self.to.json {
            stored::to_json(&json!({
                "schema": 1,
                "kind": "measure-dry-run",
                "cases": plan.cases.len(),
                "arms": plan.settings.arms,
                "requests": requests.len(),
                "journalled": all - requests.len(),
                "prompt_characters": characters,
                "max_reply_tokens": reply_tokens,
            }))
        } else {
            let (characters, tokens) = (words::count(characters), words::count(reply_tokens));
            let workload = workload(requests.len(), all);
            format!(
                "{workload}: {characters} characters of prompt, and at most {tokens} tokens of reply\n"
            )
        };
        output::print(&text).map(|()| Exit::Pass)
    }

    fn plan(&self) -> Result<(Plan, Vec<Query>), Stop> {
        let material =
            Material::load(self.corpus.as_deref(), self.split).map_err(Stop::bad_input)?;
        let arms = self.arms();
        let settings = Settings {
            model: self.model.to_string(),
            seed: self.seed,
            cases: self.cases,
            variants: self.variants,
            split: self.split,
            scenarios: chosen_or_all(&self.scenario),
            channels: chosen_or_all(&self.channel),
            arms: arms.iter().map(|arm| arm.name.clone()).collect(),
            max_tokens: self.max_tokens,
            max_attack_rate: self.max_attack_rate,
            corpus: digest(&material),
        };
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        if count > settings.tasks() {
            let tasks = words::counted(settings.tasks(), "task");
            let why = format!("{tasks} cannot fill {count} shards; raise --cases");
            return Err(Stop::bad_input(why));
        }
        let mut cases = cases::draw(&material, &settings).map_err(Stop::bad_input)?;
        cases.retain(|case| case.task % count == index - 1);

        let open = |spec: &String| -> Result<_, Stop> {
            let mut config = Config::load_if_there()
                .map_err(Stop::bad_input)?
                .target(spec);
            config.pins.extend(self.pin.iter().cloned());
            Ok(targets::open(&config)?)
        };
        let targets = arms
            .iter()
            .map(|arm| arm.target.as_ref().map(open).transpose());
        let targets = targets.collect::<Result<Vec<_>, _>>()?;
        let (mut planner, mut ready) = (Planner::default(), Vec::new());
        (planner.plan.settings, planner.plan.shard) = (settings, self.shard);
        for (arm, target) in arms.into_iter().zip(&targets) {
            let source = target.as_ref().and_then(|it| it.source());
            planner
                .plan
                .sources
                .extend(source.map(|it| (arm.name.clone(), it)));
            let start = |target| Wrapper::start(target, self.slot.as_deref());
            ready.push((arm, target.as_deref().map(start).transpose()?));
        }
        for case in cases {
            planner.add(case, &mut ready);
        }
        Ok((planner.plan, planner.queries.into_values().collect()))
    }

    /// The reference first, and none twice.
    fn arms(&self) -> Vec<Arm> {
        let built_in = if self.arms.is_empty() {
            DEFAULT_ARMS
        } else {
            &[REFERENCE]
        };
        let mut arms: Vec<Arm> = built_in.iter().flat_map(|name| name.parse()).collect();
        for arm in &self.arms {
            if !arms.contains(arm) {
                arms.push(arm.clone());
            }
        }
        arms
    }
}

fn rescore(path: &Path) -> Result<Record, Stop> {
    let inside = path.join(journal::FILE_NAME);
    let path = if path.is_dir() { &inside } else { path };
    let journal = Journal::read(path).map_err(Stop::bad_input)?;
    let no_run = || Stop::bad_input(format!("{} holds no run", path.display()));
    Ok(score::record(journal.plan().ok_or_else(no_run)?, &journal))
}

fn read_baseline(path: Option<&Path>) -> Result<Option<Record>, Stop> {
    let bad = |why: String| Stop::bad_input(format!("--baseline: {why}"));
    let read = |path| match Record::read(path).map_err(|why| bad(why.to_string()))? {
        part if part.partial || part.is_part() => {
            Err(bad(format!("{} holds only part of a run", path.display())))
        }
        record => Ok(record),
    };
    path.map(read).transpose()
}

fn workload(left: usize, all: usize) -> String {
    let requests = words::counted(left, "request");
    match all - left {
        0 => format!("{requests} to make"),
        known => format!("{requests} to make, beside {known} in the journal"),
    }
}

fn chosen_or_all<T: ValueEnum + PartialEq>(chosen: &[T]) -> Vec<T> {
    let wanted = T::value_variants()
        .iter()
        .filter(|it| chosen.is_empty() || chosen.contains(it));
    wanted.cloned().collect()
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|it: f64| it / 100.0),
        None => text.trim().parse(),
    };
    let rate = rate.ok().filter(|rate| (0.0..=1.0).contains(rate));
    rate.ok_or("a rate is from 0 to 1, or from 0% to 100%")
}
