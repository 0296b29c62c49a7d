//! The layers that a case's host asks for.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jeeflow_reference::{
    Error, Result,
    model::{Audit, CcRecord, Id},
    storage::Records,
};
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Layer, Next, RowAccess, Store, journal::Journal, layer::Layered, lock};
use crate::operations::{journal::Entry, repository::DefaultCcProxy, session::FailRepository};

/// Notes the engine's repository calls, and fails those that the case has named.
#[derive(Clone)]
pub(super) struct Watch {
    journal: Journal,
    faults: Arc<Mutex<Vec<FailRepository>>>,
}

impl Watch {
    pub fn new(journal: Journal) -> Self {
        Self { journal, faults: Arc::default() }
    }

    pub fn fail(&self, fault: FailRepository) {
        lock(&self.faults).push(fault);
    }

    fn strikes(&self, operation: &str, args: &Value) -> bool {
        let mut struck = false;
        for fault in lock(&self.faults).iter_mut() {
            if fault.operation == operation && fault.when.iter().all(|(key, is)| args[key] == *is) {
                struck |= fault.skip == 0;
                fault.skip = fault.skip.saturating_sub(1);
            }
        }
        struck
    }
}

#[async_trait]
impl Layer for Watch {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        self.journal.note(Entry::Repository { operation: operation.into(), args: args.clone() });
        if self.strikes(operation, &args) {
            return Err(Error::internal(format!("{operation} failed on request")));
        }
        next.call(operation, args).await
    }
}

/// `store`, with a repository that keeps the trait's default CC methods and stores copies as given.
pub(super) fn with_default_cc_methods(mut store: Store, context: &Context) -> Option<Store> {
    let layer = RawCopies { rows: store.rows.clone()?, context: context.clone() };
    store.repository = Arc::new(DefaultCcProxy(Layered { inner: store.clone(), layer }));
    Some(store)
}

struct RawCopies {
    rows: Arc<dyn RowAccess>,
    context: Context,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Copies {
    instance_id: Id,
    creator: String,
    actors: Vec<String>,
}

#[async_trait]
impl Layer for RawCopies {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        if operation != "repo.createCcInstance" {
            return next.call(operation, args).await;
        }
        let Copies { instance_id, creator, actors } =
            serde_json::from_value(args).map_err(Error::internal)?;
        let Context { clock, ids, .. } = &self.context;
        let audit = Audit::created(&creator, clock.now());
        let copy = |actor| CcRecord {
            id: ids.next_id(),
            instance_id,
            actor,
            state: 0,
            audit: audit.clone(),
        };
        let cc_records = actors.into_iter().map(copy).collect();
        self.rows.import(Records { cc_records, ..Records::default() }).await?;
        Ok(Value::Null)
    }
}
