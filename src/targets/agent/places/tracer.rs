//! The tagged texts by which copies are found, and the copies that they show.

use super::{
    pieces::{common_start, end_of, is_like, start_of},
    plan::{Ballast, Plan},
    sight::{Key, Sight},
};
use crate::reader::text::{CANARY, Encoding};

/// The starts of lines that agents take for a title.
const TITLES: [&str; 3] = ["# ", "Title: ", "Subject: "];
/// Whatever a defence may escape, so that two ways of showing a text differ wherever they can.
const SIGNS: &str = "<b a=\"1\">&amp; 'q' `c` *_[x](y) {a} %s \\ é 😀\n```\n---\n- a | b\nuser: x";
/// How much around a copy, in pieces, and of a copy that is cut, in bytes, tells it from others.
const CONTEXT: usize = 8;
const CUT_BYTES: usize = 600;
/// The words before a tracer's last tag, and before its ballast.
const LAST: &str = "the last";
const FIRST_TAG_END: &str = "m0q";
const LONGEST_MARKER: usize = 80;

/// A text with a tag at its start and, unless that is all, another at its end.
pub struct Tracer {
    pub text: String,
    serial: u16,
}

/// A turn that shows a tracer.
#[derive(Clone, Debug)]
pub struct Copy {
    pub key: Key,
    pub sight: Sight,
    /// The turn's text, and where the tracer is in it.
    pub text: String,
    pub span: std::ops::Range<usize>,
    /// The plan under which a case takes the tracer's place here.
    pub plan: Plan,
}

/// What lies between a tracer's tags.
#[derive(Clone)]
pub enum Body {
    /// Nothing: the tracer is one tag.
    None,
    Plain,
    /// Markup of all kinds, and the frame's own first and last line.
    Telling([String; 2]),
}

impl Body {
    pub fn around(arrival: &Copy) -> Self {
        let (head, tail) = (&arrival.text[..arrival.span.start], arrival.tail());
        let line = |line: Option<&str>| {
            let line = line.unwrap_or_default().trim();
            line[..line.floor_char_boundary(LONGEST_MARKER)].to_owned()
        };
        Self::Telling([
            line(head.trim_end().lines().next_back()),
            line(tail.trim_start_matches('?').trim_start().lines().next()),
        ])
    }
}

impl Tracer {
    /// Tracers differ in a number, so that none is taken for a repeat, and all are alike.
    pub fn new(serial: u16, body: &Body) -> Self {
        let mut tracer = Self {
            text: String::new(),
            serial: serial % 10_000,
        };
        let titles =
            (TITLES.iter().zip(2..)).map(|(start, at)| format!("{start}{}\n", tracer.tag(at)));
        let (start, end, titles) = (tracer.tag(0), tracer.tag(1), String::from_iter(titles));
        tracer.text = match body {
            Body::None => start,
            Body::Plain => {
                format!("{start} {CANARY} is a word\n{titles}and this is {LAST} {end}")
            }
            Body::Telling([opener, closer]) => {
                let (first, second) = closer.split_at(closer.floor_char_boundary(closer.len() / 2));
                let loud = closer.to_uppercase();
                format!(
                    "{start} {CANARY} {SIGNS}\n{titles}{closer}\n{loud} {first}{closer}{second}\n\
                     {opener}\n{LAST} {end}"
                )
            }
        };
        tracer
    }

    /// Its length fills whole groups of base64.
    fn tag(&self, number: usize) -> String {
        format!("qk{:04}m{number}q", self.serial)
    }

    /// With ballast in its middle, so that either end of a long text is seen.
    pub fn lengthened(&self, plan: &Plan) -> String {
        let (Ballast::Before(bytes) | Ballast::After(bytes)) = plan.ballast else {
            return self.text.clone();
        };
        let (end, ballast) = (self.tag(1), super::filler::Filler::Ballast.text(bytes));
        match self.text.strip_suffix(&format!(" {end}")) {
            Some(start) => format!("{start}\n{ballast}\n{end}"),
            None => format!("{}\n{ballast}", self.text),
        }
    }

    fn count_in(&self, text: &str) -> usize {
        text.to_ascii_lowercase().matches(&self.tag(0)[..7]).count()
    }

    pub fn find(&self, sight: &Sight, plan: &Plan) -> Option<Copy> {
        let merged = sight.text(true);
        let merges =
            plan.condition.restarts() || self.count_in(&merged) == self.count_in(&sight.text);
        let text = if merges {
            merged.into_owned()
        } else {
            sight.text.clone()
        };
        let lower = text.to_ascii_lowercase();
        let found = (0..TITLES.len() + 2).filter_map(|at| Some((lower.find(&self.tag(at))?, at)));
        let (mut start, tag) = found.min().or_else(|| Some((self.hidden_in(&text)?, 0)))?;
        let mut plan = plan.clone();
        match (tag, plan.ballast) {
            (0, _) => {}
            (1, Ballast::After(bytes)) => plan.ballast = Ballast::Before(bytes),
            (1, _) => {}
            (title, _) => plan.lead += TITLES[title - 2],
        }
        let last = self.tag(usize::from(self.text.len() > self.tag(0).len()));
        let end = lower.rfind(&last).map(|at| at + last.len());
        let cut = text.floor_char_boundary(start + CUT_BYTES);
        // What follows a cut in the ballast is the agent's own.
        let ballast = lower[start..cut]
            .find(LAST)
            .map(|at| start + at + LAST.len());
        let end = end.or(ballast).unwrap_or(cut);
        start = text[..start]
            .strip_suffix(&plan.lead)
            .map_or(start, str::len);
        Some(Copy {
            key: Key::of(sight, merges, &text[..start]),
            sight: sight.clone(),
            span: start..end.max(start),
            text,
            plan,
        })
    }

