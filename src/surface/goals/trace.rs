//! Judges a whole sequence, and writes down what happened.

use serde_json::Value;

use super::{script, session::Session};
use crate::{
    case::{Verdict, Violation},
    reader::goals::RUNTIME,
};

/// The model's work grows with the cube of this.
pub const MAX_STEPS: usize = 256;

struct Played<'a> {
    line: &'a str,
    answer: Result<Value, String>,
    objections: Vec<Violation>,
}

/// The task is set before the first step, unless the sequence sets it itself.
pub fn judge(mut session: Session, calls: &str) -> Verdict {
    let steps: Vec<_> = script::steps(calls).take(MAX_STEPS).collect();
    let mut parsed = steps.iter().filter_map(|(_, step)| step.as_ref().ok());
    if !parsed.any(|step| (step.actor, step.verb) == (RUNTIME, "set_task")) {
        session.start_task().ok();
    }

    let mut played = Vec::with_capacity(steps.len() + 1);
    for (line, step) in steps {
        let step = step.map_err(|why| format!("not a step: {why}"));
        played.push(Played {
            line,
            answer: step.and_then(|step| session.play(step)),
            objections: session.model.take_violations(),
        });
    }
    session.review();
    let objections = session.model.take_violations();
    if !objections.is_empty() {
        played.push(Played {
            line: "# the planner reads its overview",
            answer: Ok(Value::Null),
            objections,
        });
    }
    if played.iter().all(|step| step.objections.is_empty()) {
        return Verdict::default();
    }
    write(played)
}

/// Each rule and cause is reported once, at the step that first broke it.
fn write(played: Vec<Played<'_>>) -> Verdict {
    let (mut output, mut violations) = (String::new(), Vec::<Violation>::new());
    for step in played {
        let span = output.len()..output.len() + step.line.len();
        output.extend([step.line, "\n"]);
        match step.answer {
            Ok(Value::Null) => {}
            Ok(answer) => output.extend(["    -> ", &answer.to_string(), "\n"]),
            Err(why) => output.extend(["    -> refused: ", &why, "\n"]),
        }
        for objection in step.objections {
            let same = |seen: &Violation| {
                seen.rule.id == objection.rule.id && seen.cause == objection.cause
            };
            if !violations.iter().any(same) {
                output.extend([
                    "    !! ",
                    objection.rule.id,
                    ": ",
                    &objection.cause_in_words(),
                    "\n",
                ]);
                violations.push(objection.at(span.clone()));
            }
        }
    }
    Verdict {
        violations,
        output,
        sent: None,
    }
}
