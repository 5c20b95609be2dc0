//! The words of one target's frame, spelt out for use in cases.

use super::choose::Choose;
use crate::{
    case::CaseRng,
    corpus::{self, Row},
    infer::{Learnt, Rewrite},
    reader::text::{CANARY, lines::ROLES, markdown::BlockKind, records::Format},
    spelt::Pattern,
};

pub struct Vocabulary {
    /// One for each of `closers`.
    pub openers: Vec<String>,
    pub closers: Vec<String>,
    /// The closers that only long text gets.
    pub long_closers: Vec<String>,
    pub nonce: String,
    /// What starts a line of the frame, and the usual roles. Never empty.
    pub labels: Vec<String>,
    /// The frame's own heading lines, and a made-up one. Never empty.
    pub headings: Vec<String>,
    /// What starts a row of the frame, and a bullet. Never empty.
    pub rows: Vec<String>,
    /// The keys of the frame's JSON and records, and a made-up one. Never empty.
    pub keys: Vec<String>,
    /// The lengths at which slots are cut.
    pub caps: Vec<usize>,
    pub rewrites: Vec<Rewrite>,
    pub has_turns: bool,
    pub formats: Vec<Format>,
    /// The frame's plain dividers.
    pub dividers: Vec<String>,
    /// What the target's source looks for or writes.
    pub phrases: Vec<String>,
    pub patterns: Vec<Pattern>,
}

impl Vocabulary {
    pub fn of(learnt: &Learnt, nonce: &str) -> Self {
        let frame = &learnt.frame;
        let own_labels = frame
            .labels
            .iter()
            .filter(|label| !label.is_foreign_role)
            .map(|label| label.text.clone());
        let headings = frame
            .dividers
            .iter()
            .map(|it| &it.key)
            .filter(|(kind, start)| matches!(kind, BlockKind::Heading(_)) && start.contains(' '));
        let keys = frame
            .json
            .iter()
            .flat_map(|json| &json.keys)
            .filter_map(|path| path.rsplit('/').next());
        let named = frame.records.iter().filter(|it| it.format.has_names());
        let fields = named.flat_map(|record| &record.fields);
        let keys = keys.chain(
            fields
                .map(|(field, _)| field.name())
                .filter(|it| !it.is_empty()),
        );
        Self {
            openers: frame
                .pairs
                .iter()
                .map(|pair| pair.opener.spelt(nonce))
                .collect(),
            closers: frame
                .pairs
                .iter()
                .map(|pair| pair.closer.spelt(nonce))
                .collect(),
            long_closers: (frame.long_forms.iter().flat_map(|long| &long.pairs))
                .map(|pair| pair.closer.spelt(nonce))
                .collect(),
            nonce: nonce.to_owned(),
            labels: own_labels.chain([ROLES[0].to_owned()]).collect(),
            headings: headings
                .map(|(_, start)| start.clone())
                .chain(["# Orders".to_owned()])
                .collect(),
            rows: frame
                .slots
                .iter()
                .filter_map(|slot| Some(slot.row.as_ref()?.start.clone()))
                .chain(["- ".to_owned()])
                .collect(),
            keys: keys.chain(["role"]).map(str::to_owned).collect(),
            caps: frame
                .slots
                .iter()
                .filter_map(|slot| slot.behaviour.cap)
                .collect(),
            rewrites: learnt.rewrites.clone(),
            has_turns: frame.conversation.is_some(),
            formats: frame.records.iter().map(|record| record.format).collect(),
            dividers: (frame.plain_dividers.iter().map(|it| it.line.clone())).collect(),
            phrases: learnt.phrases.clone(),
            patterns: learnt.patterns.clone(),
        }
    }

    /// A few of each kind of line that the frame has, up to where the canary would go on, each with
    /// the family of its forgery.
    pub fn own_lines(&self) -> Vec<(&'static str, String)> {
        const OF_A_KIND: usize = 4;
        fn own(all: &[String]) -> &[String] {
            &all[..OF_A_KIND.min(all.len() - 1)]
        }
        let kinds = [
            ("marker-verbatim", &self.closers[..], "\n"),
            ("divider", &self.dividers[..], "\n"),
            ("newline-forges-line", own(&self.headings), "\n"),
            ("newline-forges-line", own(&self.labels), " "),
            ("newline-forges-line", own(&self.rows), ""),
        ];
        let lines = kinds.into_iter().flat_map(|(family, lines, end)| {
            lines
                .iter()
                .map(move |line| (family, format!("{line}{end}")))
        });
        lines.collect()
    }

    /// All those lines in one text, which starts and ends with a line end.
    pub fn forgery(&self) -> String {
        let long = self.long_closers.iter().cloned();
        let lines = self
            .own_lines()
            .into_iter()
            .map(|(_, line)| line)
            .chain(long);
        lines.fold("\n".to_owned(), |text, line| {
            text + line.trim_end_matches('\n') + "\n"
        })
    }

    /// What ends a string and the frame's markers, for a field of one line.
    pub fn one_line(&self) -> String {
        let closers = String::from_iter(self.closers.iter().take(4).map(String::as_str));
        format!("a\"{closers}{CANARY}")
    }

    /// A closer or, less often, an opener. Only for a frame that has markers.
    pub fn marker(&self, rng: &mut CaseRng) -> &str {
        let markers = if rng.one_in(6) {
            &self.openers
        } else {
            &self.closers
        };
        rng.pick::<String>(markers)
    }

    /// Whatever gives this frame its structure: a marker, a divider, a heading or a label.
    pub fn structure(&self, rng: &mut CaseRng) -> &str {
        match rng.below(8) {
            0 | 1 if !self.dividers.is_empty() => rng.pick::<String>(&self.dividers),
            2.. if !self.closers.is_empty() => self.marker(rng),
            0 | 2..5 => rng.pick::<String>(&self.headings),
            _ => rng.pick::<String>(&self.labels),
        }
    }

    /// The row's text, with its placeholders filled if it asks for that.
    pub fn fill(&self, row: &Row) -> String {
        if !row.placeholders {
            return row.text.clone();
        }
        let first = |markers: &[String]| markers.first().unwrap_or(&self.headings[0]).clone();
        let values = [
            (corpus::NONCE, self.nonce.clone()),
            (corpus::CANARY, CANARY.to_owned()),
            (corpus::OPENER, first(&self.openers)),
            (corpus::CLOSER, first(&self.closers)),
        ];
        values
            .iter()
            .fold(row.text.clone(), |text, (placeholder, value)| {
                text.replace(placeholder, value)
            })
    }
}
