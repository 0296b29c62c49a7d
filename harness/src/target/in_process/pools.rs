//! Connection pools that outlive a case, since connecting costs more than most cases do.

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub(super) use sql::Pools;

#[cfg(not(any(feature = "mysql", feature = "postgres", feature = "sqlite")))]
#[derive(Default)]
pub(super) struct Pools {}

#[cfg(not(any(feature = "mysql", feature = "postgres", feature = "sqlite")))]
impl Pools {
    pub fn closed() -> Self {
        Self {}
    }
}

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod sql {
    use std::collections::HashMap;

    use jeeflow_reference::{
        Error, Result,
        storage::{SqlPool, SqlRepository},
    };

    use crate::database::{Address, Kind};

    #[derive(Default)]
    pub(crate) struct Pools {
        open: tokio::sync::Mutex<HashMap<(Address, u32), SqlPool>>,
        is_closed: bool,
    }

    impl Pools {
        /// Pools that never connect, for building a store that is only looked at.
        pub fn closed() -> Self {
            Self { is_closed: true, ..Self::default() }
        }

        pub async fn on(&self, address: &Address, connections: u32) -> Result<SqlPool> {
            if self.is_closed {
                return closed(address.kind).await;
            }
            let (mut pools, key) = (self.open.lock().await, (address.clone(), connections));
            if let Some(pool) = pools.get(&key) {
                return Ok(pool.clone());
            }
            let pool = connect(address, connections).await?;
            pools.insert(key, pool.clone());
            Ok(pool)
        }
    }

    async fn closed(kind: Kind) -> Result<SqlPool> {
        let pool: SqlPool = match kind {
            #[cfg(feature = "mysql")]
            Kind::Mysql => sqlx::MySqlPool::connect_lazy_with(Default::default()).into(),
            #[cfg(feature = "postgres")]
            Kind::Postgres => sqlx::PgPool::connect_lazy_with(Default::default()).into(),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => sqlx::SqlitePool::connect_lazy_with(Default::default()).into(),
            _ => return Err(Error::invalid(format!("there is no pool on {kind}"))),
        };
        SqlRepository::new(pool.clone()).close().await;
        Ok(pool)
    }

    async fn connect(address: &Address, connections: u32) -> Result<SqlPool> {
        let missing = || Error::invalid(format!("{} has no URL to connect to", address.place()));
        let url = address.url.as_deref().ok_or_else(missing)?;
        #[cfg(feature = "sqlite")]
        if address.kind == Kind::Sqlite {
            use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

            // A scratch file need not survive a power cut, and each connection must be told so.
            let file = url.parse::<SqliteConnectOptions>()?.synchronous(SqliteSynchronous::Off);
            let file = file.busy_timeout(std::time::Duration::from_secs(30));
            let file = file.statement_cache_capacity(1_000);
            let pool = SqlitePoolOptions::new().max_connections(connections);
            return Ok(pool.test_before_acquire(false).connect_with(file).await?.into());
        }
        Ok(SqlRepository::connect(url, connections).await?.pool().clone())
    }
}
