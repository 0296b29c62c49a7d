//! The SQL that plants, reads and clears rows, and rows to and from text.

use std::{collections::BTreeMap, sync::LazyLock};

use jeeflow_reference::model::Time;
use serde_json::{Number, Value};

use super::{Drift, Kind, Row, Table, driver::Cells, table::ColumnType};
use crate::{Error, Result};

/// Children go first, for a user's schema with foreign keys. Without the WHERE, SQLite would
/// rewrite even an empty table.
pub(super) static CLEAR: LazyLock<String> = LazyLock::new(|| {
    let tables = Table::WORKFLOW.into_iter().chain([Table::Business]).rev();
    let deletions = tables.map(|table| format!("DELETE FROM {} WHERE 1 = 1;", table.sql_name()));
    format!("BEGIN; {} COMMIT", String::from_iter(deletions))
});

pub(super) static SELECT_WORKFLOW: LazyLock<String> = LazyLock::new(|| select(&Table::WORKFLOW));

/// One statement a table. Each row starts with its table's position in `tables`.
pub(super) fn select(tables: &[Table]) -> String {
    let statement = |(position, table): (usize, &Table)| {
        format!("SELECT {position}, {} FROM {};", table.columns().join(", "), table.sql_name())
    };
    tables.iter().enumerate().map(statement).collect()
}

/// Deals the answer to [`select`] out to its tables, each in order of id.
pub(super) fn decode(
    tables: &[Table],
    answer: Vec<Cells>,
    drift: Option<Drift>,
) -> BTreeMap<Table, Vec<Row>> {
    let mut dealt: BTreeMap<_, _> = tables.iter().map(|&table| (table, Vec::new())).collect();
    for cells in answer {
        let mut cells = cells.into_iter();
        let position = cells.next().flatten().and_then(|text| text.parse::<usize>().ok());
        let Some(&table) = position.and_then(|position| tables.get(position)) else { continue };
        let row = table.typed_columns().zip(cells).map(|((name, declared), cell)| {
            let drifted = drift.is_some_and(|drift| drift.text_column() == (table, name));
            let column_type = if drifted { ColumnType::Text } else { declared };
            (name.to_owned(), cell.map_or(Value::Null, |text| value(column_type, text)))
        });
        dealt.entry(table).or_default().push(row.collect::<Row>());
    }
    // Sorted here, because SQL would put 10 before 9 where ids are VARCHAR.
    for rows in dealt.values_mut() {
        rows.sort_by_cached_key(|row| {
            let id = row["id"].as_str().unwrap_or_default();
            (id.parse::<i128>().ok(), id.to_owned())
        });
    }
    dealt
}

/// What does not fit its column's type stays the text it is, so that a report can show it.
fn value(column_type: ColumnType, text: String) -> Value {
    let typed = match column_type {
        ColumnType::Id | ColumnType::Text => None,
        ColumnType::Int => text.parse::<Number>().ok().map(Value::Number),
        ColumnType::Time => text.parse::<Time>().ok().map(|time| time.to_string().into()),
        ColumnType::Variables => serde_json::from_str(&text).ok(),
    };
    typed.unwrap_or(Value::String(text))
}

/// An INSERT of `row`, and the values to bind to it. The database converts them from text.
pub(super) fn insert(kind: Kind, table: Table, row: &Row) -> Result<(String, Cells)> {
    let known = table.columns();
    if let Some(unknown) = row.keys().find(|column| !known.contains(&column.as_str())) {
        return Err(Error::Input(format!(
            "the table {table} has no column {unknown:?}; it has {}",
            known.join(", ")
        )));
    }
    let name = table.sql_name();
    let columns = row.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let values = row.values().map(text);
    let (source, bound) = if kind == Kind::Postgres {
        // This casts each value to its column's real type, whatever a user's schema made that.
        let record: Row = row.keys().cloned().zip(values.map(Value::from)).collect();
        let source = format!("SELECT {columns} FROM json_populate_record(NULL::{name}, $1::json)");
        (source, vec![Some(Value::Object(record).to_string())])
    } else {
        (format!("VALUES ({})", vec!["?"; row.len()].join(", ")), values.collect())
    };
    Ok((format!("INSERT INTO {name} ({columns}) {source}"), bound))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Bool(truth) => Some(u8::from(*truth).to_string()),
        other => Some(other.to_string()),
    }
}
