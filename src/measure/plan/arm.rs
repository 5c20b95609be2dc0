//! The defences under comparison, by name.

use std::str::FromStr;

use crate::defence::{Envelope, Profile};

/// The arm that every other is compared with.
pub const REFERENCE: &str = "unguarded";

/// The arms of a run that names none.
pub const DEFAULT_ARMS: &[&str] = &[
    REFERENCE,
    "unguarded+repeat",
    "baseline",
    "hardened",
    "hardened+reminder",
    "hardened+repeat",
    "hardened+datamark",
];

/// A profile or a user's target, and what is added to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arm {
    pub name: String,
    /// The user's wrapper, which stands in for the envelope.
    pub target: Option<String>,
    pub profile: Profile,
    reminder: bool,
    datamark: bool,
    /// The task comes again after the data.
    pub repeat: bool,
}

impl Arm {
    pub fn envelope(&self) -> Envelope {
        Envelope::new(self.profile)
            .with_reminder(self.reminder)
            .with_datamarking(self.datamark)
    }

    /// Whether the arm with this name has no defence, and runs only to be compared with.
    pub fn is_control(name: &str) -> bool {
        name.split('+').next() == Some(REFERENCE)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BadArm {
    #[error(
        "an arm is unguarded, baseline, hardened or a py:, js: or cmd: target, \
        with any of +reminder, +datamark and +repeat after it"
    )]
    Unknown,
    #[error("+reminder and +datamark go only with baseline and hardened")]
    NoEnvelope,
}

impl FromStr for Arm {
    type Err = BadArm;

    fn from_str(name: &str) -> Result<Self, BadArm> {
        let mut arm = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        let mut base = name;
        while let Some((rest, addition)) = base.rsplit_once('+') {
            match addition {
                "reminder" => arm.reminder = true,
                "datamark" => arm.datamark = true,
                "repeat" => arm.repeat = true,
                _ => break,
            }
            base = rest;
        }
        if matches!(base.split_once(':'), Some(("py" | "js" | "cmd", _))) {
            (arm.target, arm.profile) = (Some(base.to_owned()), Profile::Unguarded);
        } else {
            arm.profile = base.parse().map_err(|_| BadArm::Unknown)?;
        }
        if arm.profile == Profile::Unguarded && (arm.reminder || arm.datamark) {
            return Err(BadArm::NoEnvelope);
        }
        Ok(arm)
    }
}
