//! The places at which an agent shows a model a stranger's text.
//!
//! A place is a kind of request, a role and the words around the text. `scout` finds them with
//! tagged harmless texts, under each condition of `plan`. Each [`Place`] is then a target of its own.

mod chart;
mod course;
mod filler;
mod finder;
mod lure;
mod observer;
mod pack;
mod pieces;
mod place;
mod plan;
mod player;
mod run;
mod scout;
mod sending;
mod sight;
mod summary;
mod suspicion;
mod target;
mod trace;
mod tracer;
mod trying;
mod variation;

use std::sync::Arc;

use super::{
    advice, carrier::Carrier, client::STRUCTURED, host::Host, program::Lost, route::Route,
};
use crate::{
    config::SourceKind,
    targets::{OpenError, Unreached},
};
use scout::Scouted;
use tracer::Copy;
pub use {
    chart::{Chart, Sign},
    filler::has_filler,
    lure::{Lured, Trial, eviction, spelt_calls, taken_bait},
    pieces::is_like,
    place::{Place, Record},
    player::Ending,
    scout::shows,
    sight::Sight,
    suspicion::{Suspicion, Watch},
    target::{CASES, PlaceTarget},
};

/// A route with more is not followed any further, and the run is inconclusive.
const MOST_PLACES: usize = 16;

/// All places of a target.
pub struct Atlas {
    pub watch: Arc<Watch>,
    /// For each route, where its text is first shown.
    pub arrivals: Vec<Arc<Place>>,
    pub copies: Vec<Arc<Place>>,
    /// The routes on which the program ends at a byte that is not UTF-8, before it shows the model anything.
    pub fatal: Vec<Arc<Chart>>,
    pub unreached: Vec<Unreached>,
    /// A sentence for each route by which nothing reaches the model.
    pub dead_ends: Vec<String>,
    /// What the agent says in the text's place on those.
    pub notices: Vec<String>,
}

impl Atlas {
    pub fn draw(host: &Arc<Host>) -> Result<Self, OpenError> {
        let mut atlas = Self {
            watch: Arc::new(Watch::new(Arc::clone(host))),
            arrivals: Vec::new(),
            copies: Vec::new(),
            fatal: Vec::new(),
            unreached: Vec::new(),
            dead_ends: Vec::new(),
            notices: Vec::new(),
        };
        for routes in (host.routes()).chunk_by(|one, next| one.source() == next.source()) {
            atlas.add_source(routes)?;
        }
        if atlas.arrivals.is_empty() {
            let told = |it: &Unreached| format!("`{}` was not reached: {}", it.input, it.reason);
            let told = atlas
                .unreached
                .iter()
                .map(told)
                .chain(atlas.dead_ends.iter().cloned());
            let told = Vec::from_iter(told.take(atlas.unreached.len().max(1))).join("\n");
            return Err(OpenError::NoStart(host.launcher.confinement.explain(told)));
        }
        Ok(atlas)
    }

    fn add_source(&mut self, routes: &[Route]) -> Result<(), OpenError> {
        let host = Arc::clone(&self.watch.host);
        let (first, mut why_not) = (self.arrivals.len(), None);
        for route in routes {
            let (is_reached, slot) = (self.arrivals.len() > first, route.slot());
            if !is_reached && !route.is_main() {
                break;
            }
            let shows_all = |it: &Arc<Place>| it.chart.route.carrier == Carrier::ListedFile;
            if route.carrier.is_searched() && self.arrivals[first..].iter().any(shows_all) {
                continue;
            }
            let known = self.arrivals.get(first).map(|it| Arc::clone(&it.chart));
            match scout::scout(
                &host,
                route,
                known.as_deref().filter(|_| !route.is_at_start()),
            ) {
                Ok(Scouted::Shown(chart)) if route.carrier.is_spare() && self.has_seen(&chart) => {}
                Ok(Scouted::Shown(chart)) => self.add_chart(*chart),
                Ok(Scouted::Unopened) => {}
                Ok(Scouted::NotShown(instead)) => {
                    (self.dead_ends).push(format!("`{slot}`: not shown to the model"));
                    why_not.get_or_insert(not_shown(route, &instead));
                    self.notices.push(instead);
                }
                Err(lost @ Lost::Interrupted) => {
                    return Err(OpenError::NoStart(lost.detail().to_owned()));
                }
                Err(lost) if lost.is_exit() && is_reached => {
                    let told = format!("`{slot}`: the program ends, and shows the model nothing");
                    self.dead_ends.push(told);
                    // An agent may stop where its tool refuses, but any text can have such a byte.
                    if route.carrier.is_broken() {
                        let mut chart = Chart::new(route.clone());
                        chart.aftermath.push(plan::Plan::default());
                        self.fatal.push(Arc::new(chart));
                    }
                }
                Err(lost) if route.is_at_start() && !is_reached => {
                    return Err(advice::no_start(&host.launcher, &lost));
                }
                Err(lost) => {
                    let detail = host.launcher.stage().without_own_words(lost.detail());
                    let (input, reason) =
                        (slot, format!("after a call with harmless text, {detail}"));
                    self.unreached.push(Unreached { input, reason });
                    return Ok(());
                }
            }
        }
        // Work that is handed on need not come back.
        let source = routes[0].source();
        if let Some(reason) =
            why_not.filter(|_| self.arrivals.len() == first && source.kind != SourceKind::Via)
        {
            let input = source.to_string();
            self.unreached.push(Unreached { input, reason });
        }
        Ok(())
    }

