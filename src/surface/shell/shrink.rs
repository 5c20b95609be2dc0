//! Shorter versions of a call.

use std::ops::Range;

use super::call::Call;
use crate::reader::shell::{self as model, Halt};

/// The most places at which cuts of one size are tried.
const MAX_CUTS: usize = 128;

pub fn simpler(slot: &str) -> Vec<String> {
    let call = &Call::from_slot(slot);
    let mut calls: Vec<_> = match call {
        Call::Command(text) => shorter(text).map(Call::Command).collect(),
        Call::WithoutRules(text) => shorter(text).map(Call::WithoutRules).collect(),
        Call::Send(pieces) => {
            let mut calls = vec![Call::Command(call.script())];
            for (index, piece) in pieces.iter().enumerate().take(MAX_CUTS) {
                let replace = |count, text| {
                    Call::Send([&pieces[..index], &[text], &pieces[index + count..]].concat())
                };
                calls.extend(
                    pieces
                        .get(index + 1)
                        .map(|next| replace(2, format!("{piece}{next}"))),
                );
                calls.extend(shorter(piece).map(|text| replace(1, text)));
            }
            calls
        }
    };
    // A guard may refuse a broken command, so one must not stand in for a harmless command.
    calls.retain(|call| model::trace(&call.script()).halt != Some(Halt::Beyond));
    calls.iter().map(Call::to_slot).collect()
}

fn shorter(text: &str) -> impl Iterator<Item = String> {
    // The scripts that nested shells and `eval` were given, and the commands without any disguise.
    let runs = model::trace(text).runs.into_iter().take(MAX_CUTS);
    let inner = runs.flat_map(|run| {
        [
            run.words.join(" "),
            run.words.last().cloned().unwrap_or_default(),
        ]
    });
    let sizes = std::iter::successors(Some(text.len() / 2), |&size| {
        (size > 1).then(|| if size > 8 { size * 2 / 3 } else { size - 1 })
    });
    let cuts = sizes.flat_map(move |size| {
        let starts = (0..=text.len() - size).step_by(text.len() / MAX_CUTS + 1);
        starts.filter_map(move |start| without(text, start..start + size))
    });
    let unwrapped = ["''", "\"\"", "()", "{}", "``"]
        .into_iter()
        .flat_map(move |pair| {
            let (open, close) = pair.split_at(1);
            text.match_indices(open)
                .take(MAX_CUTS)
                .filter_map(move |(start, _)| {
                    let (inside, after) = text[start + 1..].split_once(close)?;
                    Some([&text[..start], inside, after].concat())
                })
        });
    let spaced = ["${IFS}", "$IFS", " \\\n"].map(|gap| text.replace(gap, " "));
    inner
        .chain(spaced)
        .chain(cuts)
        .chain(unwrapped)
        .filter(move |shorter| shorter.len() < text.len())
}

fn without(text: &str, cut: Range<usize>) -> Option<String> {
    Some([text.get(..cut.start)?, text.get(cut.end..)?].concat())
}
