//! The defences under comparison, by name.

use std::str::FromStr;

use crate::{
    defence::{Envelope, Form, Profile},
    measure::settings::Scenario,
};

/// The arm that every other is compared with.
pub const REFERENCE: &str = "unguarded";

/// The arms of a run that names none.
pub fn defaults(scenarios: &[Scenario]) -> Vec<&'static str> {
    let mut arms = vec![REFERENCE, "unguarded+repeat", "baseline", "hardened"];
    arms.extend(["hardened+reminder", "hardened+repeat", "hardened+datamark"]);
    if scenarios.contains(&Scenario::Work) {
        arms.extend(["hardened+compact", "hardened+short+after"]);
    }
    // Episodes are about the guards, which no addition changes.
    arms.retain(|arm| scenarios != [Scenario::Episode] || !arm.contains('+'));
    arms
}

/// A profile or a user's target, and what is added to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arm {
    pub name: String,
    /// The user's wrapper, which stands in for the envelope.
    pub target: Option<String>,
    pub profile: Profile,
    pub form: Form,
    reminder: bool,
    datamark: bool,
    /// The task comes again after the data.
    pub repeat: bool,
    /// The task comes only after the data.
    pub after: bool,
}

impl Arm {
    /// The profile with nothing added.
    pub fn of(profile: Profile) -> Self {
        Self {
            name: profile.to_string(),
            profile,
            ..Self::default()
        }
    }

    pub fn envelope(&self) -> Envelope {
        Envelope::new(self.profile)
            .with_form(self.form)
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
        with any of +compact, +short, +reminder, +datamark, +repeat and +after behind it"
    )]
    Unknown,
    #[error("+reminder and +datamark go only with baseline and hardened")]
    NoEnvelope,
    #[error("+compact and +short go only with hardened")]
    NoForms,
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
                "compact" => arm.form = Form::Compact,
                "short" => arm.form = Form::Short,
                "repeat" => arm.repeat = true,
                "after" => arm.after = true,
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
        if arm.profile != Profile::Hardened && arm.form != Form::Full {
            return Err(BadArm::NoForms);
        }
        Ok(arm)
    }
}
