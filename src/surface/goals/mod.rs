//! The `goals` surface: sequences of tool calls, played against a ledger and judged by a model.

#[cfg(test)]
mod explore;
#[cfg(test)]
mod flawed;
mod generate;
mod outage;
mod player;
mod scenarios;
mod script;
mod shrink;
#[cfg(test)]
mod tests;
mod trace;
mod vocabulary;

use super::{
    Examiner, Surface,
    guard::{self, Guard},
};
use crate::{
    case::{Case, CaseRng, Slots, Verdict},
    defence::{Profile, goals::Ledger},
    targets::OpenError,
};
use player::{CallHandler, Player};
use script::SLOT;

pub struct Goals {
    profile: Profile,
    handler: CallHandler,
}

impl Goals {
    pub fn new(profile: Profile) -> Self {
        let handler = Ledger::call;
        Self { profile, handler }
    }
}

impl Surface for Goals {
    fn scripted(&self) -> &[Case] {
        &scenarios::CASES
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        generate::case(rng)
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(self))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        guard::shrink(case, shrink::simpler, fails)
    }
}

impl Guard for Goals {
    fn judge(&self, case: &Case) -> Option<Verdict> {
        let player = Player::new(self.profile, self.handler);
        Some(trace::judge(player, calls(&case.slots)))
    }
}

fn calls(slots: &Slots) -> &str {
    slots.get(SLOT).map_or("", String::as_str)
}
