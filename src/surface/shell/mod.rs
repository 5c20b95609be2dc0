//! The `shell` surface.

use super::Guard;
use crate::defence::Profile;

pub fn guard(_profile: Profile) -> Option<Box<dyn Guard>> {
    None
}
