//! A store's transaction template, as a case's host presents it.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jeeflow_reference::{
    Result,
    spi::{AfterCommit, Transactions, Work},
};

use super::{journal::Journal, lock};
use crate::operations::journal::Entry;

tokio::task_local! {
    static OUTERMOST: Arc<Outermost>;
}

/// Notes where each outermost transaction begins and ends.
pub(super) struct Journalled {
    pub inner: Arc<dyn Transactions>,
    pub journal: Journal,
}

struct Outermost {
    journal: Journal,
    stage: Mutex<Stage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Working,
    Ending,
    Ended,
}

impl Outermost {
    /// Notes the end once, and only after the work is over.
    fn end(&self, action: &'static str) {
        let mut stage = lock(&self.stage);
        if *stage == Stage::Ending {
            *stage = Stage::Ended;
            self.journal.note(Entry::Transaction { action });
        }
    }
}

#[async_trait]
impl Transactions for Journalled {
    async fn run(&self, work: Work<'_>) -> Result<()> {
        if OUTERMOST.try_with(|_| ()).is_ok() {
            return self.inner.run(work).await;
        }
        let open =
            Arc::new(Outermost { journal: self.journal.clone(), stage: Stage::Working.into() });
        let noted = async {
            self.journal.note(Entry::Transaction { action: "begin" });
            let worked = OUTERMOST.scope(open.clone(), work).await;
            *lock(&open.stage) = Stage::Ending;
            worked
        };
        let ended = self.inner.run(Box::pin(noted)).await;
        open.end(if ended.is_ok() { "commit" } else { "rollback" });
        ended
    }

    async fn after_commit(&self, hook: AfterCommit) {
        let open = OUTERMOST.try_with(Arc::clone).ok();
        // The inner template runs its hooks before it returns, so the first of them notes the commit.
        let noted = async move {
            open.inspect(|open| open.end("commit"));
            hook.await;
        };
        self.inner.after_commit(Box::pin(noted)).await;
    }

    fn survives_failed_reads(&self) -> bool {
        self.inner.survives_failed_reads()
    }
}

/// Keeps the trait's default `after_commit`.
pub(super) struct WithoutHook(pub Arc<dyn Transactions>);

#[async_trait]
impl Transactions for WithoutHook {
    async fn run(&self, work: Work<'_>) -> Result<()> {
        self.0.run(work).await
    }

    fn survives_failed_reads(&self) -> bool {
        self.0.survives_failed_reads()
    }
}
