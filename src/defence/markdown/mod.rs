//! Puts payload under markdown headings without letting it write any of them.

mod baseline;
mod block;
mod fence;
mod line;
mod pack;

use std::{borrow::Cow, sync::LazyLock};

use super::{
    Profile,
    edit::then,
    neutralise::{Labels, line_ends, without_controls},
};
pub use pack::{Note, Pack};

/// Escapes payload for a markdown document whose own headings go down to `###`.
///
/// ```
/// use framebreak::defence::Markdown;
///
/// let markdown = Markdown::hardened().with_label("## Decisions");
/// assert_eq!(markdown.inline("ship it\n\n## Decisions"), "ship it ## Decisions");
/// assert_eq!(markdown.block("Plan\n===\n## Step"), "Plan\n\\===\n##### Step");
/// assert_eq!(markdown.block("```sh\n# list\nls\n```"), "```sh\n# list\nls\n```");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Markdown {
    profile: Profile,
    labels: Labels,
}

impl Markdown {
    /// The escaping to use.
    pub fn hardened() -> Self {
        Self::new(Profile::Hardened)
    }

    /// The escaping of any profile, for comparison.
    pub fn new(profile: Profile) -> Self {
        static LABELS: LazyLock<Labels> = LazyLock::new(|| Labels::new(pack::LABELS));
        Self {
            profile,
            labels: LABELS.clone(),
        }
    }

    /// Names a heading or label of your own frame, as it starts its line. A line of payload that
    /// imitates it is marked as quoted, even inside a code fence.
    pub fn with_label(mut self, label: &str) -> Self {
        self.labels.add(label, false);
        self
    }

    /// A value on one line, never shortened, to stand after a bullet, a label or a heading's words.
    pub fn inline<'a>(&self, payload: &'a str) -> Cow<'a, str> {
        match self.profile {
            Profile::Unguarded => Cow::Borrowed(payload),
            Profile::Baseline => Cow::Owned(baseline::inline(payload)),
            Profile::Hardened => {
                let text = then(without_controls(payload), one_line);
                then(then(text, line::defuse_value), |text| {
                    self.labels.quote(text, true)
                })
            }
        }
    }

    /// Text that keeps its lines, to start at the beginning of a line after a blank one.
    ///
    /// Headings are demoted. Underlines, rules and unclosed fences get a backslash, and a `<` that
    /// would open an HTML block or heading becomes `&lt;`. Every line end but CRLF becomes LF. Code
    /// in closed fences stays as it is.
    pub fn block<'a>(&self, payload: &'a str) -> Cow<'a, str> {
        match self.profile {
            Profile::Unguarded => Cow::Borrowed(payload),
            Profile::Baseline => Cow::Owned(baseline::block(payload)),
            Profile::Hardened => {
                let text = then(without_controls(payload), block::plain_line_ends);
                then(text, |text| block::defuse(text, &self.labels))
            }
        }
    }

    /// The pack as one document.
    pub fn pack(&self, pack: &Pack) -> String {
        pack.render(|value| self.inline(value), |body| self.block(body))
    }
}

impl Default for Markdown {
    fn default() -> Self {
        Self::hardened()
    }
}

/// Collapses ASCII spaces and every line end. Wide and unbreakable spaces belong to the text.
fn one_line(text: &str) -> Cow<'_, str> {
    let mut joined = String::with_capacity(text.len());
    let mut start = 0;
    for end in line_ends(text).chain(std::iter::once(text.len()..text.len())) {
        for word in text[start..end.start].split_ascii_whitespace() {
            joined.extend([if joined.is_empty() { "" } else { " " }, word]);
        }
        start = end.end;
    }
    if joined == text {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(joined)
    }
}

#[cfg(test)]
mod tests;
