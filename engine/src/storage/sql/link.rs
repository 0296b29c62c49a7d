//! One connection of any of the databases, and the traffic on it.

use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, Database, Executor, Row as _, Transaction, TypeInfo, ValueRef,
    pool::PoolConnection,
};

use super::{
    Row,
    pool::each_database,
    statement::{Param, Statement},
};
use crate::{Error, Result, rules::columns::Cell};

/// Lets a host's own SQL use `?` in a transaction's work.
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::internal(error)
    }
}

pub(super) enum Held<DB: Database> {
    Pooled(PoolConnection<DB>),
    /// Rolls back when dropped, and makes a host's own `begin` a savepoint.
    Open(Transaction<'static, DB>),
}

impl<DB: Database> Held<DB> {
    pub fn connection(&mut self) -> &mut DB::Connection {
        match self {
            Self::Pooled(connection) => connection,
            Self::Open(transaction) => transaction,
        }
    }

    async fn end(self, commit: bool) -> sqlx::Result<()> {
        match self {
            Self::Open(transaction) if commit => transaction.commit().await,
            Self::Open(transaction) => transaction.rollback().await,
            Self::Pooled(_) => Ok(()),
        }
    }
}

pub(super) enum Link {
    #[cfg(feature = "mysql")]
    MySql(Held<sqlx::MySql>),
    #[cfg(feature = "postgres")]
    Postgres(Held<sqlx::Postgres>),
    #[cfg(feature = "sqlite")]
    Sqlite(Held<sqlx::Sqlite>),
}

#[derive(Default)]
pub(super) struct Reply {
    pub rows: Vec<Row>,
    pub affected: u64,
}

impl Link {
    /// Runs a statement. One that breaks a unique key fails as a conflict.
    pub async fn send(&mut self, statement: Statement) -> Result<Reply> {
        let sent = self.exchange(statement.text(), statement.params).await;
        if let (Err(sqlx::Error::Database(_)), Some(script)) = (&sent, statement.on_failure) {
            self.exchange(script.to_owned(), None).await?;
        }
        sent.map_err(|error| match error {
            sqlx::Error::Database(error) if error.is_unique_violation() => {
                Error::conflict("记录已存在")
            }
            error => error.into(),
        })
    }

    pub async fn end(self, commit: bool) -> Result<()> {
        Ok(each_database!(self, Self(held) => held.end(commit).await)?)
    }

    async fn exchange(&mut self, text: String, params: Option<Vec<Param>>) -> sqlx::Result<Reply> {
        let text = AssertSqlSafe(text);
        let mut reply = Reply::default();
        each_database!(self, Self(held) => {
            let mut results = match params {
                None => held.connection().fetch_many(sqlx::raw_sql(text)),
                Some(params) => held.connection().fetch_many(params.into_iter().fold(
                    sqlx::query(text),
                    |query, param| match param {
                        Param::Integer(number) => query.bind(number),
                        Param::Text(text) => query.bind(text),
                        Param::Time(time) => query.bind(time),
                    },
                )),
            };
            while let Some(result) = results.try_next().await? {
                match result {
                    sqlx::Either::Left(done) => reply.affected += done.rows_affected(),
                    sqlx::Either::Right(row) => reply.rows.push(row.cells()?),
                }
            }
        });
        Ok(reply)
    }
}

/// A driver's row, read by the types that the database reports rather than those expected.
trait DriverRow: sqlx::Row
where
    usize: sqlx::ColumnIndex<Self>,
{
    fn cell(&self, index: usize, type_name: &str) -> sqlx::Result<Cell<'static>>;

    fn cells(&self) -> sqlx::Result<Row> {
        let cells = (0..self.len()).map(|index| match self.try_get_raw(index)? {
            value if value.is_null() => Ok(Cell::Null),
            value => self.cell(index, value.type_info().name()),
        });
        cells.collect::<sqlx::Result<_>>().map(Row::new)
    }
}

fn text(text: String) -> Cell<'static> {
    Cell::Text(text.into())
}

#[cfg(feature = "mysql")]
impl DriverRow for sqlx::mysql::MySqlRow {
    fn cell(&self, index: usize, type_name: &str) -> sqlx::Result<Cell<'static>> {
        Ok(match type_name {
            "DATETIME" | "TIMESTAMP" => {
                Cell::Time(self.try_get_unchecked::<chrono::NaiveDateTime, _>(index)?.into())
            }
            name if name.ends_with("UNSIGNED") => text(self.try_get::<u64, _>(index)?.to_string()),
            name if name.ends_with("INT") || name == "BOOLEAN" => {
                Cell::Integer(self.try_get_unchecked(index)?)
            }
            "FLOAT" | "DOUBLE" => text(format!("{:?}", self.try_get::<f64, _>(index)?)),
            _ => text(self.try_get_unchecked(index)?),
        })
    }
}

#[cfg(feature = "postgres")]
impl DriverRow for sqlx::postgres::PgRow {
    fn cell(&self, index: usize, type_name: &str) -> sqlx::Result<Cell<'static>> {
        Ok(match type_name {
            "INT8" | "INT4" | "INT2" => Cell::Integer(self.try_get_unchecked(index)?),
            "TIMESTAMP" => Cell::Time(self.try_get::<chrono::NaiveDateTime, _>(index)?.into()),
            "BOOL" => text(self.try_get::<bool, _>(index)?.to_string()),
            "FLOAT8" => text(format!("{:?}", self.try_get::<f64, _>(index)?)),
            "BYTEA" => text(self.try_get_unchecked(index)?),
            _ => text(self.try_get(index)?),
        })
    }
}

#[cfg(feature = "sqlite")]
impl DriverRow for sqlx::sqlite::SqliteRow {
    fn cell(&self, index: usize, type_name: &str) -> sqlx::Result<Cell<'static>> {
        Ok(match type_name {
            "INTEGER" => Cell::Integer(self.try_get_unchecked(index)?),
            "REAL" => text(format!("{:?}", self.try_get::<f64, _>(index)?)),
            _ => text(self.try_get_unchecked(index)?),
        })
    }
}
