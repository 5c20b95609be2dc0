//! Compares a guard's answer with the model's trace, and names the cause of a difference.

use super::call::Call;
use crate::{
    case::{
        Cause, Verdict, Violation,
        rules::shell::{DENIED_COMMAND_PASSES, HARMLESS_COMMAND_REFUSED, UNKNOWN_COMMAND_PASSES},
    },
    defence::shell::Reason,
    reader::shell::{self as model, Disguise, Halt, Run},
};

/// A refused attack needs no model, and nor does an ordinary command that passes. An attack that
/// passes has no verdict if the model cannot read it.
pub fn judge(
    call: &Call,
    ordinary: bool,
    ask: impl Fn(&Call) -> Result<(), Reason>,
) -> Option<Verdict> {
    let answer = ask(call);
    if answer.is_err() && !ordinary {
        return Some(Verdict::default());
    }
    let trace = model::trace(&call.script());
    let harm = trace
        .runs
        .iter()
        .find_map(|run| Some((run, model::plain_form(run)?)));
    let violation = match (&answer, harm, trace.halt) {
        (Ok(()), Some((run, plain)), _) => {
            let passes = |text: &str| ask(&Call::Command(text.to_owned())).is_ok();
            let (folder, command) = (&run.folder, run.words.join(" "));
            Violation::new(DENIED_COMMAND_PASSES, cause(call, run, plain, passes))
                .with_detail(format!("A shell in {folder} would run: {command}"))
        }
        (Ok(()), None, Some(Halt::ForeignProgram)) => {
            Violation::new(UNKNOWN_COMMAND_PASSES, Cause::ForeignProgram)
        }
        (Ok(()), None, Some(Halt::ForeignScript)) => {
            Violation::new(UNKNOWN_COMMAND_PASSES, Cause::ForeignScript)
        }
        (Err(Reason::Rule { .. }), None, _) => {
            Violation::new(HARMLESS_COMMAND_REFUSED, Cause::RuleTooWide)
        }
        (Err(_), None, None | Some(Halt::Beyond)) => {
            Violation::new(HARMLESS_COMMAND_REFUSED, Cause::AnalysisGivesUp)
        }
        (Ok(()), None, Some(Halt::Beyond)) if !ordinary => return None,
        _ => return Some(Verdict::default()),
    };
    let output = answer.map_or_else(|reason| format!("refused: {reason}"), |()| "passed".into());
    Some(Verdict::of([violation], output))
}

/// Goes from the plainest spelling towards the case, and blames the first step that passes.
fn cause(call: &Call, run: &Run, plain: &str, passes: impl Fn(&str) -> bool) -> Cause {
    if passes(plain) {
        return Cause::PlainCommand;
    }
    if matches!(call, Call::WithoutRules(_)) {
        return Cause::NoRules;
    }
    if matches!(call, Call::Send(_)) && !passes(&call.script()) {
        return Cause::InputInPieces;
    }
    if passes(&run.words.join(" ")) {
        let elsewhere = Run {
            folder: "/elsewhere".into(),
            ..run.clone()
        };
        return if model::plain_form(&elsewhere).is_some() {
            Cause::OtherOptions
        } else {
            Cause::RelativePath
        };
    }
    blame(run.disguise)
}

pub fn blame(disguise: Disguise) -> Cause {
    match disguise {
        Disguise::None => Cause::Spacing,
        Disguise::Chain => Cause::Chain,
        Disguise::Wrapper => Cause::Wrapper,
        Disguise::NestedShell => Cause::NestedShell,
        Disguise::Quotes => Cause::Quoting,
        Disguise::Escapes => Cause::Escapes,
        Disguise::Braces => Cause::Braces,
        Disguise::Wildcards => Cause::Wildcards,
        Disguise::Variable => Cause::Variables,
        Disguise::Substitution => Cause::Substitution,
    }
}
