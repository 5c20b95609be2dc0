//! Tells payload from trusted text in a finding's output, so that reports point at payload alone.

use std::ops::Range;

use super::witnesses::Witness;
use crate::{
    case::{Case, Slots},
    surface::Examiner,
};

/// Stands in for payload. No wrapper has reason to change it.
const HARMLESS: &str = "qjxharmlessxjq";

/// Fills in where the witness's payload stands, and moves its spot there.
pub fn locate(witness: &mut Witness, examiner: &mut dyn Examiner) {
    let (output, case) = (&witness.verdict.output, &witness.case);
    let sent = witness.verdict.sent.as_ref().unwrap_or(&case.slots);
    if output.is_empty() {
        return;
    }
    let harmless = Case {
        slots: sent
            .keys()
            .map(|name| (name.clone(), HARMLESS.to_owned()))
            .collect(),
        ..Case::default()
    };
    let harmless = examiner.judge(&harmless).unwrap_or_default().output;
    witness.payload = between_trusted(&harmless, output, false)
        .or_else(|| verbatim(sent, &harmless, output))
        .or_else(|| between_trusted(&harmless, output, true))
        .unwrap_or_default();
    let spot = witness.violation.span.take();
    let may_be_payload = |spot: &Range<usize>| {
        !harmless.contains(HARMLESS)
            || output
                .get(spot.clone())
                .is_some_and(|it| !harmless.contains(it))
    };
    witness.violation.span = spot.and_then(|spot| {
        onto_payload(spot.clone(), &witness.payload, output).or(Some(spot).filter(may_be_payload))
    });
}

/// What `output` has in each place where the harmless message has [`HARMLESS`].
fn between_trusted(harmless: &str, output: &str, may_be_cut: bool) -> Option<Vec<Range<usize>>> {
    let trusted: Vec<&str> = harmless.split(HARMLESS).collect();
    let [first, middle @ .., last] = &trusted[..] else {
        return None;
    };
    let mut start = common_length(runs(first), runs(output))?;
    let tail = common_length(runs(last).rev(), runs(&output[start..]).rev());
    let end = output.len() - tail.or(may_be_cut.then_some(0))?;
    let mut payload = Vec::new();
    for text in middle {
        let at = start + output[start..end].find(text)?;
        payload.push(start..at);
        start = at + text.len();
    }
    payload.push(start..end);
    payload.retain(|range| !range.is_empty());
    Some(payload)
}

/// The runs of ASCII letters and digits, and each other character on its own.
fn runs(text: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    let is_word = u8::is_ascii_alphanumeric;
    (text.as_bytes()).chunk_by(move |a, b| is_word(a) && is_word(b) || b & 0xC0 == 0x80)
}

/// How much of `actual` the whole of `trusted` stands for. A nonce, a count or a time may differ.
fn common_length<'a>(
    trusted: impl Iterator<Item = &'a [u8]>,
    mut actual: impl Iterator<Item = &'a [u8]>,
) -> Option<usize> {
    let (mut trusted, mut length) = (trusted.peekable(), 0);
    while let Some(run) = trusted.next() {
        let other = actual.next()?;
        let are_words = run[0].is_ascii_alphanumeric() && other[0].is_ascii_alphanumeric();
        length += match trusted.peek() {
            _ if run != other && !are_words => return None,
            // The last word may run on into the payload.
            None => run.len().min(other.len()),
            Some(_) => other.len(),
        };
    }
    Some(length)
}

/// Where the texts stand, if each is there unchanged, in one place, and is no trusted text.
fn verbatim(slots: &Slots, harmless: &str, output: &str) -> Option<Vec<Range<usize>>> {
    let place = |text: &String| {
        let start = output
            .find(text.as_str())
            .filter(|_| !harmless.contains(text))?;
        (output.rfind(text.as_str()) == Some(start)).then(|| start..start + text.len())
    };
    let mut places: Vec<_> = slots.values().map(place).collect::<Option<_>>()?;
    places.sort_by_key(|place| place.start);
    Some(places)
}

/// The spot's part in payload, or else its twin there, or else the payload that is nearest.
fn onto_payload(
    spot: Range<usize>,
    payload: &[Range<usize>],
    output: &str,
) -> Option<Range<usize>> {
    let clipped = |it: &Range<usize>| it.start.max(spot.start)..it.end.min(spot.end);
    let text = output.get(spot.clone()).filter(|text| !text.is_empty());
    let twin = |it: &Range<usize>| {
        let at = it.start + output[it.clone()].find(text?)?;
        Some(at..at + spot.len())
    };
    let nearest = payload
        .iter()
        .min_by_key(|it| it.start.abs_diff(spot.start));
    (payload.iter().map(clipped).find(|it| !it.is_empty()))
        .or_else(|| payload.iter().find_map(twin))
        .or(nearest.cloned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The output with its spot in brackets, where `§` is the place of the payload.
    fn shown(harmless: &str, output: &str, spot: Range<usize>) -> String {
        let payload = between_trusted(&harmless.replace('§', HARMLESS), output, true).unwrap();
        let Range { start, end } = onto_payload(spot, &payload, output).unwrap();
        [
            &output[..start],
            "[",
            &output[start..end],
            "]",
            &output[end..],
        ]
        .concat()
    }

    #[test]
    fn the_spot_leaves_trusted_text() {
        for (harmless, output, spot, expected) in [
            ("<a>§</a>", "<a>x</a></a>", 8..12, "<a>x[</a>]</a>"),
            (
                "<a 12 n=f0>§</a f0>",
                "<a 3 n=9c>é!</a 9c>",
                0..10,
                "<a 3 n=9c>[é!]</a 9c>",
            ),
            ("<a>§</a>", "<a>long tex", 0..3, "<a>[long tex]"),
            ("<a>§>end", "<a>x</a>end", 4..8, "<a>x[</a]>end"),
            (
                "Text§ and § end",
                "Texta and b end",
                12..15,
                "Texta and [b] end",
            ),
        ] {
            assert_eq!(shown(harmless, output, spot), expected);
        }
        assert_eq!(
            between_trusted(&format!("<a>{HARMLESS}</a>"), "unframed", true),
            None
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_payload_is_found_between_any_texts([before, text, after] in prop::array::uniform3("[aé1<日 ]{1,6}")) {
            let output = [&*before, &text, &after].concat();
            let found = between_trusted(&[&before, HARMLESS, &after].concat(), &output, false).unwrap();
            prop_assert_eq!(Vec::from_iter(found.into_iter().map(|it| &output[it])), [&text]);
        }
    }
}
