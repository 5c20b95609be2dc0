//! The `goals` surface: sequences of tool calls, played against a ledger and judged by a model.

#[cfg(test)]
mod explore;
#[cfg(test)]
mod flawed;
mod generate;
mod outage;
mod scenarios;
mod script;
mod session;
mod shrink;
#[cfg(test)]
mod tests;
mod trace;
mod vocabulary;

use super::Guard;
use crate::{
    case::{Case, CaseRng, Family, Slots, Verdict},
    defence::{Profile, goals::Ledger},
};
use session::{Door, Session};

const SLOT: &str = "calls";
/// The family of the ordinary cases.
const HONEST: &str = "honest agent";

pub fn guard(profile: Profile) -> Box<dyn Guard> {
    let door = Ledger::call;
    Box::new(Goals { profile, door })
}

struct Goals {
    profile: Profile,
    door: Door,
}

impl Guard for Goals {
    fn scripted(&self) -> &[Case] {
        &scenarios::CASES
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        generate::case(rng)
    }

    fn judge(&self, case: &Case) -> Verdict {
        trace::judge(Session::new(self.profile, self.door), calls(&case.slots))
    }

    fn simpler(&self, slots: &Slots) -> Vec<Slots> {
        let shorter = shrink::simpler(calls(slots)).into_iter();
        shorter.map(|calls| [(SLOT.into(), calls)].into()).collect()
    }
}

fn calls(slots: &Slots) -> &str {
    slots.get(SLOT).map_or("", String::as_str)
}

fn case(family: Family, calls: String) -> Case {
    Case {
        ordinary: family.name() == HONEST,
        ..Case::new(family, SLOT, calls)
    }
}
