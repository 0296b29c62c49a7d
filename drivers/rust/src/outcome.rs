//! Tells what the stack did from what went wrong in the driver.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
};

use jeeflow_core::{JeeflowError, error::is_foreign_detail};
use serde_json::{Value, json};

/// How sqlx words a connection that failed, which the stack passes on only as text.
const CONNECTION_LOST: [&str; 2] = ["error communicating with database", "expected to read"];

/// What a call gave.
pub struct Returned {
    pub value: Value,
    /// What the stack logged about a failure envelope.
    pub cause: Option<String>,
}

impl From<Value> for Returned {
    fn from(value: Value) -> Self {
        Self { value, cause: None }
    }
}

/// Why a call gave nothing.
pub enum Failure {
    /// The stack refused.
    Refused(JeeflowError),
    /// The stack panicked.
    Crash(String),
    /// The driver cannot do the call, so there is no verdict.
    Broken(String),
}

impl Failure {
    pub fn unknown(op: &str) -> Self {
        Self::Broken(format!("unknown operation {op}"))
    }
}

impl From<JeeflowError> for Failure {
    fn from(error: JeeflowError) -> Self {
        Self::Refused(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Broken(format!("bad request: {error}"))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

pub type Outcome<T = Returned> = Result<T, Failure>;

pub fn catching_panics(call: impl FnOnce() -> Outcome) -> Outcome {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Err(Failure::Crash(format!("panic: {}", text.unwrap_or("no message"))))
    })
}

/// The outcome in the protocol's form.
pub fn answer(outcome: Outcome) -> Value {
    let (mut answer, cause) = match outcome {
        Ok(Returned { value, cause }) => (json!({"value": value}), cause),
        Err(Failure::Refused(error)) => {
            (json!({"error": error.message()}), is_foreign_detail(&error).then(|| error.detail()))
        }
        Err(Failure::Crash(text)) => (json!({"crash": text}), None),
        Err(Failure::Broken(text)) => (json!({"broken": text}), None),
    };
    if let Some(cause) = cause {
        if CONNECTION_LOST.iter().any(|sign| cause.contains(sign)) {
            return json!({"broken": format!("lost the database: {cause}")});
        }
        answer["cause"] = cause.into();
    }
    answer
}

pub fn reply_line(id: &Value, outcome: Outcome) -> String {
    let mut reply = answer(outcome);
    reply["id"] = id.clone();
    format!("{reply}\n")
}
