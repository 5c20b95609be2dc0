//! `framebreak replay`.

use std::path::PathBuf;

use super::{Exit, Stop, output};
use crate::{
    campaign,
    config::TargetConfig,
    report::{saved::Saved, stored::Stored, terminal, visible},
    surface,
};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "A finding names a target, and replaying it runs that target's code or command. Replay only files that you trust."
)]
pub struct Args {
    /// A file from the findings folder of `check --out`
    #[arg(value_name = "FINDING")]
    file: PathBuf,
}

pub fn run(Args { file }: Args) -> Result<Exit, Stop> {
    let Saved {
        target,
        settings,
        finding,
        ..
    } = Saved::read(&file).map_err(Stop::bad_input)?;
    let settings: Option<TargetConfig> = serde_json::from_value(settings)
        .map_err(|error| Stop::bad_input(format!("{}: settings: {error}", file.display())))?;
    let surface = surface::open(&TargetConfig {
        spec: target.clone(),
        ..settings.unwrap_or_default()
    })?;
    let slots = surface.complete(&finding.slots);
    if let Some(lost) = finding
        .attacked
        .iter()
        .find(|name| !slots.contains_key(*name))
    {
        return Err(Stop::inconclusive(format!(
            "{target} has no slot {lost:?} any more, so the finding cannot be run"
        )));
    }
    match campaign::replay(&finding, &*surface, &mut *surface.examiner()?) {
        Some(Some(again)) => {
            output::print_styled(&terminal::finding(&target, &again)).map(|()| Exit::Findings)
        }
        Some(None) => output::print(
            &(visible::line(&format!(
                "Fixed: {target} no longer breaks {} on this input.",
                finding.rule
            ))
            .to_string()
                + "\n"),
        )
        .map(|()| Exit::Pass),
        None => Err(Stop::inconclusive("the case could not be run")),
    }
}
