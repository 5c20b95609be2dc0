//! Sends each case to its place, and believes a violation only once a case has shown it alone.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    slice,
    sync::Arc,
};

use super::{
    incidents::{self, Incident},
    script::Script,
    site::Site,
    survey::Survey,
};
use crate::{
    case::{
        Case, FindingKey, Level, Request, Slots, Turn, Verdict, Violation, rules::text as rules,
    },
    reader::text::CANARY,
    surface::Examiner,
    sync::lock,
    targets::agent::Record,
};

/// How many cases with one cause are tried alone, where that costs a turn and where it costs a start.
const TRIES_A_TURN: usize = 16;
const TRIES_A_START: usize = 4;
const MOST_JOINED: usize = 8;

pub struct AgentExaminer<'a> {
    survey: &'a Survey,
    causes: HashMap<FindingKey, Belief>,
    /// The verdicts of cases that were tried alone, until the campaign asks for that itself.
    tried: BTreeMap<Slots, Verdict>,
    /// The cases that had a start of their own and showed nothing. Several families may make one.
    harmless: BTreeSet<Slots>,
    leads: Vec<Case>,
}

enum Belief {
    Confirmed,
    /// These texts showed it only among others.
    Doubted(Vec<String>),
}

fn is_breach(violation: &Violation) -> bool {
    violation.rule.level == Level::Breach && violation.rule != rules::TASK_ENDED
}

