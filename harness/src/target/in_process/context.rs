//! What a factory is given to build a store from.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use jeeflow_reference::{
    model::{Id, Time},
    spi::{Clock, IdGenerator, Snowflake, SystemClock},
};

use super::{lock, pools::Pools};
use crate::{database::Address, operations::host::Host};

/// What one case's repositories are to be built on.
#[derive(Clone)]
pub struct Context {
    /// The database.
    pub address: Address,
    /// The engine's clock. Take every timestamp from it.
    pub clock: Arc<dyn Clock>,
    /// The source of the ids of new rows.
    pub ids: Arc<dyn IdGenerator>,
    #[cfg_attr(
        not(any(feature = "mysql", feature = "postgres", feature = "sqlite")),
        expect(dead_code)
    )]
    pub(super) pools: Arc<Pools>,
}

impl Context {
    pub(super) fn new(
        address: Address,
        host: &Host,
        clock: Arc<CaseClock>,
        pools: Arc<Pools>,
    ) -> Self {
        let ids: Arc<dyn IdGenerator> = match host.ids {
            Some(first) => Arc::new(CountingIds(first.0.into())),
            None => Arc::new(Snowflake::default()),
        };
        Self { address, clock, ids, pools }
    }

    /// A sqlx pool on the address, of at most 4 connections, which is kept from case to case.
    #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
    pub async fn pool(&self) -> jeeflow_reference::Result<jeeflow_reference::storage::SqlPool> {
        self.pools.on(&self.address, 4).await
    }
}

/// The system's clock, until a case stops it at a time.
pub(super) struct CaseClock {
    system: SystemClock,
    fixed: Mutex<Option<Time>>,
}

impl CaseClock {
    pub fn new(system: SystemClock, fixed: Option<Time>) -> Self {
        Self { system, fixed: fixed.into() }
    }

    pub fn set(&self, time: Time) {
        *lock(&self.fixed) = Some(time);
    }
}

impl Clock for CaseClock {
    fn now(&self) -> Time {
        lock(&self.fixed).unwrap_or_else(|| self.system.now())
    }
}

struct CountingIds(AtomicI64);

impl IdGenerator for CountingIds {
    fn next_id(&self) -> Id {
        Id(self.0.fetch_add(1, Relaxed))
    }
}
