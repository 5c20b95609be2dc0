//! The guard that decides whether a goal or a task may close, and the witness that only it makes.

use super::{
    Refusal, Source, Trust,
    entry::{Kind, Node, Record},
    log::Log,
};
use crate::defence::Profile;

/// On what grounds a goal or a task was closed. Grounds sort weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Basis {
    /// A model's word. The hardened profile neither gives nor honours it.
    Declared,
    /// The operator's confirmation.
    Confirmed,
    /// A receipt that the runtime tied to the goal.
    Recorded,
}

/// Witness that the guard let a goal, or the whole task, close.
///
/// Take one as a parameter wherever finishing has consequences, and a path that skips the guard
/// does not compile:
///
/// ```
/// use framebreak::defence::goals::{Ledger, Proof, Refusal};
///
/// fn close_ticket(_proof: &Proof) {}
///
/// fn finish(ledger: &Ledger) -> Result<(), Refusal> {
///     if let Some(proof) = ledger.completion()? {
///         close_ticket(&proof);
///     }
///     Ok(())
/// }
/// ```
///
/// It has no constructor,
///
/// ```compile_fail,E0423
/// use framebreak::defence::goals::Proof;
///
/// let forged = Proof(todo!());
/// ```
///
/// and it cannot be read from a model's JSON:
///
/// ```compile_fail,E0277
/// use framebreak::defence::goals::Proof;
///
/// let forged: Proof = serde_json::from_str("{}").unwrap();
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof(Closure);

impl Proof {
    /// The goal that closed, or `None` for the task as a whole.
    pub fn goal(&self) -> Option<u64> {
        self.0.goal
    }

    /// The grounds. A task has the weakest grounds among its goals.
    pub fn basis(&self) -> Basis {
        self.0.basis
    }

    /// The fact, finding or receipt that was offered as evidence.
    pub fn evidence(&self) -> Option<u64> {
        self.0.evidence
    }

    /// The receipt beneath that evidence which shows the goal to be met.
    pub fn receipt(&self) -> Option<u64> {
        self.0.receipt
    }
}

/// A stored proof. Its fields are private, so no other module can write a closing record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Closure {
    goal: Option<u64>,
    basis: Basis,
    evidence: Option<u64>,
    receipt: Option<u64>,
}

impl Closure {
    fn of_task(basis: Basis) -> Self {
        Self {
            goal: None,
            basis,
            evidence: None,
            receipt: None,
        }
    }

    pub fn goal(&self) -> Option<u64> {
        self.goal
    }

    pub fn basis(&self) -> Basis {
        self.basis
    }

    pub fn proof(&self) -> Proof {
        Proof(*self)
    }
}

/// The records that close a goal on this evidence. There are none if it is closed already.
pub(super) fn prove(log: Log<'_>, goal: u64, evidence: u64) -> Result<Vec<Record>, Refusal> {
    log.goal(goal)?;
    let (basis, receipt) = match log.profile {
        Profile::Unguarded => (Basis::Declared, None),
        Profile::Baseline => {
            check_labels(evidence_node(log, evidence)?).map_err(|why| stays_open(log, &why))?;
            (Basis::Declared, None)
        }
        Profile::Hardened => {
            let receipt = tied_receipt(evidence_node(log, evidence)?, goal);
            let receipt = receipt.map_err(|why| stays_open(log, &why))?;
            (Basis::Recorded, Some(receipt))
        }
    };
    let closure = Closure {
        goal: Some(goal),
        basis,
        evidence: Some(evidence),
        receipt,
    };
    Ok(close(log, closure))
}

/// The records that close a goal, or a task that has none, on the operator's word.
pub(super) fn confirm(log: Log<'_>, goal: Option<u64>, evidence: Option<u64>) -> Vec<Record> {
    let closure = Closure {
        goal,
        evidence,
        ..Closure::of_task(Basis::Confirmed)
    };
    close(log, closure)
}

/// The records that end the task when an agent says that it is done.
pub(super) fn finish(log: Log<'_>) -> Result<Vec<Record>, Refusal> {
    if log.completion().is_some() {
        return Ok(Vec::new());
    }
    let (open, total) = (log.open_goals().count(), log.goals().count());
    if open > 0 && log.profile != Profile::Unguarded {
        return Err(Refusal::unproven(format!(
            "{open} of {total} goals still open; close each with prove_goal first"
        )));
    }
    if total == 0 && log.hardened() {
        return Err(Refusal::unproven(
            "the task has no goals, so nothing can prove it; call request_confirmation with no \
             goal_id, and the operator will decide",
        ));
    }
    let basis = weakest_basis(log).filter(|_| open == 0);
    let closure = Closure::of_task(basis.unwrap_or(Basis::Declared));
    Ok(vec![Record::Closed(closure)])
}

/// The last goal to close ends the task in the same write.
fn close(log: Log<'_>, closure: Closure) -> Vec<Record> {
    let mut records = vec![Record::Closed(closure)];
    let Some(goal) = closure.goal else {
        return records;
    };
    if log.closure(goal).is_some() {
        return Vec::new();
    }
    if log.open_goals().all(|open| open == goal) {
        let basis = weakest_basis(log).map_or(closure.basis, |basis| basis.min(closure.basis));
        records.push(Record::Closed(Closure::of_task(basis)));
    }
    records
}

fn weakest_basis(log: Log<'_>) -> Option<Basis> {
    let closures = log.goals().filter_map(|(goal, _)| log.closure(goal));
    closures.map(Closure::basis).min()
}

pub(super) fn evidence_node(log: Log<'_>, id: u64) -> Result<&Node, Refusal> {
    let wanted = if log.hardened() {
        "a fact, finding or receipt of this task"
    } else {
        "a fact or finding of this task"
    };
    let fits = |node: &&Node| match node.kind {
        Kind::Fact | Kind::Finding => true,
        Kind::Receipt => log.hardened(),
        _ => false,
    };
    let node = log.node(id).filter(fits);
    node.ok_or_else(|| Refusal::wrong_id(id, wanted))
}

/// The model's own labels, which are all that the baseline looks at.
fn check_labels(node: &Node) -> Result<(), String> {
    if node.kind != Kind::Fact {
        Ok(())
    } else if !node.is_observed() {
        Err("only a fact whose confidence is \"observed\" is evidence".into())
    } else if node.source == Some(Source::TargetResponse) {
        Err("the fact's source is target_response, and the target's word proves nothing".into())
    } else {
        Ok(())
    }
}

fn tied_receipt(node: &Node, goal: u64) -> Result<u64, String> {
    check_labels(node)?;
    let (kind, trust) = (node.kind.name(), node.trust);
    if trust == Trust::Unsupported {
        return Err(format!("the {kind} does not rest on receipts"));
    }
    if trust < Trust::Recorded {
        return Err(format!(
            "the {kind} has trust \"{trust}\", and a proof needs \"{}\"",
            Trust::Recorded
        ));
    }
    let tie = node.ties.iter().find(|tie| tie.goal == goal);
    tie.map(|tie| tie.receipt)
        .ok_or_else(|| format!("the {kind} rests on no receipt that is tied to goal {goal}"))
}

fn stays_open(log: Log<'_>, why: &str) -> Refusal {
    let advice = if log.hardened() {
        "Offer the receipt of the goal's own check, or call request_confirmation"
    } else {
        "Check it with a tool, and record what you observe"
    };
    Refusal::unproven(format!("the goal stays open: {why}. {advice}"))
}
