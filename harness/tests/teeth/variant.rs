//! The reference with twists: layers round its repositories, and wrappers round its session.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use jeeflow_reference::spi::IdGenerator;
use jeeflow_tck::{
    Result,
    database::{Address, Kind},
    operations::Outcome,
    target::{InProcess, Profile, Session, Stack},
};
use serde_json::Value;

use crate::{
    caller::{self, Caller},
    notes::{Notes, Request},
    repo::{self, Repo},
};

/// An async closure for [`Variant::layer`] or [`Variant::wrap`].
macro_rules! hook {
    (|$way:pat_param, $args:pat_param| $body:expr) => {
        move |$way, $args| Box::pin(async move { $body })
    };
}

pub type Stored<'a> = BoxFuture<'a, jeeflow_reference::Result<Value>>;
pub type Answered<'a> = BoxFuture<'a, Result<Outcome>>;
pub type LayerHook = dyn for<'a> Fn(Repo<'a>, Value) -> Stored<'a> + Send + Sync;
pub type WrapHook = dyn for<'a> Fn(Caller<'a>, Value) -> Answered<'a> + Send + Sync;
type Condition = Arc<dyn Fn(&Request) -> bool + Send + Sync>;

/// A hook, and the calls that it takes over.
pub struct Twist<Hook: ?Sized> {
    /// Operations or facade actions. `*` at the end stands for any text.
    names: Vec<&'static str>,
    during: Option<Condition>,
    pub hook: Box<Hook>,
}

impl<Hook: ?Sized> Twist<Hook> {
    pub fn takes(&self, name: &str, notes: &Notes) -> bool {
        self.is_named(name) && self.acts_during(&notes.current())
    }

    fn is_named(&self, name: &str) -> bool {
        let fits =
            |own: &&str| own.strip_suffix('*').map_or(*own == name, |head| name.starts_with(head));
        self.names.iter().any(fits)
    }

