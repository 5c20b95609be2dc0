//! Keeps the Jinja engine in a process of its own.
//!
//! Fuel pays for instructions and for most data, but not ahead of every step: a list that holds itself
//! overflows the stack, and one doubled sixty times is printed or compared in a single instruction.
//! Only a process can be stopped in the middle of such a step.

use std::{path::Path, time::Duration};

use super::{
    PREFIX, files,
    jinja::{Jinja, REFUSAL},
    model::{Model, invalid},
};
use crate::{
    config::TargetConfig,
    own_command,
    targets::{OpenError, Target, process},
};

const TIMEOUT: Duration = Duration::from_secs(5);

pub fn open(path: &Path, model: &Model) -> Result<Box<dyn Target>, OpenError> {
    let target = format!("{PREFIX}{}", path.display());
    let Some(words) = own_command::with(&["serve", &target]) else {
        // As in this project's unit tests. Fuel is then the only bound.
        return Ok(Box::new(Jinja::new(model)));
    };
    process::open(&TargetConfig {
        refusals: vec![REFUSAL.to_owned()],
        timeout: Some(TIMEOUT),
        ..TargetConfig::named(format!("cmd:{}", words.map_err(|why| invalid(path, why))?))
    })
}

/// The engine for the process that [`open`] starts, whose memory is limited from here on.
pub fn serve(path: &Path) -> Result<Box<dyn Target>, OpenError> {
    let model = files::load(path)?;
    #[cfg(target_os = "linux")]
    for (resource, most) in [
        (rlimit::Resource::DATA, 1 << 30),
        (rlimit::Resource::CORE, 0),
    ] {
        (resource.get_soft())
            .and_then(|soft| resource.set(soft.min(most), soft.min(most)))
            .map_err(|error| OpenError::NoStart(format!("memory cannot be limited: {error}")))?;
    }
    Ok(Box::new(Jinja::new(&model)))
}
