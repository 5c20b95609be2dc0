//! Defuses the tokens that a caller lists, whatever their spelling.

use std::{borrow::Cow, collections::BTreeMap, ops::Range, sync::Arc};

use memchr::memchr_iter;

use crate::defence::{edit::Edits, mark, option::InvalidOption};

/// The tokens by their first byte, of which real vocabularies have few. Each list is sorted, and
/// none of its tokens starts with another, so one binary search settles a place.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(Arc<BTreeMap<u8, Vec<String>>>);

impl Vocabulary {
    pub fn add(
        &mut self,
        tokens: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(), InvalidOption> {
        let cores = tokens.into_iter().map(|token| core(token.as_ref()));
        self.extend(cores.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    pub fn join(&mut self, other: &Self) {
        self.extend(other.0.values().flatten().cloned());
    }

    fn extend(&mut self, cores: impl IntoIterator<Item = String>) {
        let lists = Arc::make_mut(&mut self.0);
        for core in cores {
            if let Some(first) = core.bytes().next() {
                lists.entry(first).or_default().push(core);
            }
        }
        for list in lists.values_mut() {
            list.sort_unstable();
            // Whatever defuses the shorter token defuses the longer one too.
            list.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
        }
    }

    pub fn defuse<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut edits = Edits::of(text);
        for token in self.find_all(text) {
            let second = text.ceil_char_boundary(token.start + 1);
            if second < token.end {
                mark::cut(&mut edits, second);
            } else {
                mark::spell_out(&mut edits, token);
            }
        }
        edits.finish()
    }

    /// Every token in the text, in order. They may overlap.
    fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (&first, list) in self.0.iter() {
            found.extend(memchr_iter(first, text.as_bytes()).filter_map(|start| {
                let rest = text.get(start..)?;
                let token = list[..list.partition_point(|it| it.as_str() <= rest)].last()?;
                rest.starts_with(token.as_str())
                    .then(|| start..start + token.len())
            }));
        }
        found.sort_by_key(|token| token.start);
        found
    }
}

/// The token without the edges that a frame or a mark could supply. A text that lacks the core
/// lacks the token.
fn core(token: &str) -> Result<String, InvalidOption> {
    let core = token
        .trim_start_matches(|c: char| c == ')' || c.is_whitespace())
        .trim_end_matches(|c: char| c == '(' || c.is_whitespace());
    if mark::could_spell(core) {
        return Err(InvalidOption::Token(token.to_owned()));
    }
    Ok(core.to_owned())
}
