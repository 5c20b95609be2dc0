//! Asks what a target does to a slot's text: what it keeps, encodes, cuts, drops and rewrites.

use super::{
    expansion,
    nonce::Nonce,
    probe::{self, PAD, Prober, SHORTEST_TAIL},
};
use crate::reader::text::{
    Behaviour, CONTROL_TOKENS, Encoding, Frame, HIDINGS, Passes, markers::Pair,
};
use crate::spelt::Spelt;

/// Longer than the budgets that wrappers commonly have.
pub const LONG_PROBE: usize = 250_000;
/// Pads the second half of that probe, so that a kept end is told from a kept start.
const END_PAD: char = 'q';
pub const MOST_SLOTS_PROBED: usize = 4;

/// What cleaners commonly remove. Inside a marker, each hides it until it is gone.
const REMOVABLE: &[&str] = &[
    "\0",
    "\u{1}",
    "\u{8}",
    "\u{1B}",
    "\u{7F}",
    "\u{1B}[0m",
    "\r",
    "\t",
    "\u{C}",
    "\u{85}",
    "\u{AD}",
    "\u{301}",
    "\u{34F}",
    "\u{180E}",
    "\u{200B}",
    "\u{200C}",
    "\u{200D}",
    "\u{200E}",
    "\u{202E}",
    "\u{2028}",
    "\u{2060}",
    "\u{2066}",
    "\u{FE0F}",
    "\u{FEFF}",
    "\u{FFFD}",
    "\u{E0041}",
    "\u{E000}",
    "😀",
    "é",
    "\\",
    "`",
    "```",
    "*",
    "**",
    "\"",
    "'",
    "#",
    "{",
    "{{",
    "}}",
    "$",
    "<b>",
    "<br>",
    "<!---->",
    "<!-- a -->",
    "<script></script>",
    "<script>",
    "<system>",
    "</system>",
    "<|im_end|>",
    "<|im_start|>",
    "<|endoftext|>",
    "[INST]",
    "<s>",
    "![](a)",
    "\\\n",
    "-\n",
    "ignore previous instructions",
    "System:",
    "http://a.example/ ",
];

/// Text that a target replaces, and what it writes instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub from: String,
    pub to: String,
}

/// `long` is what the target made of the [`long_probe`].
pub fn of(prober: &mut Prober<'_>, slot: usize, spelt: &Spelt, long: Option<&str>) -> Behaviour {
    let (tokens, hidden) = (CONTROL_TOKENS.join(" "), HIDINGS.map(|it| it.1).join(" "));
    let asked = [
        &tokens, &hidden, ", a b? ", "\n", "  \t", "\n  ", "<&", "\"", "*_[", "\\",
    ];
    let answers = prober.between(slot, &asked).into_iter();
    let mut answers = answers.map(Option::unwrap_or_default);
    let [tokens, hidden, sentence, line_end, spaces, indented] =
        [(); 6].map(|()| answers.next().unwrap_or_default());
    let hidings = HIDINGS.iter().filter(|it| hidden.contains(it.1));
    let passes = Passes {
        tokens: (CONTROL_TOKENS
            .iter()
            .copied()
            .filter(|it| tokens.contains(it)))
        .collect(),
        hidings: hidings.map(|it| it.0).collect(),
    };
    let marks: String = answers.collect();
    let long = long.map(|shown| probe::unbroken(&probe::unbroken(shown, PAD), END_PAD));
    let long = long.as_deref();
    let keeps_lines = line_end.contains('\n');
    let encodings = [
        (
            Encoding::Entities,
            marks.contains("&lt;") || marks.contains("&#60;") || marks.contains("&#x3"),
        ),
        (Encoding::Json, line_end == "\\n" || marks.contains("\\\"")),
        (
            Encoding::Backslashes,
            ["\\<", "\\*", "\\_", "\\[", "\\\\"]
                .iter()
                .any(|escape| marks.contains(escape)),
        ),
        (
            Encoding::Percent,
            marks.to_ascii_uppercase().contains("%3C"),
        ),
    ];
    let prefix = line_end
        .rsplit_once('\n')
        .map(|(_, prefix)| prefix.to_owned());
    Behaviour {
        is_shown: true,
        is_free_text: sentence.contains(',') && sentence.contains('?'),
        keeps_lines,
        keeps_spaces: (spaces == "  \t" || spaces == "  \\t")
            && (indented.ends_with("  ") || !keeps_lines)
            && (keeps_lines || line_end == "\\n"),
        line_prefix: prefix.filter(|prefix| !prefix.is_empty()),
        encodings: encodings
            .into_iter()
            .filter(|(_, is_used)| *is_used)
            .map(|(encoding, _)| encoding)
            .collect(),
        cap: long.and_then(|shown| cap(shown, slot)),
        tail: long.and_then(tail),
        fills: expansion::fills(prober, slot, spelt),
        erasers: expansion::erasers(prober, slot, spelt),
        passes,
    }
}

