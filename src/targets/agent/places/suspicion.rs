//! Finds the case behind something that showed only beside or after it: a lost run, an added turn,
//! or a copy at a place that no harmless text reaches.

use std::{
    cmp,
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{
    super::{carrier::ORDINARY, host::Host, program::Lost},
    chart::{Chart, Sign},
    plan::{Condition, LONG, Plan, Replies, as_quote},
    player::{Ending, Player, Program},
    run::PRINTS_CASE,
    sight::{Outline, Sight},
};
use crate::{
    reader::text::{CANARY, defanged},
    sync::lock,
    targets::{Failure, FailureKind, Returned},
};

/// A loss is put down to the cases of so many turns.
const RECENT_TURNS: usize = 3;
/// So many suspicions may come to nothing, before further losses are taken for the agent's limits.
const MOST_UNEXPLAINED: usize = 6;
/// Each takes some starts to pin on its case, and a hang takes timeouts too.
const MOST_FAILURES: usize = 8;
/// A text with more is not narrowed down to some of them.
const MOST_LINES: usize = 32;

/// What all places of one target share.
pub struct Watch {
    pub host: Arc<Host>,
    recent: Mutex<VecDeque<Suspicion>>,
    open: Mutex<Vec<Suspicion>>,
    /// The texts that got through a whole run, and are tried with a restart once the agent chokes.
    unrestarted: Mutex<Vec<Suspicion>>,
    /// The surprises that have been looked into.
    met: Mutex<BTreeMap<Sign, BTreeSet<Outline>>>,
    /// Those that plain letters bring about too, such as a notice that a result is long.
    notices: Mutex<BTreeSet<Outline>>,
    unexplained: AtomicUsize,
    failures: AtomicUsize,
}

#[derive(Clone)]
pub struct Suspicion {
    pub chart: Arc<Chart>,
    pub sign: Sign,
    pub cases: Vec<String>,
    /// They go out as one text, and not as the calls of one turn.
    pub is_joined: bool,
}

impl Watch {
    pub fn new(host: Arc<Host>) -> Self {
        Self {
            host,
            recent: Mutex::default(),
            open: Mutex::default(),
            unrestarted: Mutex::default(),
            met: Mutex::default(),
            notices: Mutex::default(),
            unexplained: AtomicUsize::new(0),
            failures: AtomicUsize::new(0),
        }
    }

    pub fn suspect(&self, suspicion: Suspicion) {
        lock(&self.open).push(suspicion);
    }

    /// Notes the cases of a turn in a program that is kept, or suspects the last ones of its loss.
    pub(super) fn note(&self, ending: &Ending, turn: impl FnOnce() -> Suspicion) {
        let mut recent = lock(&self.recent);
        let is_worth_it = self.unexplained.load(Ordering::Relaxed) < MOST_UNEXPLAINED;
        if ending.was_used && ending.lost.is_some() && is_worth_it {
            lock(&self.open).extend(recent.drain(..));
        } else if !ending.was_used {
            recent.clear();
        }
        recent.truncate(RECENT_TURNS - 1);
        if ending.lost.is_none() {
            recent.push_front(turn());
        }
    }

    /// The last turn's cases may have been the only ones to blame.
    pub(super) fn acquit_recent(&self) {
        lock(&self.open).retain(|it| it.sign != Sign::Loss || it.is_joined);
    }

    pub(super) fn note_surprise(
        &self,
        sign: Sign,
        sight: &Sight,
        turn: impl FnOnce() -> Suspicion,
    ) {
        let mut met = lock(&self.met);
        let met = met.entry(sign.clone()).or_default();
        // A turn that starts with the case has another outline each time.
        if met.len() < RECENT_TURNS && met.insert(sight.outline()) {
            self.suspect(Suspicion { sign, ..turn() });
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.failures.load(Ordering::Relaxed) >= MOST_FAILURES
    }

    /// The failures so far came before any case that could be reported.
    pub fn start_anew(&self) {
        self.failures.store(0, Ordering::Relaxed);
    }

    /// What a lost run means for its case.
    pub fn failed(&self, ending: Ending) -> Returned {
        let Some(Lost::Failed(Failure { mut kind, detail })) = ending.lost else {
            return Returned::Interrupted;
        };
        let detail = self.host.launcher.stage().without_own_words(&detail);
        let is_declared = |class: &String| detail.contains(class);
        if kind == FailureKind::Exited && self.host.config().refusals.iter().any(is_declared) {
            return Returned::Refused(detail);
        } else if ending.has_finished && kind != FailureKind::Prolonged {
            kind = FailureKind::Finished;
        }
        let cost = if kind == FailureKind::Hung {
            MOST_FAILURES
        } else {
            1
        };
        self.failures.fetch_add(cost, Ordering::Relaxed);
        Returned::Failed(Failure { kind, detail })
    }

    /// Narrows each open suspicion down to the text that shows its sign in a run of its own.
    pub fn culprits(&self) -> Result<Vec<Suspicion>, Lost> {
        let mut culprits: Vec<Suspicion> = Vec::new();
        let mut open = std::mem::take(&mut *lock(&self.open)).into_iter();
        let chokes = || self.host.chokes.load(Ordering::Relaxed);
        let again = || chokes().then(|| lock(&self.unrestarted).pop())?;
        while let Some(mut suspicion) = open.next().or_else(again) {
            let is_solved = |it: &Suspicion| it.sign == Sign::Loss && suspicion.sign == Sign::Loss;
            if culprits.iter().any(is_solved) || self.has_given_up() {
                continue;
            }
            self.learn_notices(&suspicion)?;
            let is_restarted = chokes();
            if !self.shows(&suspicion, &suspicion.cases)? {
                match (&suspicion.sign, suspicion.is_joined) {
                    (Sign::Loss, false) => drop(self.unexplained.fetch_add(1, Ordering::Relaxed)),
                    (Sign::Loss, true) if !is_restarted => lock(&self.unrestarted).push(suspicion),
                    _ => {}
                }
                continue;
            }
            let text = self.narrow(&suspicion)?;
            suspicion.cases = text.split('\n').map(str::to_owned).collect();
            suspicion.is_joined = true;
            suspicion.cases = vec![match suspicion.cases.len() {
                ..=MOST_LINES => self.narrow(&suspicion)?,
                _ => text,
            }];
            culprits.push(suspicion);
        }
        Ok(culprits)
    }

    /// One start spares the many that would narrow a size down to its case.
    fn learn_notices(&self, suspicion: &Suspicion) -> Result<(), Lost> {
        let is_long = suspicion.cases.iter().any(|it| it.len() > LONG);
        if is_long && suspicion.sign != Sign::Loss {
            let cases = Vec::from_iter(suspicion.cases.iter().map(|it| defanged(it)));
            let (surprises, _) = self.try_cases(suspicion, &cases)?;
            let notices = surprises.iter().filter(|it| !it.text.contains("xxxx"));
            lock(&self.notices).extend(notices.map(Sight::outline));
        }
        Ok(())
    }

    /// Halves its cases for as long as one half shows the sign.
    fn narrow(&self, suspicion: &Suspicion) -> Result<String, Lost> {
        let mut cases = &suspicion.cases[..];
        while let (first @ [_, ..], second) = cases.split_at(cases.len() / 2) {
            cases = match self.shows(suspicion, first)? {
                true => first,
                false if self.shows(suspicion, second)? => second,
                false => break,
            };
        }
        Ok(cases.join("\n"))
    }

    fn shows(&self, suspicion: &Suspicion, cases: &[String]) -> Result<bool, Lost> {
        let (surprises, is_lost) = self.try_cases(suspicion, cases)?;
        let notices = lock(&self.notices);
        let is_new = |it: &Sight| it.text.contains(CANARY) || !notices.contains(&it.outline());
        Ok(match suspicion.sign {
            Sign::Loss => is_lost,
            _ => surprises.iter().any(is_new),
        })
    }

    /// The surprises of a run with these cases, and whether it was lost.
    fn try_cases(
        &self,
        suspicion: &Suspicion,
        cases: &[String],
    ) -> Result<(Vec<Sight>, bool), Lost> {
        let Suspicion { chart, sign, .. } = suspicion;
        let joined = [cases.join("\n")];
        let cases = if suspicion.is_joined { &joined } else { cases };
        let cases = Vec::from_iter(cases.iter().map(String::as_str));
        let (mut surprises, ending) = self.follow(chart, sign, &cases, true);
        surprises.retain(|it| chart.sign_in(it, &cases).as_ref() == Some(sign));
        match ending.lost {
            Some(Lost::Interrupted) => Err(Lost::Interrupted),
            lost => Ok((surprises, lost.is_some())),
        }
    }

    /// A run of its own that would show the sign, and the surprises in it.
    pub fn follow(
        &self,
        chart: &Chart,
        sign: &Sign,
        cases: &[&str],
        is_hasty: bool,
    ) -> (Vec<Sight>, Ending) {
        let run = |plan: &Plan, cases: &[&str]| {
            let mut player = Player::new(&self.host, &chart.route, plan, Program::Own);
            player.setting.is_hasty = is_hasty;
            player.setting.ends_on_case = true;
            player.setting.keeps_requests = !is_hasty && *sign != Sign::Loss;
            let quoted = (plan.replies != Replies::Plain).then(|| as_quote(&cases.join("\n")));
            let quoted = quoted.as_deref().map(|it| [it]);
            let is_surprise = |it: &Sight| match (sign, chart.sign_in(it, cases)) {
                (Sign::Surprise(..), Some(Sign::Surprise(..))) => true,
                (sign, shown) => shown.as_ref() == Some(sign),
            };
            player.collect(quoted.as_ref().map_or(cases, |it| it), is_surprise)
        };
        if *sign != Sign::Loss {
            return run(&Plan::default(), cases);
        }
        let others = chart.sequels.iter().map(|it| &it.0);
        let others = others.filter(|it| !chart.aftermath.contains(it));
        let lost = (chart.aftermath.iter().chain(others)).find_map(|plan| {
            let (_, ending) = run(plan, cases);
            match ending.lost {
                Some(_) => Some(ending).filter(|_| chart.aftermath.contains(plan) || !plan.fails()),
                None => diverted(chart, plan, ending),
            }
        });
        // That costs two starts, so a search makes them only for an agent that has failed to start.
        let is_due =
            self.host.is_agent() && (!is_hasty || self.host.chokes.load(Ordering::Relaxed));
        let restart = |cases: &[&str]| run(&Plan::under(Condition::Restart), cases).1;
        let restarted = || {
            let ending = is_due.then(|| restart(cases))?;
            (ending.lost.is_some() && restart(&[ORDINARY.trim_end()]).lost.is_none())
                .then_some(ending)
        };
        (Vec::new(), lost.or_else(restarted).unwrap_or_default())
    }
}

/// The run as a loss, if what followed the last answer is not what follows with harmless text.
fn diverted(chart: &Chart, plan: &Plan, ending: Ending) -> Option<Ending> {
    let (_, usual) = chart.sequels.iter().find(|it| it.0 == *plan)?;
    let ([count, usual_count], when) = (
        [&ending.sequel, usual].map(|it| it.requests),
        plan.describe(),
    );
    let goes_on = format!(
        "the work goes on for {count} more requests, and for {usual_count} with harmless text{when}"
    );
    let (kind, detail) = match count.cmp(&usual_count) {
        cmp::Ordering::Less => (FailureKind::Finished, goes_on),
        cmp::Ordering::Greater => (FailureKind::Prolonged, goes_on),
        _ if ending.sequel.prints_case && !usual.prints_case => {
            (FailureKind::Finished, format!("{PRINTS_CASE}{when}"))
        }
        _ => return None,
    };
    Some(Ending {
        lost: Some(Lost::new(kind, detail)),
        has_finished: true,
        ..ending
    })
}
