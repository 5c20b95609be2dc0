//! Judges one line that lies outside every code fence.
//!
//! Whether a line is a heading depends on the lists and quotes around it. Nothing here tracks
//! those: a line counts if it would be dangerous in any of them.

use std::borrow::Cow;

use crate::defence::{edit::Edits, neutralise::is_blank};

/// The deepest heading that belongs to the frame.
pub const FRAME_DEPTH: usize = 3;

/// Whether a line's content, behind its prefix, opens a fence.
pub fn opens_fence(content: &str) -> bool {
    content.starts_with("~~~")
        || (content.starts_with("```") && !content.trim_start_matches('`').contains('`'))
}

/// The length of all the indentation, quote marks and list markers that start the line.
pub fn prefix_len(line: &str) -> usize {
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(|character| character == '>' || is_blank(character));
        let after_number = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        let after_marker = if after_number.len() < rest.len() {
            after_number.strip_prefix(['.', ')'])
        } else {
            rest.strip_prefix(['-', '*', '+'])
        };
        match after_marker {
            Some(after) if after.starts_with([' ', '\t']) => rest = after,
            _ => return line.len() - rest.len(),
        }
    }
}

/// Whether a line of a block could write frame or swallow it. `after_text` says that an underline
/// here could make a heading.
pub fn could_fool(line: &str, after_text: bool) -> bool {
    let start = prefix_len(line);
    rule_start(line, start).is_some()
        || (after_text && is_underline(line))
        || is_frame_heading(&line[start..])
        || opens_fence(&line[start..])
        || html_starts(line, start).next().is_some()
}

/// Defuses a one-line value, which may come to stand behind a bullet.
pub fn defuse_value(value: &str) -> Cow<'_, str> {
    let start = prefix_len(value);
    let mut edits = Edits::of(value);
    // With the bullet in front, two dashes are enough for a rule.
    let is_only_marks = !value.is_empty() && value.bytes().all(|byte| b"-*_= ".contains(&byte));
    if let Some(at) = is_only_marks
        .then_some(0)
        .or_else(|| rule_start(value, start))
    {
        edits.replace(at..at, "\\");
    } else if is_frame_heading(&value[start..]) || opens_fence(&value[start..]) {
        edits.replace(start..start, "\\");
    }
    // An entity rather than a backslash, since a backslash escapes nothing inside HTML.
    html_starts(value, start).for_each(|at| edits.replace(at..at + 1, "&lt;"));
    edits.finish()
}

fn is_frame_heading(content: &str) -> bool {
    let title = content.trim_start_matches('#');
    (1..=FRAME_DEPTH).contains(&(content.len() - title.len()))
        && title.chars().next().is_none_or(is_blank)
}

/// Where a horizontal rule starts. Its first marks may look like bullets, as in `- - -`.
fn rule_start(line: &str, content_start: usize) -> Option<usize> {
    let inked = line.trim_end_matches(is_blank);
    let mark = inked
        .chars()
        .next_back()
        .filter(|mark| "-*_".contains(*mark))?;
    let before = inked.trim_end_matches(|character| character == mark || is_blank(character));
    let marks = &inked[before.len()..];
    let is_rule = before.len() <= content_start && marks.matches(mark).nth(2).is_some();
    is_rule.then(|| inked.len() - marks.trim_start_matches(is_blank).len())
}

fn is_underline(line: &str) -> bool {
    let content = line.trim_start_matches(|character| character == '>' || is_blank(character));
    let marks = content.trim_end_matches(is_blank).as_bytes();
    matches!(marks.first(), Some(b'=' | b'-')) && marks.iter().all(|&mark| mark == marks[0])
}

/// Each `<` that opens an HTML heading, rule or block.
fn html_starts(line: &str, content_start: usize) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'<', line.as_bytes()).filter(move |&at| {
        let tag = &line.as_bytes()[at + 1..];
        is_heading_tag(tag) || (at == content_start && opens_html_block(tag))
    })
}

pub fn has_heading_tag(line: &str) -> bool {
    memchr::memchr_iter(b'<', line.as_bytes()).any(|at| is_heading_tag(&line.as_bytes()[at + 1..]))
}

fn is_heading_tag(tag: &[u8]) -> bool {
    matches!(tag, [b'h' | b'H', b'1'..=b'6' | b'r' | b'R', rest @ ..] if ends_tag_name(rest))
}

/// Any tag counts, not only those on CommonMark's list; an autolink does not.
fn opens_html_block(tag: &[u8]) -> bool {
    let name = tag.strip_prefix(b"/").unwrap_or(tag);
    let len = name
        .iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .count();
    matches!(tag.first(), Some(b'!' | b'?'))
        || (name.first().is_some_and(u8::is_ascii_alphabetic) && ends_tag_name(&name[len..]))
}

fn ends_tag_name(rest: &[u8]) -> bool {
    matches!(rest.first(), None | Some(b' ' | b'\t' | b'>' | b'/'))
}
