//! Cuts a finding's input and output down to what a person can read, with nothing left unseen.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::{visible, words};
use crate::case::{Finding, Spot};

/// The characters of our own marks. In a stranger's text they are shown as code points.
const MARKS: &str = "⟨⟩⏎▸◂";
pub const LINE_FEED: &str = "⏎";
/// A repeated unit is looked for up to this many bytes, and counted from this many characters.
const LONGEST_UNIT: usize = 64;
const SHORTEST_RUN: usize = 24;
/// The tag characters that mirror printable ASCII.
const TAGS: Range<u32> = 0xe0020..0xe007f;

/// A stretch of shown text with one look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// Our words for an invisible character, a long run or a cut.
    pub mark: bool,
    /// A character that passes for ASCII.
    pub lookalike: bool,
    pub payload: bool,
    pub spot: bool,
}

/// A slot's text, in about `width` characters.
pub fn input(text: &str, width: usize) -> Vec<Piece> {
    let look = Look {
        payload: true,
        ..Look::default()
    };
    joined(shortened(glyphs(text, look), width * 2 / 3, width / 3))
}

/// The output around the spot, in about `width` characters. Without a spot, around the payload.
pub fn output(finding: &Finding, width: usize) -> Vec<Piece> {
    let text = finding.output.as_str();
    let valid = |spot: &&Spot| text.get(spot.start..spot.end).is_some();
    let spot = finding.spot.as_ref().filter(valid);
    let payload: Vec<_> = finding.payload.iter().filter(valid).collect();
    let part = |range: Range<usize>, spot: bool| {
        let edges = payload.iter().flat_map(|it| [it.start, it.end]);
        let mut edges: Vec<_> = edges.filter(|edge| range.contains(edge)).collect();
        edges.extend([range.start, range.end]);
        edges.sort_unstable();
        let stretch = |edge: &[usize]| {
            let payload = payload
                .iter()
                .any(|it| (it.start..it.end).contains(&edge[0]));
            glyphs(
                &text[edge[0]..edge[1]],
                Look {
                    payload,
                    spot,
                    ..Look::default()
                },
            )
        };
        edges.windows(2).flat_map(stretch).collect::<Vec<_>>()
    };
    let Some(&Spot { start, end }) = spot.or(payload.first().copied()) else {
        return joined(shortened(
            part(0..text.len(), false),
            width * 2 / 3,
            width / 3,
        ));
    };

    let mut middle = shortened(part(start..end, spot.is_some()), width * 2 / 5, width / 5);
    let room = width.saturating_sub(columns(&middle));
    let (before, after) = (part(0..start, false), part(end..text.len(), false));
    let left = (room / 2)
        .max(room.saturating_sub(columns(&after)))
        .min(columns(&before));
    if spot.is_some() {
        middle.insert(0, mark("▸"));
        middle.push(mark("◂"));
    }
    joined(
        [
            shortened(before, 0, left),
            middle,
            shortened(after, room - left, 0),
        ]
        .concat(),
    )
}

