//! Code that stands between a store's callers and its repositories.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use jeeflow_reference::{Error, Result, spi::Transactions};
use serde_json::Value;

use super::Store;
use crate::operations::repository::Channel;

/// Sees each repository call as an operation, and may change it, its result, or both.
///
/// ```
/// use jeeflow_reference::{Result, spi::async_trait};
/// use jeeflow_tck::target::{InProcess, Layer, Next, Store};
/// use serde_json::Value;
///
/// struct NeverMarksRead;
///
/// #[async_trait]
/// impl Layer for NeverMarksRead {
///     async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
///         match operation {
///             "repo.updateCcStatus" => Ok(Value::Null),
///             _ => next.call(operation, args).await,
///         }
///     }
/// }
///
/// let faulty = InProcess::new(|context| async move {
///     Ok(Some(Store::bundled(&context).await?.layered(NeverMarksRead)))
/// });
/// ```
#[async_trait]
pub trait Layer: Send + Sync + 'static {
    /// Answers one `repo.*` operation, whose arguments and result are as a case writes them.
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value>;
}

/// The store beneath a [`Layer`], which may call it for any operation, any number of times.
#[derive(Clone, Copy)]
pub struct Next<'a>(&'a Store);

impl Next<'_> {
    /// Calls one `repo.*` operation.
    pub async fn call(self, operation: &str, args: Value) -> Result<Value> {
        let unknown = || Error::internal(format!("the store has no operation {operation}"));
        self.0.call(operation, &args).ok_or_else(unknown)?.await
    }
}

pub(super) struct Layered<L> {
    pub inner: Store,
    pub layer: L,
}

impl<L: Layer> Channel for Layered<L> {
    fn send(&self, operation: &'static str, args: Value) -> BoxFuture<'_, Result<Value>> {
        self.layer.call(operation, args, Next(&self.inner))
    }

    fn transactions(&self) -> Option<Arc<dyn Transactions>> {
        self.inner.repository.transactions()
    }
}
