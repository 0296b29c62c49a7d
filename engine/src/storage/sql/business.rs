//! Reads the host's own tables, whose columns may be of any type.

use async_trait::async_trait;
use serde_json::{Number, Value};
use sqlx::{AssertSqlSafe, Column, ColumnIndex, Decode, Executor, Row, TypeInfo, ValueRef};

use super::{SqlRepository, dialect::Dialect, link::Link, pool::each_database};
use crate::{
    Result,
    biz_data::TableReader,
    model::{Time, Variables},
    rules::{limits, naming},
};

/// Numbers come as numbers and times as `yyyy-MM-dd HH:mm:ss`. A decimal that a float cannot hold,
/// and all else, comes as text. Names are matched as the database matches unquoted ones.
#[async_trait]
impl TableReader for SqlRepository {
    async fn rows(&self, table: &str, column: &str, keys: &[String]) -> Result<Vec<Variables>> {
        naming::require_business_table(table)?;
        naming::require_column(column)?;
        let dialect = self.dialect;
        let storable = keys.iter().filter(|key| limits::is_storable_text(key));
        let keys: Vec<_> = storable.map(|key| literal(dialect, key)).collect();
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        // Unprepared, because then the database gives each key its column's type, sends every value
        // as text, and keeps no plan that the host's next ALTER TABLE would break.
        let (table, column) = (quoted(dialect, table), quoted(dialect, column));
        let sql = format!("SELECT t.* FROM {table} t WHERE t.{column} IN ({})", keys.join(", "));
        let mut connection = self.connection().await?;
        each_database!(connection.link()?, Link(held) => {
            let rows = held.connection().fetch_all(sqlx::raw_sql(AssertSqlSafe(sql))).await?;
            rows.iter().map(|row| record(dialect, row)).collect()
        })
    }
}

/// A checked name, quoted so that it may be a keyword.
fn quoted(dialect: Dialect, name: &str) -> String {
    match dialect {
        Dialect::MySql => format!("`{name}`"),
        Dialect::Postgres => format!("\"{}\"", name.to_ascii_lowercase()),
        Dialect::Sqlite => format!("\"{name}\""),
    }
}

/// `text` as a literal made of hex digits, so that nothing in it can be taken for SQL.
fn literal(dialect: Dialect, text: &str) -> String {
    let hex = |lead: &str| text.bytes().map(|byte| format!("{lead}{byte:02x}")).collect::<String>();
    match dialect {
        Dialect::MySql => format!("_utf8mb4 X'{}'", hex("")),
        Dialect::Postgres => format!("E'{}'", hex("\\x")),
        Dialect::Sqlite => format!("CAST(X'{}' AS TEXT)", hex("")),
    }
}

fn record<R: Row>(dialect: Dialect, row: &R) -> Result<Variables>
where
    usize: ColumnIndex<R>,
    for<'r> Vec<u8>: Decode<'r, R::Database>,
    for<'r> String: Decode<'r, R::Database>,
{
    let cell = |index: usize| -> Result<Value> {
        let raw = row.try_get_raw(index)?;
        if raw.is_null() {
            return Ok(Value::Null);
        }
        let bytes = || row.try_get_unchecked::<Vec<u8>, _>(index);
        Ok(match raw.type_info().name() {
            "BIT" if dialect == Dialect::MySql => {
                bytes()?.into_iter().fold(0, |bits: u64, byte| bits << 8 | u64::from(byte)).into()
            }
            name if name == "BYTEA" || name.ends_with("BLOB") || name.ends_with("BINARY") => {
                String::from_utf8_lossy(&bytes()?).into()
            }
            name => typed(name, row.try_get_unchecked(index)?),
        })
    };
    let named = |column: &<R::Database as sqlx::Database>::Column| {
        Ok((column.name().to_owned(), cell(column.ordinal())?))
    };
    row.columns().iter().map(named).collect()
}

/// The JSON for the text of a value of the driver's type `name`.
fn typed(name: &str, text: String) -> Value {
    match name.trim_end_matches(" UNSIGNED") {
        "BOOL" => Some((text == "t").into()),
        "BOOLEAN" | "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" | "INTEGER"
        | "INT2" | "INT4" | "INT8" | "DECIMAL" | "NUMERIC" => exact_number(&text).map(Value::from),
        "REAL" | "FLOAT" | "DOUBLE" | "FLOAT4" | "FLOAT8" => {
            exact_number(&text).or_else(|| text.parse().ok()).map(Value::from)
        }
        "DATETIME" | "TIMESTAMP" => {
            text.parse().ok().map(|time: Time| time.whole_seconds().to_string().into())
        }
        _ => None,
    }
    .unwrap_or(Value::String(text))
}

/// The number that `text` spells, without trailing zeros, unless JSON would lose a digit of it.
fn exact_number(text: &str) -> Option<Number> {
    let is_fraction = text.contains('.') && !text.contains(['e', 'E']);
    let digits = if is_fraction { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    let number: Number = digits.parse().ok()?;
    let is_exact = !number.is_f64() || number.as_f64()?.to_string() == digits;
    is_exact.then_some(number)
}
