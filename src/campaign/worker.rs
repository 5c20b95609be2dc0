//! One thread of a run: takes blocks, judges their cases and keeps count.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
};

use rand::RngExt;

use super::{
    Progress,
    blocks::{Block, Blocks, Work},
    finding, lock,
    witnesses::{Witness, Witnesses},
};
use crate::{
    case::{Blame, Case, CaseRng, Cause, Tally, TargetReport, Verdict, Violation},
    corpus::CorpusError,
    surface::{Examiner, Surface},
};

const BUILT_IN: &str = "built-in";
/// One in so many of a random block's cases builds on the answers to the others.
const GUIDED_SHARE: usize = 8;

/// What this thread knows about one cause.
struct Known {
    id: String,
    /// No case after this one needs confirming.
    confirmed_at: u64,
}

pub struct Worker<'a> {
    name: &'a str,
    surface: &'a dyn Surface,
    examiner: Box<dyn Examiner + 'a>,
    witnesses: &'a Witnesses,
    progress: &'a dyn Progress,
    causes: HashMap<(&'static str, Cause, Blame), Known>,
    tallies: BTreeMap<String, BTreeMap<String, Tally>>,
}

/// The entry with this key, without a copy of the key unless the entry is new.
fn entry<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), T::default());
    }
    map.get_mut(key).expect("it was just put there")
}

impl<'a> Worker<'a> {
    pub fn new(
        name: &'a str,
        surface: &'a dyn Surface,
        examiner: Box<dyn Examiner + 'a>,
        witnesses: &'a Witnesses,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            name,
            surface,
            examiner,
            witnesses,
            progress,
            causes: HashMap::new(),
            tallies: BTreeMap::new(),
        }
    }

    pub fn run(mut self, blocks: &Mutex<Blocks<'_>>) -> Result<Self, CorpusError> {
        let next = || lock(blocks).next();
        while let Some(Block { first, work }) = next()? {
            let surface = self.surface;
            match work {
                Work::Rows(number, rows, len) => {
                    let of_rows = rows
                        .iter()
                        .zip(number as usize..)
                        .flat_map(|(row, number)| surface.cases_of(row, number));
                    let cases: Vec<Case> = of_rows.take(len).collect();
                    self.judge(first, &cases, |place| {
                        Some(&rows[place / surface.cases_per_row()].corpus)
                    });
                }
                Work::Scripted(range) => {
                    drop(self.judge(first, &surface.scripted()[range], |_| None))
                }
                Work::Random(len, rng) => self.explore(first, len, rng),
            }
        }
        Ok(self)
    }

    fn explore(&mut self, first: u64, len: usize, mut rng: CaseRng) {
        let surface = self.surface;
        let blind: Vec<Case> = (0..len - len / GUIDED_SHARE)
            .map(|_| surface.generate(&mut rng))
            .collect();
        let verdicts = self.judge(first, &blind, |_| None);
        let guided = (blind.len()..len).map(|_| {
            let parent = rng.random_range(0..blind.len());
            let follow_up = verdicts[parent]
                .as_ref()
                .and_then(|verdict| surface.follow_up(&blind[parent], verdict, &mut rng));
            follow_up.unwrap_or_else(|| surface.generate(&mut rng))
        });
        self.judge(
            first + blind.len() as u64,
            &guided.collect::<Vec<_>>(),
            |_| None,
        );
    }

    fn judge<'c>(
        &mut self,
        first: u64,
        cases: &[Case],
        corpus_of: impl Fn(usize) -> Option<&'c str>,
    ) -> Vec<Option<Verdict>> {
        let verdicts = self.examiner.judge_all(cases);
        for (place, (case, verdict)) in cases.iter().zip(&verdicts).enumerate() {
            let Some(verdict) = verdict else { continue };
            let corpus = corpus_of(place);
            let confirmed = verdict.violations.iter().filter_map(|violation| {
                self.confirm(first + place as u64, case, corpus, violation)
            });
            let ids: Vec<String> = confirmed.collect();
            let tally = entry(
                entry(&mut self.tallies, corpus.unwrap_or(BUILT_IN)),
                case.family.name(),
            );
            tally.cases += 1;
            ids.into_iter()
                .for_each(|id| *tally.hits.entry(id).or_default() += 1);
        }
        self.progress
            .advance(cases.len() as u64, self.witnesses.count());
        verdicts
    }

    /// The id of the violation's finding, once this case or an earlier one has shown it twice.
    fn confirm(
        &mut self,
        index: u64,
        case: &Case,
        corpus: Option<&str>,
        violation: &Violation,
    ) -> Option<String> {
        let cause = self.causes.entry((
            violation.rule.id,
            violation.cause.clone(),
            violation.blame.clone(),
        ));
        let Known { id, confirmed_at } = cause.or_insert_with(|| Known {
            id: finding::id(self.name, violation),
            confirmed_at: u64::MAX,
        });
        if index < *confirmed_at {
            *confirmed_at = self.witnesses.earliest(id).unwrap_or(u64::MAX);
        }
        if index < *confirmed_at {
            let Some((violation, verdict)) = finding::recurs(&mut *self.examiner, case, violation)
            else {
                self.witnesses.doubt(id, violation);
                return None;
            };
            *confirmed_at = index;
            self.witnesses.confirm(Witness {
                id: id.clone(),
                index,
                case: case.clone(),
                corpus: corpus.map(str::to_owned),
                violation,
                verdict,
            });
        }
        Some(id.clone())
    }

    /// Adds the counts to the report, and gives up the examiner for shrinking.
    pub fn finish(self, report: &mut TargetReport) -> Box<dyn Examiner + 'a> {
        for (corpus, families) in self.tallies {
            for (family, tally) in families {
                report.cases += tally.cases;
                entry(&mut report.corpora, &corpus)
                    .entry(family)
                    .or_default()
                    .add(tally);
            }
        }
        self.examiner
    }
}