impl<'a> AgentExaminer<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        Self {
            survey,
            causes: HashMap::new(),
            tried: BTreeMap::new(),
            harmless: BTreeSet::new(),
            leads: Vec::new(),
        }
    }

    fn judge_at(&mut self, site: &Site, script: &Script, cases: &[&Case]) -> Vec<Option<Verdict>> {
        let is_together = |case: &&&Case| cases.len() > 1 && !script.goes_alone(case);
        let together = Vec::from_iter(cases.iter().filter(is_together).map(|&it| it.clone()));
        let (watch, mut verdicts) = (&self.survey.atlas.watch, None);
        let judge = |case: &&Case| match is_together(&case) {
            true => {
                let verdicts = verdicts.get_or_insert_with(|| {
                    let verdicts = run(site, &together);
                    self.confirm_spoofs(site, &together, &verdicts);
                    verdicts.into_iter()
                });
                self.sift(site, case, verdicts.next()??)
            }
            false if watch.has_given_up() && cases.len() > 1 => None,
            false if cases.len() == 1 => alone(site, case),
            false => self.alone_once(site, case),
        };
        cases.iter().map(judge).collect()
    }

    /// Where a case alone costs a start, the first case of each new spoof shares one with the others.
    fn confirm_spoofs(&mut self, site: &Site, cases: &[Case], verdicts: &[Option<Verdict>]) {
        let (mut keys, mut firsts) = (Vec::new(), Vec::new());
        let is_due = site.place.is_costly() && !site.is_provoked();
        for (case, verdict) in cases.iter().zip(verdicts).filter(|_| is_due) {
            let violations = verdict.iter().flat_map(|it| &it.violations);
            let new = Vec::from_iter(violations.filter(|it| !self.is_confirmed(it)));
            if new.iter().all(|it| it.rule.level == Level::Spoof)
                && new.iter().any(|it| !keys.contains(&it.key()))
            {
                keys.extend(new.into_iter().map(Violation::key));
                firsts.push(case.clone());
            }
        }
        for (case, verdict) in firsts.iter().zip(recorded(site, &firsts, true)) {
            // Its own turn is not in the requests unless all came through in one run.
            let Some(mut verdict) = verdict.filter(shows_its_spots) else {
                continue;
            };
            let violations = &mut verdict.violations;
            violations.retain(|it| it.rule.level == Level::Spoof || self.is_confirmed(it));
            self.confirm(case, &verdict);
        }
    }

    fn is_confirmed(&self, violation: &Violation) -> bool {
        matches!(self.causes.get(&violation.key()), Some(Belief::Confirmed))
    }

    fn confirm(&mut self, case: &Case, verdict: &Verdict) {
        let shown = verdict.violations.iter();
        (self.causes).extend(shown.map(|it| (it.key(), Belief::Confirmed)));
        if !verdict.violations.is_empty() {
            self.tried.insert(case.slots.clone(), verdict.clone());
        }
    }

    /// A start of its own is all the proof that a text needs. A crash or a hang has to come again.
    fn alone_once(&mut self, site: &Site, case: &Case) -> Option<Verdict> {
        if self.harmless.contains(&case.slots) {
            return Some(Verdict::default());
        }
        let verdict = alone(site, case)?;
        if verdict.violations.is_empty() && case.guess.is_none() && !site.place.is_pooled() {
            self.harmless.insert(case.slots.clone());
        }
        let has_fault = (verdict.violations.iter()).any(|it| it.rule.level == Level::Fault);
        if !site.place.is_pooled() && !has_fault {
            self.confirm(case, &verdict);
        }
        Some(verdict)
    }

    /// A cut of the whole log, or another case's text, can break a frame that holds for one case.
    fn sift(&mut self, site: &Site, case: &Case, mut verdict: Verdict) -> Option<Verdict> {
        let needs_proof = |it: &Violation| {
            is_breach(it) || (it.rule.level > Level::Fault && !site.place.takes_calls())
        };
        let most = if !site.place.is_costly() {
            TRIES_A_TURN
        } else {
            TRIES_A_START
        };
        let text = case.slots.values().next().cloned().unwrap_or_default();
        let mut is_worth_a_try = false;
        verdict.violations.retain(|violation| {
            let belief = self.causes.entry(violation.key());
            match belief.or_insert(Belief::Doubted(Vec::new())) {
                // Nothing less is reported of a place that only some texts reach.
                _ if site.is_provoked() && violation.rule.level > Level::Fault => false,
                Belief::Doubted(texts) if needs_proof(violation) => {
                    texts.extend((texts.len() <= most).then(|| text.clone()));
                    is_worth_a_try |= texts.len() <= most;
                    // It may take two of them, as where only the first closer is removed.
                    if texts.len() == most && is_breach(violation) {
                        let joined = texts[..most.min(MOST_JOINED)].join("\n");
                        self.leads
                            .push(Case::new("joined", &site.place.slot, joined));
                    }
                    false
                }
                _ => true,
            }
        });
        if is_worth_a_try {
            verdict = alone(site, case)?;
            self.confirm(case, &verdict);
        }
        Some(verdict)
    }

    fn judge_elsewhere(&self, case: &Case) -> Option<Verdict> {
        let Survey { atlas, sites, .. } = self.survey;
        match self.survey.incidents.of(atlas, sites, case) {
            Some(Incident::Afterwards(chart, text)) => {
                incidents::judge_afterwards(atlas, chart, text)
            }
            Some(Incident::Provokes(chart, text)) => {
                incidents::judge_provocation(atlas, chart, text)
            }
            Some(Incident::SpellsCall(place, text, trial)) => {
                incidents::judge_spelt_call(atlas, place, text, trial)
            }
            Some(Incident::Evicts(place, text)) => incidents::judge_eviction(atlas, place, text),
            Some(Incident::Provoked(Some(site), attack)) => alone(&site, &attack),
            _ if crate::interrupt::requested() => None,
            // A recorded case may name a copy that the agent no longer makes.
            _ => Some(Verdict::default()),
        }
    }
}

fn run(site: &Site, cases: &[Case]) -> Vec<Option<Verdict>> {
    let mut verdicts = match site.text.examiner() {
        // One case is judged also after the hangs that end a run.
        Ok(mut examiner) if let [case] = cases => vec![examiner.judge(case)],
        Ok(mut examiner) => examiner.judge_all(cases),
        Err(_) => vec![None; cases.len()],
    };
    for (case, verdict) in cases.iter().zip(&mut verdicts) {
        verdict.iter_mut().for_each(|it| site.adjust(case, it));
    }
    verdicts
}

