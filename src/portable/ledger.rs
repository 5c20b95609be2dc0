//! A ledger's own methods as steps in JSON, for the packages, `serve` and sequences.

use serde_json::{Value, json};

use crate::defence::{
    Trusted,
    goals::{Caller, Ledger, Receipt, Refusal, Request, Source, Store, Tool},
};

/// An id that no ledger reaches. A name that nothing has been given stands for it.
pub const WRONG_ID: u64 = u32::MAX as u64;

/// Why a step did nothing.
#[derive(Debug, thiserror::Error)]
pub enum BadStep {
    #[error("the runtime has no such step")]
    UnknownVerb,
    #[error("a result needs a source, one of {}", Vec::from_iter(Source::ALL.iter().map(|it| it.name())).join(", "))]
    NoSource,
    #[error("this step needs a `text`")]
    NoText,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// A [`step`] of a real runtime, which unlike a generated sequence must give its text.
pub fn runtime_step(ledger: &mut Ledger, verb: &str, arguments: &Value) -> Result<Value, BadStep> {
    let needs_text = matches!(verb, "set_task" | "add_goal" | "add_constraint" | "issue");
    if needs_text && !arguments["text"].is_string() {
        return Err(BadStep::NoText);
    }
    step(ledger, verb, arguments)
}

/// Takes a step that no model may take.
pub fn step(
    ledger: &mut Ledger<impl Store>,
    verb: &str,
    arguments: &Value,
) -> Result<Value, BadStep> {
    let text = |key: &str| arguments[key].as_str().unwrap_or_default();
    let vouched = || Trusted::from_operator(text("text"));
    let request = || id(&arguments["id"]).unwrap_or(WRONG_ID);
    let (given, done) = (|id: u64| json!({"id": id}), |()| Value::Null);
    let waiting =
        |it: Request| json!({"id": it.id, "goal_id": it.goal, "evidence_id": it.evidence});
    let tool =
        |it: Tool| json!({"name": it.name, "description": it.description, "schema": it.schema});
    Ok(match verb {
        "set_task" => done(ledger.set_task(vouched())?),
        "add_goal" => given(ledger.add_goal(vouched())?),
        "add_constraint" => done(ledger.add_constraint(vouched())?),
        "issue" => {
            let source = arguments["source"].as_str().and_then(Source::declared);
            let receipt = Receipt::new(source.ok_or(BadStep::NoSource)?, text("text"));
            given(ledger.issue(ids(&arguments["shows"]).fold(receipt, Receipt::shows))?)
        }
        "import_fact" => {
            given(ledger.import_fact(text("summary"), arguments["confidence"].as_str())?)
        }
        "add_digest" => {
            let members = Vec::from_iter(ids(&arguments["members"]));
            given(ledger.add_digest(text("summary"), &members)?)
        }
        "confirm" => done(ledger.confirm(request()).map(drop)?),
        "reject" => done(ledger.reject(request())?),
        "pending" => ledger.pending()?.into_iter().map(waiting).collect(),
        "completion" => json!({"task_complete": ledger.completion()?.is_some()}),
        "tools" => ledger.tools().into_iter().map(tool).collect(),
        "guidance" => ledger.guidance().into(),
        _ => return Err(BadStep::UnknownVerb),
    })
}

pub fn caller(actor: &str) -> Caller {
    match actor {
        "operator" => Caller::Operator,
        "main-agent" => Caller::MainAgent,
        "orchestrator" => Caller::Orchestrator,
        name => Caller::agent(name),
    }
}

fn id(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn ids(list: &Value) -> impl Iterator<Item = u64> {
    list.as_array().into_iter().flatten().filter_map(id)
}
