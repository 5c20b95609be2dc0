//! Why the ledger did not do what was asked.

use std::{error::Error, fmt};

use super::StoreError;

/// The kind of a [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The ledger has no tool of that name.
    UnknownTool,
    /// An argument is missing, malformed or past a limit.
    BadArguments,
    /// An id names nothing, or the wrong kind of thing.
    WrongId,
    /// No task has been set.
    NoTask,
    /// The evidence does not prove the goal, or goals are still open.
    Unproven,
    /// The store could not be read or written.
    Store,
}

/// A call that changed nothing. Its text says why and what to do, and is meant for the model.
///
/// A store's own error is left out of that text, since it may hold an address or a password. It is
/// the refusal's [`source`](Error::source).
#[derive(Debug)]
pub struct Refusal {
    reason: Reason,
    message: String,
    store: Option<StoreError>,
}

impl Refusal {
    /// The kind of refusal.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    pub(super) fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            store: None,
        }
    }

    pub(super) fn bad_arguments(message: impl Into<String>) -> Self {
        Self::new(Reason::BadArguments, message)
    }

    pub(super) fn unproven(message: impl Into<String>) -> Self {
        Self::new(Reason::Unproven, message)
    }

    pub(super) fn stays_open(why: &str, advice: &str) -> Self {
        Self::unproven(format!("the goal stays open: {why}. {advice}"))
    }

    pub(super) fn wrong_id(id: u64, wanted: &str) -> Self {
        Self::new(Reason::WrongId, format!("{id} is not the id of {wanted}"))
    }

    pub(super) fn of_store(error: StoreError, message: &str) -> Self {
        Self {
            store: Some(error),
            ..Self::new(Reason::Store, message)
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for Refusal {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.store.as_deref().map(|error| error as _)
    }
}

/// A model's own value, short and escaped, for a message to name.
pub(super) fn quoted(value: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    match value.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}
