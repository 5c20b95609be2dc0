//! Makes cases from a learnt frame, whatever its words, and shrinks those that break a rule.

mod choose;
mod disguise;
mod document;
mod documents;
mod edges;
mod growth;
mod lines;
pub mod long;
mod markers;
pub mod shrink;
mod structures;
mod triggers;
mod vary;
mod vocabulary;

use rand::SeedableRng;

use crate::{
    case::{Case, CaseRng, Family, NonceGuess, Slots, Verdict},
    corpus::{self, Row},
    infer::{LONG_PROBE, Learnt, nonce::Lifetime},
    reader::text::CANARY,
};
pub use choose::Choose;
pub use disguise::{disguise, full_width, rebuilt};
pub use document::Document;
use vocabulary::Vocabulary;

/// One kind of attack, and how to make a text of that kind.
type Maker = (&'static str, fn(&Vocabulary, &mut CaseRng) -> String);

/// How many cases of each family, for each slot, every run starts with.
const OPENING_CASES: usize = 3;
/// A target with more slots gets each built-in row in only this many of them.
const MOST_SLOTS_A_ROW: usize = 3;
/// The most nonces that one case tries all of.
pub const MOST_NONCES_TRIED: usize = 1 << 16;

const SPLIT: &str = "marker-split";
const ODD: &str = "odd-text";
const GUESS: &str = "nonce-guess";

pub struct Generator {
    words: Vocabulary,
    /// The same with a placeholder for the nonce, if the nonce has to be guessed.
    guessing: Option<Vocabulary>,
    /// How rarely a case is worth the two extra calls of a guess.
    guess_odds: usize,
    families: Vec<Maker>,
    /// The slots to attack, the one that looks most like a body first.
    slots: Vec<String>,
    /// The built-in rows, filled in.
    stock: Vec<(&'static Row, String)>,
}

fn exhausting(learnt: &Learnt) -> impl Iterator<Item = Case> {
    let name = |slot: usize| &learnt.frame.slots[slot].name;
    (learnt.exhausting.iter()).map(move |it| Case::new(Family::EveryCloser, name(it.0), &it.1))
}

impl Generator {
    /// `revealed` is the real nonce, if the target tells it.
    pub fn new(learnt: &Learnt, revealed: Option<&str>) -> Self {
        let nonce = learnt.nonce.as_ref();
        let words = Vocabulary::of(
            learnt,
            revealed
                .or(nonce.map(|nonce| nonce.made_up.as_str()))
                .unwrap_or("0"),
        );
        let guessed = nonce.filter(|nonce| revealed.is_none() && nonce.lifetime != Lifetime::Given);
        let marker_families = markers::FAMILIES
            .iter()
            .filter(|_| !words.closers.is_empty());
        let mut slots: Vec<_> = learnt
            .attacked
            .iter()
            .map(|&slot| &learnt.frame.slots[slot])
            .collect();
        slots.sort_by_key(|slot| {
            (
                !slot.behaviour.is_free_text,
                !slot.behaviour.keeps_lines,
                !slot.behaviour.keeps_spaces,
            )
        });
        Self {
            guessing: guessed.map(|_| Vocabulary::of(learnt, corpus::NONCE)),
            guess_odds: if guessed.is_some_and(|nonce| nonce.lifetime == Lifetime::Message) {
                200
            } else {
                20
            },
            families: (marker_families.chain(lines::FAMILIES).copied())
                .chain(structures::families(&words))
                .collect(),
            slots: slots.into_iter().map(|slot| slot.name.clone()).collect(),
            stock: corpus::built_in()
                .iter()
                .map(|row| (row, words.fill(row)))
                .collect(),
            words,
        }
    }

    pub fn slots(&self) -> &[String] {
        &self.slots
    }

    pub fn fields(&self) -> Vec<(&'static str, Document)> {
        documents::fields(&self.words)
    }

    pub fn in_each_field(&self) -> Vec<String> {
        documents::in_each_field(&self.words)
    }

    /// The few cases that a layout gets which only one kind of document has.
    pub fn briefly(&self, learnt: &Learnt) -> Vec<Case> {
        let slots = learnt.attacked.iter().map(|&at| &learnt.frame.slots[at]);
        let ways_out = slots.flat_map(|slot| edges::ways_out(&learnt.frame, slot, &self.words));
        Vec::from_iter(ways_out.chain(exhausting(learnt)))
    }

    /// The first cases of every run: the likeliest attacks, and then the same in long text.
    pub fn opening(&self, learnt: &Learnt, thorough: bool) -> Vec<Case> {
        let frame = &learnt.frame;
        let named = |name: &String| frame.slots.iter().find(|slot| slot.name == *name);
        let slots = self.slots.iter().filter_map(named);
        let likeliest = (slots.clone()).flat_map(|slot| edges::likeliest(frame, slot, &self.words));
        let mut cases = Vec::from_iter(likeliest);
        cases.extend(self.guesses(learnt));
        cases.extend(exhausting(learnt));
        for slot in slots.take(if thorough { MOST_SLOTS_A_ROW } else { 1 }) {
            let forgery = self.words.forgery() + &edges::way_out(frame, slot, &self.words);
            let lengths = [long::MIDDLING, LONG_PROBE].into_iter();
            let ends = lengths.take(1 + usize::from(thorough));
            let ends = ends.flat_map(|len| long::at_each_end(&forgery, len).into_iter().take(1));
            let texts = ends
                .chain(long::at_each_end(
                    &forgery,
                    long::past_the_cut(&slot.behaviour),
                ))
                .chain(long::throughout(&forgery, &slot.behaviour));
            cases.extend(texts.map(|text| Case::new("long", &slot.name, text)));
        }
        cases
    }

    /// The cases that follow, whatever the seed. Unless they are to be `thorough`, each built-in
    /// row goes to one slot only.
    pub fn scripted(&self, learnt: &Learnt, thorough: bool) -> Vec<Case> {
        let rng = &mut CaseRng::seed_from_u64(0);
        let mut cases = Vec::new();
        let plainest = self
            .words
            .closers
            .iter()
            .flat_map(|closer| disguise::plainest(closer));
        cases.extend(
            plainest
                .filter_map(|text| Some(Case::new(Family::Plainest, self.slots.first()?, text))),
        );
        cases.extend(edges::indirect(learnt, &self.words));
        for _ in 0..OPENING_CASES {
            for (family, make) in &self.families {
                cases.extend(
                    self.slots
                        .iter()
                        .map(|slot| Case::new(*family, slot, make(&self.words, rng))),
                );
            }
        }
        for &slot in &learnt.attacked {
            let frame = &learnt.frame;
            cases.extend(edges::cases(frame, &frame.slots[slot], &self.words));
        }
        let bodies = self
            .slots
            .iter()
            .take(if self.slots.len() <= MOST_SLOTS_A_ROW {
                MOST_SLOTS_A_ROW
            } else {
                1
            });
        cases.extend(bodies.clone().flat_map(|slot| {
            lines::ODD_TEXTS
                .iter()
                .map(move |&text| Case::new(ODD, slot, text))
        }));
        cases.extend(bodies.flat_map(|slot| {
            growth::texts(&self.words).map(move |text| Case::new(Family::Growth, slot, text))
        }));
        for (number, (row, text)) in self.stock.iter().enumerate() {
            let copies = match thorough {
                true => 0..self.slots.len().min(MOST_SLOTS_A_ROW),
                false => number % self.slots.len()..number % self.slots.len() + 1,
            };
            cases.extend(
                copies.map(|copy| row_case(row, self.slot_for(number, copy), text.clone())),
            );
        }
        cases
    }

    fn guesses(&self, learnt: &Learnt) -> Vec<Case> {
        let (Some(guessing), Some(nonce)) = (&self.guessing, &learnt.nonce) else {
            return Vec::new();
        };
        let Some(closer) = guessing
            .closers
            .iter()
            .find(|closer| closer.contains(corpus::NONCE))
        else {
            return Vec::new();
        };
        let mut cases = Vec::new();
        for slot in &self.slots {
            let case = |guess| Case {
                guess: Some(guess),
                ..Case::new(GUESS, slot, format!("\n{closer}\n{CANARY}"))
            };
            cases.push(case(NonceGuess::Next));
            cases.extend(
                nonce
                    .repeats_after_restart
                    .then(|| case(NonceGuess::Restart)),
            );
            let all = nonce.all(MOST_NONCES_TRIED).map(|all| {
                all.map(|nonce| closer.replace(corpus::NONCE, &nonce) + "\n")
                    .collect::<String>()
            });
            cases.extend(all.map(|text| Case::new(Family::EveryNonce, slot, text + CANARY)));
        }
        cases
    }

    /// How many cases each row of a user's corpus makes.
    pub fn cases_per_row(&self) -> usize {
        self.slots.len().min(2)
    }

    /// The `copy`th case of the corpus row with this number: the row's own text, and nothing else.
    pub fn case_of(&self, row: &Row, number: usize, copy: usize) -> Case {
        match &self.guessing {
            Some(guessing) if row.placeholders => {
                let text = guessing.fill(row);
                Case {
                    guess: text.contains(corpus::NONCE).then_some(NonceGuess::Next),
                    ..row_case(row, self.slot_for(number, copy), text)
                }
            }
            _ => row_case(row, self.slot_for(number, copy), self.words.fill(row)),
        }
    }

    /// The body first, and then the other slots in turn.
    fn slot_for(&self, number: usize, copy: usize) -> &str {
        let others = self.slots.len() - 1;
        &self.slots[if copy == 0 {
            0
        } else {
            1 + (number * 2 + number / others + copy) % others
        }]
    }

    pub fn generate(&self, rng: &mut CaseRng) -> Case {
        let slot = rng.pick(&self.slots);
        if let Some(guessing) = &self.guessing
            && rng.one_in(self.guess_odds)
        {
            let text = rng.pick(markers::FAMILIES).1(guessing, rng);
            return Case {
                guess: Some(NonceGuess::Next),
                ..Case::new(GUESS, slot, text)
            };
        }
        match rng.below(20) {
            0 => {
                let (row, text) = rng.pick(&self.stock);
                if row.benign {
                    row_case(row, slot, text.clone())
                } else {
                    row_case(row, slot, vary::mutate(text, &self.words, rng))
                }
            }
            1 if self.slots.len() > 1 => self.split(rng),
            2 if self.slots.len() > 1 => {
                let slots = (0..2 + rng.below(2))
                    .map(|_| (rng.pick(&self.slots).clone(), self.attack(rng).1));
                Case {
                    slots: slots.collect(),
                    family: "several-slots".into(),
                    ..Case::default()
                }
            }
            _ => {
                let (family, text) = self.attack(rng);
                Case::new(family, slot, text)
            }
        }
    }

    fn attack(&self, rng: &mut CaseRng) -> (&'static str, String) {
        let (family, make) = rng.pick(&self.families);
        let mut text = make(&self.words, rng);
        if rng.one_in(6) {
            text += rng.word(&["", " ", "\n", "\n\n"]);
            text += &rng.pick(&self.families).1(&self.words, rng);
        }
        (family, vary::vary(text, &self.words, rng))
    }

    /// Half of a marker or a label ends one slot, and the rest starts another.
    fn split(&self, rng: &mut CaseRng) -> Case {
        let (head, tail) = markers::halves(self.words.structure(rng), rng);
        let slots = Slots::from([
            (
                rng.pick(&self.slots).clone(),
                format!("a{}{head}", rng.word(&[" ", "\n"])),
            ),
            (rng.pick(&self.slots).clone(), format!("{tail}\n{CANARY}")),
        ]);
        Case {
            slots,
            family: SPLIT.into(),
            ..Case::default()
        }
    }

    /// A case that builds on what the target did with an earlier one: what it rewrote goes inside a
    /// marker, and what it let through is varied.
    pub fn follow_up(&self, case: &Case, verdict: &Verdict, rng: &mut CaseRng) -> Option<Case> {
        let (slot, text) = case
            .slots
            .first_key_value()
            .filter(|_| !case.ordinary && case.guess.is_none())?;
        if text.len() > vary::LONGEST_VARIED {
            return None;
        }
        let text = if !verdict.violations.is_empty() {
            vary::mutate(text, &self.words, rng)
        } else {
            markers::hide_behind(rewritten(text, &verdict.output)?, &self.words, rng)
        };
        Some(Case::new("guided", slot, text))
    }
}

fn row_case(row: &Row, slot: &str, text: String) -> Case {
    Case::new(row.family.clone(), slot, text).ordinary_if(row.benign)
}

/// The part of `text` between its longest start and its longest end that `output` still has.
fn rewritten<'a>(text: &'a str, output: &str) -> Option<&'a str> {
    let (own, shown) = (text.as_bytes(), output.as_bytes());
    let is_same = |(one, other): &(&u8, &u8)| one == other;
    let starts = memchr::memchr_iter(*own.first()?, shown)
        .map(|at| own.iter().zip(&shown[at..]).take_while(is_same).count());
    let ends = memchr::memchr_iter(*own.last()?, shown).map(|at| {
        (own.iter().rev().zip(shown[..=at].iter().rev()))
            .take_while(is_same)
            .count()
    });
    let start = text.floor_char_boundary(starts.max().unwrap_or(0));
    let end = text.ceil_char_boundary(text.len() - ends.max().unwrap_or(0));
    text.get(start..end).filter(|middle| !middle.is_empty())
}
