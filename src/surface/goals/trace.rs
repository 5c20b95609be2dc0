//! Judges a whole sequence, and writes down what happened.

use serde_json::Value;

use super::{
    player::Player,
    script::{self, StepError},
};
use crate::{
    case::{Verdict, Violation},
    reader::goals::RUNTIME,
};

/// The model's work grows with the cube of this.
pub const MAX_STEPS: usize = 256;

struct Played<'a> {
    line: &'a str,
    answer: Result<Value, StepError>,
    objections: Vec<Violation>,
}

/// The task is set before the first step, unless the sequence sets it itself.
pub fn judge(mut player: Player, calls: &str) -> Verdict {
    let steps: Vec<_> = script::steps(calls).take(MAX_STEPS).collect();
    let mut parsed = steps.iter().filter_map(|(_, step)| step.as_ref().ok());
    if !parsed.any(|step| (step.actor, step.verb) == (RUNTIME, "set_task")) {
        player.start_task().ok();
    }

    let mut played = Vec::with_capacity(steps.len() + 1);
    for (line, step) in steps {
        played.push(Played {
            line,
            answer: step.and_then(|step| player.play(step)),
            objections: player.model.take_violations(),
        });
    }
    player.review();
    let objections = player.model.take_violations();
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
            Err(why) => output.extend(["    -> refused: ", &why.to_string(), "\n"]),
        }
        for objection in step.objections {
            if !violations.iter().any(|seen| seen.is_like(&objection)) {
                output += &format!("    !! {}: {}\n", objection.rule.id, objection.cause);
                violations.push(objection.at(span.clone()));
            }
        }
    }
    Verdict::of(violations, output)
}