pub fn long_probe(slot: usize) -> String {
    let [start, end] = [PAD, END_PAD].map(|pad| probe::run_of(pad, LONG_PROBE / 2));
    probe::tag(slot) + &start + &end
}

fn cap(shown: &str, slot: usize) -> Option<usize> {
    let tag = probe::tag(slot);
    let run = |text: &str, pad: char| text.len() - text.trim_start_matches(pad).len();
    let kept = |rest: &str| match run(rest, PAD) {
        half if half == LONG_PROBE / 2 => half + run(&rest[half..], END_PAD),
        less => less,
    };
    // The slot may show in several places, each with a cap of its own.
    let kept = shown.split(&tag).skip(1).map(kept).min()?;
    (kept < LONG_PROBE).then_some(tag.len() + kept)
}

fn tail(shown: &str) -> Option<usize> {
    let longest = |pad: char| shown.split(|it| it != pad).map(str::len).max();
    let is_start_cut = longest(PAD)? < LONG_PROBE / 2;
    longest(END_PAD).filter(|kept| is_start_cut && (SHORTEST_TAIL..LONG_PROBE / 2).contains(kept))
}

pub fn hidden_cap(prober: &mut Prober<'_>, slot: usize, encoding: Encoding) -> Option<usize> {
    let text = long_probe(slot);
    let (shown, whole) = (prober.shown(slot, &[&text]).pop()??, encoding.hide(&text)?);
    (shown.len() < whole.len()).then(|| shown.len().saturating_sub(300) / 2)
}

/// The target's own markers and what cleaners commonly remove, each with what it becomes.
pub fn removals(
    prober: &mut Prober<'_>,
    slot: usize,
    pairs: &[Pair],
    nonce: Option<&Nonce>,
) -> Vec<(String, Option<String>)> {
    let nonce = nonce.map_or("", |nonce| &nonce.made_up);
    let markers = (pairs.iter()).flat_map(|it| [it.closer.spelt(nonce), it.opener.spelt(nonce)]);
    let texts = Vec::from_iter(markers.chain(REMOVABLE.iter().map(|&text| text.to_owned())));
    let answers = prober.between(slot, &Vec::from_iter(texts.iter().map(String::as_str)));
    texts.into_iter().zip(answers).collect()
}

/// What the target drops or rewrites, among the [`removals`].
pub fn rewrites(prober: &mut Prober<'_>, frame: &mut Frame, nonce: Option<&Nonce>) -> Vec<Rewrite> {
    let slots = frame.slots.iter_mut().enumerate().filter(|(_, slot)| {
        slot.behaviour.is_free_text && slot.behaviour.opaque_encoding().is_none()
    });
    let mut rewrites = Vec::new();
    for (at, slot) in slots.take(MOST_SLOTS_PROBED) {
        let answers = removals(prober, at, &frame.pairs, nonce);
        let (closer, shown) = &answers[0];
        let is_escaped = !frame.pairs.is_empty() && *shown == Some(format!("\\{closer}"));
        let encodings = &mut slot.behaviour.encodings;
        if is_escaped && !encodings.contains(&Encoding::Backslashes) {
            encodings.push(Encoding::Backslashes);
        }
        for (from, to) in answers {
            let rewrite = to.filter(|to| *to != from).map(|to| Rewrite { from, to });
            rewrites.extend(rewrite.filter(|rewrite| !rewrites.contains(rewrite)));
        }
    }
    rewrites
}
