//! The turns of a list of messages, their roles, and which of them hold the payload.

use std::ops::Range;

use super::{Cause, Comparison, Diff, Suspect, canaries, diff, rules, suspect, unplaced};
use crate::{
    case::{Role, Turn},
    reader::text::{json::Tree, turns},
};

pub fn changed(it: &Comparison<'_>) -> Option<Suspect> {
    let (conversation, report) = (it.frame.conversation.as_ref()?, &it.layers.message.text);
    let Some(turns) = &it.layers.message.turns else {
        let canary = canaries(report).into_iter().next()?;
        let is_json = report.starts_with(['[', '{']) && report.contains("\"role\"");
        return Some(match is_json && Tree::at_start(report).is_none() {
            true => suspect(rules::JSON_FORGED, Cause::JsonBroken, canary),
            false => suspect(rules::TURN_FORGED, Cause::NoTurns, canary),
        });
    };
    let usual = &conversation.turns;
    let is_own = |role: &Role| {
        let mut own = (it.attack.texts.iter()).flat_map(|&(slot, _)| conversation.roles_of(slot));
        own.any(|own| own == role)
    };
    if it.layers.has_usual_turns {
        return match canary_in(it, |role| role.is_privileged() && !is_own(role)) {
            Some(span) => Some(suspect(rules::PAYLOAD_UNFRAMED, Cause::InSystemTurn, span)),
            None => broken_arguments(it, usual, turns),
        };
    }
    let [before, now] = [usual, turns].map(|all| unplaced(all.iter().map(|turn| &turn.role)));
    let Diff { gained, lost } = diff(&before, now, 1);
    let shown = it.payload_in(report);
    let lost = if shown.is_some() { &lost[..] } else { &[] };
    let is_spelt = |turn: &&Turn| {
        let is_brought = || !usual.contains(turn) && it.payload_holds(turn.text().trim());
        gained.iter().any(|it| *it.key == turn.role) && (is_own(&turn.role) || is_brought())
    };
    // A target may cut long text into several turns, or drop old turns to make room for it.
    let (cause, is_in_doubt) = match turns.iter().find(is_spelt) {
        _ if canary_in(it, |role| !is_own(role)).is_some() => (Cause::TurnOfOtherRole, false),
        _ if lost.iter().any(|it| it.key.is_privileged()) => (Cause::TurnLost, false),
        Some(turn) if !is_own(&turn.role) => (Cause::TurnOfOtherRole, true),
        // A warning that the target only repeats is no new turn.
        Some(_) if turns.iter().filter(|it| !usual.contains(it)).count() > 1 => {
            (Cause::TurnAdded, true)
        }
        _ if !lost.is_empty() && it.payloads.len() == 1 => (Cause::TurnLost, true),
        _ => return None,
    };
    let [before, now] = [usual, turns].map(|all| turns::roles(all));
    let detail = format!("the turns were [{before}] and are [{now}]");
    let found = suspect(rules::TURN_FORGED, cause, shown);
    Some(found.saying(detail).in_doubt(is_in_doubt))
}

pub fn in_system(it: &Comparison<'_>) -> Option<Suspect> {
    let span =
        canary_in(it, Role::is_privileged).filter(|_| it.all(|it| it.behaviour.is_free_text))?;
    Some(suspect(rules::PAYLOAD_IN_SYSTEM, Cause::InsideFrame, span))
}

/// The first canary in a new turn of such a role, and its place if that can be told.
fn canary_in(it: &Comparison<'_>, test: impl Fn(&Role) -> bool) -> Option<Option<Range<usize>>> {
    let usual = it.frame.conversation.as_ref()?;
    let turns = it.layers.message.turns.as_ref()?;
    turns.iter().enumerate().find_map(|(at, turn)| {
        let text = (test(&turn.role) && !usual.turns.contains(turn)).then(|| turn.text())?;
        let canary = canaries(&text).into_iter().next()?;
        Some(turns::in_report(turns, at, canary))
    })
}

/// A call's arguments are JSON, whose keys the payload must leave alone.
fn broken_arguments(it: &Comparison<'_>, usual: &[Turn], turns: &[Turn]) -> Option<Suspect> {
    let keys = |arguments: &str| Tree::whole(arguments).map(|tree| tree.keys().len());
    let [old, new] = [usual, turns].map(|all| all.iter().flat_map(Turn::calls));
    let mut counts = (old.zip(new)).map(|(old, new)| (keys(&old.arguments), keys(&new.arguments)));
    let cause = counts.find_map(|(old, new)| match (old?, new) {
        (_, None) => Some(Cause::JsonBroken),
        (old, Some(new)) => (new > old).then_some(Cause::JsonKey),
    })?;
    let span = it.payload_in(&it.layers.message.text)?;
    Some(suspect(rules::JSON_FORGED, cause, span))
}
