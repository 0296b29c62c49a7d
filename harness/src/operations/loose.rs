//! Wire arguments, and how each is lent to a typed repository method.

use jeeflow_reference::{
    model::{Id, Time},
    rules::actor,
    spi::Clock,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::zone;

/// Lends a wire argument as the type that a trait method takes.
pub(super) trait Lend<'a, T> {
    fn lend(&'a self) -> T;
}

impl<T: Copy> Lend<'_, T> for T {
    fn lend(&self) -> T {
        *self
    }
}

impl<'a> Lend<'a, &'a str> for String {
    fn lend(&'a self) -> &'a str {
        self
    }
}

impl<'a, T> Lend<'a, &'a [T]> for Vec<T> {
    fn lend(&'a self) -> &'a [T] {
        self
    }
}

/// An id as a string. For a stack with `loose-values` it may also be null or any text.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Value")]
#[schemars(with = "Option<String>")]
pub(super) struct LooseId(Id);

impl From<Value> for LooseId {
    fn from(value: Value) -> Self {
        Self(Id::from_json(&value).unwrap_or(Id::UNSET))
    }
}

impl Lend<'_, Id> for LooseId {
    fn lend(&self) -> Id {
        self.0
    }
}

/// Actors as strings. For a stack with `loose-values` they may also be null or numbers.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Vec<Value>")]
#[schemars(with = "Vec<Value>")]
pub(super) struct LooseActors(Vec<String>);

impl From<Vec<Value>> for LooseActors {
    fn from(actors: Vec<Value>) -> Self {
        Self(actors.iter().map(|actor| actor::text_of(actor).into_owned()).collect())
    }
}

impl<'a> Lend<'a, &'a [String]> for LooseActors {
    fn lend(&'a self) -> &'a [String] {
        &self.0
    }
}

/// A time, by default the present.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Now(Time);

impl Default for Now {
    fn default() -> Self {
        Self(zone::clock(zone::OFFSET_MINUTES).now())
    }
}

impl Lend<'_, Time> for Now {
    fn lend(&self) -> Time {
        self.0
    }
}
