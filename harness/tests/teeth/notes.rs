//! What a variant remembers of the running case. It lets a twist in a repository act on one entry point only.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
};

use jeeflow_reference::model::{CcRecord, Id};
use jeeflow_tck::operations::Call;
use serde_json::{Value, json};

const FACADE: &str = "facade.flow";

/// A call of a case, under the name of its facade action if it has one.
#[derive(Clone, Default)]
pub struct Request {
    pub name: String,
    pub args: Value,
    pub outside: bool,
}

impl Request {
    pub fn of(call: &Call) -> Self {
        let (name, args) = match call.args["action"].as_str() {
            Some(action) if call.op == FACADE && action.contains('/') => {
                (action, &call.args["args"])
            }
            _ => (call.op.as_str(), &call.args),
        };
        Self { name: name.into(), args: args.clone(), outside: call.outside }
    }

    pub fn into_call(self) -> Call {
        let Self { name, args, outside } = self;
        if name.contains('/') {
            Call { op: FACADE.into(), args: json!({"action": name, "args": args}), outside }
        } else {
            Call { op: name, args, outside }
        }
    }
}

#[derive(Default)]
pub struct Pages {
    /// The case's calls so far, from its reset on.
    pub requests: Vec<Request>,
    /// The ids of surrogates, in the order stored.
    pub arrivals: Vec<Id>,
    /// Copies that were changed or deleted, which the repository's own methods cannot do.
    pub rewritten: HashMap<Id, Option<CcRecord>>,
    /// What a twist has cached.
    pub cache: HashMap<String, Value>,
}

#[derive(Clone, Default)]
pub struct Notes(Arc<Mutex<Pages>>);

impl Notes {
    pub fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn enter(&self, request: Request) {
        let mut pages = self.pages();
        if request.name == "host.reset" {
            *pages = Pages::default();
        }
        pages.requests.push(request);
    }

    /// The call being served.
    pub fn current(&self) -> Request {
        self.pages().requests.last().cloned().unwrap_or_default()
    }

    /// The wiring that the case asked for.
    pub fn host(&self) -> Value {
        self.pages().requests.first().map(|reset| reset.args["host"].clone()).unwrap_or_default()
    }

    /// The calls between the last one of this name and the current one.
    pub fn since(&self, name: &str) -> Vec<Request> {
        let pages = self.pages();
        let earlier = pages.requests.split_last().map_or(&[][..], |(_, earlier)| earlier);
        earlier.rsplit(|request| request.name == name).next().unwrap_or_default().to_vec()
    }

    /// How often the case has made this call.
    pub fn count(&self, name: &str) -> usize {
        self.pages().requests.iter().filter(|request| request.name == name).count()
    }

    pub fn in_transaction(&self) -> bool {
        self.count("tx.begin") > self.count("tx.commit") + self.count("tx.rollback")
    }

    /// The value first offered under this key.
    pub fn cached(&self, key: impl ToString, fresh: Value) -> Value {
        self.pages().cache.entry(key.to_string()).or_insert(fresh).clone()
    }
}
