use std::{collections::BTreeMap, sync::Arc};

use crate::{Error, Result};

/// The handlers of one kind, by the names that flows use.
pub(super) struct Registry<T: ?Sized> {
    /// What error messages call this kind.
    kind: &'static str,
    handlers: BTreeMap<String, Arc<T>>,
}

impl<T: ?Sized> Registry<T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, handlers: BTreeMap::new() }
    }

    pub fn insert(&mut self, name: String, handler: Arc<T>) {
        self.handlers.insert(name, handler);
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.handlers.get(name).map(Arc::as_ref)
    }

    pub fn require(&self, name: &str) -> Result<&T> {
        self.get(name).ok_or_else(|| Error::invalid(format!("{}未注册: {name}", self.kind)))
    }

    /// Sorted.
    pub fn names(&self) -> Vec<String> {
        self.handlers.keys().cloned().collect()
    }
}