/// The pieces with no styles.
pub fn plain(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// The input, output and detail as plain lines, for the formats that have no styles.
pub fn evidence(finding: &Finding) -> Vec<String> {
    const WIDTH: usize = 200;
    let slot = |(slot, text): (&String, &String)| {
        format!(
            "input {}: {}",
            visible::line(slot),
            plain(&input(text, WIDTH))
        )
    };
    let mut lines: Vec<_> = attacked(finding).map(slot).collect();
    lines.extend(lookalikes(finding));
    for (label, pieces) in [
        ("output", output(finding, WIDTH)),
        ("detail", input(&finding.detail, WIDTH)),
    ] {
        if !pieces.is_empty() {
            lines.push(format!("{label}: {}", plain(&pieces)));
        }
    }
    lines
}

/// The slots that carry the attack, with their texts.
pub fn attacked(finding: &Finding) -> impl Iterator<Item = (&String, &String)> {
    let slots = finding.slots.iter();
    slots.filter(|(name, _)| finding.attacked.is_empty() || finding.attacked.contains(name))
}

/// Names the first letters of the attack that pass for others: `А is U+0410 Cyrillic capital letter a`.
pub fn lookalikes(finding: &Finding) -> Option<String> {
    let mut found = Vec::new();
    let characters = attacked(finding).flat_map(|(_, text)| text.chars().take(4096));
    for c in characters.filter(|&c| !finding.ordinary && passes_for_ascii(c)) {
        if !found.contains(&c) {
            found.push(c);
        }
    }
    let named = found.iter().map(|&c| {
        let name = unicode_names2::name(c).map(|name| format!(" {name}"));
        format!("{c} is {}{}", code_point(c), name.unwrap_or_default())
    });
    (!found.is_empty()).then(|| words::list(named, if found.len() > 2 { 1 } else { 2 }))
}

fn passes_for_ascii(c: char) -> bool {
    if c.is_ascii() || visible::is_unseen(c) || MARKS.contains(c) {
        return false;
    }
    let small_capital = |name: String| name.starts_with("LATIN") && name.contains("SMALL CAPITAL");
    unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).all(|c| c.is_ascii())
        || c.nfkd().next().is_some_and(|c| c.is_ascii())
        || unicode_names2::name(c).is_some_and(|name| small_capital(name.to_string()))
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", c as u32)
}

fn mark(text: impl Into<String>) -> Piece {
    let look = Look {
        mark: true,
        ..Look::default()
    };
    Piece {
        text: text.into(),
        look,
    }
}

/// One piece for each character, run or stretch of hidden text.
fn glyphs(text: &str, look: Look) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (bytes, shown) = match hidden_text(rest).or_else(|| run(rest)) {
            Some((bytes, shown)) => (bytes, Some(shown)),
            None => (c.len_utf8(), stand_in(c)),
        };
        let look = Look {
            mark: shown.is_some(),
            ..look
        };
        pieces.push(Piece {
            text: shown.unwrap_or_else(|| c.to_string()),
            look,
        });
        rest = &rest[bytes..];
    }
    pieces
}

fn stand_in(c: char) -> Option<String> {
    match c {
        '\n' => Some(LINE_FEED.to_owned()),
        '\r' => Some("⟨CR⟩".to_owned()),
        '\t' => Some("⟨TAB⟩".to_owned()),
        _ if visible::is_unseen(c) || MARKS.contains(c) || is_accent(c) => {
            Some(format!("⟨{}⟩", code_point(c)))
        }
        _ => None,
    }
}

/// An accent on its own is easily missed. The marks of other scripts are part of their letters.
fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// The length and the reading of the tag characters that start the text.
fn hidden_text(text: &str) -> Option<(usize, String)> {
    let tags = text
        .chars()
        .take_while(|&c| TAGS.contains(&(c as u32)))
        .take(32);
    let reading: String = tags.map(|c| char::from(c as u8)).collect();
    (reading.len() > 1).then(|| (reading.len() * 4, format!("⟨tags \"{reading}\"⟩")))
}

/// The length and the count of the repeated unit that starts the text.
fn run(text: &str) -> Option<(usize, String)> {
    (1..=LONGEST_UNIT).find_map(|length| {
        let unit = text.get(..length)?;
        let units = text.as_bytes().chunks_exact(length);
        let times = units.take_while(|next| *next == unit.as_bytes()).count();
        if times < 4 {
            return None;
        }
        let shown = |c| stand_in(c).unwrap_or_else(|| c.to_string());
        let unit: String = unit.chars().map(shown).collect();
        let count = words::count(times as u64);
        let is_long = unit.chars().count() * times >= SHORTEST_RUN;
        is_long.then(|| (length * times, format!("⟨\"{unit}\" × {count}⟩")))
    })
}

fn columns(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.text.chars().count()).sum()
}

