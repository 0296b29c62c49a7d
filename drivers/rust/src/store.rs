//! The stack's repositories, and the connection pools that are kept from case to case.

use std::{collections::HashMap, sync::Arc};

use jeeflow_core::{
    IdGenerator, JeeflowError, JeeflowResult, ProcessExtRepository, ProcessRepository,
};
use jeeflow_repository_sqlx::{SqlxRepository, with_thread_tx_exec};
use sqlx::{
    MySql, MySqlPool,
    mysql::{MySqlArguments, MySqlPoolOptions},
    query::Query,
};
use tokio::runtime::Handle;

use crate::{
    host::Host,
    memory::MemoryRepository,
    outcome::{Failure, Outcome},
    repository::DefaultCcMethods,
};

const CONNECTIONS: u32 = 4;

#[derive(Clone)]
pub struct Store {
    pub repository: Arc<dyn ProcessRepository>,
    pub extension: Arc<dyn ProcessExtRepository>,
    /// Nothing on memory.
    pub pool: Option<MySqlPool>,
    /// Nothing on MySQL.
    pub tables: Option<Arc<MemoryRepository>>,
}

impl Store {
    pub fn memory(host: &Host) -> Self {
        let both = Arc::new(MemoryRepository::new());
        let mut repository: Arc<dyn ProcessRepository> = both.clone();
        if host.default_cc_methods {
            repository = Arc::new(DefaultCcMethods { inner: both.clone() });
        }
        Self { repository, extension: both.clone(), pool: None, tables: Some(both) }
    }

    pub fn mysql(pool: MySqlPool, host: &Host, ids: &Arc<dyn IdGenerator>) -> Self {
        let mut both = SqlxRepository::new(pool.clone());
        if !host.ids.is_null() {
            let ids = ids.clone();
            both = both.with_id_gen(Arc::new(move || ids.next_id()));
        }
        let both = Arc::new(both);
        Self { repository: both.clone(), extension: both, pool: Some(pool), tables: None }
    }
}

/// Runs a statement as a host's own code would: on the transaction's connection if one is open.
pub fn execute(pool: &MySqlPool, query: Query<'_, MySql, MySqlArguments>) -> JeeflowResult<()> {
    with_thread_tx_exec(pool, |connection| block_on(query.execute(connection)))
        .map(drop)
        .map_err(|error| JeeflowError::Internal(error.to_string()))
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    Handle::current().block_on(future)
}

/// The pools by URL. Each rival in a race has a slot of its own.
#[derive(Default)]
pub struct Pools(HashMap<(String, usize), MySqlPool>);

impl Pools {
    pub fn get(&mut self, url: &str, slot: usize) -> Outcome<MySqlPool> {
        let key = (url.to_owned(), slot);
        if let Some(pool) = self.0.get(&key) {
            return Ok(pool.clone());
        }
        self.0.retain(|(other, _), pool| other == url || reaches_tables(pool));
        let options = MySqlPoolOptions::new().max_connections(CONNECTIONS);
        let pool = block_on(options.test_before_acquire(false).connect(url))
            .map_err(|error| Failure::Broken(format!("cannot connect to MySQL: {error}")))?;
        self.0.insert(key, pool.clone());
        Ok(pool)
    }
}

fn reaches_tables(pool: &MySqlPool) -> bool {
    block_on(sqlx::raw_sql("SELECT id FROM wf_process_define WHERE 1 = 0").execute(pool)).is_ok()
}
