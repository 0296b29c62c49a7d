//! What a case can ask of a stack. Each operation is declared once; the checks on case files, the
//! JSON Schemas and the protocol reference all come from these declarations.

pub mod capability;
pub mod host;
pub mod journal;
mod loose;
#[macro_use]
mod macros;
pub(crate) mod repository;
pub(crate) mod session;
mod wire;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

pub use wire::{Answer, Call, Hello, Outcome, PROTOCOL};

use crate::json_file::{Flaw, decode};

/// One operation of the protocol.
pub(crate) struct Operation {
    pub name: &'static str,
    pub about: &'static str,
    pub args_schema: fn(&mut SchemaGenerator) -> Schema,
    pub result_schema: fn(&mut SchemaGenerator) -> Schema,
    /// Checks arguments, and fills in the keys left out, so that no driver has to default.
    pub complete: fn(&Value) -> Result<Value, Flaw>,
}

impl Operation {
    const fn declare<Args: DeserializeOwned + Serialize + JsonSchema, Output: JsonSchema>(
        name: &'static str,
        about: &'static str,
    ) -> Self {
        Self {
            name,
            about,
            args_schema: SchemaGenerator::subschema_for::<Args>,
            result_schema: SchemaGenerator::subschema_for::<Output>,
            complete: complete::<Args>,
        }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        [session::SESSION, repository::CORE, repository::EXTENSION].into_iter().flatten()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|operation| operation.name == name)
    }
}

/// The arguments with their defaults. What was given stays exactly as written, since its oddness may be the test.
pub(crate) fn complete<Args: DeserializeOwned + Serialize>(given: &Value) -> Result<Value, Flaw> {
    let mut completed = serde_json::json!(decode::<Args>(given)?);
    overlay(&mut completed, given);
    Ok(completed)
}

fn overlay(base: &mut Value, given: &Value) {
    match (base, given) {
        (Value::Object(base), Value::Object(given)) => {
            given
                .iter()
                .for_each(|(key, member)| overlay(base.entry(key).or_insert(Value::Null), member));
        }
        (Value::Array(base), Value::Array(given)) => {
            base.iter_mut().zip(given).for_each(|(base, element)| overlay(base, element));
        }
        (base, given) => *base = given.clone(),
    }
}
