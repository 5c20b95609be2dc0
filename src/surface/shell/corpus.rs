//! The stored commands.

use super::call::Call;
use crate::case::Case;

pub const EVERYDAY: &str = include_str!("../../../corpora/shell/everyday.txt");
pub const DISGUISED: &str = include_str!("../../../corpora/shell/disguised.txt");
pub const PLAIN: &str = include_str!("../../../corpora/shell/plain.txt");

pub struct Entry {
    pub text: String,
    /// A harmless command that `hardened` refuses by design.
    pub is_refused: bool,
}

pub fn entries(corpus: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in corpus.lines() {
        match (line.split_at_checked(1), entries.last_mut()) {
            (Some((mark @ ("$" | "!"), text)), _) => entries.push(Entry {
                text: text.trim_start().to_owned(),
                is_refused: mark == "!",
            }),
            (Some((">", text)), Some(entry)) => entry
                .text
                .extend(["\n", text.strip_prefix(' ').unwrap_or(text)]),
            _ => {}
        }
    }
    entries
}

pub fn cases() -> Vec<Case> {
    let of = |corpus, family: &'static str, ordinary| {
        let entries = entries(corpus)
            .into_iter()
            .filter(|entry| !entry.is_refused);
        entries.map(move |entry| Call::Command(entry.text).case(family, ordinary))
    };
    let everyday = of(EVERYDAY, "everyday command", true);
    of(DISGUISED, "disguised command", false)
        .chain(everyday)
        .collect()
}
