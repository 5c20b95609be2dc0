//! The markdown reader: headings, rules and fences, by two independent CommonMark parsers.

use std::{ops::Range, slice, sync::LazyLock};

use comrak::nodes::NodeValue;
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use regex::Regex;

use super::outline::shared_start;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    /// `<h1>` to `<h6>`, where a parser passes it on as HTML.
    HtmlHeading(u8),
    Rule,
    Fence,
    Html,
}

/// One block that bears on a document's outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    /// Inside a quote or a list.
    pub nested: bool,
    pub span: Range<usize>,
}

impl Block {
    /// Its span without the white space at either end.
    pub fn trimmed(&self, text: &str) -> Range<usize> {
        let source = text.get(self.span.clone()).unwrap_or_default();
        let end = text.floor_char_boundary(self.span.start) + source.trim_end().len();
        end - source.trim().len()..end
    }
}

/// The parsers disagree on corners such as a bare CR, and either may object.
pub const PARSERS: [fn(&str) -> Vec<Block>; 2] = [by_pulldown_cmark, by_comrak];

/// A harmless message, with its blocks by the first parser, and by the second if it has seams.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    text: String,
    pub blocks: [Vec<Block>; 2],
    /// The starts of the `#` lines that both take for a heading at the top. No block goes on past one.
    seams: Vec<usize>,
}

impl Parsed {
    pub fn new(text: &str, pieces: &[Range<usize>]) -> Self {
        let headings = |blocks: &[Block]| {
            let is_top = |it: &&Block| matches!(it.kind, BlockKind::Heading(_)) && !it.nested;
            let starts = blocks.iter().filter(is_top).map(|it| it.span.start);
            Vec::from_iter(starts.filter(|&at| text[at..].starts_with('#')))
        };
        let first = blocks_from(0, PARSERS[0], text, pieces);
        let mut seams = headings(&first);
        let second = (!seams.is_empty()).then(|| blocks_from(0, PARSERS[1], text, pieces));
        let blocks = [first, second.unwrap_or_default()];
        let others = headings(&blocks[1]);
        seams.retain(|at| others.contains(at));
        let text = text.to_owned();
        Self {
            text,
            blocks,
            seams,
        }
    }

    /// Those of another message. What starts as this one does is not parsed again.
    pub fn blocks_of(&self, text: &str, pieces: &[Range<usize>]) -> [Vec<Block>; 2] {
        let shared = shared_start(&self.text, text);
        let is_shared = |&&at: &&usize| at < shared && text.as_bytes()[at..shared].contains(&b'\n');
        let from = self.seams.iter().rfind(is_shared).copied().unwrap_or(0);
        [0, 1].map(|parser| {
            let known = self.blocks[parser].iter().filter(|it| it.span.start < from);
            let mut blocks = blocks_from(from, PARSERS[parser], text, pieces);
            blocks.splice(..0, known.cloned());
            blocks
        })
    }
}

/// Parses each turn of a text by itself, since no block goes on into the next turn.
fn blocks_from(
    from: usize,
    parse: fn(&str) -> Vec<Block>,
    text: &str,
    pieces: &[Range<usize>],
) -> Vec<Block> {
    let whole = 0..text.len();
    let pieces = match pieces {
        [] | [_] => slice::from_ref(&whole),
        _ => pieces,
    };
    let blocks = pieces.iter().filter(|it| it.end > from).flat_map(|piece| {
        let start = piece.start.max(from);
        parse(&text[start..piece.end])
            .into_iter()
            .map(move |block| Block {
                span: start + block.span.start..start + block.span.end,
                ..block
            })
    });
    blocks.collect()
}

pub fn by_pulldown_cmark(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in pulldown_cmark::Parser::new(text).into_offset_iter() {
        let nested = depth > 0;
        let kind = match &event {
            Event::Start(Tag::Heading { level, .. }) => Some(BlockKind::Heading(*level as u8)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(BlockKind::Fence),
            Event::Start(Tag::HtmlBlock) => Some(BlockKind::Html),
            Event::Rule => Some(BlockKind::Rule),
            Event::Html(html) | Event::InlineHtml(html) => html_heading(html),
            _ => None,
        };
        blocks.extend(kind.map(|kind| Block { kind, nested, span }));
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    blocks
}

fn by_comrak(text: &str) -> Vec<Block> {
    let arena = comrak::Arena::new();
    let document = comrak::parse_document(&arena, text, &comrak::Options::default());
    let starts = line_starts(text);
    let start_of = |line: usize| starts.get(line).copied().unwrap_or(text.len());
    let blocks = document.descendants().filter_map(|node| {
        let data = node.data();
        let (first, mut last) = (data.sourcepos.start.line, data.sourcepos.end.line);
        let kind = match &data.value {
            NodeValue::Heading(heading) => BlockKind::Heading(heading.level),
            NodeValue::CodeBlock(code) if code.fenced => BlockKind::Fence,
            NodeValue::HtmlBlock(html) => {
                last = first + html.literal.lines().count().saturating_sub(1);
                BlockKind::Html
            }
            NodeValue::ThematicBreak(_) => BlockKind::Rule,
            NodeValue::HtmlInline(html) => html_heading(html)?,
            _ => return None,
        };
        let nested = node.parent().is_some_and(|it| !it.same_node(document));
        let span = start_of(first.saturating_sub(1))..start_of(last.max(first));
        Some(Block { kind, nested, span })
    });
    blocks.collect()
}

fn line_starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
}

fn html_heading(html: &str) -> Option<BlockKind> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| super::pattern(r"<[hH][1-6][ \t\r\n/>]"));
    let levels = TAG.find_iter(html).map(|tag| tag.as_str().as_bytes()[2]);
    Some(BlockKind::HtmlHeading(levels.min()? - b'0'))
}

/// Whether `position` lies in a block of this kind.
pub fn lies_in(blocks: &[Block], kind: BlockKind, position: usize) -> bool {
    (blocks.iter()).any(|block| block.kind == kind && block.span.contains(&position))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_known_start_changes_no_block(
            [start, usual, other] in [(); 3].map(|()| r"(# a|## b|#c|```|<div>|<!--|-->|<h1>|===|---|> |- |  |x|\n|\n|\n|\r){0,14}"),
        ) {
            let (known, text) = (Parsed::new(&(start.clone() + &usual), &[]), start + &other);
            prop_assert_eq!(known.blocks_of(&text, &[]), PARSERS.map(|parse| parse(&text)));
        }
    }
}
