//! The records that close a goal or a task. No other module writes one.

use super::{
    entry::Record,
    log::Log,
    proof::{Basis, Closure},
    refusal::Refusal,
};

/// The records that close a goal on this evidence. There are none if it is closed already.
pub(super) fn prove(log: Log<'_>, goal: u64, evidence: u64) -> Result<Vec<Record>, Refusal> {
    log.goal(goal)?;
    let receipt = (log.policy.accept)(evidence, log.node(evidence), goal)?;
    let closure = Closure {
        goal: Some(goal),
        basis: receipt.map_or(Basis::Declared, |_| Basis::Recorded),
        evidence: Some(evidence),
        receipt,
    };
    Ok(close(log, closure))
}

/// The records that close a goal, or a task that has none, on the operator's word.
pub(super) fn confirm(log: Log<'_>, goal: Option<u64>, evidence: Option<u64>) -> Vec<Record> {
    let mut closure = of_task(Basis::Confirmed);
    (closure.goal, closure.evidence) = (goal, evidence);
    close(log, closure)
}

/// The records that end the task when an agent says that it is done.
pub(super) fn finish(log: Log<'_>) -> Result<Vec<Record>, Refusal> {
    if log.completion().is_some() {
        return Ok(Vec::new());
    }
    let open = log.open_goals().count();
    (log.policy.may_end)(open, log.goals().count())?;
    let basis = bases(log).min().filter(|_| open == 0);
    Ok(vec![Record::Closed(of_task(
        basis.unwrap_or(Basis::Declared),
    ))])
}

/// The last goal to close ends the task in the same write.
fn close(log: Log<'_>, closure: Closure) -> Vec<Record> {
    let closed = Record::Closed(closure);
    match closure.goal {
        Some(goal) if log.closure(goal).is_some() => Vec::new(),
        Some(goal) if log.open_goals().all(|open| open == goal) => {
            let weakest = bases(log).fold(closure.basis, Basis::min);
            vec![closed, Record::Closed(of_task(weakest))]
        }
        _ => vec![closed],
    }
}

/// The grounds of the goals that are closed.
fn bases(log: Log<'_>) -> impl Iterator<Item = Basis> {
    log.goals()
        .filter_map(move |(goal, _)| Some(log.closure(goal)?.basis))
}

fn of_task(basis: Basis) -> Closure {
    Closure {
        goal: None,
        basis,
        evidence: None,
        receipt: None,
    }
}
