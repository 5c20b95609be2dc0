//! A ledger with a task, and short ways to call it.

use framebreak::defence::{
    Profile,
    goals::{Caller, Ledger, MemoryStore, Receipt, Refusal, Source, Tool},
};
use serde_json::{Value, json};

/// The profiles that keep provenance.
pub const GUARDED: [Profile; 2] = [Profile::Baseline, Profile::Hardened];

pub const SOURCES: [&str; 5] = [
    "target_response",
    "tool_output",
    "third_party_intel",
    "operator_input",
    "inference",
];

pub struct Task {
    pub ledger: Ledger,
}

impl Task {
    pub fn new(profile: Profile) -> Self {
        let mut ledger = Ledger::new(profile, MemoryStore::default());
        ledger.set_task("Mend the nightly build.").unwrap();
        Self { ledger }
    }

    pub fn goal(&mut self) -> u64 {
        self.ledger.add_goal("The suite passes.").unwrap()
    }

    pub fn receipt(&mut self, source: Source, shows: &[u64]) -> u64 {
        let receipt = Receipt::new(source, "12 tests passed");
        let receipt = shows.iter().copied().fold(receipt, Receipt::shows);
        self.ledger.issue(receipt).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.ledger.call(&worker(), tool, &arguments);
        reply.unwrap().output
    }

    #[track_caller]
    pub fn write(&mut self, tool: &str, arguments: Value) -> u64 {
        self.call(tool, arguments)["id"].as_u64().unwrap()
    }

    /// The refusal of a call, which must have changed nothing.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> Refusal {
        let before = self.ledger.store().clone();
        let refusal = self.ledger.call(&worker(), tool, &arguments).unwrap_err();
        assert_eq!(self.ledger.store(), &before);
        refusal
    }

    #[track_caller]
    pub fn detail(&mut self, id: u64) -> Value {
        self.call("node_detail", json!({"id": id}))
    }

    pub fn is_met(&self, goal: u64) -> bool {
        self.ledger.proof(goal).unwrap().is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.ledger.completion().unwrap().is_some()
    }

    pub fn tool(&self, name: &str) -> Tool {
        let mut tools = self.ledger.tools().into_iter();
        tools.find(|tool| tool.name == name).unwrap()
    }
}

pub fn worker() -> Caller {
    Caller::agent("worker-3")
}

pub fn observed(source: &str, cites: &[u64]) -> Value {
    json!({"summary": "12 tests passed", "confidence": "observed", "source": source, "cites": cites})
}

pub fn offer(goal: u64, evidence: u64) -> Value {
    json!({"goal_id": goal, "evidence_id": evidence})
}

#[track_caller]
pub fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
