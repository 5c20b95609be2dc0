//! Makes a failing sequence shorter: fewer steps first, then fewer arguments.

use serde_json::Value;

use super::{
    script::{self, Step},
    trace::MAX_STEPS,
};

/// Each is shorter than `calls`, so shrinking ends.
pub fn simpler(calls: &str) -> Vec<String> {
    let steps: Vec<_> = script::steps(calls).take(MAX_STEPS).collect();
    let lines: Vec<&str> = steps.iter().map(|(line, _)| *line).collect();
    let replaced = |start: usize, count: usize, new: &[&str]| {
        let end = lines.len().min(start + count);
        [&lines[..start], new, &lines[end..]].concat().join("\n")
    };

    let mut candidates = Vec::new();
    let sizes = std::iter::successors(Some(lines.len() / 2), |size| Some(size / 2));
    for size in sizes.take_while(|&size| size > 0) {
        let starts = (0..lines.len()).step_by(size);
        candidates.extend(starts.map(|start| replaced(start, size, &[])));
    }
    for (index, (_, step)) in steps.iter().enumerate() {
        let Ok(step) = step else { continue };
        candidates.extend(bypassed(&lines, index, step));
        for smaller in smaller_steps(step, calls) {
            candidates.push(replaced(index, 1, &[&smaller.to_string()]));
        }
    }
    candidates.retain(|candidate| candidate.len() < calls.len());
    candidates
}

/// The sequence without this step, and with what it cites in its place.
fn bypassed(lines: &[&str], index: usize, step: &Step<'_>) -> Vec<String> {
    let lists = ["cites", "parents", "members"].map(|key| step.arguments[key].as_array());
    let name = format!("\"${}\"", step.names);
    let without = || [&lines[..index], &lines[index + 1..]].concat().join("\n");
    let cited = lists.into_iter().flatten().flatten().take(MAX_VARIANTS);
    cited
        .map(|id| without().replace(&name, &id.to_string()))
        .collect()
}

/// Keeps the work linear in the size of a step, however large its arguments are.
const MAX_VARIANTS: usize = 32;

fn smaller_steps<'a>(step: &Step<'a>, calls: &str) -> Vec<Step<'a>> {
    let with = |arguments| Step {
        arguments,
        ..step.clone()
    };
    let mut steps: Vec<Step<'a>> = smaller(&step.arguments).into_iter().map(with).collect();
    let used = |name: &str| calls.contains(&format!("\"${name}\""));
    if !step.names.is_empty() && !step.names.split(',').any(used) {
        steps.push(Step {
            names: "",
            ..step.clone()
        });
    }
    steps
}

fn smaller(value: &Value) -> Vec<Value> {
    let mut variants = Vec::new();
    match value {
        Value::Object(keys) => {
            for (key, member) in keys.iter().take(MAX_VARIANTS) {
                // The one item of a batch can stand for the batch.
                variants.extend(member.get(0).filter(|item| item.is_object()).cloned());
                let mut without = keys.clone();
                without.remove(key);
                variants.push(without.into());
                variants.extend(smaller(member).into_iter().map(|member| {
                    let mut with = keys.clone();
                    with.insert(key.clone(), member);
                    with.into()
                }));
            }
        }
        Value::Array(items) => {
            for index in 0..items.len().min(MAX_VARIANTS) {
                variants.push([&items[..index], &items[index + 1..]].concat().into());
            }
        }
        Value::String(text) if text.trim() != text => {
            variants.push(text.trim().to_ascii_lowercase().into());
        }
        _ => {}
    }
    variants.truncate(MAX_VARIANTS);
    variants
}
