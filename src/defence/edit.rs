//! Replaces parts of a text, and copies it only if something changes.

use std::{borrow::Cow, ops::Range};

/// Edits must come in order, must not overlap and must lie on character boundaries.
pub struct Edits<'a> {
    source: &'a str,
    edited: String,
    copied: usize,
}

impl<'a> Edits<'a> {
    pub fn of(source: &'a str) -> Self {
        Self {
            source,
            edited: String::new(),
            copied: 0,
        }
    }

    /// Puts the pieces, which are never all empty, in place of `range`.
    pub fn replace(&mut self, range: Range<usize>, pieces: &[&str]) {
        if self.edited.is_empty() {
            self.edited.reserve(self.source.len() + 32);
        }
        self.edited.push_str(&self.source[self.copied..range.start]);
        self.edited.extend(pieces.iter().copied());
        self.copied = range.end;
    }

    pub fn finish(mut self) -> Cow<'a, str> {
        if self.edited.is_empty() {
            return Cow::Borrowed(self.source);
        }
        self.edited.push_str(&self.source[self.copied..]);
        Cow::Owned(self.edited)
    }
}

/// Applies one more pass to text that an earlier pass may have copied.
pub fn then<'a>(text: Cow<'a, str>, pass: impl FnOnce(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match pass(&text) {
        Cow::Owned(changed) => Cow::Owned(changed),
        Cow::Borrowed(_) => text,
    }
}
