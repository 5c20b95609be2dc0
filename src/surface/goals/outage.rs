//! A store that fails when it is told to.

use std::{
    borrow::Cow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{
    defence::goals::{Entry, MemoryStore, Store, StoreError},
    reader::goals::Outage,
};

/// The switches are atomic because a ledger lends its store only as a shared reference.
#[derive(Debug, Default)]
pub struct Flaky {
    inner: MemoryStore,
    unreadable: AtomicBool,
    unwritable: AtomicBool,
}

impl Flaky {
    pub fn set(&self, outage: Option<Outage>) {
        self.unreadable.store(outage == Some(Outage::Read), Relaxed);
        self.unwritable
            .store(outage == Some(Outage::Write), Relaxed);
    }
}

impl Clone for Flaky {
    fn clone(&self) -> Self {
        Self {
            inner: self.inner.clone(),
            unreadable: self.unreadable.load(Relaxed).into(),
            unwritable: self.unwritable.load(Relaxed).into(),
        }
    }
}

impl Store for Flaky {
    fn entries(&self) -> Result<Cow<'_, [Entry]>, StoreError> {
        if self.unreadable.load(Relaxed) {
            return Err("the store is down".into());
        }
        self.inner.entries()
    }

    fn append(&mut self, seen: usize, entries: Vec<Entry>) -> Result<(), StoreError> {
        if self.unwritable.load(Relaxed) {
            return Err("the store is full".into());
        }
        self.inner.append(seen, entries)
    }
}
