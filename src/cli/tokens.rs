//! `framebreak tokens`.

use std::path::{Path, PathBuf};

use super::{Exit, Stop, output};
use crate::template::ChatTemplate;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .jinja file, a tokenizer_config.json, a model's folder or a GGUF file
    #[arg(value_name = "TEMPLATE")]
    template: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let tokens = serde_json::json!(vocabulary(&args.template)?);
    output::print(&format!("{tokens:#}\n")).map(|()| Exit::Pass)
}

/// What to defuse for this template. Where that is not enough, the user is told.
pub fn vocabulary(path: &Path) -> Result<Vec<String>, Stop> {
    let template = ChatTemplate::open(path)?;
    if let Some(caveat) = template.caveat() {
        output::note(&format!("warning: {caveat}"));
    }
    Ok(template.vocabulary())
}
