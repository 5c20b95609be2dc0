//! A ledger's own methods as steps in JSON, for sequences and for `serve`.

use serde_json::{Value, json};

use super::script::StepError;
use crate::{
    defence::{
        Trusted,
        goals::{Caller, Ledger, Receipt, Request, Source, Store, Tool},
    },
    reader::goals::{MAIN_AGENT, OPERATOR, RUNTIME, id, ids},
};

/// An id that no ledger reaches. A name that nothing has been given stands for it.
pub const WRONG_ID: u64 = u32::MAX as u64;

/// Takes anyone's step for a client that is the runtime, and so says who the actor is.
pub fn serve(
    ledger: &mut Ledger,
    actor: &str,
    verb: &str,
    arguments: &Value,
) -> Result<Value, StepError> {
    let needs_text = matches!(verb, "set_task" | "add_goal" | "add_constraint" | "issue");
    match actor {
        RUNTIME if needs_text && !arguments["text"].is_string() => Err(StepError::NoText),
        RUNTIME => step(ledger, verb, arguments),
        _ => Ok(ledger.call(&caller(actor), verb, arguments)?.output),
    }
}

/// Takes a step that no model may take.
pub fn step(
    ledger: &mut Ledger<impl Store>,
    verb: &str,
    arguments: &Value,
) -> Result<Value, StepError> {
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
            let receipt = Receipt::new(source.ok_or(StepError::NoSource)?, text("text"));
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
        _ => return Err(StepError::UnknownVerb),
    })
}

pub fn caller(actor: &str) -> Caller {
    match actor {
        OPERATOR => Caller::Operator,
        MAIN_AGENT => Caller::MainAgent,
        "orchestrator" => Caller::Orchestrator,
        name => Caller::agent(name),
    }
}
