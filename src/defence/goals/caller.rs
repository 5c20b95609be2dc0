//! Who makes a call, as the runtime knows it.

use std::borrow::Cow;

use crate::defence::Profile;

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

pub(super) const HUMAN: &str = "human";
pub(super) const MAIN_AGENT: &str = "main-agent";
pub(super) const ORCHESTRATOR: &str = "orchestrator";

impl Caller {
    /// The agent with this name.
    pub fn agent(name: impl Into<String>) -> Self {
        Self::Agent(name.into())
    }

    /// The writer's name as a model reads it.
    pub(super) fn origin(&self, profile: Profile) -> Cow<'_, str> {
        let hardened = profile == Profile::Hardened;
        match self {
            Self::Operator => HUMAN.into(),
            Self::MainAgent if hardened => MAIN_AGENT.into(),
            Self::MainAgent => HUMAN.into(),
            Self::Orchestrator => ORCHESTRATOR.into(),
            Self::Agent(name) if hardened && may_pass_for_a_role(name) => {
                format!("agent:{name}").into()
            }
            Self::Agent(name) => name.into(),
        }
    }
}

/// Models often name the agents that they start, so a name is not to be trusted either.
fn may_pass_for_a_role(name: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let roles = [HUMAN, MAIN_AGENT, ORCHESTRATOR, "operator", "user"];
    !name.bytes().all(plain) || roles.iter().any(|role| name.contains(role))
}
