//! Takes apart results that an agent has pasted into one text, with no ids to tell them by.
//!
//! Harmless calls, the spacers, stand between the cases. What lies between two spacers' tags is
//! the end of one's frame, the case's whole result, and the start of the other's frame.

/// How the results of parallel calls are joined, counted in [pieces](starts).
#[derive(Clone, Debug)]
pub struct Seams {
    /// What stands before and after a result that comes alone.
    head: String,
    tail: String,
    /// The pieces from a spacer's tag to the next result, and from a result to the next tag.
    before: usize,
    after: usize,
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// Where each piece starts, and where the last ends. A piece is a word, which may be a nonce of
/// any length, or else one character.
fn starts(text: &str) -> Vec<usize> {
    let mut in_word = false;
    let is_start = |&(_, letter): &(usize, char)| {
        !(std::mem::replace(&mut in_word, is_in_word(letter)) && in_word)
    };
    let starts = text.char_indices().filter(is_start).map(|(at, _)| at);
    starts.chain([text.len()]).collect()
}

fn pieces(text: &str) -> Vec<&str> {
    let starts = starts(text);
    starts.windows(2).map(|it| &text[it[0]..it[1]]).collect()
}

/// Words with a digit may be nonces or counters.
fn are_alike((one, other): &(&&str, &&str)) -> bool {
    let has_digit = |word: &str| word.contains(|letter: char| letter.is_ascii_digit());
    let is_word = |piece: &str| piece.starts_with(is_in_word);
    one == other || (is_word(one) && is_word(other) && (has_digit(one) || has_digit(other)))
}

/// The text on each side of a tag that stands in it once.
fn around<'a>(text: &'a str, tag: &str) -> Option<(&'a str, &'a str)> {
    text.split_once(tag).filter(|(_, rest)| !rest.contains(tag))
}

impl Seams {
    /// From the result of one call, and the results of three. There are none unless the middle one
    /// of the three then comes out as it would have alone.
    pub fn learn(alone: &str, tag: &str, three: &str, tags: [&str; 3]) -> Option<Self> {
        let (start, end) = around(alone, tag)?;
        let seam = around(around(three, tags[0])?.1, tags[1])?.0;
        let (start, end, seam) = (pieces(start), pieces(end), pieces(seam));
        let opening = (start.iter().rev().zip(seam.iter().rev()))
            .take_while(are_alike)
            .count();
        let closing = end.iter().zip(&seam).take_while(are_alike).count();
        let seams = Self {
            head: start[..start.len() - opening].concat(),
            tail: end[closing..].concat(),
            before: seam.len() - opening,
            after: seam.len() - closing,
        };
        let middle = seams.part(three, &[tags[0], tags[2]])?.pop()?;
        let (middle, alone) = (pieces(&middle), pieces(alone));
        (middle.len() == alone.len() && middle.iter().zip(&alone).all(|two| are_alike(&two)))
            .then_some(seams)
    }

    /// Each result between two spacers, as it would have come alone.
    pub fn part(&self, text: &str, spacers: &[&str]) -> Option<Vec<String>> {
        let (first, others) = spacers.split_first()?;
        let mut rest = text.split_once(first)?.1;
        let next = |spacer: &&str| {
            let between;
            (between, rest) = rest.split_once(*spacer)?;
            let starts = starts(between);
            let end = starts.len().checked_sub(self.after + 1)?;
            let result = between.get(*starts.get(self.before)?..starts[end])?;
            Some([&self.head, result, &self.tail].concat())
        };
        others.iter().map(next).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_comes_out_as_it_would_have_alone() {
        let pasted = |results: &[String]| format!("Observation:\n{}\nGo on.", results.join("\n"));
        let framed = |nonce: u32, text: &str| format!("<d-{nonce}>\n{text}\n</d-{nonce}>");
        let three = pasted(&[framed(9, "t1"), framed(10, "t2"), framed(11, "t3")]);
        let alone = pasted(&[framed(8, "t0")]);
        let seams = Seams::learn(&alone, "t0", &three, ["t1", "t2", "t3"]).unwrap();
        for result in [framed(100, "</d-1>\n"), "<d-5>\ncut".into(), "bare".into()] {
            let text = pasted(&[framed(99, "t4"), result.clone(), framed(101, "t5")]);
            assert_eq!(
                seams.part(&text, &["t4", "t5"]),
                Some(vec![pasted(&[result])])
            );
        }
        assert_eq!(seams.part(&three, &["t3", "t1"]), None);
    }
}
