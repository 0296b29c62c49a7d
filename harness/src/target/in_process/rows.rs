//! A memory store's records, as the rows that SQL tables would hold.

use std::cell::LazyCell;

use async_trait::async_trait;
use jeeflow_reference::{
    Error, Result,
    storage::{MemoryRepository, Records},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::database::{ColumnType, Row, Table};

/// Reaches a memory store's records behind its repository, as SQL reaches tables.
#[async_trait]
pub trait RowAccess: Send + Sync {
    /// Every record as stored, oldest first. A task's actors go in [`Records::task_actors`].
    async fn export(&self) -> Result<Records>;
    /// Adds records exactly as given: nothing is trimmed, dropped or filled in.
    async fn import(&self, records: Records) -> Result<()>;
}

#[async_trait]
impl RowAccess for MemoryRepository {
    async fn export(&self) -> Result<Records> {
        Ok(MemoryRepository::export(self).await)
    }

    async fn import(&self, records: Records) -> Result<()> {
        MemoryRepository::import(self, records).await
    }
}

pub(super) async fn read(access: &dyn RowAccess, table: Table) -> Result<Vec<Row>> {
    let all = access.export().await?;
    let mut records = match table {
        Table::Define => json!(all.defines),
        Table::Instance => json!(all.instances),
        Table::Task => json!(all.tasks),
        Table::TaskActor => json!(all.task_actors),
        Table::CcInstance => json!(all.cc_records),
        Table::Design => json!(all.designs),
        Table::DesignHis => json!(all.design_snapshots),
        Table::Surrogate => json!(all.surrogates),
        Table::Business => json!([]),
    };
    // Most tables of most cases are empty, and need no names worked out.
    let fields = LazyCell::new(|| {
        Vec::from_iter(table.columns().into_iter().map(|column| (column, field(column))))
    });
    let row = |record: &mut Value| {
        fields.iter().map(|(column, field)| ((*column).to_owned(), record[field].take())).collect()
    };
    Ok(records.as_array_mut().into_iter().flatten().map(row).collect())
}

pub(super) async fn plant(access: &dyn RowAccess, table: Table, rows: &[Row]) -> Result<()> {
    let mut all = Records::default();
    match table {
        Table::Define => all.defines = records(table, rows)?,
        Table::Instance => all.instances = records(table, rows)?,
        Table::Task => all.tasks = records(table, rows)?,
        Table::TaskActor => all.task_actors = records(table, rows)?,
        Table::CcInstance => all.cc_records = records(table, rows)?,
        Table::Design => all.designs = records(table, rows)?,
        Table::DesignHis => all.design_snapshots = records(table, rows)?,
        Table::Surrogate => all.surrogates = records(table, rows)?,
        Table::Business => return Err(Error::invalid("memory has no business table")),
    }
    access.import(all).await
}

fn records<R: DeserializeOwned>(table: Table, rows: &[Row]) -> Result<Vec<R>> {
    let misfit = |cause| Error::invalid(format!("a row does not fit the table {table}: {cause}"));
    let record = |row: &Row| {
        let mut fields = column_defaults(table);
        for (column, cell) in row {
            let known = table.typed_columns().find(|(name, _)| name == column);
            let (_, column_type) = known.ok_or_else(|| misfit(format!("no column {column:?}")))?;
            fields.insert(field(column), field_value(column_type, cell));
        }
        // Where a record has no place for NULL, it takes the value that reading a NULL gives.
        fields.retain(|_, value| !value.is_null());
        serde_json::from_value(fields.into()).map_err(|error| misfit(error.to_string()))
    };
    rows.iter().map(record).collect()
}

/// The tables' DEFAULT clauses, where they differ from the records' own defaults.
fn column_defaults(table: Table) -> Row {
    match table {
        Table::Design => Row::from_iter([("type".to_owned(), json!("approval"))]),
        Table::Surrogate => Row::from_iter([("enabled".to_owned(), json!(1))]),
        _ => Row::new(),
    }
}

fn field_value(column_type: ColumnType, cell: &Value) -> Value {
    match (column_type, cell) {
        (ColumnType::Variables, Value::String(text)) => {
            serde_json::from_str(text).unwrap_or_else(|_| cell.clone())
        }
        // As the SQL repository reads it.
        (ColumnType::Time, Value::String(text)) if text.is_empty() => Value::Null,
        (ColumnType::Text, Value::Number(_) | Value::Array(_) | Value::Object(_)) => {
            cell.to_string().into()
        }
        _ => cell.clone(),
    }
}

/// The key under which a record's JSON has this column.
fn field(column: &str) -> String {
    let name = match column {
        "actor_id" => "actor",
        "task_parent_id" => "parent_id",
        "task_state" => "state",
        "variable" => "variables",
        "process_name" => column,
        _ => column.trim_start_matches("process_"),
    };
    heck::AsLowerCamelCase(name).to_string()
}
