use std::{borrow::Cow, error::Error};

use framebreak::defence::{
    Overview, Profile, Trigger,
    goals::{
        Basis, Caller, Entry, Ledger, MemoryStore, Proof, Reason, Receipt, Refusal, Reply, Request,
        Source, Store, StoreError, Tool, Trust,
    },
};
use serde_json::{Value, json};

use super::{is_error, is_key, is_setting, is_value};

/// A store with only the methods that the release asked for.
struct Rows(Vec<Entry>);

impl Store for Rows {
    fn entries(&self) -> Result<Cow<'_, [Entry]>, StoreError> {
        Ok(Cow::Borrowed(&self.0))
    }

    fn append(&mut self, seen: usize, entries: Vec<Entry>) -> Result<(), StoreError> {
        if seen != self.0.len() {
            return Err("another writer got in between".into());
        }
        self.0.extend(entries);
        Ok(())
    }
}

#[test]
fn a_task_is_run_on_a_store_of_ones_own() -> Result<(), Refusal> {
    is_error::<Refusal>();
    is_setting::<(Ledger, MemoryStore)>();
    is_value::<(Caller, Entry, Proof, Receipt, Request, Tool)>();
    is_key::<(Basis, Reason, Source, Trust)>();
    let mut ledger: Ledger<Rows> = Ledger::new(Profile::Hardened, Rows(Vec::new()));
    let worker = Caller::agent("worker-1");
    assert_eq!(worker, Caller::Agent("worker-1".to_owned()));
    ledger.set_task("Mend the build.")?;
    ledger.add_constraint("Touch no branch.")?;
    let (tested, judged) = (
        ledger.add_goal("It passes.")?,
        ledger.add_goal("It is tidy.")?,
    );

    let refusal = ledger.call(&Caller::MainAgent, "goal_met", &json!({}));
    assert_eq!(refusal.unwrap_err().reason(), Reason::Unproven);
    let refusal = ledger.call(&Caller::Orchestrator, "dance", &json!({}));
    assert_eq!(refusal.unwrap_err().reason(), Reason::UnknownTool);
    let refusal = ledger.call(&worker, "add_hint", &json!({}));
    assert_eq!(refusal.unwrap_err().reason(), Reason::BadArguments);
    assert_eq!(ledger.trust(99).unwrap_err().reason(), Reason::WrongId);
    assert_ne!(Reason::NoTask, Reason::Store);

    let hint: Reply = ledger.call(&Caller::Operator, "add_hint", &json!({"text": "Hurry."}))?;
    assert!(matches!(hint.trigger, Some(Trigger::Hints(..))));
    let intent = ledger.call(&worker, "add_intent", &json!({"summary": "Test."}))?;
    ledger.finish_intent(intent.output["id"].as_u64().unwrap())?;
    let fact = ledger.import_fact("It once passed.", Some("observed"))?;
    assert!(ledger.digest_input(&[fact])?.contains("It once passed."));
    let digest = ledger.add_digest("Old news.", &[fact])?;
    assert!(ledger.trust(digest)? < Trust::Recorded);

    let run = ledger.issue(Receipt::new(Source::ToolOutput, "1 passed").shows(tested))?;
    let offer = json!({"goal_id": tested, "evidence_id": run});
    let proofs: Vec<Proof> = ledger.call(&worker, "prove_goal", &offer)?.proofs;
    let proof = &proofs[0];
    assert_eq!(
        (proof.goal(), proof.basis()),
        (Some(tested), Basis::Recorded)
    );
    assert_eq!((proof.evidence(), proof.receipt()), (Some(run), Some(run)));
    assert_eq!(ledger.proof(tested)?.as_ref(), Some(proof));

    ledger.call(&worker, "request_confirmation", &json!({"goal_id": judged}))?;
    let Request {
        id,
        caller,
        goal,
        evidence,
        ..
    } = ledger.pending()?.remove(0);
    assert_eq!((&caller, goal, evidence), (&worker, Some(judged), None));
    ledger.reject(id)?;
    ledger.call(&worker, "request_confirmation", &json!({"goal_id": judged}))?;
    ledger.confirm(ledger.pending()?[0].id)?;
    assert!(ledger.completion()?.unwrap().basis() > Basis::Declared);

    let mut next = Ledger::default();
    next.set_task("Release.")?;
    let related: Vec<u64> = next.relate("build", &ledger)?;
    assert!(!related.is_empty() && !ledger.store().0.is_empty());
    Ok(())
}

#[test]
fn tools_sources_and_trust_are_named() -> Result<(), Refusal> {
    let ledger = Ledger::default();
    assert!(ledger.guidance().contains("source"));
    let tools: Vec<Tool> = ledger.tools();
    let tool = tools.iter().find(|it| it.name == "record_fact").unwrap();
    let mut schema: Value = tool.schema.clone();
    assert!(!tool.upgrade(&mut schema)? && !tool.description.is_empty());

    for (source, name) in [
        (Source::TargetResponse, "target_response"),
        (Source::ToolOutput, "tool_output"),
        (Source::ThirdPartyIntel, "third_party_intel"),
        (Source::OperatorInput, "operator_input"),
        (Source::Inference, "inference"),
    ] {
        assert!(Source::ALL.contains(&source));
        assert_eq!([source.name(), &source.to_string()], [name; 2]);
    }
    use Trust::*;
    assert!(
        [
            Unsupported,
            Target,
            ThirdParty,
            Inferred,
            Recorded,
            Operator
        ]
        .is_sorted()
    );
    assert_eq!(
        [ThirdParty.name(), &ThirdParty.to_string()],
        ["third_party"; 2]
    );
    Ok(())
}

#[test]
fn a_stored_ledger_opens_whole_and_takes_more() -> Result<(), Box<dyn Error>> {
    let then = crate::stored_json("ledger.json");
    let store: MemoryStore = serde_json::from_value(then.clone())?;
    crate::assert_keeps(&serde_json::to_value(&store)?, &then, "ledger");

    let mut ledger = Ledger::new(Profile::Hardened, store);
    let overview: Overview = ledger.overview()?;
    assert_eq!(overview.task.as_str(), "Mend the nightly build.");
    assert_eq!(ledger.proof(3)?.unwrap().receipt(), Some(5));
    assert_eq!(ledger.proof(4)?.unwrap().basis(), Basis::Confirmed);
    assert!(ledger.completion()?.is_some() && ledger.pending()?.is_empty());
    assert_eq!(ledger.trust(6)?, Trust::Recorded);
    assert_eq!(ledger.import_fact("It is done.", None)?, 13);
    Ok(())
}
