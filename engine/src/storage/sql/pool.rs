//! A pool of any of the databases.

use std::time::Duration;

use sqlx::{Pool, pool::PoolOptions};

use super::{
    dialect::Dialect,
    link::{Held, Link},
};
use crate::{Error, Result, storage::context::StoreKey};

/// A connection that was in use this recently is handed out without a ping.
#[cfg(any(feature = "mysql", feature = "postgres"))]
const TRUSTED_IDLE_TIME: Duration = Duration::from_secs(1);

/// How long SQLite waits for another connection's transaction.
#[cfg(feature = "sqlite")]
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A sqlx pool of one of the databases whose cargo feature is on.
#[derive(Debug, Clone)]
pub enum SqlPool {
    /// A MySQL pool.
    #[cfg(feature = "mysql")]
    MySql(sqlx::MySqlPool),
    /// A Postgres pool.
    #[cfg(feature = "postgres")]
    Postgres(sqlx::PgPool),
    /// A SQLite pool.
    #[cfg(feature = "sqlite")]
    Sqlite(sqlx::SqlitePool),
}

/// Matches each database's variant with one body, whose value may go into the same variant of `$to`.
macro_rules! each_database {
    ($value:expr, $from:ident($inner:pat) => $body:expr) => {
        match $value {
            #[cfg(feature = "mysql")]
            $from::MySql($inner) => $body,
            #[cfg(feature = "postgres")]
            $from::Postgres($inner) => $body,
            #[cfg(feature = "sqlite")]
            $from::Sqlite($inner) => $body,
        }
    };
    ($value:expr, $from:ident($inner:pat) => $to:ident: $body:expr) => {
        match $value {
            #[cfg(feature = "mysql")]
            $from::MySql($inner) => $to::MySql($body),
            #[cfg(feature = "postgres")]
            $from::Postgres($inner) => $to::Postgres($body),
            #[cfg(feature = "sqlite")]
            $from::Sqlite($inner) => $to::Sqlite($body),
        }
    };
}
pub(super) use each_database;

#[cfg(feature = "mysql")]
impl From<sqlx::MySqlPool> for SqlPool {
    fn from(pool: sqlx::MySqlPool) -> Self {
        Self::MySql(pool)
    }
}

#[cfg(feature = "postgres")]
impl From<sqlx::PgPool> for SqlPool {
    fn from(pool: sqlx::PgPool) -> Self {
        Self::Postgres(pool)
    }
}

#[cfg(feature = "sqlite")]
impl From<sqlx::SqlitePool> for SqlPool {
    fn from(pool: sqlx::SqlitePool) -> Self {
        Self::Sqlite(pool)
    }
}

impl SqlPool {
    pub(super) async fn connect(url: &str, max_connections: u32) -> Result<Self> {
        if max_connections == 0 {
            return Err(Error::invalid("a pool needs at least one connection"));
        }
        Ok(match url.split(':').next() {
            #[cfg(feature = "mysql")]
            Some("mysql") => Self::MySql(server_options(max_connections).connect(url).await?),
            #[cfg(feature = "postgres")]
            Some("postgres" | "postgresql") => {
                Self::Postgres(server_options(max_connections).connect(url).await?)
            }
            #[cfg(feature = "sqlite")]
            Some("sqlite") => {
                let file =
                    url.parse::<sqlx::sqlite::SqliteConnectOptions>()?.busy_timeout(BUSY_TIMEOUT);
                // A database in memory ends with its last connection, and its locks ignore the timeout.
                let in_memory = url.contains(":memory:") || url.contains("mode=memory");
                let pool =
                    PoolOptions::new().max_connections(if in_memory { 1 } else { max_connections });
                let pool = pool.test_before_acquire(false).idle_timeout(None).max_lifetime(None);
                Self::Sqlite(pool.connect_with(file).await?)
            }
            _ => {
                return Err(Error::invalid(
                    "the URL must start with mysql:, postgres: or sqlite:, and that cargo feature must be on",
                ));
            }
        })
    }

    pub(super) fn dialect(&self) -> Dialect {
        match self {
            #[cfg(feature = "mysql")]
            Self::MySql(_) => Dialect::MySql,
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => Dialect::Postgres,
            #[cfg(feature = "sqlite")]
            Self::Sqlite(_) => Dialect::Sqlite,
        }
    }

    /// The options live inside the allocation that a pool's clones share.
    pub(super) fn key(&self) -> StoreKey {
        each_database!(self, Self(pool) => StoreKey::of(pool.options()))
    }

    pub(super) async fn acquire(&self) -> Result<Link> {
        Ok(each_database!(self, Self(pool) => Link: Held::Pooled(pool.acquire().await?)))
    }

    pub(super) async fn begin(self) -> Result<Link> {
        let begin = self.dialect().begin();
        Ok(
            each_database!(self, Self(pool) => Link: Held::Open(Pool::begin_with(&pool, begin).await?)),
        )
    }

    pub(super) async fn close(&self) {
        each_database!(self, Self(pool) => pool.close().await);
    }
}

#[cfg(any(feature = "mysql", feature = "postgres"))]
fn server_options<DB: sqlx::Database>(max_connections: u32) -> PoolOptions<DB> {
    PoolOptions::<DB>::new()
        .max_connections(max_connections)
        .test_before_acquire(false)
        .before_acquire(|connection, metadata| {
            Box::pin(async move {
                if metadata.idle_for > TRUSTED_IDLE_TIME {
                    sqlx::Connection::ping(connection).await?;
                }
                Ok(true)
            })
        })
}
