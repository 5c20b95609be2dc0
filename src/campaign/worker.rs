//! One thread of a run: takes blocks, judges their cases and keeps count.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Mutex,
    time::Instant,
};

use rand::RngExt;

use super::{
    blocks::{Block, Blocks, Work},
    plan::Progress,
    witnesses::{Witness, Witnesses},
};
use crate::{
    case::{
        Accepted, Case, CaseRng, FindingKey, LetterPlace, Script, Skipped, Slots, Tally,
        TargetReport, Verdict, Violation, Worse,
    },
    corpus::CorpusError,
    interrupt,
    surface::{Examiner, Surface},
    sync::lock,
};

const BUILT_IN: &str = "built-in";
/// One in so many of a random block's cases builds on the answers to the others.
const GUIDED_SHARE: usize = 8;
/// How often a lead may give further leads.
const LEAD_ROUNDS: usize = 8;

/// What this thread knows about one cause.
struct Known {
    id: String,
    /// No case after this one needs confirming.
    confirmed_at: u64,
}

/// What all threads of a run work with.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub surface: &'a dyn Surface,
    pub witnesses: &'a Witnesses,
    pub progress: &'a dyn Progress,
    /// For each scripted case.
    pub letter_places: &'a [Option<LetterPlace>],
    pub accepted: Option<&'a Accepted>,
}

pub struct Worker<'a> {
    shared: Shared<'a>,
    examiner: Box<dyn Examiner + 'a>,
    script: Script,
    causes: HashMap<FindingKey, Known>,
    tallies: BTreeMap<String, BTreeMap<String, Tally>>,
    /// That of the block in hand, and whether it or anything else has cut the block short.
    deadline: Option<Instant>,
    is_cut: bool,
    /// The cases that the judge could not read: of corpora and at random, and of the script.
    skipped: Skipped,
    reached: BTreeMap<String, u64>,
    unread_scripted: usize,
    /// The leads that were judged, and whether one could not be.
    followed: HashSet<Slots>,
    has_open_lead: bool,
}

/// The entry with this key, without a copy of the key unless the entry is new.
fn entry<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), T::default());
    }
    map.get_mut(key).expect("it was just put there")
}

impl<'a> Worker<'a> {
    pub fn new(shared: Shared<'a>, examiner: Box<dyn Examiner + 'a>) -> Self {
        Self {
            shared,
            examiner,
            script: Script::default(),
            causes: HashMap::new(),
            tallies: BTreeMap::new(),
            deadline: None,
            is_cut: false,
            skipped: Skipped::default(),
            reached: BTreeMap::new(),
            unread_scripted: 0,
            followed: HashSet::new(),
            has_open_lead: false,
        }
    }

    pub fn run(mut self, blocks: &Mutex<Blocks<'_>>) -> Result<Self, CorpusError> {
        let Shared {
            surface,
            witnesses,
            letter_places,
            ..
        } = self.shared;
        let next = || lock(blocks).next(witnesses.count() > 0);
        while let Some(Block {
            first,
            work,
            deadline,
        }) = next()?
        {
            (self.deadline, self.is_cut) = (deadline, false);
            match work {
                Work::Rows(number, rows, len) => {
                    let numbered = rows.iter().zip(number as usize..);
                    let cases = numbered.flat_map(|(row, number)| surface.cases_of(row, number));
                    let (cases, per_row) =
                        (Vec::from_iter(cases.take(len)), surface.cases_per_row());
                    let verdicts = self.judge(first, &cases, |at| Some(&rows[at / per_row].corpus));
                    let unread = verdicts.chunks(per_row).filter(|it| self.unread(it) > 0);
                    self.skipped.rows += unread.count() as u64;
                }
                Work::Scripted(range) => {
                    let cases = &surface.scripted()[range.clone()];
                    let verdicts = self.judge(first, cases, |_| None);
                    self.unread_scripted += self.unread(&verdicts);
                    let judged = cases.iter().zip(&verdicts).zip(&letter_places[range]);
                    for (index, ((case, verdict), place)) in (first..).zip(judged) {
                        let Some(verdict) = verdict else { continue };
                        witnesses.note_held(case, verdict);
                        if let Some(place) = place {
                            self.script.note(place, verdict);
                            self.look_for_spread(index, case, place, verdict);
                        }
                    }
                }
                Work::Random(len, rng) => {
                    self.explore(first, len, rng);
                    self.follow_leads(first);
                    continue;
                }
            }
            lock(blocks).is_short |= self.is_cut;
            self.follow_leads(first);
        }
        Ok(self)
    }

