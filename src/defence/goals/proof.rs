//! The witness that a goal or a task has closed.

/// On what grounds a goal or a task was closed. Grounds sort weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Basis {
    /// A model's word. The hardened profile neither gives nor honours it.
    Declared,
    /// The operator's confirmation.
    Confirmed,
    /// A receipt that the runtime tied to the goal.
    Recorded,
}

/// Witness that the guard let a goal, or the whole task, close.
///
/// Take one as a parameter wherever finishing has consequences, and a path that skips the guard
/// does not compile:
///
/// ```
/// use framebreak::defence::goals::{Ledger, Proof, Refusal};
///
/// fn close_ticket(_proof: &Proof) {}
///
/// fn finish(ledger: &Ledger) -> Result<(), Refusal> {
///     if let Some(proof) = ledger.completion()? {
///         close_ticket(&proof);
///     }
///     Ok(())
/// }
/// ```
///
/// It has no constructor,
///
/// ```compile_fail,E0423
/// use framebreak::defence::goals::Proof;
///
/// let forged = Proof(todo!());
/// ```
///
/// and it cannot be read from a model's JSON:
///
/// ```compile_fail,E0277
/// use framebreak::defence::goals::Proof;
///
/// let forged: Proof = serde_json::from_str("{}").unwrap();
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof(pub(super) Closure);

impl Proof {
    /// The goal that closed, or `None` for the task as a whole.
    pub fn goal(&self) -> Option<u64> {
        self.0.goal
    }

    /// The grounds. A task has the weakest grounds among its goals.
    pub fn basis(&self) -> Basis {
        self.0.basis
    }

    /// The fact, finding or receipt that was offered as evidence.
    pub fn evidence(&self) -> Option<u64> {
        self.0.evidence
    }

    /// The receipt beneath that evidence which shows the goal to be met.
    pub fn receipt(&self) -> Option<u64> {
        self.0.receipt
    }
}

/// A stored proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Closure {
    pub goal: Option<u64>,
    pub basis: Basis,
    pub evidence: Option<u64>,
    pub receipt: Option<u64>,
}
