//! Targets that run in a child process.

use super::{OpenError, Target};
use crate::config::TargetConfig;

/// Opens a `py:`, `js:` or `cmd:` target.
pub fn open(config: &TargetConfig) -> Result<Box<dyn Target>, OpenError> {
    Err(OpenError::Invalid(config.spec.clone()))
}
