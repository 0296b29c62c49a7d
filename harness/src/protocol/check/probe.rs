//! One session with the driver that is being checked.

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};
use tokio::time::timeout;

use super::samples::{SAMPLES, Sample};
use crate::{
    Error,
    database::Scratch,
    operations::{
        Call, Operation, Outcome,
        host::Host,
        session::{Declared, Reset},
    },
    target::Session,
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Why a check did not pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shortfall {
    /// The driver got this wrong.
    Fault(String),
    /// The check has nothing to work with, for this reason.
    NotChecked(&'static str),
}

impl From<Error> for Shortfall {
    fn from(error: Error) -> Self {
        Self::Fault(error.to_string())
    }
}

pub(super) type Checked<T = ()> = Result<T, Shortfall>;

pub(super) fn fault<T>(text: String) -> Checked<T> {
    Err(Shortfall::Fault(text))
}

pub(super) struct Probe<'a> {
    pub session: Box<dyn Session>,
    pub scratch: &'a mut Scratch,
    pub capabilities: &'a BTreeSet<String>,
}

impl Probe<'_> {
    pub fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }

    /// The kinds of record that the driver can both save and find.
    pub fn samples(&self) -> Checked<Vec<&'static Sample>> {
        let usable = SAMPLES.iter().filter(|sample| self.has(sample.save) && self.has(sample.find));
        Some(usable.collect::<Vec<_>>()).filter(|samples| !samples.is_empty()).ok_or(
            Shortfall::NotChecked("it needs a pair like repo.saveTask and repo.findTaskById"),
        )
    }

    pub async fn reset(&mut self) -> Checked {
        self.scratch.clear().await?;
        let reset = Reset { database: self.scratch.address().clone(), host: Host::default() };
        self.value(Reset::NAME, reset.call().args).await.map(drop)
    }

    /// The session's own answer, with the arguments completed as a case's are.
    pub async fn send(&mut self, op: &str, args: Value) -> Checked<crate::Result<Outcome>> {
        let complete = Operation::named(op).and_then(|operation| (operation.complete)(&args).ok());
        match timeout(TIMEOUT, self.session.call(&Call::new(op, complete.unwrap_or(args)))).await {
            Ok(answer) => Ok(answer.map(|answer| answer.outcome)),
            Err(_) => {
                let printed = self.session.last_words().unwrap_or_default();
                fault(format!("{op} got no answer within {TIMEOUT:?}\n{printed}"))
            }
        }
    }

    pub async fn value(&mut self, op: &str, args: Value) -> Checked<Value> {
        match self.send(op, args).await?? {
            Outcome::Value(value) => Ok(value),
            other => fault(format!("{op} should succeed, and gave {}", json!(other))),
        }
    }

    pub async fn find(&mut self, sample: &Sample, id: &Value) -> Checked<Value> {
        self.value(sample.find, json!({"id": id})).await
    }

    /// Saves a record, and requires these keys of it back unchanged.
    pub async fn round_trip(&mut self, sample: &Sample, record: &Value, keys: &[&str]) -> Checked {
        let Sample { save, find, .. } = sample;
        let (id, saved) = (&record["id"], self.value(save, record.clone()).await?);
        if keys.contains(&"id") && saved != *id {
            return fault(format!("{save} was given the id {id}, and gave {saved}"));
        }
        let found = self.find(sample, id).await?;
        if found.is_null() {
            return fault(format!("{find} gave null for the id {id}, just saved"));
        }
        match keys.iter().find(|&key| found.get(key) != record.get(key)) {
            None => Ok(()),
            Some(key) => {
                let found = found.get(key).map_or("no such key".into(), Value::to_string);
                fault(format!("`{key}` was saved as {}, and {find} gave {found}", record[key]))
            }
        }
    }
}
