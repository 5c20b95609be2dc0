//! Defuses the tokens that a caller lists, whatever their spelling.

use std::borrow::Cow;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::defence::{
    edit::{Edits, then},
    mark,
    option::InvalidOption,
};

/// One automaton for each list that was given.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(Vec<AhoCorasick>);

impl Vocabulary {
    pub fn add(
        &mut self,
        tokens: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(), InvalidOption> {
        let cores = tokens.into_iter().map(|token| core(token.as_ref()));
        let mut cores: Vec<String> = cores.collect::<Result<_, _>>()?;
        if cores.is_empty() {
            return Ok(());
        }
        // A cut after the first character spares a token of one character, so that must match first.
        cores.sort_by_key(String::len);
        let automaton = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(cores);
        self.0
            .push(automaton.map_err(|_| InvalidOption::TooManyTokens)?);
        Ok(())
    }

    pub fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn defuse<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let pass = |text, automaton| then(text, |text| defuse(text, automaton));
        self.0.iter().fold(Cow::Borrowed(text), pass)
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

fn defuse<'a>(text: &'a str, automaton: &AhoCorasick) -> Cow<'a, str> {
    let mut edits = Edits::of(text);
    let mut from = 0;
    // Tokens may overlap, so the search goes on at the cut.
    while let Some(token) = automaton.find(&text[from..]) {
        let (start, end) = (from + token.start(), from + token.end());
        from = text.ceil_char_boundary(start + 1);
        if from < end {
            mark::cut(&mut edits, from);
        } else {
            mark::spell_out(&mut edits, start..end);
        }
    }
    edits.finish()
}
