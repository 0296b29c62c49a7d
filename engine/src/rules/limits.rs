//! What fits the tables. Every store refuses the rest before writing, so none truncates or fails alone.

use chrono::{Datelike, Timelike};
use serde_json::Value;

use super::columns::{Cell, Column, Field, Kind, Record};
use crate::{
    Error, Result,
    model::{Time, Variables},
};

/// The most bytes of a flow, a remark or a record's variables as JSON: what MySQL's TEXT and BLOB hold.
pub const DOCUMENT_BYTES: usize = 65_535;

/// How deep variables may nest. JSON parsers refuse to read back much more.
pub const VARIABLE_DEPTH: usize = 100;

/// Whether every database can hold this text. Postgres has no NUL.
pub fn is_storable_text(text: &str) -> bool {
    !text.contains('\0')
}

/// Whether every database can hold this time: years 1 to 9999, and no leap second.
pub fn is_storable_time(time: Time) -> bool {
    (1..=9999).contains(&time.naive().year()) && time.naive().nanosecond() < 1_000_000_000
}

/// Refuses a record if one of the columns that `written` picks does not fit.
pub(crate) fn check<R: Record>(record: &R, written: impl Fn(&Column) -> bool) -> Result<()> {
    let refusal = record.find_in_fields(|column, field| {
        let is_checked = column.kind != Kind::Integer && written(column);
        let fault = is_checked.then(|| fault_of(field, column.kind))??;
        Some(Error::invalid(format!("{}.{} {fault}", R::TABLE, column.name)))
    });
    refusal.map_or(Ok(()), Err)
}

fn fault_of(field: &dyn Field, kind: Kind) -> Option<String> {
    if let Some(variables) = field.as_variables() {
        match most_bytes_of_object(variables, VARIABLE_DEPTH) {
            None => return Some(format!("嵌套超过 {VARIABLE_DEPTH} 层")),
            Some(bytes) if bytes <= DOCUMENT_BYTES => return None,
            Some(_) => {}
        }
    }
    match (field.cell(), kind) {
        (Cell::Text(text), Kind::Varchar(width))
            if text.len() > width && text.chars().nth(width).is_some() =>
        {
            Some(format!("超过 {width} 个字符"))
        }
        (Cell::Text(text), _) if text.len() > DOCUMENT_BYTES => {
            Some(format!("超过 {DOCUMENT_BYTES} 字节"))
        }
        (Cell::Text(text), _) if !is_storable_text(&text) => Some("含有 NUL 字符".to_owned()),
        (Cell::Time(time), _) if !is_storable_time(time) => Some(format!("时间超出范围: {time}")),
        _ => None,
    }
}

/// An upper bound on the JSON's length, which spares most writes from measuring it. None if too deep.
fn most_bytes_of_object(object: &Variables, depth: usize) -> Option<usize> {
    let below = depth.checked_sub(1)?;
    object.iter().try_fold(2, |bytes, (key, value)| {
        Some(bytes + most_bytes_of_text(key) + most_bytes(value, below)? + 2)
    })
}

fn most_bytes(value: &Value, depth: usize) -> Option<usize> {
    const LONGEST_SCALAR: usize = "-2.2250738585072014e-308".len();
    match value {
        Value::Object(object) => most_bytes_of_object(object, depth),
        Value::Array(items) => {
            let below = depth.checked_sub(1)?;
            items.iter().try_fold(2, |bytes, item| Some(bytes + most_bytes(item, below)? + 1))
        }
        Value::String(text) => Some(most_bytes_of_text(text)),
        _ => Some(LONGEST_SCALAR),
    }
}

fn most_bytes_of_text(text: &str) -> usize {
    text.len() * r"\u0000".len() + 2
}
