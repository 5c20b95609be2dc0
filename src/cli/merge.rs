//! `framebreak merge`.

use std::path::PathBuf;

use super::{Exit, Stop, measure, publish};
use crate::{
    config::Config,
    measure::record,
    report::{merge, stored},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The --out folder of each shard, or its report.json
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    publish: publish::Options,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let is_measurement = |path: &PathBuf| {
        stored::kind(&stored::report_path(path)).is_ok_and(|kind| kind == record::KIND)
    };
    if args.shards.first().is_some_and(is_measurement) {
        let publish::Options {
            out,
            json,
            baseline,
            ..
        } = &args.publish;
        return measure::merge(&args.shards, out.as_deref(), *json, baseline.as_deref());
    }
    let read = |path: PathBuf| stored::read_report(&path).map(|report| (path, report));
    let shards: Result<_, _> = args.shards.into_iter().map(read).collect();
    let report = shards.and_then(merge::merge).map_err(Stop::bad_input)?;
    let config = Config::load_if_there().map_err(Stop::bad_input)?;
    let configured = config.targets.into_iter().map(|target| target.spec);
    let publisher = args.publish.prepare(&config.suppressions)?;
    publisher.configured_targets(configured).publish(report)
}
