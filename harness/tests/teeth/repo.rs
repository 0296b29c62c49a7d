//! Twists round the repositories, and the rows that they can reach behind the write path.

use std::sync::Arc;

use async_trait::async_trait;
use jeeflow_reference::{
    Error, Result,
    model::{Audit, CcRecord, Id, Surrogate, TaskActor},
    storage::{MemoryRepository, Records},
};
use jeeflow_tck::target::{Context, Layer, Next, RowAccess, Store};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    notes::Notes,
    variant::{LayerHook, Stores, Twist, Variant},
};

pub fn typed<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).expect("the value has the operation's type")
}

/// The store beneath a twist.
#[derive(Clone, Copy)]
pub struct Repo<'a> {
    pub operation: &'a str,
    pub context: &'a Context,
    pub notes: &'a Notes,
    next: Next<'a>,
    rows: Option<&'a Rows>,
}

impl<'a> Repo<'a> {
    /// Makes the call that was taken over.
    pub async fn pass(self, args: Value) -> Result<Value> {
        self.next.call(self.operation, args).await
    }

    pub async fn call(self, operation: &str, args: Value) -> Result<Value> {
        self.next.call(operation, args).await
    }

    fn rows(self) -> &'a Rows {
        self.rows.expect("only memory has row access")
    }

    pub async fn records(self) -> Result<Records> {
        self.rows().export().await
    }

    /// The surrogates that a lookup for `operator` could read, in the order stored.
    pub async fn ledger(self, operator: &str) -> Result<Vec<Surrogate>> {
        let mut rows = if self.rows.is_some() {
            self.records().await?.surrogates
        } else {
            let all = json!({"owner": operator, "pageSize": 1000});
            typed(&self.call("repo.pageSurrogates", all).await?["rows"])
        };
        let pages = self.notes.pages();
        rows.sort_by_key(|row| pages.arrivals.iter().position(|id| *id == row.id));
        Ok(rows)
    }

    /// Inserts actor rows exactly as given.
    pub async fn insert_actors(self, task: &Value, actors: &[String]) -> Result<()> {
        let row = |actor: &String| TaskActor {
            id: self.context.ids.next_id(),
            task_id: typed(task),
            actor: actor.clone(),
            audit: Audit::default(),
        };
        let task_actors = actors.iter().map(row).collect();
        self.rows().import(Records { task_actors, ..Records::default() }).await
    }

    /// Inserts copies exactly as given.
    pub async fn insert_copies(self, instance: &Value, actors: &[String]) -> Result<()> {
        let row = |actor: &String| CcRecord {
            id: self.context.ids.next_id(),
            instance_id: typed(instance),
            actor: actor.clone(),
            state: 0,
            audit: Audit::created("ann", self.context.clock.now()),
        };
        let cc_records = actors.iter().map(row).collect();
        self.rows().import(Records { cc_records, ..Records::default() }).await
    }

    /// The copies of one instance, oldest first.
    pub async fn copies(self, instance: &Value) -> Result<Vec<CcRecord>> {
        let mut copies = self.records().await?.cc_records;
        copies.retain(|copy| copy.instance_id == typed::<Id>(instance));
        Ok(copies)
    }

    /// Replaces or deletes a copy, as its table shows it.
    pub fn rewrite(self, id: Id, copy: Option<CcRecord>) {
        self.notes.pages().rewritten.insert(id, copy);
    }
}

pub async fn store(variant: Variant, notes: Notes, mut context: Context) -> Result<Option<Store>> {
    if let Some(ids) = variant.ids.filter(|_| notes.host()["ids"].is_null()) {
        context.ids = ids();
    }
    let (mut store, mut rows) = (Store::bundled(&context).await?, None);
    if !context.address.kind.is_sql() {
        let memory = MemoryRepository::new().with_clock(context.clock.clone());
        let memory = Arc::new(memory.with_ids(context.ids.clone()));
        let access = Arc::new(Rows { memory: memory.clone(), notes: notes.clone() });
        store = Store::new(memory.clone()).with_extension(memory).with_rows(access.clone());
        store = store.claiming("cc.default-methods").claiming("clock.injected");
        rows = Some(access);
    } else if variant.stores == Stores::MemoryBesideSql {
        return Ok(Some(store));
    }
    for twist in variant.layers {
        let (context, notes, rows) = (context.clone(), notes.clone(), rows.clone());
        store = store.layered(Twisted { twist, context, notes, rows });
    }
    Ok(Some(store))
}

struct Twisted {
    twist: Arc<Twist<LayerHook>>,
    context: Context,
    notes: Notes,
    rows: Option<Arc<Rows>>,
}

#[async_trait]
impl Layer for Twisted {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        let Self { twist, context, notes, rows } = self;
        let repo = Repo { operation, context, notes, next, rows: rows.as_deref() };
        let result = if twist.takes(operation, notes) {
            (twist.hook)(repo, args).await?
        } else {
            repo.pass(args).await?
        };
        if operation == "repo.saveSurrogate" {
            let id = Id::from_json(&result).ok_or_else(|| Error::internal("a save gave no id"))?;
            notes.pages().arrivals.push(id);
        }
        Ok(result)
    }
}

struct Rows {
    memory: Arc<MemoryRepository>,
    notes: Notes,
}

#[async_trait]
impl RowAccess for Rows {
    async fn export(&self) -> Result<Records> {
        let mut records = RowAccess::export(&*self.memory).await?;
        let pages = self.notes.pages();
        let shown = |copy: CcRecord| pages.rewritten.get(&copy.id).cloned().unwrap_or(Some(copy));
        records.cc_records = records.cc_records.into_iter().filter_map(shown).collect();
        Ok(records)
    }

    async fn import(&self, records: Records) -> Result<()> {
        self.notes.pages().arrivals.extend(records.surrogates.iter().map(|row| row.id));
        RowAccess::import(&*self.memory, records).await
    }
}
