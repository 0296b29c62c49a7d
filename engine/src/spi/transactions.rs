use async_trait::async_trait;
use futures_util::future::BoxFuture;

use crate::{Error, Result};

/// The body of a transaction.
pub type Work<'a> = BoxFuture<'a, Result<()>>;

/// What to do once a transaction has committed. It runs outside the transaction.
pub type AfterCommit = BoxFuture<'static, ()>;

/// The transaction template. A transaction travels in task-local context, never in a parameter.
#[async_trait]
pub trait Transactions: Send + Sync {
    /// Runs `work` in a transaction that commits if it succeeds and rolls back if it fails.
    ///
    /// Inside an open transaction it joins that one, and a failure undoes only the writes of `work`.
    async fn run(&self, work: Work<'_>) -> Result<()>;

    /// Runs `work`, which neither writes nor locks. At READ COMMITTED a transaction adds nothing to
    /// that, so a template may spare itself one.
    async fn run_reads(&self, work: Work<'_>) -> Result<()> {
        self.run(work).await
    }

    /// Runs `hook` when the open transaction commits, never if it rolls back, and at once if none is open.
    ///
    /// A template that cannot wait for the commit keeps this default, which runs it at once.
    async fn after_commit(&self, hook: AfterCommit) {
        hook.await;
    }

    /// Whether a transaction can go on after a read in it has failed, which on Postgres it cannot.
    ///
    /// If so, the engine spends no savepoint on the surrogate lookups whose failure it ignores.
    fn survives_failed_reads(&self) -> bool {
        false
    }
}

/// Runs `work` through [`Transactions::run`], and returns its own value or error.
pub async fn with_tx<T: Send, E: From<Error> + Send>(
    transactions: &dyn Transactions,
    work: impl Future<Output = Result<T, E>> + Send,
) -> Result<T, E> {
    run_through(transactions, Access::Write, work).await
}

/// What the work of a transaction may do.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) async fn run_through<T: Send, E: From<Error> + Send>(
    transactions: &dyn Transactions,
    access: Access,
    work: impl Future<Output = Result<T, E>> + Send,
) -> Result<T, E> {
    let mut outcome = None;
    let work = Box::pin(async {
        match outcome.insert(work.await) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::conflict("the transaction's work failed")),
        }
    });
    let ended = match access {
        Access::Read => transactions.run_reads(work).await,
        Access::Write => transactions.run(work).await,
    };
    match (outcome, ended) {
        (Some(Err(failure)), _) => Err(failure),
        (_, Err(failure)) => Err(failure.into()),
        (Some(Ok(value)), Ok(())) => Ok(value),
        (None, Ok(())) => Err(Error::internal("the template did not run its work").into()),
    }
}
