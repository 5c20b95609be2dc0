//! The earliest confirmed case for each cause, shared by a run's threads.

use std::{collections::BTreeMap, sync::Mutex};

use super::lock;
use crate::case::{Case, Level, Verdict, Violation, rules::text::TIME_SUPERLINEAR};

/// A case that broke a rule twice in a row.
pub struct Witness {
    pub id: String,
    pub index: u64,
    pub case: Case,
    pub corpus: Option<String>,
    pub violation: Violation,
    pub verdict: Verdict,
}

/// A violation that no second run showed again.
pub struct Doubt {
    pub is_fault: bool,
    pub text: String,
}

impl Doubt {
    fn about(violation: &Violation) -> Self {
        let (rule, cause, detail) = (
            violation.rule,
            violation.cause_in_words(),
            &violation.detail,
        );
        let text = format!(
            "{} ({cause}) showed once and not on a second run. {detail}",
            rule.id
        );
        Self {
            is_fault: rule.level == Level::Fault && rule != TIME_SUPERLINEAR,
            text: text.trim_end().to_owned(),
        }
    }
}

#[derive(Default)]
pub struct Witnesses {
    witnesses: Mutex<BTreeMap<String, Witness>>,
    unconfirmed: Mutex<BTreeMap<String, Violation>>,
}

impl Witnesses {
    /// The index of the earliest witness so far.
    pub fn earliest(&self, id: &str) -> Option<u64> {
        lock(&self.witnesses).get(id).map(|witness| witness.index)
    }

    pub fn confirm(&self, witness: Witness) {
        let mut witnesses = lock(&self.witnesses);
        if witnesses
            .get(&witness.id)
            .is_none_or(|known| witness.index < known.index)
        {
            witnesses.insert(witness.id.clone(), witness);
        }
    }

    pub fn doubt(&self, id: &str, violation: &Violation) {
        lock(&self.unconfirmed).insert(id.to_owned(), violation.clone());
    }

    pub fn count(&self) -> usize {
        lock(&self.witnesses).len()
    }

    pub fn close(&self) -> (Vec<Witness>, Vec<Doubt>) {
        let witnesses = std::mem::take(&mut *lock(&self.witnesses));
        let unconfirmed = lock(&self.unconfirmed);
        let doubts = unconfirmed
            .iter()
            .filter(|(id, _)| !witnesses.contains_key(*id))
            .map(|(_, violation)| Doubt::about(violation))
            .collect();
        (witnesses.into_values().collect(), doubts)
    }
}
