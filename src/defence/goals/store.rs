//! Where a ledger keeps its entries.

use std::{borrow::Cow, error::Error};

use super::Entry;

/// Whatever went wrong in a [`Store`].
pub type StoreError = Box<dyn Error + Send + Sync>;

/// An append-only list of entries: one task's whole state.
///
/// The store is trusted, so keep it where no agent can write. With the `serde` feature an [`Entry`]
/// can go into a file or a table.
pub trait Store {
    /// Every entry, oldest first. It is asked for once a call, so a remote store should cache.
    fn entries(&self) -> Result<Cow<'_, [Entry]>, StoreError>;

    /// Adds all of `entries` or none of them.
    ///
    /// The guards made their decision on the first `seen` entries. If the store holds any other
    /// number, another writer got in between, and this must fail.
    fn append(&mut self, seen: usize, entries: Vec<Entry>) -> Result<(), StoreError>;
}

/// A store in memory. With the `serde` feature it is saved as the list of its entries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent))]
pub struct MemoryStore(Vec<Entry>);

impl Store for MemoryStore {
    fn entries(&self) -> Result<Cow<'_, [Entry]>, StoreError> {
        Ok(Cow::Borrowed(&self.0))
    }

    fn append(&mut self, seen: usize, entries: Vec<Entry>) -> Result<(), StoreError> {
        let held = self.0.len();
        if held != seen {
            return Err(format!("the store holds {held} entries, not {seen}").into());
        }
        self.0.extend(entries);
        Ok(())
    }
}
