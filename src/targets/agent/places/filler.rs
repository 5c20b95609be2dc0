//! Harmless text that fills a history or lengthens a case, and that is found again however it is cut.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

use super::pieces::{are_alike, common_start, pieces};
use crate::reader::text::pattern;

const WORDS_A_LINE: usize = 20;
/// The end of a nonce, which is the same in an opener and its closer.
const NONCE_END: usize = 6;
const MOST_CLOSING_PIECES: usize = 200;

static RUN: LazyLock<Regex> = LazyLock::new(|| {
    let run = |word| format!(r"{word}(?:(?:[^A-Za-z]|\\[nt]){{1,12}}{word})+");
    let [earlier, later, ballast] = Filler::ALL.map(|it| run(it.word()));
    pattern(&format!(
        r"({earlier})|({later})|(?:\\n|\s)?(?:(?-u:\b)x\s)?{ballast}(?:\sj(?-u:\b))?"
    ))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    /// Another result, which comes before the case.
    Earlier,
    Later,
    /// A part of the case's own text.
    Ballast,
}

impl Filler {
    const ALL: [Self; 3] = [Self::Earlier, Self::Later, Self::Ballast];

    fn word(self) -> &'static str {
        match self {
            Self::Earlier => "wq",
            Self::Later => "vq",
            Self::Ballast => "jx",
        }
    }

    /// What is left of it in a [shortened](shorten) text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Earlier => "earlier_result",
            Self::Later => "later_result",
            Self::Ballast => "",
        }
    }

    pub fn text(self, bytes: usize) -> String {
        let word = |at: usize| match at % WORDS_A_LINE {
            _ if at == 0 => ["", self.word()],
            0 => ["\n", self.word()],
            _ => [" ", self.word()],
        };
        (0..(bytes / 3).max(2)).flat_map(word).collect()
    }
}

pub fn has_ballast(text: &str) -> bool {
    text.contains("jx jx")
}

/// Whether a [shortened](shorten) text shows an earlier or a later result.
pub fn has_filler(text: &str) -> bool {
    (text.contains(Filler::Earlier.name())) || text.contains(Filler::Later.name())
}

/// The text with a name in place of each filler.
pub fn shorten(text: &str) -> Cow<'_, str> {
    RUN.replace_all(text, |found: &Captures<'_>| {
        match (found.get(1), found.get(2)) {
            (Some(_), _) => Filler::Earlier.name(),
            (_, Some(_)) => Filler::Later.name(),
            _ => Filler::Ballast.name(),
        }
    })
}

/// A shortened text with one result in place of all earlier ones, and one for all later ones. How
/// many there are may depend on the size of the case, and must not look like a change of the frame.
pub fn merge(text: &str) -> String {
    let merged = |text: String, filler: Filler| {
        let name = filler.name();
        let Some((start, rest)) = text.split_once(name) else {
            return text;
        };
        let Some((dropped, end)) = rest.rsplit_once(name) else {
            return text;
        };
        // The first one's opener stays, so the last one's closer needs the first one's nonce.
        let (mut closer, mut replaced) = (String::new(), 0);
        let alike = pieces(dropped).zip(pieces(end)).take_while(are_alike);
        for (first, last) in alike.take(MOST_CLOSING_PIECES) {
            let nonce = last.get(last.len().saturating_sub(NONCE_END)..);
            closer += if dropped.contains(nonce.unwrap_or(last)) {
                first
            } else {
                last
            };
            replaced += last.len();
        }
        [start, name, &closer, &end[replaced..]].concat()
    };
    [Filler::Earlier, Filler::Later]
        .into_iter()
        .fold(text.to_owned(), merged)
}

/// The same for a memory that keeps its last few entries, and so may start with an earlier run's case.
/// `head` is the start of a turn that has none.
pub fn without_leftovers(head: &str, text: &str) -> String {
    let name = Filler::Earlier.name();
    let own = head.split_once(name).map_or("", |it| it.0);
    let (matched, end) = common_start(own, text);
    let (start, rest) = text.split_at(end);
    match !own.is_empty() && matched == own.len() && !rest.starts_with(name) && rest.contains(name)
    {
        true => merge(&[start, name, rest].concat()),
        false => merge(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_earlier_run_left_in_a_memory_is_dropped() {
        let kept = "<m>\nearlier_result\ncase\n</m>";
        for text in [
            kept,
            "<m>\nold </m>\nearlier_result\nold\nearlier_result\ncase\n</m>",
        ] {
            assert_eq!(without_leftovers("<m>\nearlier_result", text), kept);
        }
    }

    #[test]
    fn any_number_of_neighbours_leaves_one_on_each_side_in_a_whole_frame() {
        let framed =
            |nonce: u32, text: &str| format!("tool: <d-{nonce:08}>{text}</d-{nonce:08}>\n");
        let cut = &Filler::Later.text(900)[..89];
        let history = [
            framed(1, &Filler::Earlier.text(300)),
            framed(2, &Filler::Earlier.text(30).replace('\n', "\\n")),
            framed(3, &format!("case\n{}", Filler::Ballast.text(500))),
            framed(4, cut),
            framed(5, cut),
        ];
        let short = [(1, "earlier_result"), (3, "case"), (4, "later_result")];
        assert_eq!(
            merge(&shorten(&history.concat())),
            String::from_iter(short.map(|(nonce, text)| framed(nonce, text)))
        );
    }
}
