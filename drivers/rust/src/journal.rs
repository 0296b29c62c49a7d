//! What the host saw the stack do, and the repository calls that a case wants to fail.

use std::{
    io, mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jeeflow_core::{JeeflowError, JeeflowResult};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::log::Log;

/// The stack has no logger. It starts each line that it prints with this.
const LOG_PREFIX: &str = "[jeeflow]";

/// The arguments of `host.failRepository`.
#[derive(Deserialize)]
pub struct Fault {
    operation: String,
    when: Map<String, Value>,
    skip: i64,
}

impl Fault {
    fn strikes(&mut self, operation: &str, args: &Value) -> bool {
        if operation != self.operation || self.when.iter().any(|(key, value)| args[key] != *value) {
            return false;
        }
        self.skip -= 1;
        self.skip < 0
    }
}

pub struct Journal(Mutex<State>);

struct State {
    kinds: Vec<String>,
    entries: Vec<Value>,
    faults: Vec<Fault>,
    log: Log,
}

impl Journal {
    pub fn new(kinds: Vec<String>) -> io::Result<Self> {
        let log = Log::from_now()?;
        Ok(Self(Mutex::new(State { kinds, entries: Vec::new(), faults: Vec::new(), log })))
    }

    pub fn note(&self, kind: &str, mut entry: Value) {
        let mut state = self.caught_up();
        if state.records(kind) {
            entry["kind"] = kind.into();
            state.entries.push(entry);
        }
    }

    /// Notes a handler's call. What `given` leaves out is null.
    pub fn note_handler(&self, role: &str, name: &str, given: &Value) {
        let mut entry = json!({"role": role, "name": name});
        for key in ["node", "phase", "method", "args", "context"] {
            entry[key] = given[key].clone();
        }
        self.note("handler", entry);
    }

    pub fn repository_call(&self, operation: &str, args: Value) -> JeeflowResult<()> {
        self.note("repository", json!({"operation": operation, "args": args}));
        let mut struck = false;
        for fault in &mut self.caught_up().faults {
            struck |= fault.strikes(operation, &args);
        }
        if struck {
            return Err(JeeflowError::Internal(format!("{operation} failed on request")));
        }
        Ok(())
    }

    pub fn add_fault(&self, fault: Fault) {
        self.caught_up().faults.push(fault);
    }

    pub fn take(&self) -> Vec<Value> {
        mem::take(&mut self.caught_up().entries)
    }

    /// The state, with the warnings printed so far in their place.
    fn caught_up(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.records("warning") {
            let printed = state.log.read_new().unwrap_or_default();
            let warnings = printed.lines().filter(|line| line.starts_with(LOG_PREFIX));
            state.entries.extend(warnings.map(|text| json!({"kind": "warning", "text": text})));
        }
        state
    }
}

impl State {
    fn records(&self, kind: &str) -> bool {
        self.kinds.iter().any(|wanted| wanted == kind)
    }
}
