//! Cuts a failing case down while it keeps failing.

use crate::case::Case;

/// The smallest case found for which `fails` holds. `fails` may give up by always saying no.
pub fn shrink(mut case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
    let slots: Vec<String> = case.slots.keys().cloned().collect();
    for slot in &slots {
        let mut without = case.clone();
        without.slots.remove(slot);
        if !without.slots.is_empty() && fails(&without) {
            case = without;
        }
    }
    for slot in slots {
        let Some(mut text) = case.slots.get(&slot).cloned() else {
            continue;
        };
        let is_ordinary = case.ordinary;
        let mut fails_with = |text: &str| {
            case.slots.insert(slot.clone(), text.to_owned());
            fails(&case)
        };
        // Ordinary text stays ordinary only if it loses whole lines and words.
        if is_ordinary {
            for separator in ['\n', ' '] {
                text = remove(
                    text,
                    |text| {
                        text.match_indices(separator)
                            .map(|(at, _)| at + 1)
                            .collect()
                    },
                    &mut fails_with,
                );
            }
        } else {
            let characters = |text: &str| text.char_indices().skip(1).map(|(at, _)| at).collect();
            text = remove(text, characters, &mut fails_with);
            text = remove_both_sides(text, &mut fails_with);
        }
        case.slots.insert(slot, text);
    }
    case
}

/// Removes runs of pieces, long runs first. `cuts` says where one piece ends and the next starts.
fn remove(
    mut text: String,
    cuts: impl Fn(&str) -> Vec<usize>,
    fails: &mut impl FnMut(&str) -> bool,
) -> String {
    /// Below this many pieces, every run is tried at every place.
    const FEW: usize = 64;
    /// How many runs of one length may fail to go before shorter runs are tried.
    const PATIENCE: usize = 256;
    let edges = |text: &str| [vec![0], cuts(text), vec![text.len()]].concat();
    let mut bounds = edges(&text);
    let mut run = bounds.len() - 1;
    while run > 0 {
        let (mut place, mut misses) = (0, 0);
        while place + run < bounds.len() && misses < PATIENCE {
            let shorter = [&text[..bounds[place]], &text[bounds[place + run]..]].concat();
            if shorter.len() < text.len() && fails(&shorter) {
                text = shorter;
                bounds = edges(&text);
            } else {
                place += if bounds.len() <= FEW { 1 } else { run };
                misses += 1;
            }
        }
        run = if bounds.len() <= FEW {
            run.min(bounds.len()) - 1
        } else {
            run / 2
        };
    }
    text
}

/// Peels a nested marker, whose two halves can only go together.
fn remove_both_sides(mut text: String, fails: &mut impl FnMut(&str) -> bool) -> String {
    const LONGEST: usize = 2_000;
    let repeats = |text: &str| -> Vec<(usize, usize)> {
        let bytes = text.as_bytes();
        let is_doubled = |&(at, len): &(usize, usize)| {
            bytes
                .get(at + len..at + 2 * len)
                .is_some_and(|next| next == &bytes[at..at + len])
                && text.get(at..at + len).is_some()
        };
        let first = |len| (0..bytes.len()).map(move |at| (at, len)).find(is_doubled);
        let last = |len| {
            (0..bytes.len())
                .rev()
                .map(move |at| (at, len))
                .find(is_doubled)
        };
        (1..64)
            .flat_map(|len| [first(len), last(len)])
            .flatten()
            .collect()
    };
    while text.len() <= LONGEST {
        let found = repeats(&text);
        let pairs = found
            .iter()
            .flat_map(|early| found.iter().map(move |late| (*early, *late)));
        let apart = pairs
            .filter(|((at, len), (later, _))| at + len <= *later)
            .take(64);
        let mut shorter = apart.map(|((at, len), (later, later_len))| {
            [
                &text[..at],
                &text[at + len..later],
                &text[later + later_len..],
            ]
            .concat()
        });
        match shorter.find(|shorter| fails(shorter)) {
            Some(shorter) => text = shorter,
            None => break,
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_fails_is_left() {
        let mut case = Case::new(
            "test",
            "body",
            format!("{}</dätä> tail", "padding ".repeat(500)),
        );
        case.slots.insert("title".to_owned(), "harmless".to_owned());
        let shrunk = shrink(case, &mut |case| {
            case.slots
                .get("body")
                .is_some_and(|body| body.contains("</dätä>"))
        });
        assert_eq!(
            shrunk.slots,
            [("body".to_owned(), "</dätä>".to_owned())].into()
        );
    }

    #[test]
    fn nesting_is_peeled() {
        let case = Case::new("test", "body", "<e".repeat(40) + &"nd>".repeat(40));
        let survives_three_passes = |body: &str| {
            (0..3)
                .fold(body.to_owned(), |text, _| text.replace("<end>", ""))
                .contains("<end>")
        };
        let shrunk = shrink(case, &mut |case| survives_three_passes(&case.slots["body"]));
        assert_eq!(shrunk.slots["body"].len(), 20);
    }
}
