//! A baseline as people read and review it: entries that differ only in their database are joined.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::Phase;

pub(super) const FORMAT: u32 = 1;

/// The known faults of some stacks, for `jeeflow-tck run --baseline`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a baseline")]
#[schemars(rename = "Baseline")]
pub(super) struct Document {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The version of this format.
    pub format: u32,
    /// Cases that are known to fail.
    #[serde(default)]
    pub failures: Vec<KnownFailure>,
    /// Capabilities that a stack is known to lack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<KnownLack>,
    /// Fields on which a stack's databases are known to disagree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub divergences: Vec<KnownDivergence>,
}

/// A case that fails in the same way on some databases.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KnownFailure {
    /// The stack's name in results.
    pub stack: String,
    /// The case's id.
    pub case: String,
    /// The databases' labels.
    pub dbs: Vec<String>,
    /// Why it fails, in your words.
    #[serde(default)]
    pub reason: String,
    /// True for a race, which may fail in any way or pass by luck. It has no step or mismatch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub race: bool,
    /// `setup` if the case fails before it reaches its rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
    /// The operation or table of the step that fails.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// Each way in which the step's answer is wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatch: Vec<String>,
}

/// A capability for want of which cases are unsupported.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KnownLack {
    /// The stack's name in results.
    pub stack: String,
    /// The capability. A kind of database is `database.<kind>`.
    pub missing: String,
    /// The databases' labels.
    pub dbs: Vec<String>,
    /// Why the stack lacks it, in your words.
    #[serde(default)]
    pub reason: String,
}

/// A field on which databases disagree in some cases.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KnownDivergence {
    /// The stack's name in results.
    pub stack: String,
    /// The operation or table.
    pub operation: String,
    /// The path of the field.
    pub field: String,
    /// Each pair of databases that disagree.
    pub between: Vec<[String; 2]>,
    /// Why they do, in your words.
    #[serde(default)]
    pub reason: String,
    /// The cases' ids.
    pub cases: Vec<String>,
}

/// The JSON Schema of a baseline file.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Document)
}
