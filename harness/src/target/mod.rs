//! The one seam between the kit and what it tests: a call goes in, and an answer comes out.

mod driver;
#[cfg(feature = "cli")]
mod http;
#[cfg(feature = "cli")]
pub(crate) mod python;
mod secrets;
#[cfg(feature = "cli")]
mod spec;
mod tap;

mod in_process;

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
pub use in_process::{Context, InProcess, Layer, Next, RowAccess, Store};

#[cfg(feature = "cli")]
pub(crate) use self::spec::{parse_driver, stack_arguments};
pub use self::{driver::Driver, tap::Tap};
#[cfg(feature = "cli")]
pub use self::{http::HttpOptions, spec::parse_stack};
use crate::{
    Result,
    database::Address,
    operations::{Answer, Call},
};

/// An implementation of jeeflow that cases can run on.
#[async_trait]
pub trait Stack: Send + Sync {
    /// What the stack can do on this store, whose tables exist and are empty.
    async fn describe(&self, address: &Address) -> Result<Profile>;

    /// A session of its own for one worker. The kit drops a session that fails or hangs, and opens another.
    async fn open(&self) -> Result<Box<dyn Session>>;

    /// A session like that of [`open`](Self::open), whose traffic goes to `tap` with passwords masked.
    async fn open_tapped(&self, tap: Tap) -> Result<Box<dyn Session>> {
        Ok(tap.around(self.open().await?))
    }

    /// Whether its sessions share one store, so that only one may run at a time.
    fn is_exclusive(&self) -> bool {
        false
    }
}

/// A conversation with a stack, one call at a time. Dropping it must release all that it holds.
#[async_trait]
pub trait Session: Send {
    /// What the stack makes of `call`. An `Err` means that the way to the stack broke, and is no verdict.
    async fn call(&mut self, call: &Call) -> Result<Answer>;

    /// What the stack last printed, to show when a call gets no answer in time.
    fn last_words(&self) -> Option<String> {
        None
    }
}

/// What a stack can do on one store.
#[derive(Debug, Clone, PartialEq)]
pub struct Profile {
    /// The stack's own name for itself.
    pub name: String,
    /// Its version.
    pub version: String,
    /// How far its local time is ahead of UTC.
    pub utc_offset_minutes: i32,
    /// Its [capabilities](crate::operations::capability), or none if it lacks this kind of store.
    pub capabilities: Option<BTreeSet<String>>,
}

/// A stack, under the name that results and baselines give it.
#[derive(Clone)]
pub struct NamedStack {
    /// That name. The stack called [`REFERENCE`] is gated on every level.
    pub name: String,
    /// The stack.
    pub stack: Arc<dyn Stack>,
}

/// The name of the kit's own stack.
pub const REFERENCE: &str = "reference";
