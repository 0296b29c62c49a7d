//! Translates between the protocol's values and the stack's.

use std::collections::HashMap;

use jeeflow_core::{FilterOp, FlowData, JsonValue, PageQuery, PageResult, QueryFilter};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::outcome::{Failure, Outcome};

pub trait ToWire {
    fn to_wire(&self) -> Value;
}

/// Where the stack's type has no null, null reads as that type's zero.
pub trait FromWire: Sized {
    fn from_wire(wire: &Value) -> Outcome<Self>;
}

/// Every `i64` in a record or an argument is an id.
impl ToWire for i64 {
    fn to_wire(&self) -> Value {
        self.to_string().into()
    }
}

impl FromWire for i64 {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        let id = Option::<&str>::deserialize(wire)?.unwrap_or("0");
        id.parse().map_err(|_| Failure::Broken(format!("{wire} is not an id")))
    }
}

macro_rules! same_on_the_wire {
    (to: $($to:ty),*; from: $($from:ty),*) => {
        $(impl ToWire for $to {
            fn to_wire(&self) -> Value {
                json!(self)
            }
        })*
        $(impl FromWire for $from {
            fn from_wire(wire: &Value) -> Outcome<Self> {
                Ok(Option::deserialize(wire)?.unwrap_or_default())
            }
        })*
    };
}

same_on_the_wire!(to: (), bool, i32, str, String; from: i32, String);

/// Flow content.
impl ToWire for Vec<u8> {
    fn to_wire(&self) -> Value {
        String::from_utf8_lossy(self).into()
    }
}

impl FromWire for Vec<u8> {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        String::from_wire(wire).map(String::into_bytes)
    }
}

impl<T: ToWire> ToWire for Option<T> {
    fn to_wire(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_wire)
    }
}

impl<T: FromWire> FromWire for Option<T> {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        (!wire.is_null()).then(|| T::from_wire(wire)).transpose()
    }
}

impl<T: ToWire> ToWire for [T] {
    fn to_wire(&self) -> Value {
        self.iter().map(T::to_wire).collect()
    }
}

impl<T: FromWire> FromWire for Vec<T> {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        Option::<Vec<Value>>::deserialize(wire)?.iter().flatten().map(T::from_wire).collect()
    }
}

/// The stack holds every number as `f64`, and prints whole ones as integers.
impl ToWire for JsonValue {
    fn to_wire(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
            Self::Number(number) => (*number).into(),
            Self::Str(text) => text.to_wire(),
            Self::Array(items) => items.to_wire(),
            Self::Object(pairs) => pairs.iter().map(|(key, item)| (key, item.to_wire())).collect(),
        }
    }
}

pub fn stack_value(wire: &Value) -> JsonValue {
    match wire {
        Value::Null => JsonValue::Null,
        Value::Bool(flag) => JsonValue::Bool(*flag),
        Value::Number(number) => number.as_f64().map_or(JsonValue::Null, JsonValue::Number),
        Value::String(text) => JsonValue::string(text),
        Value::Array(items) => JsonValue::Array(items.iter().map(stack_value).collect()),
        Value::Object(pairs) => JsonValue::Object(
            pairs.iter().map(|(key, item)| (key.clone(), stack_value(item))).collect(),
        ),
    }
}

impl ToWire for HashMap<String, JsonValue> {
    fn to_wire(&self) -> Value {
        self.iter().map(|(key, item)| (key, item.to_wire())).collect()
    }
}

impl ToWire for FlowData {
    fn to_wire(&self) -> Value {
        self.inner().to_wire()
    }
}

impl FromWire for FlowData {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        Ok(Self::from_map(stack_value(wire).to_map()))
    }
}

impl<T: ToWire> ToWire for PageResult<T> {
    fn to_wire(&self) -> Value {
        json!({"rows": self.rows.to_wire(), "total": self.record_count})
    }
}

impl ToWire for PageQuery {
    fn to_wire(&self) -> Value {
        let condition = |filter: &QueryFilter| {
            json!({
                "column": format!("{}.{}", filter.alias, filter.column),
                "operator": format!("{:?}", filter.op).to_uppercase(),
                "value": filter.value,
            })
        };
        json!({
            "pageNum": self.page_num,
            "pageSize": self.page_size,
            "owner": self.operator,
            "conditions": self.filters.iter().map(condition).collect::<Value>(),
        })
    }
}

impl FromWire for PageQuery {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        let conditions = Vec::<Condition>::deserialize(&wire["conditions"])?;
        Ok(Self {
            operator: FromWire::from_wire(&wire["owner"])?,
            filters: conditions.iter().filter_map(Condition::filter).collect(),
            ..Self::new(i64::deserialize(&wire["pageNum"])?, i64::deserialize(&wire["pageSize"])?)
        })
    }
}

#[derive(Deserialize)]
struct Condition {
    column: String,
    operator: String,
    value: Value,
}

impl Condition {
    /// A filter has no form for null or for an unknown operator, so a caller leaves those out.
    fn filter(&self) -> Option<QueryFilter> {
        let (alias, column) = self.column.split_once('.').unwrap_or(("", &self.column));
        let op = FilterOp::from_str(&self.operator).filter(|_| !self.value.is_null())?;
        Some(QueryFilter {
            alias: alias.into(),
            op,
            column: column.into(),
            value: text(&self.value),
        })
    }
}

/// A value as the stack takes it where it takes only text: a list is joined by commas.
pub fn text(wire: &Value) -> String {
    match wire {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
