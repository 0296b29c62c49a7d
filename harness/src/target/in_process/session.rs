//! One worker's run of cases: resets, races, and the way to an open transaction.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::{sync::Barrier, task::JoinSet};
use tracing::Dispatch;

use super::{
    Context, InProcess, Store,
    dispatch::{arguments, lacks},
    journal::{Journal, engine_log},
    pools::Pools,
    transaction::Transaction,
    watch::Watch,
    wiring::{Case, Wired},
};
use crate::{
    Error, Result,
    operations::{
        Answer, Call, Outcome,
        journal::EntryKind,
        session::{Begin, Commit, Declared, Race, Reset, Rollback},
    },
    target::Session,
};

pub(super) struct InProcessSession {
    stack: InProcess,
    log: Dispatch,
    pools: Arc<Pools>,
    /// Every second racer uses these, as another process would.
    rival_pools: Arc<Pools>,
    running: Option<Running>,
}

struct Running {
    /// The store as the factory made it.
    store: Store,
    wired: Arc<Wired>,
    transaction: Option<Transaction>,
}

#[async_trait]
impl Session for InProcessSession {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        let value = match call.op.as_str() {
            Reset::NAME => self.reset(arguments(call)?).await.map(|()| Value::Null)?,
            Race::NAME => json!(self.race(arguments(call)?).await?),
            _ => return self.running.as_mut().ok_or_else(no_case)?.call(call).await,
        };
        Ok(Outcome::Value(value).into())
    }
}

fn no_case() -> Error {
    Error::Input(format!("{} must come first", Reset::NAME))
}

impl InProcessSession {
    pub fn new(stack: InProcess) -> Self {
        let (pools, rival_pools) = Default::default();
        Self { stack, log: engine_log(), pools, rival_pools, running: None }
    }

    async fn reset(&mut self, Reset { database, host }: Reset) -> Result<()> {
        if let Some(transaction) = self.running.take().and_then(|running| running.transaction) {
            transaction.abandon().await;
        }
        let clock = self.stack.clock(&host);
        let context = Context::new(database, &host, clock.clone(), self.pools.clone());
        let store = self.store(context.clone()).await?;
        let journal = Journal::new(host.record.clone(), self.log.clone());
        let watch = journal.records(EntryKind::Repository).then(|| Watch::new(journal.clone()));
        let transactions = self.stack.transactions;
        let case = Case { host, context, clock, journal, watch, transactions };
        let wired = Wired::new(Arc::new(case), store.clone())?;
        self.running = Some(Running { store, wired, transaction: None });
        Ok(())
    }

    async fn store(&self, context: Context) -> Result<Store> {
        let kind = context.address.kind;
        self.stack.store(context).await?.ok_or_else(|| lacks(&format!("a {kind} repository")))
    }

    async fn race(&self, Race { calls }: Race) -> Result<Vec<Answer>> {
        let Running { store, wired, .. } = self.running.as_ref().ok_or_else(no_case)?;
        let case = &wired.case;
        let mut stores = vec![store.clone()];
        if case.context.address.kind.is_sql() {
            let rival = Context { pools: self.rival_pools.clone(), ..case.context.clone() };
            stores.push(self.store(rival).await?);
        }
        let start = Arc::new(Barrier::new(calls.len()));
        let mut racers = JoinSet::new();
        for (lane, (call, store)) in calls.into_iter().zip(stores.iter().cycle()).enumerate() {
            let (wired, start) = (Wired::new(case.clone(), store.clone())?, start.clone());
            racers.spawn(async move {
                start.wait().await;
                (lane, wired.answer(&call).await)
            });
        }
        let mut answers = racers.join_all().await;
        answers.sort_by_key(|(lane, _)| *lane);
        answers.into_iter().map(|(_, answer)| answer).collect()
    }
}

impl Running {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        let transaction = match (&mut self.transaction, call.op.as_str()) {
            (Some(transaction), _) if !call.outside => transaction,
            (none @ None, Begin::NAME) => none.insert(Transaction::new(self.wired.clone())),
            (_, op @ (Begin::NAME | Commit::NAME | Rollback::NAME)) => {
                return Err(Error::Input(format!(
                    "{op} is outside the open transaction, or none is open"
                )));
            }
            _ => return self.wired.answer(call).await,
        };
        let answer = transaction.call(call).await;
        self.transaction.take_if(|transaction| !transaction.is_open());
        answer
    }
}
