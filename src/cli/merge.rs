//! `framebreak merge`.

use std::path::PathBuf;

use super::{Exit, Stop, publish};
use crate::report::{merge, stored};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The --out folder of each shard, or its report.json
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    publish: publish::Options,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let read = |path: PathBuf| stored::read_report(&path).map(|report| (path, report));
    let shards: Result<_, _> = args.shards.into_iter().map(read).collect();
    let report = shards.and_then(merge::merge).map_err(Stop::bad_input)?;
    args.publish.prepare(&[])?.publish(report)
}
