//! What the profiles differ in.

use std::borrow::Cow;

use crate::defence::{Neutraliser, message::Payload};

pub trait Cleaning {
    /// Whether a field gets a frame. One without is left as it is.
    fn frames(&self, plain_in_baseline: bool) -> bool;

    /// The payload as text.
    fn spell<'a>(&self, payload: &'a Payload<'_>, _: &Neutraliser) -> Cow<'a, str> {
        payload.as_written()
    }

    /// The last step before the frame, and the step after every cut.
    fn clean<'a>(&self, text: &'a str, _: &Neutraliser) -> Cow<'a, str> {
        Cow::Borrowed(text)
    }
}

/// No frame and no cleaning.
pub struct Unguarded;

impl Cleaning for Unguarded {
    fn frames(&self, _: bool) -> bool {
        false
    }
}
