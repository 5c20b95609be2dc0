//! A target that writes a heading or a key of its own for some texts, whose word the payload
//! happens to have too.

use super::{
    Control,
    comparison::Comparison,
    layers::{Attack, Layers},
    table::Row,
};
use crate::reader::text::CANARY;

/// Whether the target still writes the word, and breaks no rule of this row, once the payload spells
/// that word otherwise.
pub fn is_own(it: &Comparison<'_>, word: &str, row: &Row, control: Control<'_>) -> bool {
    let (&[(slot, text)], Some(last)) = (it.attack.texts, word.chars().next_back()) else {
        return false;
    };
    let other = [
        &word[..word.len() - last.len_utf8()],
        ["q", "j"][usize::from(last == 'q')],
    ];
    let respelt = text.replace(word, &other.concat());
    let attack = Attack {
        texts: &[(slot, &respelt)],
        ordinary: false,
    };
    let message = (!word.contains(CANARY)).then(|| control(attack));
    message.flatten().is_some_and(|message| {
        let layers = Layers::of(it.frame, attack, &message);
        let now = Comparison::of(it.frame, attack, &layers);
        let is_written = match (&it.frame.json, &layers.json) {
            (Some(usual), Some(tree)) => {
                let count = |keys: &[String]| keys.iter().filter(|it| it.ends_with(word)).count();
                count(&tree.keys()) > count(&usual.keys)
            }
            _ => now.text.matches(word).count() > it.frame.usual.text.matches(word).count(),
        };
        is_written && row.suspects(&now).is_empty()
    })
}
