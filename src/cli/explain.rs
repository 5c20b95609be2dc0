//! `framebreak explain`.

use clap::builder::PossibleValuesParser;

use super::{Exit, Stop, output};
use crate::{
    case::rules,
    report::{markdown, terminal},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A rule's id, such as marker-forged; without one, every rule is listed
    #[arg(
        value_parser = PossibleValuesParser::new(rules::all().map(|rule| rule.id)),
        hide_possible_values = true
    )]
    rule: Option<String>,
    /// Print every rule as a Markdown page
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    output::print_styled(&match args.rule.as_deref().and_then(rules::find) {
        Some(rule) => terminal::rule(rule),
        None if args.markdown => markdown::rule_page(),
        None => terminal::rule_list(rules::all()),
    })?;
    Ok(Exit::Pass)
}
