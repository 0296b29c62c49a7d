//! The stack's transaction template, journalled.

use std::{any::Any, sync::Arc};

use jeeflow_core::{JeeflowResult, TransactionTemplate};
use jeeflow_repository_sqlx::{SqlxTransactionTemplate, in_thread_tx};
use serde_json::json;
use sqlx::MySqlPool;

use crate::journal::Journal;

pub struct Template {
    inner: SqlxTransactionTemplate,
    journal: Arc<Journal>,
    has_after_commit: bool,
}

impl Template {
    pub fn new(pool: MySqlPool, journal: Arc<Journal>, has_after_commit: bool) -> Self {
        Self { inner: SqlxTransactionTemplate::new(pool), journal, has_after_commit }
    }
}

impl TransactionTemplate for Template {
    fn execute_in_tx<'a>(
        &self,
        action: Box<dyn FnOnce() -> JeeflowResult<Box<dyn Any + Send>> + Send + 'a>,
    ) -> JeeflowResult<Box<dyn Any + Send>> {
        if in_thread_tx() {
            return self.inner.execute_in_tx(action);
        }
        let result = self.inner.execute_in_tx(Box::new(|| {
            note(&self.journal, "begin");
            // The first hook, so that the commit is noted before the stack's own hooks run.
            let journal = self.journal.clone();
            self.inner.after_commit(Box::new(move || note(&journal, "commit")));
            action()
        }));
        result.inspect_err(|_| note(&self.journal, "rollback"))
    }

    fn after_commit(&self, hook: Box<dyn FnOnce() + Send>) {
        if self.has_after_commit { self.inner.after_commit(hook) } else { hook() }
    }
}

fn note(journal: &Journal, action: &str) {
    journal.note("transaction", json!({"action": action}));
}
