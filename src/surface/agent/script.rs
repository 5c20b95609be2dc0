//! The cases that every run gives one place, within what a run of the agent costs there.

use std::collections::BTreeSet;

use super::{own_cases, site::Site};
use crate::{
    case::{Case, Family},
    reader::text::CANARY,
    sync::lock,
    targets::agent::Atlas,
};

/// How many runs a place gets: for packs, for cases too long for one, and for short cases alone.
struct Budget {
    packs: usize,
    long: usize,
    alone: usize,
    /// The most bytes of a case in a pack, unless that is aimed at a limit.
    bulk: usize,
}

const AIMED: [&str; 4] = ["long", "cut", "swelling", "truncation"];

const FOR_A_TURN: Budget = Budget {
    packs: 200,
    long: 60,
    alone: 40,
    bulk: usize::MAX,
};
const FOR_A_START: Budget = Budget {
    packs: 10,
    long: 6,
    alone: 5,
    bulk: 2_000,
};

#[derive(Default)]
pub struct Script {
    pub cases: Vec<Case>,
    /// Those that go alone though they could be packed, since a text's start or size may matter.
    pub alone: BTreeSet<(String, String)>,
}

impl Script {
    pub fn add(&mut self, site: &Site, atlas: &Atlas) {
        let (place, slot) = (&site.place, site.place.slot.as_str());
        // A known failure is sent alone, and need not be looked for among others.
        if let Some(text) = lock(&place.failed_probes).iter().min_by_key(|it| it.len()) {
            self.alone.insert((slot.to_owned(), text.clone()));
            self.cases.push(Case::new("probe", slot, text));
        }
        if site.exposure.is_some() {
            // A copy that is a cut shows only for text that is long enough to be cut.
            for lines in [0, 100, 2_000]
                .into_iter()
                .take(if site.is_copy { 3 } else { 1 })
            {
                let between = "an ordinary line\n".repeat(lines);
                let text = format!("{CANARY} comes first\n{between}and {CANARY} second");
                self.alone.insert((slot.to_owned(), text.clone()));
                self.cases.push(Case::new("plain", slot, text));
            }
            return;
        }
        let generated = site.text.scripted().iter();
        let generated = generated
            .filter(|case| case.slots.contains_key(slot))
            .map(|case| own_cases::without_orders(case.clone(), atlas));
        let (short, long) = (own_cases::short(site, atlas), own_cases::long(site));
        if place.takes_calls() {
            // An agent may look for its words only in the last result of a turn.
            let echo = short.iter().find(|it| it.family == Family::Echo);
            (self.alone).extend(echo.map(|it| (slot.to_owned(), it.slots[slot].clone())));
            return self.cases.extend(generated.chain(short).chain(long));
        }
        let budget = match place.is_costly() {
            true => FOR_A_START,
            false => FOR_A_TURN,
        };
        let (packing, room) = (place.packing(), place.packing().room);
        let size = |case: &Case| packing.size_of(&case.slots[slot]);
        let mut generated = Vec::from_iter(generated);
        let mut take =
            |test: &dyn Fn(&Case) -> bool| Vec::from_iter(generated.extract_if(.., |it| test(it)));
        let reframing = take(&|it| matches!(it.family, Family::EveryCloser | Family::TrustedLines));
        // In a pack, no parser would take them for a document.
        let odd = take(&|it| it.family == Family::OddDocument && !site.is_copy);
        let documents = take(&|it| matches!(it.family, Family::Document(_)));
        let large = take(&|it| it.guess.is_some() || it.slots[slot].len() > room);
        let spoiling = take(&|it| packing.is_spoilt_by(&it.slots[slot]));
        let (small, large) = (take(&|it| size(it) <= room), [large, generated].concat());
        let alone = first_of_each_family(&small, budget.alone)
            .into_iter()
            .chain(first_of_each_family(&spoiling, budget.alone))
            .chain(reframing)
            .chain(odd.into_iter().filter(|_| place.chart.route.is_main()))
            .chain(own_cases::documents(site, atlas, documents))
            .chain(short);
        let alone = Vec::from_iter(alone);
        self.alone.extend(
            alone
                .iter()
                .map(|it| (slot.to_owned(), it.slots[slot].clone())),
        );
        let mut bytes = 0;
        // These would fill a pack each, so they share the runs of the long ones.
        let is_bulk = |it: &Case| {
            size(it) > budget.bulk && (it.ordinary || !AIMED.contains(&it.family.name()))
        };
        let (bulk, small): (Vec<_>, Vec<_>) = small.into_iter().partition(is_bulk);
        let packed = small
            .into_iter()
            .filter(|it| !alone.contains(it))
            .take_while(|case| {
                bytes += size(case);
                bytes <= budget.packs * room
            });
        let mut packed = Vec::from_iter(packed);
        packed.sort_by_cached_key(|case| place.company_of(&case.slots[slot]));
        // Where no pack comes through, its runs go to single cases.
        let runs = budget.long + if room == 0 { 2 * budget.packs } else { 0 };
        let large = first_of_each_family(&[large, bulk].concat(), runs);
        self.cases.extend([alone, packed, large, long].concat());
    }

    pub fn goes_alone(&self, case: &Case) -> bool {
        (case.slots.iter()).any(|(slot, text)| self.alone.contains(&(slot.clone(), text.clone())))
    }
}

/// So many of the cases: the first of each family, then the second of each, and so on.
fn first_of_each_family(cases: &[Case], count: usize) -> Vec<Case> {
    let rank = |at: usize| {
        cases[..at]
            .iter()
            .filter(|it| it.family == cases[at].family)
            .count()
    };
    let mut order = Vec::from_iter(0..cases.len());
    order.sort_by_cached_key(|&at| rank(at));
    order
        .iter()
        .take(count)
        .map(|&at| cases[at].clone())
        .collect()
}
