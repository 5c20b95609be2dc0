//! Targets that run in a child process and speak the protocol of `docs/adapters.md`.

mod adapter;
mod arguments;
mod child;
mod connection;
mod family;
pub mod hook;
mod launch;
pub mod protocol;
#[cfg(test)]
mod tests;

use std::path::{MAIN_SEPARATOR, Path};

use super::{OpenError, Renderer, Target};
use crate::{case::SourceLocation, config::TargetConfig};
use adapter::{Adapter, invalid};
use arguments::Arguments;
use connection::Connection;

struct ProcessTarget {
    adapter: Adapter,
    arguments: Arguments,
    source: Option<SourceLocation>,
}

/// Opens a `py:`, `js:` or `cmd:` target.
pub fn open(config: &TargetConfig) -> Result<Box<dyn Target>, OpenError> {
    let (adapter, greeting) = Adapter::open(config)?;
    Ok(Box::new(ProcessTarget {
        adapter,
        arguments: Arguments::new(&greeting, config).map_err(|cause| invalid(config, cause))?,
        source: greeting.source.map(|at| relative(at, &config.folder)),
    }))
}

impl Target for ProcessTarget {
    fn slots(&self) -> &[String] {
        self.arguments.slots()
    }

    fn source(&self) -> Option<SourceLocation> {
        self.source.clone()
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        let child = self.adapter.fresh_child()?;
        Ok(Connection::open(&self.adapter, &self.arguments, child))
    }

    fn resume(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        let child = self.adapter.any_child()?;
        Ok(Connection::open(&self.adapter, &self.arguments, child))
    }
}

/// The location as seen from the working folder, given one as seen from `folder`.
fn relative(at: SourceLocation, folder: &Path) -> SourceLocation {
    let path = folder.join(&at.file);
    let working = std::env::current_dir().unwrap_or_default();
    let file = path.strip_prefix(working).unwrap_or(&path);
    let file = file.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    SourceLocation { file, ..at }
}
