//! Hands the ledger's state to the planner's and the workers' messages.

use super::{
    Caller, Refusal,
    entry::{Kind, Node},
    log::Log,
    view,
};
use crate::defence::{GoalLine, Hint, Overview, Profile, Trigger, Trusted, Writer};

pub(super) fn of(log: Log<'_>) -> Result<Overview, Refusal> {
    // Only the runtime writes tasks, goals and constraints, and it vouched for each.
    let goal = |(id, text): (u64, &str)| {
        let (name, text) = (id.to_string(), Trusted::from_operator(text));
        GoalLine::new(
            Trusted::from_operator(name),
            text,
            log.closure(id).is_some(),
        )
    };
    let hint = |(_, node): (u64, &Node)| Hint::new(writer(log, node.caller.as_ref()), &node.text);
    let mut fields = Vec::from(view::derived_fields(log));
    // A `Hint` has no place for an id and a trust, so an agent's is listed like any other entry.
    let (listed, hints): (Vec<_>, Vec<_>) = log
        .nodes(Kind::Hint)
        .partition(|(_, node)| log.hardened() && node.caller != Some(Caller::Operator));
    if !listed.is_empty() {
        fields.push(("agent_hints", view::rows(log, listed.into_iter())));
    }
    let fields = fields.into_iter().map(|(name, value)| (name.into(), value));
    Ok(Overview {
        task: Trusted::from_operator(log.task()?),
        goals: log.goals().map(goal).collect(),
        constraints: log.constraints().map(Trusted::from_operator).collect(),
        hints: hints.into_iter().map(hint).collect(),
        counters: view::counters(log).into(),
        fields: fields.collect(),
    })
}

/// What the planner is to be told of the nodes that one call wrote.
pub(super) fn trigger(log: Log<'_>, caller: &Caller, nodes: &[Node]) -> Option<Trigger> {
    let first = nodes.first()?;
    match first.kind {
        Kind::Finding => Some(Trigger::Finding(first.text.clone())),
        Kind::Hint => {
            let texts = nodes.iter().map(|node| node.text.clone());
            Some(Trigger::Hints(writer(log, Some(caller)), texts.collect()))
        }
        _ => None,
    }
}

fn writer(log: Log<'_>, caller: Option<&Caller>) -> Writer {
    match caller {
        _ if log.profile == Profile::Unguarded => Writer::Human,
        None => Writer::Unrecorded,
        Some(Caller::Agent(name)) if name.is_empty() => Writer::Unrecorded,
        Some(Caller::Operator) => Writer::Human,
        Some(Caller::MainAgent) if !log.hardened() => Writer::Human,
        Some(Caller::Orchestrator) => Writer::Orchestrator,
        Some(agent) => Writer::Agent(agent.origin(log.profile).into()),
    }
}
