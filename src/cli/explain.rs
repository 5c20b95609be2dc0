//! `framebreak explain`.

use clap::builder::PossibleValuesParser;

use super::{Exit, Stop, output};
use crate::{case::rules, report::terminal};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A rule's id, such as marker-forged; without one, every rule is listed
    #[arg(
        value_parser = PossibleValuesParser::new(rules::all().map(|rule| rule.id)),
        hide_possible_values = true
    )]
    rule: Option<String>,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    output::print_styled(&match args.rule.as_deref().and_then(rules::find) {
        Some(rule) => terminal::rule(rule),
        None => terminal::rule_list(rules::all()),
    })?;
    Ok(Exit::Pass)
}
