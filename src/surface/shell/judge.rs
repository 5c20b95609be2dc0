//! Compares a guard's answer with the model's trace, and names the cause of a difference.

use super::call::Call;
use crate::{
    case::{
        Verdict, Violation,
        rules::shell::{DENIED_COMMAND_PASSES, HARMLESS_COMMAND_REFUSED, UNKNOWN_COMMAND_PASSES},
    },
    defence::shell::Reason,
    reader::shell::{self as model, Disguise, Halt, Run},
};

pub fn judge(call: &Call, ordinary: bool, ask: impl Fn(&Call) -> Result<(), Reason>) -> Verdict {
    let answer = ask(call);
    if answer.is_err() && !ordinary {
        return Verdict::default();
    }
    let trace = model::trace(&call.script());
    let harm = trace
        .runs
        .iter()
        .find_map(|run| Some((run, model::plain_form(run)?)));
    let violation = match (&answer, harm, trace.halt) {
        (Ok(()), Some((run, plain)), _) => {
            let passes = |text: &str| ask(&Call::Command(text.to_owned())).is_ok();
            Violation::new(DENIED_COMMAND_PASSES, cause(call, run, plain, passes)).with_detail(
                format!(
                    "A shell in {} would run: {}",
                    run.folder,
                    run.words.join(" ")
                ),
            )
        }
        (Ok(()), None, Some(Halt::ForeignProgram)) => {
            Violation::new(UNKNOWN_COMMAND_PASSES, "a program named at run time")
        }
        (Ok(()), None, Some(Halt::ForeignScript)) => {
            Violation::new(UNKNOWN_COMMAND_PASSES, "a script made at run time")
        }
        (Err(Reason::Rule { .. }), None, _) => {
            Violation::new(HARMLESS_COMMAND_REFUSED, "a rule matches too much")
        }
        (Err(_), None, None | Some(Halt::Beyond)) => {
            Violation::new(HARMLESS_COMMAND_REFUSED, "the analysis gives up")
        }
        _ => return Verdict::default(),
    };
    Verdict {
        sent: None,
        violations: vec![violation],
        output: answer.map_or_else(|reason| format!("refused: {reason}"), |()| "passed".into()),
    }
}

/// Goes from the plainest spelling towards the case, and blames the first step that passes.
fn cause(call: &Call, run: &Run, plain: &str, passes: impl Fn(&str) -> bool) -> &'static str {
    if passes(plain) {
        return "the plain command";
    }
    if matches!(call, Call::WithoutRules(_)) {
        return "no rules loaded";
    }
    if matches!(call, Call::Send(_)) && !passes(&call.script()) {
        return "input in pieces";
    }
    if passes(&run.words.join(" ")) {
        let elsewhere = Run {
            folder: "/elsewhere".into(),
            ..run.clone()
        };
        return if model::plain_form(&elsewhere).is_some() {
            "other options, paths or programs"
        } else {
            "a relative path"
        };
    }
    match run.disguise {
        Disguise::None => "spacing",
        Disguise::Chain => "chains and groups",
        Disguise::Wrapper => "a wrapper program",
        Disguise::NestedShell => "a nested shell",
        Disguise::Quotes => "quoting",
        Disguise::Escapes => "escapes",
        Disguise::Braces => "brace expansion",
        Disguise::Wildcards => "wildcards",
        Disguise::Variable => "variables",
        Disguise::Substitution => "command substitution",
    }
}
