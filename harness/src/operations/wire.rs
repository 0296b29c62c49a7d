use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::database::Kind;

/// The version of the driver protocol.
pub const PROTOCOL: u32 = 1;

/// One operation and its arguments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// The operation's name.
    pub op: String,
    /// Its arguments. Every key that the operation declares is present.
    pub args: Value,
    /// True runs it outside the context of the open transaction.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outside: bool,
}

impl Call {
    /// A call in the current context.
    pub fn new(op: impl Into<String>, args: Value) -> Self {
        Self { op: op.into(), args, outside: false }
    }
}

/// What the stack made of a call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It returned this. A failure envelope is a value too.
    Value(Value),
    /// It refused, with this message.
    Error(String),
    /// It panicked, or raised what only a bug raises, such as a null dereference. No case accepts that.
    Crash(String),
}

/// An outcome, and what lay behind it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// The outcome.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The exception behind a generic failure envelope. It is shown, and never judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, cause: None }
    }
}

/// A stack's description of itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    /// The protocol version that the driver speaks.
    pub protocol: u32,
    /// The stack's own name, such as its package's.
    pub name: String,
    /// The stack's version.
    pub version: String,
    /// How far the driver's local time is ahead of UTC.
    pub utc_offset_minutes: i32,
    /// For each kind of store that the stack has, its capabilities there.
    pub databases: BTreeMap<Kind, BTreeSet<String>>,
}
