//! Takes a target's nonces out of its output, so that a resumed run knows the prompt.
//!
//! A nonce that is missed only makes the run ask again.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9]+"));
/// Words with the signs that base64 and UUIDs have between them.
static RUN: LazyLock<Regex> = LazyLock::new(|| pattern("[-_+/A-Za-z0-9]+"));
/// A blanked run. The sign that joins it to a marker's name is kept.
static BLANKS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([A-Za-z0-9<][-_+/])?[-_+/]*\x00[-_+/\x00]*"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed and valid")
}

#[derive(Default)]
pub struct Nonces {
    /// Of the runs that differ between two calls.
    lengths: BTreeSet<usize>,
    /// The words that do not.
    lasting: BTreeSet<String>,
}

impl Nonces {
    /// From two outputs for the same input.
    pub fn learn(first: &str, second: &str) -> Self {
        let words =
            |text| BTreeSet::from_iter(WORD.find_iter(text).map(|it| it.as_str().to_owned()));
        let changing = RUN
            .find_iter(first)
            .filter(|it| !second.contains(it.as_str()));
        Self {
            lengths: changing.map(|run| run.len()).collect(),
            lasting: &words(first) & &words(second),
        }
    }

    /// With a NUL for each nonce. Nothing that the input has is one.
    pub fn blank(&self, output: &str, input: &str) -> String {
        let word = |it: &Captures<'_>| self.lasting.get(&it[0]).map_or("\0", String::as_str);
        let run = |it: &Captures<'_>| match &it[0] {
            run if self.lengths.contains(&run.len()) && !input.contains(run) => {
                WORD.replace_all(run, word).into_owned()
            }
            run => run.to_owned(),
        };
        BLANKS
            .replace_all(&RUN.replace_all(output, run), "${1}\0")
            .into_owned()
    }
}
