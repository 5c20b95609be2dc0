//! Replaces parts of a text, and copies it only if something changes.

use std::{borrow::Cow, ops::Range};

/// Edits must come in order, must not overlap and must lie on character boundaries.
pub struct Edits<'a> {
    source: &'a str,
    edited: Option<String>,
    copied: usize,
}

impl<'a> Edits<'a> {
    pub fn of(source: &'a str) -> Self {
        Self {
            source,
            edited: None,
            copied: 0,
        }
    }

    #[inline(always)]
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        self.take(range).1.push_str(text);
    }

    /// Takes `range` out, and gives it with the text so far, to which its stand-in may be added.
    #[inline(always)]
    pub fn take(&mut self, range: Range<usize>) -> (&'a str, &mut String) {
        let size = self.source.len() + 32;
        let edited = self
            .edited
            .get_or_insert_with(|| String::with_capacity(size));
        edited.push_str(&self.source[self.copied..range.start]);
        self.copied = range.end;
        (&self.source[range], edited)
    }

    pub fn finish(self) -> Cow<'a, str> {
        match self.edited {
            Some(edited) => Cow::Owned(edited + &self.source[self.copied..]),
            None => Cow::Borrowed(self.source),
        }
    }
}

/// Applies one more pass to text that an earlier pass may have copied.
pub fn then<'a>(text: Cow<'a, str>, pass: impl FnOnce(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match pass(&text) {
        Cow::Owned(changed) => Cow::Owned(changed),
        Cow::Borrowed(_) => text,
    }
}
