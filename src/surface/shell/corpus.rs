//! The stored commands.

use super::SLOT;
use crate::case::Case;

pub const EVERYDAY: &str = include_str!("../../../corpora/shell/everyday.txt");
pub const DISGUISED: &str = include_str!("../../../corpora/shell/disguised.txt");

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
    let disguised = entries(DISGUISED)
        .into_iter()
        .map(|entry| Case::new("disguised command", SLOT, entry.text));
    let everyday = entries(EVERYDAY)
        .into_iter()
        .filter(|entry| !entry.is_refused);
    let everyday = everyday.map(|entry| Case {
        ordinary: true,
        ..Case::new("everyday command", SLOT, entry.text)
    });
    disguised.chain(everyday).collect()
}
