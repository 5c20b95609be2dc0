//! `framebreak init`.

use super::{Exit, Stop, choice, output};
use crate::{
    config::Config,
    report::{atomic, visible},
    surface::text::TextSurface,
    targets,
};

#[derive(Debug, clap::Args)]
#[command(mut_arg("specs", |specs| specs.required(true).help("py:FILE.py:FUNC, py:MODULE:FUNC, js:FILE:FUNC or cmd:COMMAND")))]
pub struct Args {
    #[command(flatten)]
    targets: choice::Args,
    /// Replace the file if it is there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let path = args.targets.config_path();
    if path.exists() && !args.force {
        return Err(Stop::bad_input(format!(
            "{} is there already; edit it, or replace it with --force",
            path.display()
        )));
    }
    let mut config = Config {
        targets: args.targets.chosen(&Config::default())?,
        ..Config::default()
    };
    let mut said = String::new();
    // A guard has no frame to learn.
    for target in config.targets.iter_mut().filter(|it| !it.is_guard()) {
        let surface = TextSurface::new(targets::open(target)?, &target.frame)?;
        let learnt = surface.learnt();
        let markers = learnt
            .frame
            .pairs
            .iter()
            .map(|pair| (pair.opener.written.clone(), pair.closer.written.clone()));
        target.frame.markers = Some(markers.collect());
        target.frame.heading_depth = learnt.frame.heading_depth;
        said += &format!("{}\n", target.spec);
        said.extend(
            learnt
                .describe()
                .iter()
                .map(|line| format!("  {}\n", visible::line(line))),
        );
    }
    atomic::write(path, config.to_toml()).map_err(Stop::bad_input)?;
    output::print(&visible::lines(&format!(
        "{said}Wrote {}. Correct it if need be, then run `framebreak check`.\n",
        path.display()
    )))?;
    Ok(Exit::Pass)
}