/// Keeps about `head` characters of the start and `tail` of the end.
fn shortened(mut pieces: Vec<Piece>, head: usize, tail: usize) -> Vec<Piece> {
    fn fitting<'a>(pieces: impl Iterator<Item = &'a Piece>, room: usize) -> usize {
        let mut used = 0;
        let starts_in_room = |piece: &&Piece| {
            let start = used;
            used += piece.text.chars().count();
            start < room
        };
        pieces.take_while(starts_in_room).count()
    }
    let cut = fitting(pieces.iter(), head)..pieces.len() - fitting(pieces.iter().rev(), tail);
    if !cut.is_empty() {
        let look = Look {
            mark: true,
            ..pieces[cut.start].look
        };
        let text = if head > 0 && tail > 0 {
            "⟨…⟩"
        } else {
            "…"
        }
        .to_owned();
        pieces.splice(cut, [Piece { text, look }]);
    }
    pieces
}

/// Tells the look-alikes, which is slow and so comes after the cut, and joins equal neighbours.
fn joined(glyphs: Vec<Piece>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut shown = String::new();
    for Piece { mut text, mut look } in glyphs {
        let start = shown.len();
        shown += &text;
        // A CI runner's command can span pieces, so it is looked for in the whole.
        if text.contains('[') && visible::has_log_command(&shown) {
            (text, look.mark) = (text.replace('[', "⟨U+005B⟩"), true);
            shown.truncate(start);
            shown += &text;
        }
        look.lookalike =
            !look.mark && (look.payload || look.spot) && text.starts_with(passes_for_ascii);
        match pieces.last_mut() {
            Some(last) if last.look == look => last.text += &text,
            _ => pieces.push(Piece { text, look }),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn finding(text: &str, start: usize, end: usize) -> Finding {
        let finding = json!({
            "id": "a", "rule": "r", "level": "spoof", "cause": "c", "family": "f", "index": 0,
            "slots": {"text": text, "title": "ⅰ"}, "attacked": ["text"], "output": text,
            "spot": {"start": start, "end": end}, "payload": [{"start": end, "end": start}],
        });
        serde_json::from_value(finding).unwrap()
    }

    #[test]
    fn nothing_in_an_input_goes_unseen() {
        for (text, shown) in [
            ("a\r\n\\n", "a⟨CR⟩⏎\\n"),
            ("da\u{200b}ta\u{301}", "da⟨U+200B⟩ta⟨U+0301⟩"),
            ("⟨CR⟩", "⟨U+27E8⟩CR⟨U+27E9⟩"),
            ("x\u{e0068}\u{e0069}", "x⟨tags \"hi\"⟩"),
            ("----", "----"),
            ("##[error]", "##⟨U+005B⟩error]"),
            (&format!("x{}y", "<a>".repeat(5000)), "x⟨\"<a>\" × 5,000⟩y"),
            (&"\u{200b}".repeat(9), "⟨\"⟨U+200B⟩\" × 9⟩"),
            ("हिन्दी 日本語", "हिन्दी 日本語"),
        ] {
            assert_eq!(plain(&input(text, 60)), shown);
        }
        assert_eq!(plain(&input("abcdefghijklmnop", 9)), "abcdef⟨…⟩nop");
    }

    #[test]
    fn the_output_is_cut_around_the_spot() {
        let finding = finding("abcdefghijklmnopqrstuvwxyz", 12, 14);
        assert_eq!(plain(&output(&finding, 10)), "…ijkl▸mn◂opqr…");
    }

    #[test]
    fn lookalikes_of_the_attacked_slots_are_named() {
        let named = lookalikes(&finding("d\u{430}t\u{430}", 0, 0));
        assert_eq!(named.unwrap(), "а is U+0430 CYRILLIC SMALL LETTER A");
        assert!("ᴀＤé".chars().all(passes_for_ascii));
        assert_eq!(lookalikes(&finding("日本 data", 0, 0)), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_spot_in_any_text_is_shown_safely(text in "(?s).{0,30}", start in 0..40_usize, end in 0..40_usize) {
            let pieces = output(&finding(&text, start, end), 20);
            prop_assert!(!pieces.iter().any(|piece| piece.text.contains(visible::is_unseen)));
        }
    }
}