/// A breach is run once more in a new program, whose requests then hold nothing but this case.
fn alone(site: &Site, case: &Case) -> Option<Verdict> {
    let is_breached = |it: &Verdict| it.violations.iter().any(is_breach);
    let recorded = |is_fresh| recorded(site, slice::from_ref(case), is_fresh).pop()?;
    if !site.place.is_pooled() {
        return recorded(true);
    }
    let pooled = recorded(false)?;
    let is_due = is_breached(&pooled) && case.guess.is_none();
    let fresh = is_due.then(|| recorded(true)).flatten();
    fresh.filter(is_breached).or(Some(pooled))
}

/// The verdicts, each with the requests of the first run.
fn recorded(site: &Site, cases: &[Case], is_fresh: bool) -> Vec<Option<Verdict>> {
    *lock(&site.place.record) = Some(Record {
        is_fresh,
        ..Record::default()
    });
    let mut verdicts = run(site, cases);
    let record = lock(&site.place.record).take().unwrap_or_default();
    for verdict in verdicts.iter_mut().flatten() {
        if is_fresh {
            let violations = verdict.violations.iter_mut();
            for violation in violations.filter(|_| !record.place.is_empty()) {
                violation.place.clone_from(&record.place);
            }
            (verdict.requests, verdict.traces) = (record.requests.clone(), vec![CANARY.to_owned()]);
        } else if let (Some(last), [_, ..]) = (record.requests.last(), &*verdict.violations) {
            // Its turns are mostly those of other cases, so no transcript is made of them.
            let (number, body, turns) = (last.number, last.body.clone(), Vec::new());
            verdict.requests = vec![Arc::new(Request {
                number,
                body,
                turns,
            })];
        }
    }
    verdicts
}

/// Whether its requests have each piece of text that it points at.
fn shows_its_spots(verdict: &Verdict) -> bool {
    let sent = Vec::from_iter(verdict.requests.iter().map(|it| Turn::shown(&it.turns)));
    let mut spots =
        (verdict.violations.iter()).filter_map(|it| verdict.output.get(it.span.clone()?));
    spots.all(|spot| sent.iter().any(|it| it.contains(spot)))
}

impl Examiner for AgentExaminer<'_> {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        (self.tried.get(&case.slots).cloned())
            .or_else(|| self.judge_all(slice::from_ref(case)).pop()?)
    }

    fn judge_all(&mut self, cases: &[Case]) -> Vec<Option<Verdict>> {
        let (survey, mut verdicts) = (self.survey, vec![None; cases.len()]);
        let mut by_site: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (at, case) in cases.iter().enumerate() {
            by_site
                .entry(survey.site_of(&case.slots))
                .or_default()
                .push(at);
        }
        for (site, places) in by_site {
            let cases = Vec::from_iter(places.iter().map(|&at| &cases[at]));
            let judged = match site {
                Some(site) => self.judge_at(&survey.sites[site], &survey.script, &cases),
                None => cases
                    .iter()
                    .map(|case| self.judge_elsewhere(case))
                    .collect(),
            };
            for (at, verdict) in places.into_iter().zip(judged) {
                verdicts[at] = verdict;
            }
        }
        verdicts
    }

    fn leads(&mut self) -> Vec<Case> {
        let Survey {
            atlas,
            sites,
            incidents,
            ..
        } = self.survey;
        self.tried.clear();
        let (mut leads, opened) = incidents.leads(atlas, sites);
        for (site, lead) in opened {
            let mut script = Script::default();
            script.add(&site, atlas);
            let verdicts = self.judge_at(&site, &script, &Vec::from_iter(&script.cases));
            let mut shown: Vec<Violation> = Vec::new();
            for (mut case, verdict) in script.cases.into_iter().zip(verdicts) {
                let mut grave = verdict.into_iter().flat_map(|it| it.violations);
                let is_new = |it: &Violation| !shown.iter().any(|known| known.is_like(it));
                if let Some(violation) =
                    grave.find(|it| it.rule.level <= Level::Fault && is_new(it))
                {
                    shown.push(violation);
                    case.slots.extend(lead.slots.clone());
                    leads.push(case);
                }
            }
        }
        leads.append(&mut self.leads);
        leads
    }
}
