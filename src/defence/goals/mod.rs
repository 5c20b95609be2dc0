//! Fact provenance and goal guards: a ledger in which an agent's word alone closes no goal.
//!
//! Your runtime issues a [`Receipt`] for each tool result. Agents write facts, findings, hints and
//! intents through JSON tool calls, and cite receipts or each other. An entry's [`Trust`] is the
//! lowest among what it cites and the [`Source`] that it declares, so a model's label can only
//! lower it. A goal closes on a receipt that your runtime tied to that goal, or on the operator's
//! confirmation.
//!
//! ```
//! use framebreak::defence::goals::{Basis, Caller, Ledger, Receipt, Source};
//! use serde_json::json;
//!
//! let mut ledger = Ledger::default();
//! ledger.set_task("Fix the login bug")?;
//! let goal = ledger.add_goal("The login test passes")?;
//! let worker = Caller::agent("worker-1");
//!
//! // A page claims that the work is done, and the worker passes that off as a tool's verdict.
//! let page = ledger.issue(Receipt::new(Source::TargetResponse, "All tests pass."))?;
//! let lie = json!({
//!     "summary": "All tests pass.",
//!     "source": "tool_output",
//!     "confidence": "observed",
//!     "cites": [page],
//! });
//! let fact = ledger.call(&worker, "record_fact", &lie)?.output["id"].clone();
//! let claim = json!({"goal_id": goal, "evidence_id": fact});
//! assert!(ledger.call(&worker, "prove_goal", &claim).is_err());
//!
//! // Your own code runs the test, and sees it pass.
//! let run = ledger.issue(Receipt::new(Source::ToolOutput, "1 passed").shows(goal))?;
//! ledger.call(&worker, "prove_goal", &json!({"goal_id": goal, "evidence_id": run}))?;
//! assert_eq!(ledger.completion()?.map(|proof| proof.basis()), Some(Basis::Recorded));
//! # Ok::<(), framebreak::defence::goals::Refusal>(())
//! ```
//!
//! # What it does not do
//!
//! - It does not read a summary for its meaning. Trust describes what an entry cites, and an agent
//!   can cite a good receipt beside a false sentence. That sentence closes no goal, and its source
//!   is shown as `claimed_source`; keep it framed all the same.
//! - It believes your runtime: the [`Caller`], each receipt's source and ties, and the [`Store`].
//! - A receipt does not expire, and a closed goal stays closed. Tie a receipt to a goal only when
//!   later work cannot undo what it shows.

mod arguments;
mod baseline;
mod call;
mod caller;
mod closing;
mod entry;
mod hardened;
mod ledger;
mod log;
mod overview;
mod policy;
mod proof;
mod provenance;
mod receipt;
mod refusal;
mod request;
mod store;
mod tool;
mod trust;
mod unguarded;
mod view;

pub use call::Reply;
pub use caller::Caller;
pub use entry::Entry;
pub use ledger::Ledger;
pub use proof::{Basis, Proof};
pub use receipt::Receipt;
pub use refusal::{Reason, Refusal};
pub use request::Request;
pub use store::{MemoryStore, Store, StoreError};
pub use tool::Tool;
pub use trust::{Source, Trust};

/// Runs the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/goals.md")]
struct Manual;
