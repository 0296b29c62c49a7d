//! The reference engine and facade, in this process, on the bundled repositories or on yours.

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod business;
mod capabilities;
mod context;
mod dispatch;
mod handlers;
mod journal;
mod layer;
mod people;
mod pools;
mod rows;
mod session;
mod store;
mod template;
#[cfg(test)]
mod tests;
mod transaction;
mod watch;
mod wiring;

use std::{collections::BTreeSet, panic::AssertUnwindSafe, sync::Arc};

use async_trait::async_trait;
use futures_util::{FutureExt, future::BoxFuture};

use self::{capabilities::Abilities, context::CaseClock, pools::Pools, session::InProcessSession};
pub use self::{
    context::Context,
    layer::{Layer, Next},
    rows::RowAccess,
    store::Store,
};
use super::{Profile, Session, Stack};
use crate::{
    Error, Result,
    database::{Address, Kind, is_compiled_in},
    operations::host::Host,
    zone,
};

type Made = jeeflow_reference::Result<Option<Store>>;

/// The reference engine and facade on top of a [`Store`].
#[derive(Clone)]
pub struct InProcess {
    factory: Arc<dyn Fn(Context) -> BoxFuture<'static, Made> + Send + Sync>,
    utc_offset_minutes: Option<i32>,
    transactions: bool,
}

impl InProcess {
    /// The reference on its [bundled](Store::bundled) repositories.
    pub fn reference() -> Self {
        Self::new(|context| async move { Store::bundled(&context).await.map(Some) })
    }

    /// The reference engine on your repositories.
    ///
    /// `factory` runs before each case, and gives `None` for a kind of database that you lack. In
    /// memory it must give an empty store; SQL tables have been emptied by the kit.
    pub fn new<F>(factory: impl Fn(Context) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = jeeflow_reference::Result<Option<Store>>> + Send + 'static,
    {
        Self {
            factory: Arc::new(move |context| Box::pin(factory(context))),
            utc_offset_minutes: Some(zone::OFFSET_MINUTES),
            transactions: true,
        }
    }

    /// Tells the time in the machine's zone. By default it is UTC+8, which shows up code that uses UTC.
    #[must_use]
    pub fn with_local_clock(self) -> Self {
        Self { utc_offset_minutes: None, ..self }
    }

    /// Leaves the transaction template out of every case.
    #[must_use]
    pub fn without_transactions(self) -> Self {
        Self { transactions: false, ..self }
    }

    /// What these settings can do on the bundled repository for `kind`, found without a database.
    pub fn bundled_profile(&self, kind: Kind) -> Profile {
        self.profile(is_reachable(kind).then(|| self.capabilities(kind, Abilities::bundled(kind))))
    }

    /// The capabilities on `kind`, asked of the factory with no database: the address is bare, and the pool closed.
    pub(crate) async fn foresee(&self, kind: Kind) -> Result<Option<BTreeSet<String>>> {
        self.survey(Address::bare(kind), Pools::closed()).await
    }

    async fn survey(&self, address: Address, pools: Pools) -> Result<Option<BTreeSet<String>>> {
        let (host, kind) = (Host::default(), address.kind);
        let context = Context::new(address, &host, self.clock(&host), Arc::new(pools));
        Ok(self.store(context).await?.map(|store| self.capabilities(kind, store.abilities())))
    }

    fn profile(&self, capabilities: Option<BTreeSet<String>>) -> Profile {
        let local = || chrono::Local::now().offset().local_minus_utc() / 60;
        Profile {
            name: "jeeflow-reference".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            utc_offset_minutes: self.utc_offset_minutes.unwrap_or_else(local),
            capabilities,
        }
    }

    fn capabilities(&self, kind: Kind, abilities: Abilities) -> BTreeSet<String> {
        Abilities { template: abilities.template && self.transactions, ..abilities }.names(kind)
    }

    fn clock(&self, host: &Host) -> Arc<CaseClock> {
        let system = self.utc_offset_minutes.map(zone::clock).unwrap_or_default();
        Arc::new(CaseClock::new(system, host.clock))
    }

    async fn store(&self, context: Context) -> Result<Option<Store>> {
        if !is_reachable(context.address.kind) {
            return Ok(None);
        }
        let place = context.address.place();
        let made = AssertUnwindSafe(async { (self.factory)(context).await }).catch_unwind().await;
        let cause = match made {
            Ok(Ok(store)) => return Ok(store),
            Ok(Err(error)) => error.to_string(),
            Err(panic) => dispatch::panic_text(&*panic),
        };
        Err(Error::Breakdown(format!("cannot open a repository on {place}: {cause}")))
    }
}

fn is_reachable(kind: Kind) -> bool {
    kind != Kind::Http && is_compiled_in(kind)
}

#[async_trait]
impl Stack for InProcess {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        Ok(self.profile(self.survey(address.clone(), Pools::default()).await?))
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        Ok(Box::new(InProcessSession::new(self.clone())))
    }
}

/// Locks despite an earlier panic, which has been reported as a crash already.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
