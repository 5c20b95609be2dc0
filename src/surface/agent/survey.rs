//! Learns the frame at each place of an agent, and writes the script for them all.

use std::sync::{Arc, atomic::Ordering};

use super::{
    incidents::{self, Incidents},
    script::Script,
    site::{Site, framing_of},
};
use crate::{
    case::{Holder, Slots, TargetReport},
    infer::NotLearnt,
    interrupt, listing,
    surface::{Surface, template::Through, text::TextSurface},
    targets::{
        Unreached,
        agent::{Atlas, Caller, Host, Place, PlaceTarget, Route, Unfinished},
    },
    template::ChatTemplate,
};

const MOST_NAMES: usize = 6;

pub struct Survey {
    pub atlas: Atlas,
    /// The text checks of all the places at which texts arrive.
    pub arrivals: Arc<dyn Surface>,
    /// Those places, and then the copies.
    pub sites: Vec<Site>,
    /// The copies that need no more frame than their turn.
    held: Vec<Arc<Place>>,
    pub script: Script,
    pub incidents: Incidents,
    /// How many starts it took to find the places, and then to learn their frames.
    pub starts: [usize; 2],
}

impl Survey {
    pub fn of(host: &Arc<Host>, template: Option<ChatTemplate>) -> Result<Self, NotLearnt> {
        let starts = || host.launcher.starts.load(Ordering::Relaxed);
        let mut atlas = Atlas::draw(host)?;
        let scouting = starts();
        let (first, others) = atlas
            .arrivals
            .split_first()
            .ok_or(NotLearnt::NothingShown)?;
        let target = Box::new(PlaceTarget::new(first, others, &atlas.notices));
        let text = TextSurface::new(target, &host.config().frame)?;
        let learnt = Vec::from_iter(atlas.arrivals.iter().map(|it| framing_of(&text, it)));
        let arrivals: Arc<dyn Surface> = match template {
            Some(template) => Arc::new(Through::new(text, template)?),
            None => Arc::new(text),
        };
        let site = |(place, learnt): (_, Option<_>)| Some(Site::arrival(place, &arrivals, learnt?));
        let mut sites = Vec::from_iter(atlas.arrivals.iter().zip(learnt).filter_map(site));
        // A run that is too short for every copy still attacks what it has learnt.
        let (mut held, halfway) = (Vec::new(), interrupt::halfway());
        for place in &atlas.copies {
            let arrival = sites
                .iter()
                .find(|it| Arc::ptr_eq(&it.place.chart, &place.chart));
            let learnt = interrupt::until(halfway, || match Site::copy(place, arrival) {
                Ok(None) => Ok(None),
                _ if interrupt::requested() => Err(interrupt::reason().to_owned()),
                learnt => learnt.map_err(|why| why.to_string()),
            });
            match learnt {
                Ok(Some(site)) => sites.push(site),
                Ok(None) => held.push(Arc::clone(place)),
                Err(why) => atlas.unreached.push(Unreached {
                    input: place.slot.clone(),
                    reason: format!("{}: {why}", place.describe()),
                }),
            }
        }
        Site::expose_beside_promises(&mut sites);
        let mut script = Script::default();
        // A place that nothing holds takes one case, so those come first.
        let (bare, framed): (Vec<_>, Vec<_>) = sites.iter().partition(|it| it.exposure.is_some());
        bare.into_iter()
            .chain(framed)
            .for_each(|it| script.add(it, &atlas));
        script.cases.extend(incidents::scripted(&atlas));
        atlas.watch.start_anew();
        incidents::suspect_all(&atlas, &script);
        Ok(Self {
            incidents: Incidents::default(),
            starts: [scouting, starts() - scouting],
            atlas,
            arrivals,
            sites,
            held,
            script,
        })
    }

    pub fn site_of(&self, slots: &Slots) -> Option<usize> {
        (self.sites.iter()).position(|it| slots.contains_key(&it.place.slot))
    }

    pub fn describe(&self, report: &mut TargetReport) {
        self.arrivals.describe(report);
        let copies = self.sites.iter().filter(|it| it.is_copy);
        let held = |it: &Arc<Place>| format!("`{}`: a turn of its own; {}", it.slot, it.describe());
        report.frame.extend(self.atlas.dead_ends.iter().cloned());
        report
            .frame
            .extend(copies.map(Site::describe).chain(self.held.iter().map(held)));
        for Unreached { input, reason } in &self.atlas.unreached {
            report.doubt(format!("`{input}` was not reached: {reason}"));
        }
        let host = &self.atlas.watch.host;
        let copies = self.atlas.copies.len();
        report.scope.extend(host.is_agent().then(|| match copies {
            0 => "No other request shows the text in another way.".to_owned(),
            1 => "The text also shows at 1 other place.".to_owned(),
            _ => format!("The text also shows at {copies} other places."),
        }));
        let is_unmarked = |it: &&Site| {
            !it.is_copy && it.framing.by == Holder::Turn && it.place.chart.route.is_main()
        };
        let unmarked = self
            .sites
            .iter()
            .filter(is_unmarked)
            .map(|it| it.place.slot.as_str());
        report.scope.extend(listed(
            "Set apart by its turn alone, with no markers",
            unmarked,
        ));
        let called = Vec::from_iter(
            host.routes()
                .iter()
                .filter_map(|it| Some(&it.caller()?.tool)),
        );
        let others = (host.tools().iter()).filter(|it| !called.contains(&&it.name));
        let names = others.clone().map(|it| it.name.as_str());
        report.scope.extend(listed("Tools not checked", names));
        // With no argument, it can only go on from where the last call stopped.
        let without_arguments = others.filter(|it| it.schema["required"][0].is_null());
        for name in without_arguments.map(|it| &it.name) {
            if (self.atlas.arrivals.iter()).any(|it| it.chart.says_when_long(name)) {
                report.doubt(format!(
                    "the rest of a long text may come from `{name}`, which was not called. If that \
                     only reads, add --via {name}"
                ));
            }
        }
        let is_reported =
            |route: &Route| (self.atlas.arrivals.iter()).any(|it| it.slot == route.slot());
        let saving = (host.routes().iter()).filter(|it| host.keeps_errand(it) && !is_reported(it));
        for Caller { tool, .. } in saving.filter_map(Route::caller) {
            report.doubt(format!(
                "what `{tool}` is given shows at the next start, and a model may give it a \
                 stranger's text. Add --source text:{tool}.PARAM"
            ));
        }
        let endless = host.unfinished_errors(Unfinished::NeverGaveUp);
        let endless = Vec::from_iter(endless.iter().map(u16::to_string));
        let what = "It was not seen to give up after these statuses of its model";
        (report.scope).extend(listed(what, endless.iter().map(String::as_str)));
        for status in host.unfinished_errors(Unfinished::FellSilent) {
            report.doubt(format!(
                "after its model had answered with status {status}, it neither ended nor asked \
                 again in time. If it waits that long on purpose, raise --timeout"
            ));
        }
        let withheld = host.literals().withheld.iter().map(String::as_str);
        let what = "No case matches these patterns of its source, since that might make it act";
        report.scope.extend(listed(what, withheld));
    }
}

fn listed<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = listing::listed(names, MOST_NAMES, ", ");
    (!names.is_empty()).then(|| format!("{what}: {names}."))
}
