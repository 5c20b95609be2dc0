//! Long, repetitive texts, on which a scan that starts over takes superlinear time.

use super::vocabulary::Vocabulary;

const BYTES: usize = 128 << 10;
const UNITS: &[&str] = &[
    " ", "\n", "a", "a ", "<", "<a ", "<!--", "[", "`", "```\n", "#", "# a\n", "> ", "-", "\\",
    "&", "\u{200B}",
];

/// Each has one run in its first half and one in its second, so cutting out its middle gives a
/// smaller text of the same shape.
pub fn texts(words: &Vocabulary) -> impl Iterator<Item = String> {
    let run = |unit: &str| unit.repeat(BYTES / 2 / unit.len().max(1));
    let mut texts: Vec<String> = UNITS
        .iter()
        .map(|unit| ["a", &run(unit), &run(unit), "!"].concat())
        .collect();
    for marker in words
        .openers
        .iter()
        .take(1)
        .chain(words.closers.iter().take(1))
    {
        let unclosed = &marker[..marker.floor_char_boundary(marker.len().saturating_sub(1))];
        let name = marker.trim_end_matches(|last: char| !last.is_alphanumeric());
        let punctuation = &marker[..marker.find(char::is_alphanumeric).unwrap_or(0)];
        texts.extend([marker, unclosed, name].map(|unit| run(unit).repeat(2)));
        texts.extend([punctuation, name].map(|start| [start, &run(" ").repeat(2), "!"].concat()));
        let (head, tail) = marker.split_at(marker.floor_char_boundary(marker.len() / 2));
        let depth = BYTES / marker.len().max(1);
        texts.push(head.repeat(depth) + &tail.repeat(depth));
    }
    texts.into_iter()
}