    /// Judges the cases that the examiner has come to suspect, each once and alone.
    fn follow_leads(&mut self, index: u64) {
        self.deadline = None;
        for _ in 0..LEAD_ROUNDS {
            let mut leads = self.examiner.leads();
            leads.retain(|it| self.followed.insert(it.slots.clone()));
            if leads.is_empty() {
                return;
            }
            for lead in leads {
                self.has_open_lead |= self.judge(index, &[lead], |_| None).contains(&None);
            }
        }
        self.has_open_lead = true;
    }

    /// An accepted finding has spread if a case shows it that did not when it was accepted.
    fn look_for_spread(&mut self, index: u64, case: &Case, place: &LetterPlace, verdict: &Verdict) {
        let (witnesses, Some(accepted)) = (self.shared.witnesses, self.shared.accepted) else {
            return;
        };
        let is_new = |it: &&Violation| accepted.script.withstood(place, it.rule.level);
        for violation in verdict.violations.iter().filter(is_new) {
            let id = witnesses.id(violation);
            if accepted.findings.iter().any(|it| it.id == id) && !witnesses.is_worse_by(&id, index)
            {
                let witness = Witness {
                    index,
                    worse: Some(Worse::HeldInputFails),
                    ..Witness::new(case, violation, verdict)
                };
                witnesses.add(witness.confirmed(&mut *self.examiner));
            }
        }
    }

    fn unread(&self, verdicts: &[Option<Verdict>]) -> usize {
        verdicts
            .iter()
            .filter(|it| it.is_none() && !self.is_cut)
            .count()
    }

    fn explore(&mut self, first: u64, len: usize, mut rng: CaseRng) {
        let surface = self.shared.surface;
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
        let guided = self.judge(first + blind.len() as u64, &Vec::from_iter(guided), |_| {
            None
        });
        self.skipped.cases += (self.unread(&verdicts) + self.unread(&guided)) as u64;
    }

    fn judge<'c>(
        &mut self,
        first: u64,
        cases: &[Case],
        corpus_of: impl Fn(usize) -> Option<&'c str>,
    ) -> Vec<Option<Verdict>> {
        let verdicts = interrupt::until(self.deadline, || {
            let verdicts = self.examiner.judge_all(cases);
            let has_stopped = interrupt::requested() || self.shared.surface.given_up().is_some();
            self.is_cut |= has_stopped && verdicts.iter().any(Option::is_none);
            verdicts
        });
        for (place, (case, verdict)) in cases.iter().zip(&verdicts).enumerate() {
            let Some(verdict) = verdict else { continue };
            let corpus = corpus_of(place);
            let met = |it| self.meet(first + place as u64, case, corpus, it, verdict);
            let ids: Vec<String> = verdict.violations.iter().map(met).collect();
            let tally = entry(
                entry(&mut self.tallies, corpus.unwrap_or(BUILT_IN)),
                case.family.name(),
            );
            tally.cases += 1;
            for slot in case.slots.keys() {
                *entry(&mut self.reached, slot) += 1;
            }
            ids.into_iter()
                .for_each(|id| *tally.hits.entry(id).or_default() += 1);
        }
        self.shared.progress.advance(cases.len() as u64);
        verdicts
    }

    /// The id of the violation's finding. The case is its witness, unless an earlier one is.
    fn meet(
        &mut self,
        index: u64,
        case: &Case,
        corpus: Option<&str>,
        violation: &Violation,
        verdict: &Verdict,
    ) -> String {
        let witnesses = self.shared.witnesses;
        let cause = self.causes.entry(violation.key());
        let Known { id, confirmed_at } = cause.or_insert_with(|| Known {
            id: witnesses.id(violation),
            confirmed_at: u64::MAX,
        });
        if index < *confirmed_at {
            *confirmed_at = witnesses.earliest(id).unwrap_or(u64::MAX);
        }
        if index < *confirmed_at {
            let mut witness = Witness::new(case, violation, verdict);
            (witness.index, witness.corpus) = (index, corpus.map(str::to_owned));
            let witness = witness.confirmed(&mut *self.examiner);
            if !witness.unconfirmed {
                self.shared.progress.found(id, violation);
            }
            witnesses.add(witness);
        }
        id.clone()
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
        report.skipped.add(self.skipped);
        report.script.add(self.script);
        report.reach(self.reached);
        if self.unread_scripted > 0 {
            report.doubt("the judge could not read every scripted case");
        }
        if self.has_open_lead {
            report.doubt("something showed after its case was over, and was not followed up");
        }
        self.examiner
    }
}