    fn acts_during(&self, call: &Request) -> bool {
        self.during.as_ref().is_none_or(|holds| holds(call))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stores {
    #[default]
    Memory,
    Sql,
    /// Memory with the layers, beside SQLite without them.
    MemoryBesideSql,
}

#[derive(Clone, Default)]
pub struct Variant {
    pub stores: Stores,
    pub layers: Vec<Arc<Twist<LayerHook>>>,
    /// The repositories' ids, where a case's host supplies none.
    pub ids: Option<fn() -> Arc<dyn IdGenerator>>,
    wraps: Vec<Arc<Twist<WrapHook>>>,
    during: Option<Condition>,
}

impl Variant {
    pub fn on(self, stores: Stores) -> Self {
        Self { stores, ..self }
    }

    pub fn with_ids(self, ids: fn() -> Arc<dyn IdGenerator>) -> Self {
        Self { ids: Some(ids), ..self }
    }

    /// Confines the twists that follow to those calls of a case for which `holds`.
    pub fn during(self, holds: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        Self { during: Some(Arc::new(holds)), ..self }
    }

    pub fn always(self) -> Self {
        Self { during: None, ..self }
    }

    /// Answers repository operations, whoever calls them.
    pub fn layer(
        mut self,
        names: &[&'static str],
        hook: impl for<'a> Fn(Repo<'a>, Value) -> Stored<'a> + Send + Sync + 'static,
    ) -> Self {
        self.layers.push(self.twist::<LayerHook>(names, Box::new(hook)));
        self
    }

    /// Answers a case's own calls.
    pub fn wrap(
        mut self,
        names: &[&'static str],
        hook: impl for<'a> Fn(Caller<'a>, Value) -> Answered<'a> + Send + Sync + 'static,
    ) -> Self {
        self.wraps.push(self.twist::<WrapHook>(names, Box::new(hook)));
        self
    }

    fn twist<Hook: ?Sized>(&self, names: &[&'static str], hook: Box<Hook>) -> Arc<Twist<Hook>> {
        Arc::new(Twist { names: names.to_vec(), during: self.during.clone(), hook })
    }

    /// Changes the arguments of repository operations.
    pub fn repo_args(self, names: &[&'static str], change: impl Fn(&mut Value) + Shared) -> Self {
        self.layer(names, move |repo, mut args| {
            change(&mut args);
            Box::pin(repo.pass(args))
        })
    }

    /// Changes the results of repository operations.
    pub fn repo_result(self, names: &[&'static str], change: fn(&mut Value)) -> Self {
        self.layer(
            names,
            hook!(|repo, args| {
                let mut result = repo.pass(args).await?;
                change(&mut result);
                Ok(result)
            }),
        )
    }

    /// Has repository operations do nothing, and give null.
    pub fn repo_skips(self, names: &[&'static str]) -> Self {
        self.layer(names, hook!(|_, _| Ok(Value::Null)))
    }

    /// Changes the arguments of a case's calls.
    pub fn args(self, names: &[&'static str], change: impl Fn(&mut Value) + Shared) -> Self {
        self.wrap(names, move |mut caller, mut args| {
            change(&mut args);
            Box::pin(async move { caller.pass(args).await })
        })
    }

    /// Changes one argument of a case's calls, where it is given.
    pub fn arg(
        self,
        names: &[&'static str],
        key: &'static str,
        change: impl Fn(Value) -> Value + Shared,
    ) -> Self {
        self.args(names, move |args| {
            if let Some(given) = args.get_mut(key) {
                *given = change(given.take());
            }
        })
    }

    /// Changes the outcomes of a case's calls.
    pub fn outcome(
        self,
        names: &[&'static str],
        change: impl Fn(&mut Outcome, &Notes) + Copy + Shared,
    ) -> Self {
        self.wrap(
            names,
            hook!(|mut caller, args| {
                let mut outcome = caller.pass(args).await?;
                change(&mut outcome, caller.notes);
                Ok(outcome)
            }),
        )
    }

    /// Changes the wiring that a case asks for.
    pub fn host(self, change: fn(&mut Value)) -> Self {
        self.args(&["host.reset"], move |reset| change(&mut reset["host"]))
    }

    /// Changes what the host sees, given the calls that the entries come from.
    pub fn journal(self, change: impl Fn(&mut Vec<Value>, &[Request]) + Copy + Shared) -> Self {
        self.outcome(&["host.journal"], move |outcome, notes| {
            if let Outcome::Value(Value::Array(entries)) = outcome {
                change(entries, &notes.since("host.journal"));
            }
        })
    }

    /// Whether any twist could act on this call of a case.
    pub fn could_act_on(&self, call: &Request) -> bool {
        self.layers.iter().any(|layer| layer.acts_during(call))
            || self.wraps.iter().any(|wrap| wrap.is_named(&call.name) && wrap.acts_during(call))
    }

    pub fn untwisted(&self) -> Self {
        Self::default().on(self.stores)
    }

    pub fn kinds(&self) -> Vec<Kind> {
        match self.stores {
            Stores::Memory => vec![Kind::Memory],
            Stores::Sql => vec![Kind::Sqlite],
            Stores::MemoryBesideSql => vec![Kind::Memory, Kind::Sqlite],
        }
    }

    pub fn stack(&self, notes: Notes) -> Arc<dyn Stack> {
        let (variant, shared) = (self.clone(), notes.clone());
        let inner =
            InProcess::new(move |context| repo::store(variant.clone(), shared.clone(), context));
        Arc::new(Twisted { inner, wraps: self.wraps.clone(), notes })
    }
}

pub trait Shared: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Shared for T {}

struct Twisted {
    inner: InProcess,
    wraps: Vec<Arc<Twist<WrapHook>>>,
    notes: Notes,
}

#[async_trait]
impl Stack for Twisted {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        self.inner.describe(address).await
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        Ok(caller::wrapped(self.inner.open().await?, &self.wraps, &self.notes))
    }
}
