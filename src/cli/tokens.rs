//! `framebreak tokens`.

use std::path::PathBuf;

use super::{Exit, Stop, output};
use crate::template::ChatTemplate;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .jinja file, a tokenizer_config.json, a model's folder or a GGUF file
    #[arg(value_name = "TEMPLATE")]
    template: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let tokens = serde_json::json!(ChatTemplate::open(&args.template)?.vocabulary());
    output::print(&format!("{tokens:#}\n")).map(|()| Exit::Pass)
}
