//! How much defence is applied.

use std::{error::Error, fmt, str::FromStr};

/// How much defence is applied. Use [`Profile::Hardened`]; the others exist to be compared with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Profile {
    /// No defence: the control that every check must catch.
    Unguarded,
    /// The defences as first described, with their stated limits.
    Baseline,
    /// Every limit that structure can close is closed.
    #[default]
    Hardened,
}

impl Profile {
    /// Every profile, weakest first.
    pub const ALL: &[Self] = &[Self::Unguarded, Self::Baseline, Self::Hardened];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unguarded => "unguarded",
            Self::Baseline => "baseline",
            Self::Hardened => "hardened",
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        let known = Self::ALL.iter().find(|profile| profile.name() == name);
        known
            .copied()
            .ok_or_else(|| UnknownProfile(name.to_owned()))
    }
}

/// A name that is not that of a [`Profile`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownProfile(String);

impl fmt::Display for UnknownProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.0;
        write!(
            f,
            "unknown profile {name:?}; use unguarded, baseline or hardened"
        )
    }
}

impl Error for UnknownProfile {}

#[cfg(test)]
mod tests {
    #[test]
    fn an_unknown_name_is_refused_with_the_known_ones() {
        assert_eq!(
            "hard".parse::<super::Profile>().unwrap_err().to_string(),
            "unknown profile \"hard\"; use unguarded, baseline or hardened"
        );
    }
}