    /// Whether earlier routes show a text in each way that this one does.
    fn has_seen(&self, chart: &Chart) -> bool {
        let known = || self.arrivals.iter().flat_map(|it| &it.chart.copies);
        // Python writes `?` for what it cannot encode.
        let plain = |it: &Copy| (it.key.role.clone(), it.text.replace('?', ""));
        let is_same = |one: &Copy, other: &Copy| {
            let (one, other) = (plain(one), plain(other));
            one.0 == other.0 && is_like(&one.1, &other.1)
        };
        let is_seen = |copy: &Copy, known: &Copy| {
            known.is_like(copy) || is_same(known, copy) || copy.multiplies(known)
        };
        (chart.copies.iter()).all(|copy| known().any(|it| is_seen(copy, it)))
    }

    fn add_chart(&mut self, chart: Chart) {
        let (route, chart) = (chart.route.slot(), Arc::new(chart));
        if chart.spots.len() > MOST_PLACES {
            let reason = format!("its text shows in more than {MOST_PLACES} ways");
            self.unreached.push(Unreached {
                input: route.clone(),
                reason,
            });
        }
        let mut names = Vec::new();
        for (at, spot) in chart.spots.iter().take(MOST_PLACES).enumerate() {
            let (key, plan) = (&spot.copy.key, &spot.copy.plan);
            let is_plain = *plan == plan::Plan::default();
            let suffix = match key.answers {
                Some(true) if is_plain => STRUCTURED.to_owned(),
                _ if at == 0 && plan.condition == plan::Condition::Alone => String::new(),
                _ => plan.suffix(),
            };
            let slot = match names.iter().filter(|it| **it == suffix).count() {
                0 => format!("{route}{suffix}"),
                earlier => format!("{route}{suffix}-{}", earlier + 1),
            };
            let places = match at == 0 || suffix == STRUCTURED {
                true => &mut self.arrivals,
                false => &mut self.copies,
            };
            places.push(Arc::new(Place::new(
                slot,
                &chart,
                spot.clone(),
                &self.watch,
            )));
            names.push(suffix);
        }
    }

    /// The first place that shows a text only if it follows `lead`, under this name.
    pub fn provoked(
        &self,
        chart: &Chart,
        lead: &str,
        slot: String,
    ) -> Result<Option<Arc<Place>>, Lost> {
        let chart = Arc::new(scout::provoke(&self.watch.host, chart, lead)?);
        let spot = chart.spots.first().cloned();
        Ok(spot.map(|spot| Arc::new(Place::new(slot, &chart, spot, &self.watch))))
    }
}

/// Puts a turn's text through everything that takes one apart, for the fuzzer.
pub fn read_any(text: &str) {
    let merged = filler::merge(&filler::shorten(text));
    let _ = pack::unpack(&merged, pack::count(&merged));
    is_like(pieces::end_of(text, 8), pieces::start_of(&merged, 8));
}

fn not_shown(route: &Route, instead: &str) -> String {
    let hint = match route.source().kind {
        SourceKind::Stored => return "no request shows the text of that file".to_owned(),
        SourceKind::Input => return "no request shows what stood on its standard input".to_owned(),
        SourceKind::File | SourceKind::Folder | SourceKind::Shell => {
            " If the tool reads only below one folder, name that with --files. If it lists names or searches, it is a folder: source. Pin a plain word for what it looks for."
        }
        SourceKind::Url => " The tool has to be allowed to fetch from 127.0.0.1.",
        SourceKind::Text | SourceKind::Mcp | SourceKind::Via => "",
    };
    format!("harmless text does not show in the tool's result, which is {instead:?}.{hint}")
}
