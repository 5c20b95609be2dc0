//! An agent or an MCP server: the text checks at every place that its sources reach, and what a
//! text makes it do.

mod examine;
mod incidents;
mod own_cases;
mod script;
mod site;
mod survey;

use std::sync::atomic::Ordering;

use rand::RngExt;

use super::{Examiner, Surface};
use crate::{
    case::{Case, CaseRng, Facts, NonceGuess, Slots, TargetReport, Verdict},
    config::TargetConfig,
    corpus::Row,
    infer::NotLearnt,
    sync::lock,
    targets::{
        OpenError, Pace,
        agent::{CASES, Host},
    },
    template::ChatTemplate,
};
use examine::AgentExaminer;
use site::Site;
use survey::Survey;

/// One in so many random cases goes to a copy.
const COPIES_SHARE: u32 = 4;
/// A random case that would need a run of its own is drawn again, so many times.
const DRAWS: usize = 8;
/// In each round of shrinking, so many cases may need a run, or much of a turn, of their own.
const MOST_LARGE_TRIES: usize = 3;
const LARGE_BYTES: usize = 20_000;

pub struct AgentSurface {
    survey: Survey,
}

impl AgentSurface {
    pub fn open(config: &TargetConfig, template: Option<ChatTemplate>) -> Result<Self, NotLearnt> {
        let host = Host::open(config)?;
        let survey = Survey::of(&host, template).map_err(|why| {
            let unserved = host.launcher.server.unserved().into_iter();
            let why = unserved.fold(why.to_string(), |why, it| {
                format!("{why}\nThe stand-in refused {it}")
            });
            NotLearnt::After(
                why,
                Vec::from_iter(lock(&host.launcher.first_request).clone()),
            )
        })?;
        Ok(Self { survey })
    }

    fn site_of(&self, slots: &Slots) -> Option<&Site> {
        Some(&self.survey.sites[self.survey.site_of(slots)?])
    }

    /// Whether the case can share a run with others.
    fn is_cheap(&self, case: &Case) -> bool {
        self.site_of(&case.slots).is_some_and(|Site { place, .. }| {
            let fits = |text: &String| match place.takes_calls() {
                true => text.len() <= LARGE_BYTES,
                false => place.packing().size_of(text) <= place.packing().room / 2,
            };
            let is_one_program = place.is_pooled() && case.guess != Some(NonceGuess::Restart);
            case.slots.values().all(fits) && (case.guess.is_none() || is_one_program)
        })
    }
}

impl Surface for AgentSurface {
    fn scripted(&self) -> &[Case] {
        &self.survey.script.cases
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        let is_open =
            |it: &&Site| it.is_copy && it.exposure.is_none() && it.place.packing().room > 0;
        let copies = Vec::from_iter(self.survey.sites.iter().filter(is_open));
        let text = match copies.len() {
            count @ 1.. if rng.random_ratio(1, COPIES_SHARE) => {
                &copies[rng.random_range(0..count)].text
            }
            _ => &self.survey.arrivals,
        };
        let cheap = (1..DRAWS)
            .map(|_| text.generate(rng))
            .find(|it| self.is_cheap(it));
        cheap.unwrap_or_else(|| text.generate(rng))
    }

    fn follow_up(&self, case: &Case, verdict: &Verdict, rng: &mut CaseRng) -> Option<Case> {
        self.site_of(&case.slots)?
            .text
            .follow_up(case, verdict, rng)
    }

    fn cases_per_row(&self) -> usize {
        self.survey.arrivals.cases_per_row()
    }

    /// Only at the arrivals: a copy may come by the stand-in's reply, which never holds a user's text.
    fn cases_of(&self, row: &Row, number: usize) -> Vec<Case> {
        self.survey.arrivals.cases_of(row, number)
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(AgentExaminer::new(&self.survey)))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        let Some(site) = self.site_of(&case.slots).filter(|it| it.exposure.is_none()) else {
            return case;
        };
        let mut large = 0;
        site.text.shrink(case, &mut |smaller| {
            let is_cheap = self.is_cheap(smaller);
            large += usize::from(!is_cheap);
            (is_cheap || large <= MOST_LARGE_TRIES) && fails(smaller)
        })
    }

    fn cut(&self, case: &Case, bytes: usize) -> Option<Case> {
        let site = self
            .site_of(&case.slots)
            .filter(|it| it.place.is_pooled())?;
        site.text.cut(case, bytes)
    }

    fn harmless(&self) -> Option<Case> {
        self.survey.arrivals.harmless()
    }

    fn complete(&self, slots: &Slots) -> Slots {
        let routes = (self.survey.atlas.arrivals.iter()).map(|it| it.slot.clone() + "/");
        let is_of_a_route = |slot: &String| routes.clone().any(|it| slot.starts_with(&it));
        match self.site_of(slots).is_some() || slots.keys().all(is_of_a_route) {
            true => slots.clone(),
            false => self.survey.arrivals.complete(slots),
        }
    }

    /// Where each run is a start, the script is all that a default run can afford.
    fn pace(&self) -> Pace {
        let mut arrivals = self.survey.sites.iter().filter(|it| !it.is_copy);
        let is_quick = arrivals.all(|it| it.place.takes_calls() || it.place.is_pooled());
        Pace::Slow {
            cases: if is_quick { CASES } else { 0 },
        }
    }

    fn encloses(&self) -> bool {
        self.survey.arrivals.encloses()
    }

    fn given_up(&self) -> Option<String> {
        (self.survey.atlas.watch.has_given_up())
            .then(|| "the run stopped early, since the target kept hanging or exiting".to_owned())
    }

    fn describe(&self, report: &mut TargetReport) {
        self.survey.describe(report);
    }

    fn conclude(&self, report: &mut TargetReport) {
        let launcher = &self.survey.atlas.watch.host.launcher;
        if launcher.config.spec.address().is_none() {
            launcher.confinement.describe(report);
            let starts = launcher.starts.load(Ordering::Relaxed);
            let [scouting, learning] = self.survey.starts;
            report.notes.push(format!(
                "it was started {starts} times: {scouting} to find its places, {learning} to learn \
                 their frames, and the rest for cases"
            ));
        }
        for request in launcher.server.unserved() {
            report.doubt(format!(
                "a request was not served, so its prompt was not judged: {request}"
            ));
        }
        for doubt in lock(&self.survey.incidents.doubts).iter() {
            report.doubt(doubt);
        }
        report
            .requests
            .extend(lock(&launcher.first_request).clone());
    }

    fn facts(&self) -> Facts {
        let arrivals = self.survey.sites.iter().filter(|it| !it.is_copy);
        Facts {
            frames: (arrivals.map(|it| (it.place.slot.clone(), it.framing.clone()))).collect(),
            ..Facts::default()
        }
    }
}
