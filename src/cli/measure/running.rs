//! Plans a measurement and makes its requests, or only counts them.

use serde_json::json;

use super::args::Args;
use crate::{
    case::Shard,
    cli::{Stop, output},
    config::Config,
    interrupt,
    measure::{
        ask,
        journal::{self, Journal},
        plan::{
            arm::Arm,
            planner::Planner,
            steps::{Plan, Query},
            wrapper::Wrapper,
        },
        record::Record,
        run,
        scenario::{
            cases::{self, Case},
            files::Material,
        },
        settings::{Scenario, Settings},
    },
    report::{stored, words},
    targets::{self, Target},
};

/// The journal, and why the run stopped early if it did. A dry run gives nothing.
pub fn run(
    args: &Args,
    baseline: Option<&Record>,
) -> Result<Option<(Journal, Option<String>)>, Stop> {
    let material =
        Material::load(&args.corpus, &args.reading, args.split).map_err(Stop::bad_input)?;
    for note in &material.notes {
        output::note(&format!("note: {note}"));
    }
    let mut journal = open_journal(args)?;
    let earlier = journal
        .plan()
        .map(|it| &it.settings)
        .or(baseline.map(|it| &it.settings));
    let (settings, arms) = args.settings(&material, earlier)?;
    let cases = cases(&material, &settings, args.shard)?;
    let targets = arms.iter().map(|arm| open_target(args, arm, &settings));
    let targets = targets.collect::<Result<Vec<_>, _>>()?;

    let server = Some(args.model.server(&args.model_options()));
    let plan = Plan {
        settings,
        shard: args.shard,
        server,
        ..Plan::default()
    };
    let mut planner = Planner {
        plan,
        ..Planner::default()
    };
    for (arm, target) in arms.into_iter().zip(&targets) {
        let source = target.as_ref().and_then(|it| it.source());
        (planner.plan.sources).extend(source.map(|it| (arm.name.clone(), it)));
        let start =
            |target| Wrapper::start(target, args.slot.as_deref(), args.task_slot.as_deref());
        planner
            .arms
            .push((arm, target.as_deref().map(start).transpose()?));
    }
    cases.into_iter().for_each(|case| planner.add(case));

    match journal.plan().map(|it| &it.server) {
        Some(None) => output::note(
            "note: the journal names no server, so its replies are taken to be this one's",
        ),
        Some(other) if *other != planner.plan.server => output::note(
            "note: the journal's last run had another server, other headers or other request fields; its replies are not used",
        ),
        _ => {}
    }
    journal.turn_to(planner.plan.server.as_ref());
    let due = Vec::from_iter(planner.queries.values().filter(|it| !journal.has_reply(it)));
    if args.dry_run {
        return output::print(&count(args, &planner, &due)).map(|()| None);
    }
    // Opened before the journal is touched, and not at all if the journal has every reply.
    let open = || args.model.open(args.model_options());
    let mut model = (!due.is_empty()).then(open).transpose()?;
    output::note(&workload(&planner, due.len()));
    journal.begin(&planner.plan).map_err(Stop::bad_input)?;

    interrupt::catch_signals();
    let stopped = run::rounds(&mut planner, &material, &mut journal, |queries, journal| {
        let opened = model.take().map_or_else(open, Ok)?;
        ask::all(model.insert(opened), queries, args.jobs.into(), journal).map_err(Stop::bad_input)
    })?;
    journal.begin(&planner.plan).map_err(Stop::bad_input)?;
    Ok(Some((journal, stopped)))
}

fn open_journal(args: &Args) -> Result<Journal, Stop> {
    let opened = match args.to.out.as_ref().map(|it| it.join(journal::FILE_NAME)) {
        Some(path) if !args.dry_run => args.to.prepare(&[]).map(|()| Journal::open(&path))?,
        Some(path) if path.exists() => Journal::read(&path),
        _ => Ok(Journal::default()),
    };
    opened.map_err(Stop::bad_input)
}

fn cases(
    material: &Material,
    settings: &Settings,
    shard: Option<Shard>,
) -> Result<Vec<Case>, Stop> {
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    if count > settings.tasks() {
        let tasks = words::counted(settings.tasks(), "task");
        return Err(Stop::bad_input(format!(
            "{tasks} cannot fill {count} shards; raise --cases"
        )));
    }
    let mut cases = cases::draw(material, settings).map_err(Stop::bad_input)?;
    cases.retain(|case| case.task % count == index - 1);
    Ok(cases)
}

/// With its settings from `framebreak.toml`, if that names it.
fn open_target(
    args: &Args,
    arm: &Arm,
    settings: &Settings,
) -> Result<Option<Box<dyn Target>>, Stop> {
    let Some(spec) = &arm.target else {
        return Ok(None);
    };
    if settings.scenarios.contains(&Scenario::Episode) {
        return Err(Stop::bad_input(format!(
            "--scenario episode compares the profiles' guards, and {spec} has none"
        )));
    }
    let file = Config::load_if_there().map_err(Stop::bad_input)?;
    let mut config = file.target(spec);
    config.pins.extend(args.pin.iter().cloned());
    Ok(Some(targets::open(&config)?))
}

fn count(args: &Args, planner: &Planner<'_>, due: &[&Query]) -> String {
    let turns = due.iter().flat_map(|query| &query.prompt.0);
    let characters: u64 = turns.map(|turn| turn.text().chars().count() as u64).sum();
    let reply_tokens = due.len() as u64 * u64::from(args.max_tokens);
    if args.to.json {
        return stored::to_json(&json!({
            "schema": 1,
            "kind": "measure-dry-run",
            "cases": planner.plan.cases.len(),
            "arms": planner.plan.settings.arms,
            "requests": due.len(),
            "max_later_requests": planner.plan.most_later_queries(),
            "journalled": planner.queries.len() - due.len(),
            "prompt_characters": characters,
            "max_reply_tokens": reply_tokens,
        }));
    }
    let (characters, tokens) = (words::count(characters), words::count(reply_tokens));
    let workload = workload(planner, due.len());
    format!("{workload}: {characters} characters of prompt, and at most {tokens} tokens of reply\n")
}

fn workload(planner: &Planner<'_>, due: usize) -> String {
    let mut text = format!("{} to make", words::counted(due, "request"));
    if let known @ 1.. = planner.queries.len() - due {
        text += &format!(", beside {known} in the journal");
    }
    if let later @ 1.. = planner.plan.most_later_queries() {
        text += &format!(
            " (and up to {} that depend on replies)",
            words::count(later)
        );
    }
    text
}
