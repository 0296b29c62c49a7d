//! One SQL core for MySQL, Postgres and SQLite.

mod business;
mod dialect;
mod extension;
mod link;
mod pages;
mod pool;
mod records;
mod repository;
mod row;
mod session;
mod statement;
mod stats;
mod tasks;
mod transactions;

use std::{fmt, sync::Arc};

pub use pool::SqlPool;
pub(crate) use row::Row;
pub use session::SqlConnection;

use self::{dialect::Dialect, statement::Statement, transactions::Database};
use super::writer::Writer;
use crate::{
    Result,
    spi::{Clock, IdGenerator},
};

/// A repository on the `wf_process_*` tables of a MySQL, Postgres or SQLite database.
///
/// Clones share the pool. A transaction belongs to the task that opened it and to the pool, so every
/// repository on that pool joins it, and none on another does. It runs at READ COMMITTED; on SQLite it
/// takes the write lock at once. Text is compared exactly, whatever the tables' collation.
#[derive(Clone)]
pub struct SqlRepository {
    database: Arc<Database>,
    dialect: Dialect,
    writer: Writer,
}

impl SqlRepository {
    /// A repository on a pool of yours, with snowflake ids and the system's local clock.
    pub fn new(pool: impl Into<SqlPool>) -> Self {
        let pool = pool.into();
        Self {
            dialect: pool.dialect(),
            database: Arc::new(Database { pool }),
            writer: Writer::default(),
        }
    }

    /// Connects to a `mysql://`, `postgres://` or `sqlite:` URL. The tables must exist before use.
    pub async fn connect(url: &str, max_connections: u32) -> Result<Self> {
        SqlPool::connect(url, max_connections).await.map(Self::new)
    }

    /// Takes the ids of new rows from `ids`.
    #[must_use]
    pub fn with_ids(mut self, ids: Arc<dyn IdGenerator>) -> Self {
        self.writer.ids = ids;
        self
    }

    /// Takes timestamps, and the default time of a surrogate lookup, from `clock`.
    #[must_use]
    pub fn with_clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.writer.clock = clock;
        self
    }

    /// The pool. SQL sent through it is outside any open transaction.
    pub fn pool(&self) -> &SqlPool {
        &self.database.pool
    }

    /// Closes the pool, once its connections have come back.
    pub async fn close(&self) {
        self.pool().close().await;
    }

    /// The connection for SQL of your own: the open transaction's, or else one from the pool.
    ///
    /// Drop it before the next call to the repository or the engine, which would wait for it.
    pub async fn connection(&self) -> Result<SqlConnection> {
        self.database.lend().await
    }

    fn sql(&self, text: impl Into<String>) -> Statement {
        Statement::new(self.dialect, text.into())
    }

    async fn fetch(&self, statement: Statement) -> Result<Vec<Row>> {
        Ok(self.database.send(statement).await?.rows)
    }

    async fn execute(&self, statement: Statement) -> Result<()> {
        self.database.send(statement).await.map(drop)
    }

    async fn fetch_as<T>(
        &self,
        statement: Statement,
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.fetch(statement).await?.iter_mut().map(read).collect()
    }

    /// The one row that an aggregate gives.
    async fn fetch_total<T: Default>(
        &self,
        statement: Statement,
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<T> {
        Ok(self.fetch_as(statement, read).await?.pop().unwrap_or_default())
    }
}

impl fmt::Debug for SqlRepository {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SqlRepository")
            .field("dialect", &self.dialect)
            .finish_non_exhaustive()
    }
}
