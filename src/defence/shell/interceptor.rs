//! The loaded rules, and the tools that they apply to.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use super::{Rule, default_rules};

const DEFAULT_TOOLS: [(&str, Tool); 8] = [
    ("Bash", Tool::Command),
    ("shell_open", Tool::OpenShell),
    ("shell_send", Tool::Keystrokes),
    ("WebFetch", Tool::Text),
    ("web_search", Tool::Text),
    ("Write", Tool::Text),
    ("Edit", Tool::Text),
    ("MultiEdit", Tool::Text),
];

/// What a tool does with its input.
///
/// Shell text is read from the field `command`, `cmd`, `input`, `text` or `chars`, and the name of
/// an open shell from `session`, `session_id` or `id`. Input with two fields of a kind is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Runs its text in a fresh shell.
    Command,
    /// Opens a shell, and runs its text there if it has any.
    OpenShell,
    /// Runs its text in a shell that keeps its variables and folder from call to call.
    Line,
    /// Types its text into the terminal of an open shell, and adds no line end.
    Keystrokes,
    /// Runs no shell. Text patterns are tried on every string in its input.
    Text,
}

/// Rules, and the tools that they apply to. Clones are cheap, so many guards can share one.
///
/// The default has the [`default_rules`].
#[derive(Clone, Debug)]
pub struct Interceptor {
    /// The enabled rules, highest priority first.
    pub(super) rules: Arc<[Rule]>,
    /// A tool that is ignored on purpose has no kind.
    pub(super) tools: Arc<BTreeMap<String, Option<Tool>>>,
}

impl Interceptor {
    /// Applies exactly these rules to `Bash`, `shell_open`, `shell_send`, `WebFetch`,
    /// `web_search`, `Write`, `Edit` and `MultiEdit`, and to any other call that carries a command.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut rules: Vec<_> = rules.into_iter().filter(|rule| rule.enabled).collect();
        rules.sort_by_key(|rule| Reverse(rule.priority));
        let tools = DEFAULT_TOOLS.map(|(name, tool)| (name.to_owned(), Some(tool)));
        Self {
            rules: rules.into(),
            tools: Arc::new(tools.into()),
        }
    }

    /// Applies the rules to this tool too, or changes how its input is read.
    #[must_use]
    pub fn intercept(mut self, name: impl Into<String>, tool: Tool) -> Self {
        Arc::make_mut(&mut self.tools).insert(name.into(), Some(tool));
        self
    }

    /// Stops applying the rules to this tool, even where its input carries a command.
    #[must_use]
    pub fn ignore(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.tools).insert(name.into(), None);
        self
    }
}

impl Default for Interceptor {
    fn default() -> Self {
        Self::new(default_rules())
    }
}
