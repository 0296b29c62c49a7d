//! Sends each statement to the open transaction of its task, or else to the pool.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use async_trait::async_trait;

use super::{
    SqlConnection, SqlPool,
    dialect::Dialect,
    link::Reply,
    session::{Session, uninterrupted},
    statement::Statement,
};
use crate::{
    Error, ErrorKind, Result,
    spi::{AfterCommit, Transactions, Work, with_tx},
    storage::context,
};

type Level = context::Level<Scope>;

#[derive(Clone)]
struct Scope {
    session: Arc<Session>,
    /// How many savepoints enclose it.
    depth: usize,
    /// Whether a write of several statements stopped half way, so that this level must not be kept.
    torn: Arc<AtomicBool>,
}

/// Rolls back to its savepoint when dropped while armed.
struct Savepoint<'a> {
    session: &'a Session,
    armed: Option<usize>,
}

impl Drop for Savepoint<'_> {
    fn drop(&mut self) {
        if let Some(depth) = self.armed {
            self.session.abandon_savepoint(depth);
        }
    }
}

pub(super) struct Database {
    pub pool: SqlPool,
}

impl Database {
    pub fn in_transaction(&self) -> bool {
        self.level().is_some()
    }

    pub async fn send(&self, statement: Statement) -> Result<Reply> {
        let Some(level) = self.level() else {
            let mut link = self.pool.acquire().await?;
            return uninterrupted(async move { link.send(statement).await }).await;
        };
        let _turn = level.turn.lock().await;
        level.state.session.send(statement).await
    }

    pub async fn lend(&self) -> Result<SqlConnection> {
        match self.level() {
            Some(level) => {
                level.state.session.lend(Some(level.turn.clone().lock_owned().await)).await
            }
            None => Session::new(self.pool.dialect(), self.pool.acquire().await?).lend(None).await,
        }
    }

    /// Runs a write of several statements so that all of them count or none.
    ///
    /// In an open transaction it spends no round trips on a savepoint: `write` may refuse its input only
    /// before it has changed anything, and any other stop keeps the enclosing level from being committed.
    pub async fn atomically<T: Send>(
        &self,
        write: impl Future<Output = Result<T>> + Send,
    ) -> Result<T> {
        let Some(level) = self.level() else { return with_tx(self, write).await };
        let _turn = level.turn.lock().await;
        let was_torn = level.state.torn.swap(true, Relaxed);
        let inner = Scope { torn: Arc::default(), ..level.state.clone() };
        let written = Level::enter(self.pool.key(), inner, write).await;
        if written.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::Internal) {
            level.state.torn.store(was_torn, Relaxed);
        }
        written.map(|(value, _)| value)
    }

    fn level(&self) -> Option<Arc<Level>> {
        Level::current(self.pool.key())
    }

    async fn outermost(&self, work: Work<'_>) -> Result<Vec<AfterCommit>> {
        let link = uninterrupted(self.pool.clone().begin()).await?;
        let session = Arc::new(Session::new(self.pool.dialect(), link));
        let committed = async {
            let hooks = self.enter(&session, 0, work).await?;
            session.commit().await.map(|()| hooks)
        }
        .await;
        if committed.is_err() {
            log_failed_rollback(session.rollback().await);
        }
        committed
    }

    async fn nested(&self, enclosing: &Level, work: Work<'_>) -> Result<Vec<AfterCommit>> {
        let _turn = enclosing.turn.lock().await;
        let (session, depth) = (&enclosing.state.session, enclosing.state.depth + 1);
        session.set_savepoint(depth).await?;
        let released = async {
            let mut savepoint = Savepoint { session, armed: Some(depth) };
            let hooks = self.enter(session, depth, work).await?;
            session.settle().await?;
            savepoint.armed = None;
            session.release_savepoint(depth).await.map(|()| hooks)
        }
        .await;
        if released.is_err() {
            log_failed_rollback(session.settle().await);
        }
        released
    }

    async fn enter(
        &self,
        session: &Arc<Session>,
        depth: usize,
        work: Work<'_>,
    ) -> Result<Vec<AfterCommit>> {
        let torn = Arc::new(AtomicBool::new(false));
        let scope = Scope { session: session.clone(), depth, torn: torn.clone() };
        let ((), hooks) = Level::enter(self.pool.key(), scope, work).await?;
        if torn.load(Relaxed) {
            return Err(Error::internal("a write that stopped half way spoiled the transaction"));
        }
        Ok(hooks)
    }
}

/// The caller gets the failure that led to the rollback, which says more.
fn log_failed_rollback(rolled_back: Result<()>) {
    if let Err(error) = rolled_back {
        tracing::warn!(%error, "rollback failed");
    }
}

#[async_trait]
impl Transactions for Database {
    fn survives_failed_reads(&self) -> bool {
        !matches!(self.pool.dialect(), Dialect::Postgres)
    }

    async fn run(&self, work: Work<'_>) -> Result<()> {
        let hooks = match self.level() {
            Some(enclosing) => self.nested(&enclosing, work).await?,
            None => self.outermost(work).await?,
        };
        Level::after_commit(self.pool.key(), hooks).await;
        Ok(())
    }

    async fn run_reads(&self, work: Work<'_>) -> Result<()> {
        // In a caller's transaction it takes a savepoint, so that a failed read spoils nothing.
        if self.in_transaction() { self.run(work).await } else { work.await }
    }

    async fn after_commit(&self, hook: AfterCommit) {
        Level::after_commit(self.pool.key(), [hook]).await;
    }
}
