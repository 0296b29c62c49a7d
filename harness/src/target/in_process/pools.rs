//! Connection pools that outlive a case, since connecting costs more than most cases do.

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub(super) use sql::Pools;

#[cfg(not(any(feature = "mysql", feature = "postgres", feature = "sqlite")))]
#[derive(Default)]
pub(super) struct Pools;

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod sql {
    use std::collections::HashMap;

    use jeeflow_reference::{
        Error, Result,
        storage::{SqlPool, SqlRepository},
    };

    use crate::database::Address;

    const MAX_CONNECTIONS: u32 = 4;

    #[derive(Default)]
    pub(crate) struct Pools(tokio::sync::Mutex<HashMap<Address, SqlPool>>);

    impl Pools {
        pub async fn on(&self, address: &Address) -> Result<SqlPool> {
            let mut pools = self.0.lock().await;
            if let Some(pool) = pools.get(address) {
                return Ok(pool.clone());
            }
            let pool = connect(address).await?;
            pools.insert(address.clone(), pool.clone());
            Ok(pool)
        }
    }

    async fn connect(address: &Address) -> Result<SqlPool> {
        let missing = || Error::invalid(format!("{} has no URL to connect to", address.place()));
        let url = address.url.as_deref().ok_or_else(missing)?;
        #[cfg(feature = "sqlite")]
        if address.kind == crate::database::Kind::Sqlite {
            use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

            // A scratch file need not survive a power cut, and each connection must be told so.
            let file = url.parse::<SqliteConnectOptions>()?.synchronous(SqliteSynchronous::Off);
            let file = file.busy_timeout(std::time::Duration::from_secs(30));
            let pool = SqlitePoolOptions::new().max_connections(MAX_CONNECTIONS);
            return Ok(pool.test_before_acquire(false).connect_with(file).await?.into());
        }
        Ok(SqlRepository::connect(url, MAX_CONNECTIONS).await?.pool().clone())
    }
}
