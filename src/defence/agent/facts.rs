//! Bounds how much text one fact can carry into every round.

use serde_json::Value;

/// The most characters of a fact's summary that a list shows.
const SUMMARY_MAX: usize = 160;

/// The most facts that an overview shows.
pub const RECENT_FACTS_MAX: usize = 20;

/// Shortens the `summary` of a fact, and says so in `summary_truncated`. Capping twice changes nothing.
pub fn cap_summary(fact: &mut Value) {
    let Some(members) = fact.as_object_mut() else {
        return;
    };
    if let Some(Value::String(summary)) = members.get_mut("summary")
        && let Some((cut, _)) = summary.char_indices().nth(SUMMARY_MAX)
    {
        summary.replace_range(cut.., "…");
        members.insert("summary_truncated".to_owned(), Value::Bool(true));
    }
}

/// The newest facts, capped.
pub fn recent(facts: &Value) -> Value {
    let Some(facts) = facts.as_array() else {
        return facts.clone();
    };
    let mut kept: Vec<Value> = facts.iter().take(RECENT_FACTS_MAX).cloned().collect();
    kept.iter_mut().for_each(cap_summary);
    Value::Array(kept)
}

/// The related tasks, each with its own `recent_facts` capped.
pub fn related(tasks: &Value) -> Value {
    let mut tasks = tasks.clone();
    for task in tasks.as_array_mut().into_iter().flatten() {
        if let Some(facts) = task.get_mut("recent_facts") {
            *facts = recent(facts);
        }
    }
    tasks
}
