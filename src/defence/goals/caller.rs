//! Who makes a call, as the runtime knows it.

/// The handle of whoever makes a call. Your runtime picks it; no argument can change it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Caller {
    /// The person who runs the task, in words that passed through no model.
    Operator,
    /// The model that chats with the operator. What it writes down is not the operator's.
    MainAgent,
    /// The model that coordinates several tasks.
    Orchestrator,
    /// Any other model, such as `planner` or `worker-3`.
    Agent(String),
}

impl Caller {
    /// The agent with this name.
    pub fn agent(name: impl Into<String>) -> Self {
        Self::Agent(name.into())
    }
}
