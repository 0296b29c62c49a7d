//! A transaction's connection, kept sound across failures and dropped futures.

use std::{
    fmt,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::OwnedMutexGuard;

use super::{
    dialect::Dialect,
    link::{Link, Reply},
    statement::Statement,
};
use crate::{Error, Result, storage::context::lock};

/// Fails in a transaction that Postgres has aborted, and outside one that MySQL has rolled back.
const PROBE: &str = "SAVEPOINT jeeflow_probe; RELEASE SAVEPOINT jeeflow_probe";

struct Wire {
    link: Option<Link>,
    /// Whether a statement failed, or the host sent its own, since the transaction last proved alive.
    doubtful: bool,
}

impl Wire {
    fn link(&mut self) -> Result<&mut Link> {
        self.link.as_mut().ok_or_else(|| Error::internal("the transaction has ended"))
    }
}

pub(super) struct Session {
    dialect: Dialect,
    wire: Arc<tokio::sync::Mutex<Wire>>,
    /// The outermost savepoint that has failed or was dropped, and is yet to be rolled back to.
    abandoned: Mutex<Option<usize>>,
}

impl Session {
    pub fn new(dialect: Dialect, link: Link) -> Self {
        let wire = Arc::new(Wire { link: Some(link), doubtful: false }.into());
        Self { dialect, wire, abandoned: Mutex::default() }
    }

    pub async fn send(&self, statement: Statement) -> Result<Reply> {
        let mut wire = self.sound_wire().await?;
        uninterrupted(async move {
            let reply = wire.link()?.send(statement).await;
            wire.doubtful = reply.is_err();
            reply
        })
        .await
    }

    pub async fn set_savepoint(&self, depth: usize) -> Result<()> {
        self.send(self.script(format!("SAVEPOINT jeeflow_{depth}"))).await.map(drop)
    }

    pub async fn release_savepoint(&self, depth: usize) -> Result<()> {
        self.send(self.script(format!("RELEASE SAVEPOINT jeeflow_{depth}"))).await.map(drop)
    }

    /// Has the connection roll back to a savepoint before it does anything else.
    pub fn abandon_savepoint(&self, depth: usize) {
        let mut abandoned = lock(&self.abandoned);
        *abandoned = Some(abandoned.map_or(depth, |other| other.min(depth)));
    }

    /// Catches up on rollbacks, and fails if the database has given up the transaction.
    pub async fn settle(&self) -> Result<()> {
        self.sound_wire().await.map(drop)
    }

    pub async fn commit(&self) -> Result<()> {
        Self::end(self.sound_wire().await?, true).await
    }

    pub async fn rollback(&self) -> Result<()> {
        Self::end(self.wire.clone().lock_owned().await, false).await
    }

    pub async fn lend(&self, turn: Option<OwnedMutexGuard<()>>) -> Result<SqlConnection> {
        let mut wire = self.sound_wire().await?;
        wire.doubtful = true;
        Ok(SqlConnection { wire, _turn: turn })
    }

    async fn end(mut wire: OwnedMutexGuard<Wire>, commit: bool) -> Result<()> {
        match wire.link.take() {
            Some(link) => uninterrupted(link.end(commit)).await,
            None if commit => wire.link().map(drop),
            None => Ok(()),
        }
    }

    /// The connection, unless what is sent on it would run outside the transaction or be lost with it.
    async fn sound_wire(&self) -> Result<OwnedMutexGuard<Wire>> {
        let mut wire = self.wire.clone().lock_owned().await;
        let abandoned = lock(&self.abandoned).take();
        let repair = self.script(match abandoned {
            Some(depth) => {
                format!("ROLLBACK TO SAVEPOINT jeeflow_{depth}; RELEASE SAVEPOINT jeeflow_{depth}")
            }
            None if wire.doubtful => PROBE.to_owned(),
            None => return Ok(wire),
        });
        uninterrupted(async move {
            wire.doubtful = true;
            if let Err(cause) = wire.link()?.send(repair).await {
                if abandoned.is_some() {
                    // Writes that cannot be undone must never be committed.
                    wire.link = None;
                }
                return Err(Error::internal(format!(
                    "an earlier failure spoiled the transaction: {cause}"
                )));
            }
            wire.doubtful = false;
            Ok(wire)
        })
        .await
    }

    fn script(&self, text: String) -> Statement {
        Statement::script(self.dialect, text)
    }
}

/// Runs `exchange` to its end even if the caller is dropped. Cut short, it could leave a connection
/// with half a reply unread, or in a transaction that the pool does not know of.
pub(super) fn uninterrupted<T: Send + 'static>(
    exchange: impl Future<Output = T> + Send + 'static,
) -> impl Future<Output = T> + Send {
    Uninterrupted(Some(exchange.boxed()))
}

struct Uninterrupted<T: Send + 'static>(Option<BoxFuture<'static, T>>);

impl<T: Send + 'static> Future for Uninterrupted<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let Some(mut exchange) = self.0.take() else { return Poll::Pending };
        let polled = exchange.poll_unpin(context);
        self.0 = polled.is_pending().then_some(exchange);
        polled
    }
}

impl<T: Send + 'static> Drop for Uninterrupted<T> {
    fn drop(&mut self) {
        if let Some(exchange) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(exchange);
        }
    }
}

/// A connection on loan from [`SqlRepository::connection`](super::SqlRepository::connection).
pub struct SqlConnection {
    wire: OwnedMutexGuard<Wire>,
    _turn: Option<OwnedMutexGuard<()>>,
}

macro_rules! accessor {
    ($feature:literal, $name:ident, $variant:ident, $connection:ident) => {
        #[doc = concat!("The connection, if the database is of the feature `", $feature, "`.")]
        #[cfg(feature = $feature)]
        pub fn $name(&mut self) -> Option<&mut sqlx::$connection> {
            match &mut self.wire.link {
                Some(Link::$variant(held)) => Some(held.connection()),
                _ => None,
            }
        }
    };
}

impl SqlConnection {
    accessor!("mysql", as_mysql, MySql, MySqlConnection);
    accessor!("postgres", as_postgres, Postgres, PgConnection);
    accessor!("sqlite", as_sqlite, Sqlite, SqliteConnection);

    pub(super) fn link(&mut self) -> Result<&mut Link> {
        self.wire.link()
    }
}

impl fmt::Debug for SqlConnection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SqlConnection").finish_non_exhaustive()
    }
}
