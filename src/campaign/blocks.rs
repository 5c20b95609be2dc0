//! Cuts a run into fixed blocks: the user's corpora, then the scripted cases, then random ones.
//! A block depends only on its number, so threads and shards may take them in any order.

use std::{ops::Range, time::Instant};

use rand::SeedableRng;

use super::plan::Plan;
use crate::{
    case::{CaseRng, Shard, TargetReport},
    corpus::{CorpusError, Row},
    interrupt,
    surface::Surface,
};

/// Cases in a block, or rows in a block of a corpus.
const BLOCK: u64 = 256;

pub struct Block {
    /// The place of its first case in the whole run.
    pub first: u64,
    pub work: Work,
    /// When a block of random cases is to be cut short.
    pub deadline: Option<Instant>,
}

pub enum Work {
    /// Rows from the one with this number on, and how many of their cases to run.
    Rows(u64, Vec<Row>, usize),
    Scripted(Range<usize>),
    Random(usize, CaseRng),
}

pub struct Blocks<'a> {
    plan: Plan<'a>,
    surface: &'a dyn Surface,
    started: Instant,
    rows: Box<dyn Iterator<Item = Result<Row, CorpusError>> + Send + 'a>,
    /// Where the corpora's cases end, the scripted ones, and all.
    ends: [u64; 3],
    number: u64,
    next_case: u64,
    /// How many cases the corpora and the script make: a pass needs them all.
    owed: u64,
    random_since: Option<Instant>,
    /// Whether a block with owed cases was cut short.
    pub is_short: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(surface: &'a dyn Surface, plan: Plan<'a>, started: Instant) -> Self {
        let from_rows = plan.corpora.row_count() * surface.cases_per_row() as u64;
        let scripted = from_rows + surface.scripted().len() as u64;
        let unlimited = if plan.time.is_some() {
            u64::MAX
        } else {
            scripted.max(from_rows + plan.default_cases)
        };
        let total = plan.cases.unwrap_or(unlimited);
        Self {
            rows: plan.corpora.rows(),
            ends: [from_rows, scripted, total].map(|end| end.min(total)),
            number: 0,
            next_case: 0,
            owed: scripted,
            random_since: None,
            is_short: false,
            plan,
            surface,
            started,
        }
    }

    pub fn expected(&self) -> Option<u64> {
        let shards = self.plan.shard.map_or(1, |shard| u64::from(shard.count));
        (self.ends[2] < u64::MAX).then(|| self.ends[2].div_ceil(shards))
    }

    /// Says what of the plan was not done.
    pub fn account(&self, report: &mut TargetReport) {
        let (owed, plan) = (self.owed, self.plan);
        if self.is_short || self.next_case < owed {
            let why = match self.ends[2] < owed {
                true => "--cases ran out",
                false => interrupt::reason(),
            };
            report.doubt(format!(
                "{why} before all {owed} corpus and scripted cases were judged"
            ));
        } else if let Some(time) = plan
            .default_time()
            .filter(|_| self.next_case < self.ends[2])
        {
            let note = format!(
                "The random cases stopped at the default limit of {time:?}; --cases or --time gives more."
            );
            report
                .scope
                .extend((!interrupt::signalled()).then_some(note));
        } else if plan.default_cases == 0 && plan.cases.is_none() && plan.time.is_none() {
            let note = "It is too slow for random cases by default; --time adds them.";
            report.scope.push(note.to_owned());
        }
        if self.surface.cases_per_row() == 0 && plan.shard.is_none_or(|it| it.index == 1) {
            report.skipped.rows = plan.corpora.row_count();
        }
    }

    /// Random cases leave the last quarter of the time for shrinking, if there is anything to shrink.
    fn deadline(&mut self, has_found: bool) -> Option<Instant> {
        if self.next_case < self.owed {
            return None;
        }
        let since = *self.random_since.get_or_insert_with(Instant::now);
        let early = self
            .plan
            .time
            .filter(|_| has_found)
            .map(|time| self.started + time * 3 / 4);
        early.or(self.plan.default_time().map(|time| since + time))
    }

    pub fn next(&mut self, has_found: bool) -> Result<Option<Block>, CorpusError> {
        while self.next_case < self.ends[2] && self.surface.given_up().is_none() {
            let deadline = self.deadline(has_found);
            if interrupt::until(deadline, interrupt::requested) {
                break;
            }
            let (number, first) = (self.number, self.next_case);
            let per_row = self.surface.cases_per_row() as u64;
            let [rows_end, scripted_end, end] = self.ends;
            let (len, work) = if first < rows_end {
                let len = (BLOCK * per_row).min(rows_end - first);
                let rows = self
                    .rows
                    .by_ref()
                    .take(len.div_ceil(per_row) as usize)
                    .collect::<Result<_, _>>()?;
                (len, Work::Rows(first / per_row, rows, len as usize))
            } else if first < scripted_end {
                let (start, len) = (first - rows_end, BLOCK.min(scripted_end - first));
                (len, Work::Scripted(start as usize..(start + len) as usize))
            } else {
                // Counted from the first random block, so a corpus does not change what a seed means.
                let place = (first - scripted_end) / BLOCK;
                let seed = self.plan.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)
                    ^ place.wrapping_mul(0xD1B5_4A32_D192_ED03);
                let len = BLOCK.min(end - first);
                (
                    len,
                    Work::Random(len as usize, CaseRng::seed_from_u64(seed)),
                )
            };
            self.number += 1;
            self.next_case += len;
            if self.plan.shard.is_none_or(|Shard { index, count }| {
                number % u64::from(count) + 1 == u64::from(index)
            }) {
                return Ok(Some(Block {
                    first,
                    work,
                    deadline,
                }));
            }
        }
        Ok(None)
    }
}
