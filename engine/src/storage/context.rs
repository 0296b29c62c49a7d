//! The open transactions of the current task, at most one per store.

use std::{
    any::Any,
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{Result, spi::AfterCommit};

tokio::task_local! {
    static INNERMOST: Arc<Frame>;
}

struct Frame {
    store: StoreKey,
    level: Arc<dyn Any + Send + Sync>,
    outer: Option<Arc<Frame>>,
}

/// Tells stores apart, by the address of something that all handles of one store share.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct StoreKey(usize);

impl StoreKey {
    pub fn of<T>(shared: &T) -> Self {
        Self(std::ptr::from_ref(shared).addr())
    }
}

/// A transaction, or a savepoint in one, with the state `S` that its store keeps for it.
pub(super) struct Level<S> {
    #[cfg_attr(
        not(any(feature = "mysql", feature = "postgres", feature = "sqlite")),
        expect(dead_code)
    )]
    pub state: S,
    /// Held by each call and each nested level. Futures that run side by side in one transaction
    /// thus take turns, and a savepoint's rollback undoes only its own writes.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    hooks: Mutex<Vec<AfterCommit>>,
}

impl<S: Send + Sync + 'static> Level<S> {
    /// The innermost open level of a store.
    pub fn current(store: StoreKey) -> Option<Arc<Self>> {
        let find = |innermost: &Arc<Frame>| {
            std::iter::successors(Some(innermost), |frame| frame.outer.as_ref())
                .find(|frame| frame.store == store)
                .map(|frame| Arc::clone(&frame.level))
        };
        INNERMOST.try_with(find).ok()??.downcast().ok()
    }

    /// Runs `work` in a new level, and returns its value and the hooks that it registered.
    pub async fn enter<T>(
        store: StoreKey,
        state: S,
        work: impl Future<Output = Result<T>>,
    ) -> Result<(T, Vec<AfterCommit>)> {
        let level = Arc::new(Self { state, turn: Arc::default(), hooks: Mutex::default() });
        let outer = INNERMOST.try_with(Arc::clone).ok();
        let value =
            INNERMOST.scope(Arc::new(Frame { store, level: level.clone(), outer }), work).await?;
        Ok((value, mem::take(&mut lock(&level.hooks))))
    }

    /// Leaves `hooks` to the store's open level, or runs them if there is none.
    pub async fn after_commit(store: StoreKey, hooks: impl IntoIterator<Item = AfterCommit>) {
        match Self::current(store) {
            Some(level) => lock(&level.hooks).extend(hooks),
            None => {
                for hook in hooks {
                    hook.await;
                }
            }
        }
    }
}

/// Locks despite an earlier panic, which has been rolled back and must not disable the store.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
