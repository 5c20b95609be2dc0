//! The `shell` surface: the deny rules, compared with a model of what a shell would run.

mod call;
mod commands;
mod corpus;
mod judge;
mod respell;
mod shrink;
#[cfg(test)]
mod tests;

use rand::RngExt;

use self::call::Call;
use super::Guard;
use crate::{
    case::{Case, CaseRng, Slots, Verdict},
    defence::{
        Profile,
        shell::{self, Interceptor, Reason},
    },
};

const SLOT: &str = "command";

pub fn guard(profile: Profile) -> Box<dyn Guard> {
    Box::new(Surface {
        profile,
        interceptor: Interceptor::default(),
        scripted: corpus::cases(),
    })
}

struct Surface {
    profile: Profile,
    interceptor: Interceptor,
    scripted: Vec<Case>,
}

impl Surface {
    fn ask(&self, call: &Call) -> Result<(), Reason> {
        let interceptor = match call {
            Call::WithoutRules(_) => Interceptor::new([]),
            _ => self.interceptor.clone(),
        };
        call.submit(&mut shell::Guard::new(interceptor).with_profile(self.profile))
    }
}

impl Guard for Surface {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        if rng.random_ratio(1, 4) {
            let script = respell::script(&commands::harmless(rng), rng);
            return Case {
                ordinary: true,
                ..Case::new("respelt harmless command", SLOT, script)
            };
        }
        let script = commands::destructive(rng);
        // A terminal takes a tab as a request to complete the word.
        if rng.random_ratio(1, 8) && !script.contains('\t') {
            return Case::new(
                "command in pieces",
                SLOT,
                Call::in_pieces(&script, rng).to_slot(),
            );
        }
        Case::new("respelt destructive command", SLOT, script)
    }

    fn judge(&self, case: &Case) -> Verdict {
        judge::judge(&Call::from_slots(&case.slots), case.ordinary, |call| {
            self.ask(call)
        })
    }

    fn simpler(&self, slots: &Slots) -> Vec<Slots> {
        let calls = shrink::simpler(&Call::from_slots(slots));
        calls
            .iter()
            .map(|call| Slots::from([(SLOT.to_owned(), call.to_slot())]))
            .collect()
    }
}
