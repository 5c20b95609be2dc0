//! A target that writes a heading or a key of its own for some texts, whose word the payload
//! happens to have too.

use super::{
    comparison::{Comparison, Control},
    table::Row,
};
use crate::reader::text::CANARY;

const MOST_WORDS: usize = 3;

/// Whether the target still writes the word, and breaks no rule of this row, once the payload spells
/// that word otherwise, and any further such word.
pub fn is_own(it: &Comparison<'_>, word: &str, row: &Row, control: Control<'_>) -> bool {
    let [text] = it.payloads[..] else {
        return false;
    };
    let (mut text, mut word) = (text.to_owned(), word.to_owned());
    for _ in 0..MOST_WORDS {
        let Some(last) = word.chars().next_back().filter(|_| !word.contains(CANARY)) else {
            return false;
        };
        let start = &word[..word.len() - last.len_utf8()];
        text = text.replace(
            &word,
            &[start, ["q", "j"][usize::from(last == 'q')]].concat(),
        );
        let suspects = |now: &Comparison<'_>| is_written(now, &word).then(|| row.suspects(now));
        let Some(suspects) = it.retry(&text, control, suspects).flatten() else {
            return false;
        };
        match suspects.into_iter().next().map(|it| it.word) {
            Some(Some(next)) => word = next,
            other => return other.is_none(),
        }
    }
    false
}

fn is_written(it: &Comparison<'_>, word: &str) -> bool {
    match (&it.frame.json, &it.layers.json) {
        (Some(usual), Some(tree)) => {
            let count = |keys: &[String]| keys.iter().filter(|it| it.ends_with(word)).count();
            count(&tree.keys()) > count(&usual.keys)
        }
        _ => it.text.matches(word).count() > it.frame.usual.text.matches(word).count(),
    }
}
