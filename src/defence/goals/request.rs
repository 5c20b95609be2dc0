//! Claims that wait for the operator's confirmation.

use super::{Caller, Refusal, entry::Record, hardened, log::Log};

/// An agent's request that the operator close a goal which it cannot prove.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The id to confirm or reject.
    pub id: u64,
    /// Who asks.
    pub caller: Caller,
    /// The goal, or `None` for a task that has no goals.
    pub goal: Option<u64>,
    /// What the agent offers. The `node_detail` tool shows it, with its trust.
    pub evidence: Option<u64>,
}

/// The requests that nobody has answered and that an answer could still change, oldest first.
pub(super) fn pending(log: Log<'_>) -> Vec<Request> {
    let settled = log.settled();
    let requests = log.records().filter_map(|(id, record)| match *record {
        Record::Request {
            ref caller,
            goal,
            evidence,
        } if !settled.contains(&id) && check_open(log, goal).is_ok() => Some(Request {
            id,
            caller: caller.clone(),
            goal,
            evidence,
        }),
        _ => None,
    });
    requests.collect()
}

pub(super) fn find(log: Log<'_>, id: u64) -> Result<Request, Refusal> {
    let request = pending(log).into_iter().find(|request| request.id == id);
    request.ok_or_else(|| Refusal::wrong_id(id, "a pending request"))
}

/// The id of the request, and its record unless the same request is waiting already.
pub(super) fn ask(
    log: Log<'_>,
    caller: &Caller,
    goal: Option<u64>,
    evidence: Option<u64>,
) -> Result<(u64, Vec<Record>), Refusal> {
    check_open(log, goal)?;
    if let Some(evidence) = evidence {
        hardened::evidence(evidence, log.node(evidence))?;
    }
    let same = |request: &&Request| (request.goal, request.evidence) == (goal, evidence);
    if let Some(request) = pending(log).iter().find(same) {
        return Ok((request.id, Vec::new()));
    }
    let record = Record::Request {
        caller: caller.clone(),
        goal,
        evidence,
    };
    Ok((log.next_id(), vec![record]))
}

fn check_open(log: Log<'_>, goal: Option<u64>) -> Result<(), Refusal> {
    let problem = match goal {
        Some(goal) => {
            log.goal(goal)?;
            log.closure(goal).map(|_| "the goal is closed already")
        }
        None if log.goals().next().is_some() => Some("goal_id is required: the task has goals"),
        None => log.completion().map(|_| "the task is complete already"),
    };
    problem.map_or(Ok(()), |problem| Err(Refusal::bad_arguments(problem)))
}
