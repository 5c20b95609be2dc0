//! `framebreak merge`.

use std::path::PathBuf;

use super::{Exit, Stop, measure, publish};
use crate::{
    config::Config,
    report::{
        merge::{MergeError, merge},
        saved,
        stored::ReadError,
    },
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The --out folder of each shard, or its report.json
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    gate: publish::Gate,
    #[command(flatten)]
    to: publish::Destination,
}

pub fn run(Args { shards, gate, to }: Args) -> Result<Exit, Stop> {
    let report = merge(&shards);
    if let Err(MergeError::Read(ReadError::OtherKind(..))) = report {
        let record = merge(&shards).map_err(Stop::bad_input)?;
        if !gate.fail_on.is_empty() {
            return Err(Stop::bad_input(
                "--fail-on names levels of findings, and a measurement has none; its gates are --max-attack-rate and --baseline",
            ));
        }
        return measure::publish(record, &shards, gate.baseline.as_deref(), &to);
    }
    let report = report.map_err(Stop::bad_input)?;
    let known = gate.known(Config::load_if_there().map_err(Stop::bad_input)?)?;
    to.prepare(&[saved::FOLDER])?;
    to.publish(&gate.judge(report, &known))
}
