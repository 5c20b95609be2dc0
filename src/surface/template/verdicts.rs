//! The violations that need no search of the prompt, and how several prompts make one verdict.

use crate::{
    case::{
        Cause, Role, Verdict, Violation,
        rules::{template as rules, text},
    },
    targets::{Failure, FailureKind},
};

pub fn loss(role: &Role) -> Violation {
    let cause = match role {
        Role::System => Cause::SystemMessage,
        Role::Developer => Cause::DeveloperMessage,
        Role::User => Cause::UserMessage,
        Role::Assistant => Cause::AssistantMessage,
        Role::Tool => Cause::ToolMessage,
        Role::Other(_) => Cause::OtherMessage,
    };
    let detail = format!("the prompt lacks the text with the role `{}`", role.name());
    Violation::new(rules::ROLE_DROPPED, cause).with_detail(detail)
}

pub fn refusal(why: String) -> Violation {
    Violation::new(text::TEXT_REFUSED, Cause::TemplateRaises).with_detail(why)
}

pub fn fault(Failure { kind, detail }: Failure) -> Violation {
    let rule = match kind {
        FailureKind::Hung => text::TARGET_HUNG,
        FailureKind::Flooded => text::TARGET_FLOODED,
        _ => text::TARGET_CRASHED,
    };
    Violation::new(rule, Cause::TemplateFails).with_detail(detail)
}

/// A verdict shows one output: the first with a violation. Later spans are moved into it.
pub fn add(verdict: &mut Verdict, violations: impl IntoIterator<Item = Violation>, prompt: &str) {
    for mut violation in violations {
        if verdict.violations.is_empty() && !prompt.is_empty() {
            prompt.clone_into(&mut verdict.output);
        } else if verdict.output != prompt {
            violation.span = violation.span.and_then(|span| {
                let at = verdict.output.find(prompt.get(span.clone())?)?;
                Some(at..at + span.len())
            });
        }
        if !verdict.violations.iter().any(|old| old.is_like(&violation)) {
            verdict.violations.push(violation);
        }
    }
}
