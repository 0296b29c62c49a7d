//! One transaction, and the events that wait for it.

use std::{
    mem,
    panic::AssertUnwindSafe,
    sync::{Mutex, PoisonError},
};

use futures_util::FutureExt;
use serde_json::Value;

use super::{Engine, budget::Budget};
use crate::{
    Error, Result,
    model::{Event, EventKind, Id},
    spi::{Access, run_through},
};

/// One unit of work. Its entry points open no transaction of their own, so call them inside
/// [`run`](Self::run): `action.run(async { action.start(…).await }).await`.
pub(crate) struct Action<'e> {
    pub(super) engine: &'e Engine,
    pub(super) budget: Budget,
    events: Mutex<Vec<Event>>,
}

impl<'e> Action<'e> {
    pub(super) fn new(engine: &'e Engine) -> Self {
        Self { engine, budget: Budget::default(), events: Mutex::default() }
    }

    /// Runs `work` as one transaction, and delivers the events it raised after the commit.
    pub async fn run<T: Send>(&self, work: impl Future<Output = Result<T>> + Send) -> Result<T> {
        self.run_with(Access::Write, work).await
    }

    /// The same, for work that may be known only to read.
    pub async fn run_with<T: Send>(
        &self,
        access: Access,
        work: impl Future<Output = Result<T>> + Send,
    ) -> Result<T> {
        let Some(transactions) = &self.engine.0.transactions else {
            // Nothing rolls back, so what was written before a failure has still happened.
            let outcome = work.await;
            deliver(self.engine.clone(), self.take_events()).await;
            return outcome;
        };
        let value = run_through(&**transactions, access, work).await?;
        let events = self.take_events();
        if !events.is_empty() {
            transactions.after_commit(Box::pin(deliver(self.engine.clone(), events))).await;
        }
        Ok(value)
    }

    /// Raises an event about a write that has been made. `payload` runs only if anyone listens.
    pub fn raise<const N: usize>(
        &self,
        kind: EventKind,
        source_id: Id,
        payload: impl FnOnce() -> [(&'static str, Value); N],
    ) {
        if self.engine.0.listeners.is_empty() {
            return;
        }
        let payload = payload().into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let event = Event { kind, source_id, payload };
        self.events.lock().unwrap_or_else(PoisonError::into_inner).push(event);
    }

    fn take_events(&self) -> Vec<Event> {
        mem::take(&mut self.events.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

async fn deliver(engine: Engine, events: Vec<Event>) {
    for event in &events {
        for listener in &engine.0.listeners {
            if let Err(error) = without_panic(async { listener.on_event(event).await }).await {
                tracing::warn!(%error, kind = ?event.kind, source = %event.source_id, "a listener failed");
            }
        }
    }
}

/// Turns a panic in the host's code into an error.
pub(crate) async fn without_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(Error::internal("it panicked")))
}
