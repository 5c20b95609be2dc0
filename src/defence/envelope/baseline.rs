//! The envelope as first described: some fields have no frame, and only the exact stem is replaced.

use std::borrow::Cow;

use super::cleaning::Cleaning;
use crate::defence::Neutraliser;

pub struct Baseline;

impl Cleaning for Baseline {
    fn frames(&self, plain_in_baseline: bool) -> bool {
        !plain_in_baseline
    }

    fn clean<'a>(&self, text: &'a str, neutraliser: &Neutraliser) -> Cow<'a, str> {
        Cow::Owned(text.replace(neutraliser.stem(), "artex-data-marker-removed"))
    }
}
