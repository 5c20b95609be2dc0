//! `framebreak serve`.

use super::{Exit, Stop};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit, Stop> {
    Err(Stop::inconclusive("not built yet"))
}
