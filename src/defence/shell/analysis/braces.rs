//! Expands `{a,b}` and `{1..9}`.

use super::Judged;
use crate::defence::shell::{
    Reason,
    limits::ITEM_STEPS,
    policy::Budget,
    syntax::{Expansion, Part},
    value::{self, GLOB},
};

const UNCLEAR: Reason = Reason::Unanalysable("braces may join into shell syntax");

/// One unquoted character, or a part of a word that braces do not look into.
#[derive(Clone, Copy, PartialEq)]
pub enum Atom<'a> {
    Char(char),
    Part(&'a Part),
}

pub fn atoms(word: &[Part]) -> Vec<Atom<'_>> {
    let mut atoms = Vec::new();
    for part in word {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
            _ => atoms.push(Atom::Part(part)),
        }
    }
    atoms
}

/// The words that one word makes. A range becomes one word with a gap.
pub fn expand<'a>(word: Vec<Atom<'a>>, budget: &mut Budget) -> Judged<Vec<Vec<Atom<'a>>>> {
    let mut done = Vec::new();
    let mut unread = vec![word];
    while let Some(word) = unread.pop() {
        let Some(cuts) = first_group(&word)? else {
            done.push(word);
            continue;
        };
        let (before, after) = (&word[..cuts[0]], &word[cuts[cuts.len() - 1] + 1..]);
        for pair in cuts.windows(2).rev() {
            budget.spend(word.len() * size_of::<Atom<'_>>() + ITEM_STEPS)?;
            let choice = if cuts.len() == 2 {
                &[Atom::Char(GLOB)]
            } else {
                &word[pair[0] + 1..pair[1]]
            };
            let joined = [before, choice, after].concat();
            if joined.windows(2).any(makes_expansion) {
                return Err(UNCLEAR);
            }
            unread.push(joined);
        }
    }
    Ok(done)
}

/// Braces are expanded first, so `{$,}a` and `$a{b,c}` name variables that the text does not.
fn makes_expansion(pair: &[Atom<'_>]) -> bool {
    match pair {
        [
            Atom::Part(Part::Expansion {
                source: Expansion::Variable(_),
                quoted: false,
            }),
            Atom::Char(c),
        ] => value::is_name_char(*c) || *c == GLOB,
        _ => pair[0] == Atom::Char('$'),
    }
}

/// The places of the braces and commas of the group that opens first.
fn first_group(word: &[Atom<'_>]) -> Judged<Option<Vec<usize>>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    let mut has_plain_group = false;
    for (index, atom) in word.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Char('{'), _) => open.push(vec![index]),
            (Atom::Char(','), Some(cuts)) => cuts.push(index),
            (Atom::Char('}'), Some(cuts)) => {
                let mut cuts = std::mem::take(cuts);
                open.pop();
                if cuts.len() == 1 && !is_range(&word[cuts[0] + 1..index])? {
                    has_plain_group = true;
                } else if first.as_ref().is_none_or(|first| cuts[0] < first[0]) {
                    cuts.push(index);
                    first = Some(cuts);
                }
            }
            // Bash reads `{a},b}` as one group.
            (Atom::Char('}'), None) if has_plain_group => return Err(UNCLEAR),
            _ => {}
        }
    }
    Ok(first)
}

fn is_range(body: &[Atom<'_>]) -> Judged<bool> {
    let plain = |atom: &Atom<'_>| match atom {
        Atom::Char(c) if c.is_ascii_alphanumeric() || "+-.".contains(*c) => Some(*c),
        _ => None,
    };
    let Some(text) = body
        .iter()
        .map(plain)
        .collect::<Option<String>>()
        .filter(|text| text.contains(".."))
    else {
        return Ok(false);
    };
    // Between `Z` and `a` lie a backslash and a backtick.
    if text.contains(char::is_uppercase) && text.contains(char::is_lowercase) {
        return Err(UNCLEAR);
    }
    let is_end = |end: &str| end.parse::<i64>().is_ok() || (end.len() == 1 && end != ".");
    Ok(text.split("..").all(is_end))
}
