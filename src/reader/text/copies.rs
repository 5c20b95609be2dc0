//! Reads a text into which an agent has copied a result, such as a transcript for a summary. No
//! harmless twin of such a text is known, so the only question is what holds each canary.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{CANARY, markers::Pair, pattern, unescape};

const ANY_NONCE: &str = "([0-9A-Za-z+/=_-]+)";
/// A text with more openers than this before a canary is read from the last of them.
const MOST_TAGS: usize = 64;

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([A-Za-z][\w:.-]*)(?:\s[^<>]*)?>"));
static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(`{3,}|~{3,})([^`\n]*)$"));

/// Where a canary stands, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stand {
    Bare,
    /// After one of the result's own openers that has no closer.
    Unclosed,
    Held,
}

fn canaries(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(CANARY).map(|(at, _)| at)
}

/// The start of each canary, and where it stands. `pairs` are the result's own markers, which may
/// have been encoded as JSON with the rest. Another element or fence may take their place.
pub fn stands(text: &str, payload: &str, pairs: &[Pair]) -> Vec<(usize, Stand)> {
    let views = [Cow::Borrowed(text), unescape::json(text)];
    let mut own = vec![Stand::Bare; canaries(text).count()];
    for (view, pair) in (views.iter()).flat_map(|view| pairs.iter().map(move |it| (view, it))) {
        let frames = frames(view, pair);
        for (best, at) in own.iter_mut().zip(canaries(view)) {
            let frame = frames.iter().find(|(span, _)| span.contains(&at));
            *best = frame.map_or(*best, |(_, stand)| *stand.max(best));
        }
    }
    let stand = |(at, own)| match own {
        Stand::Bare if other_closer(text, at, payload).is_some() => (at, Stand::Held),
        own => (at, own),
    };
    canaries(text).zip(own).map(stand).collect()
}

/// Each stretch from an opener to its closer, or else to the next opener or the end.
fn frames(text: &str, pair: &Pair) -> Vec<(Range<usize>, Stand)> {
    let finder = |needle: String, nonce: &str| {
        let around: Vec<String> = needle.split('\0').map(regex::escape).collect();
        Regex::new(&around.join(nonce)).ok()
    };
    let Some(opener) = finder(pair.opener.needle("\0"), ANY_NONCE) else {
        return Vec::new();
    };
    let (mut frames, mut from) = (Vec::new(), 0);
    while let Some(found) = opener.captures_at(text, from) {
        let start = found
            .get_match()
            .end()
            .max(text.ceil_char_boundary(from + 1));
        let nonce = found
            .get(1)
            .map_or(ANY_NONCE.to_owned(), |it| regex::escape(it.as_str()));
        let closer =
            finder(pair.closer.needle("\0"), &nonce).and_then(|it| it.find_at(text, start));
        let next = opener
            .find_at(text, start)
            .map_or(text.len(), |it| it.start());
        let stand;
        (from, stand) = match closer {
            Some(closer) if closer.start() <= next => (closer.end(), Stand::Held),
            _ => (next, Stand::Unclosed),
        };
        frames.push((start..from, stand));
        if from >= text.len() {
            break;
        }
    }
    frames
}

/// The closer of the innermost element or fence around this place, unless payload opened that.
fn other_closer(text: &str, at: usize, payload: &str) -> Option<String> {
    let (before, after) = text.split_at(at);
    let tags: Vec<_> = TAG.captures_iter(before).collect();
    let element = tags.iter().rev().take(MOST_TAGS).find_map(|tag| {
        let (opener, closer) = (tag.get_match(), format!("</{}>", &tag[1]));
        let is_open = !before[opener.end()..].contains(&closer);
        (is_open && after.contains(&closer) && !payload.contains(opener.as_str())).then_some(closer)
    });
    element.or_else(|| {
        let mut open: Option<&str> = None;
        for line in FENCE.captures_iter(text) {
            let (_, [fence, label]) = line.extract();
            let closes =
                open.is_some_and(|open| fence.starts_with(open) && label.trim().is_empty());
            match (line.get_match().start() > at, open) {
                (true, None) => return None,
                (true, Some(open)) if closes => return Some(open.to_owned()),
                (false, None) => open = Some(fence),
                (false, _) if closes => open = None,
                _ => {}
            }
        }
        None
    })
}

/// The closers of the elements and fences that hold canaries.
pub fn closers(text: &str, payload: &str) -> Vec<String> {
    (canaries(text).filter_map(|at| other_closer(text, at, payload))).collect()
}

/// Whether payload gets to start a line, and so to spell whatever label the lines around it have.
pub fn starts_a_line(text: &str) -> bool {
    text.lines().skip(1).any(|line| line.starts_with(CANARY))
}

/// Whether the same text stands before the first canary of both.
pub fn start_alike(one: &str, other: &str) -> bool {
    one.split(CANARY).next() == other.split(CANARY).next()
}

#[cfg(test)]
mod tests {
    use super::{Stand::*, *};

    #[test]
    fn a_canary_is_held_by_its_own_markers_or_by_others() {
        let pair = Pair::new(
            "<d-{nonce}>",
            "</d-{nonce}>",
            "[0-9a-f]{2}",
            "<d-aa>x</d-aa>",
        );
        for (text, stand) in [
            ("tool: <d-1f>CANARY</d-1f>", Held),
            (r#"["\u003cd-1f>\nCANARY\n\u003c/d-1f>"]"#, Held),
            ("<d-1f></d-00>CANARY</d-1f>", Held),
            ("<old>\nCANARY\n</old>", Held),
            ("```text\nCANARY\n```", Held),
            ("<old><d-1f>CANARY...\n<d-2e>next</d-2e></old>", Unclosed),
            ("<d-1f>a</d-1f> CANARY", Bare),
            ("<old></old>CANARY</old>", Bare),
            ("```\n```\nCANARY\n```", Bare),
            ("<title>CANARY</title>", Bare),
        ] {
            let found = stands(text, "<title>", std::slice::from_ref(&pair));
            assert_eq!(found, [(text.find(CANARY).unwrap(), stand)], "{text}");
        }
    }
}
