//! Decides whether a code fence is closed for every parser, whatever lists and quotes surround it.

use super::line;

/// Indentation from which a line can no longer open or close a fence in its container.
const CODE_INDENT: usize = 4;

/// A fence whose opening line has a prefix that is simple enough to reason about.
pub struct Fence<'a> {
    /// What each later line must start with to stay in the opener's container.
    margin: &'a str,
    mark: char,
    width: usize,
    /// Indented so far after text that it may be more of that text, and its tags live HTML.
    may_be_text: bool,
}

/// What a line is to an open fence.
#[derive(PartialEq)]
pub enum Inside {
    Code,
    Closer,
    /// It ends the fence in some surroundings and not in others.
    Unsure,
}

impl<'a> Fence<'a> {
    /// `paragraph_depth` is the widest prefix since the last blank line, if the line before is text.
    pub fn opened_by(line: &'a str, paragraph_depth: Option<usize>) -> Option<Self> {
        let (prefix, content) = line.split_at(line::prefix_len(line));
        let mark = content
            .chars()
            .next()
            .filter(|_| line::opens_fence(content))?;
        let is_indented = prefix.bytes().all(|byte| byte == b' ');
        let may_be_text = is_indented && prefix.len() >= CODE_INDENT && paragraph_depth.is_some();
        let margin = match prefix {
            // As lazy text, it would leave a deeper list item open for its lines to land in.
            _ if may_be_text && Some(prefix.len()) < paragraph_depth => return None,
            _ if is_indented || prefix.as_bytes().chunks(2).all(|quote| quote == b"> ") => prefix,
            // Only these markers start a list even in the middle of a paragraph.
            "- " | "* " | "+ " => "  ",
            "1. " => "   ",
            _ => return None,
        };
        let fence = Self {
            margin,
            mark,
            width: content.len() - content.trim_start_matches(mark).len(),
            may_be_text,
        };
        (!fence.shows_heading(line)).then_some(fence)
    }

    pub fn place(&self, line: &str) -> Inside {
        let Some(content) = line.strip_prefix(self.margin) else {
            let is_empty = line.trim_end_matches(' ') == self.margin.trim_end_matches(' ');
            return if is_empty {
                Inside::Code
            } else {
                Inside::Unsure
            };
        };
        if self.shows_heading(line) {
            return Inside::Unsure;
        }
        let marks = content.trim_start_matches([' ', '\t']);
        let after = marks.trim_start_matches(self.mark);
        if marks.len() - after.len() < self.width || !after.trim().is_empty() {
            return Inside::Code;
        }
        let indent = &content[..content.len() - marks.len()];
        let is_top_level = self.margin.is_empty();
        if indent.starts_with("    ") || (is_top_level && indent.contains('\t')) {
            Inside::Code
        } else if (is_top_level || indent.is_empty()) && after.bytes().all(|byte| byte == b' ') {
            Inside::Closer
        } else {
            Inside::Unsure
        }
    }

    fn shows_heading(&self, line: &str) -> bool {
        self.may_be_text && line::has_heading_tag(line)
    }
}