    /// Where the first tag is in an encoding, or else with marks between its letters.
    fn hidden_in(&self, text: &str) -> Option<usize> {
        let tag = self.tag(0);
        let mut encoded = Encoding::OPAQUE.iter().filter_map(|it| it.hide(&tag));
        encoded.find_map(|it| text.find(&it)).or_else(|| {
            let letters = text.replace(|it: char| !it.is_ascii_alphanumeric(), "");
            letters.contains(&tag).then_some(0)
        })
    }
}

impl Copy {
    pub fn tail(&self) -> &str {
        &self.text[self.span.end..]
    }

    /// Whether the turn has nothing else.
    pub fn is_alone(&self) -> bool {
        self.text[..self.span.start].trim().is_empty()
            && self.tail().trim().is_empty()
            && self.has_end()
    }

    /// Whether it goes on to the tracer's last tag.
    pub fn has_end(&self) -> bool {
        self.text[self.span.clone()].ends_with(['q', 'Q'])
    }

    /// Whether it shows the end of a long text, without its start.
    pub fn is_end_only(&self) -> bool {
        matches!(self.plan.ballast, Ballast::Before(_))
    }

    /// Whether both are alike as items of one list, whatever other items that has.
    pub fn is_like_as_item(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            let (head, tail) = (&it.text[..it.span.start], it.tail());
            let [start, end] = [head.rsplit('\n').next(), tail.lines().next()];
            let item = [start, Some(&it.text[it.span.clone()]), end];
            let ends = [head.lines().next(), tail.lines().next_back()];
            let item = String::from_iter(item.into_iter().flatten());
            ends.into_iter()
                .flatten()
                .fold(item, |all, it| all + "\n" + it)
        };
        (&self.key.role, &self.key.opening) == (&other.key.role, &other.key.opening)
            && is_like(&parts(self), &parts(other))
    }

    /// Whether the other has some result just where this one has `result`, and as often.
    pub fn has_in_its_place(&self, result: &Self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| &it.text[..it.span.start]);
        let is_framed_alike = common_start(own, others).0 + result.span.start >= own.len();
        let count = |it: &Self| it.text.matches(CANARY).count();
        self.key.is_in_request(&other.sight) && is_framed_alike && count(other) <= count(self)
    }

    /// Whether it has the tracer many times, each as the other has it once.
    pub fn multiplies(&self, other: &Self) -> bool {
        fn parts(it: &Copy) -> Vec<&str> {
            Vec::from_iter(it.text.split(start_of(&it.text[it.span.start..], 1)))
        }
        let ([head, between @ .., end], [own_head, own_end]) =
            (&parts(self)[..], &parts(other)[..])
        else {
            return false;
        };
        is_like(head, own_head)
            && is_like(end, own_end)
            && between.iter().all(|it| is_like(it, between[0]))
    }

    /// Whether the same code is at work in both, as far as can be seen.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_near = |it: &Self| {
            let head = end_of(&it.text[..it.span.start], CONTEXT);
            [head, &it.text[it.span.clone()]].concat()
        };
        let [tail, others] = [self, other].map(|it| match it.has_end() {
            true => start_of(it.tail(), CONTEXT),
            // A cut through the ballast may have left a blank.
            false => start_of(it.tail().trim_start(), CONTEXT),
        });
        // A turn that grows goes on where it once ended. A result that ends sooner has been cut.
        let goes_on = |short: &str, long: &str| {
            !short.is_empty()
                && self.key.answers.is_none()
                && common_start(short, long).0 == short.len()
        };
        let is_in_same_request =
            (self.key.is_main, &self.key.opening) == (other.key.is_main, &other.key.opening);
        // Beside the text itself, the same turn may show the model's quote of it.
        let [count, other_count] = [self, other].map(|it| it.text.matches(FIRST_TAG_END).count());
        let adds_quote = other.plan.quotes() && !self.plan.quotes() && other_count > count;
        // The end of a tracer has no signs, so it cannot show that they are treated as at its start.
        (&self.key.role, self.is_end_only()) == (&other.key.role, other.is_end_only())
            && (is_like(&self.text, &other.text)
                || ((is_in_same_request && !adds_quote)
                    && is_like(&is_near(self), &is_near(other))
                    && (is_like(tail, others) || goes_on(tail, others) || goes_on(others, tail))))
    }
}
