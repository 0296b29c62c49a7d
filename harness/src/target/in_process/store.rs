//! The repositories that one case runs on.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use jeeflow_reference::{
    Result,
    biz_data::TableReader,
    model::Id,
    spi::{ExtensionRepository, Repository},
    storage::MemoryRepository,
};
use serde_json::Value;

use super::{
    Context, Layer, RowAccess,
    capabilities::{Abilities, REPOSITORY_RULES},
    layer::Layered,
};
use crate::{
    operations::repository::{Proxy, call_core, call_extension},
    suggest,
};

/// A repository, and what goes with it. A case that needs a part that it lacks is `unsupported`.
///
/// Its transaction template is the one that [`Repository::transactions`] gives.
#[derive(Clone)]
#[must_use]
pub struct Store {
    pub(super) repository: Arc<dyn Repository>,
    pub(super) extension: Option<Arc<dyn ExtensionRepository>>,
    pub(super) rows: Option<Arc<dyn RowAccess>>,
    pub(super) business: Option<Arc<dyn Business>>,
    rollback: bool,
    claims: BTreeSet<String>,
}

/// The host's own tables, on the repository's connection.
#[async_trait]
pub(super) trait Business: Send + Sync {
    fn tables(&self) -> Arc<dyn TableReader>;
    async fn write_row(&self, id: Id, note: &str) -> Result<()>;
}

impl Store {
    /// A store of this repository alone.
    pub fn new(repository: Arc<dyn Repository>) -> Self {
        Self {
            repository,
            extension: None,
            rows: None,
            business: None,
            rollback: true,
            claims: BTreeSet::new(),
        }
    }

    /// The reference's own repositories for the context's database.
    ///
    /// On SQLite they have a connection of their own, so work on the context's pool does not join
    /// their transactions.
    pub async fn bundled(context: &Context) -> Result<Self> {
        let (clock, ids) = (context.clock.clone(), context.ids.clone());
        let claims = REPOSITORY_RULES.map(str::to_owned).into();
        #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
        if context.address.kind.is_sql() {
            // Connections are used in turn, and on SQLite each finds its cache stale after another's write.
            let pool = match context.address.kind {
                crate::database::Kind::Sqlite => context.pools.on(&context.address, 1).await?,
                _ => context.pool().await?,
            };
            let sql = jeeflow_reference::storage::SqlRepository::new(pool);
            let sql = Arc::new(sql.with_clock(clock).with_ids(ids));
            let store = Self::new(sql.clone()).with_extension(sql.clone());
            return Ok(Self { business: Some(sql), claims, ..store });
        }
        let memory = Arc::new(MemoryRepository::new().with_clock(clock).with_ids(ids));
        let store = Self::new(memory.clone()).with_extension(memory.clone()).with_rows(memory);
        Ok(Self { claims, ..store })
    }

    /// Adds the repository of designs and surrogates.
    pub fn with_extension(self, extension: Arc<dyn ExtensionRepository>) -> Self {
        Self { extension: Some(extension), ..self }
    }

    /// Lets cases plant and read rows in memory. On SQL the kit does that over its own connection.
    pub fn with_rows(self, rows: Arc<dyn RowAccess>) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Says that the repository's transaction template does not undo the writes of failed work.
    pub fn without_rollback(self) -> Self {
        Self { rollback: false, ..self }
    }

    /// Holds the store to an optional rule that depends on it, such as `enabled.write-in-sql`.
    ///
    /// # Panics
    ///
    /// If it is no such rule, since a misspelt claim would leave its cases out.
    pub fn claiming(mut self, rule: impl Into<String>) -> Self {
        let rule = rule.into();
        let is_known = REPOSITORY_RULES.contains(&rule.as_str());
        assert!(is_known, "{}", suggest::unknown("rule to claim:", &rule, REPOSITORY_RULES));
        self.claims.insert(rule);
        self
    }

    /// Sends every call of the repositories through `layer`. Row access goes round it.
    pub fn layered(self, layer: impl Layer) -> Self {
        let proxy = Arc::new(Proxy(Layered { inner: self.clone(), layer }));
        let extension = self.extension.as_ref().map(|_| proxy.clone() as _);
        Self { repository: proxy, extension, ..self }
    }

    pub(super) fn abilities(&self) -> Abilities {
        Abilities {
            extension: self.extension.is_some(),
            rows: self.rows.is_some(),
            template: self.repository.transactions().is_some(),
            rollback: self.rollback,
            business: self.business.is_some(),
            claims: self.claims.clone(),
        }
    }

    /// The method call that `operation` stands for, if this store has it.
    pub(super) fn call<'a>(
        &'a self,
        operation: &str,
        args: &'a Value,
    ) -> Option<BoxFuture<'a, Result<Value>>> {
        call_core(&*self.repository, operation, args)
            .or_else(|| call_extension(self.extension.as_deref()?, operation, args))
    }
}
