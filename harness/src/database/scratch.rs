use std::collections::BTreeMap;

use super::{Address, Drift, Kind, Row, Table, connection::Connection, rows};
use crate::{Error, Result};

/// A database that one worker has to itself, with the kit's own connection to it.
///
/// It lasts until its [`Server`](super::Server) shuts down. Every call is bounded in time, and one
/// that finds the database gone, stuck or locked gives [`Error::Breakdown`].
pub struct Scratch {
    address: Address,
    drift: Option<Drift>,
    connection: Option<Connection>,
}

impl Scratch {
    pub(super) fn without_tables(kind: Kind) -> Self {
        Self { address: Address::bare(kind), drift: None, connection: None }
    }

    pub(super) fn over(connection: Connection, drift: Option<Drift>) -> Self {
        Self { address: connection.address().clone(), drift, connection: Some(connection) }
    }

    /// Where a stack finds this database.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Empties every table, in one round trip. Does nothing where the kit sees no tables.
    pub async fn clear(&mut self) -> Result<()> {
        if let Some(connection) = &mut self.connection {
            connection.require("empty its tables", &rows::CLEAR).await?;
        }
        Ok(())
    }

    /// Inserts rows as they are, behind any stack's write path. Omitted columns take their default,
    /// an object or an array is stored as its JSON text, and a boolean as 1 or 0.
    ///
    /// A row that the table cannot hold is [`Error::Input`].
    pub async fn plant(&mut self, table: Table, planted: &[Row]) -> Result<()> {
        let kind = self.address.kind;
        for row in planted {
            let (sql, values) = rows::insert(kind, table, row)?;
            self.connection()?.run_with(&sql, values).await.map_err(|fault| {
                fault.explain(|cause| {
                    Error::Input(format!("{kind} refused a row for {table}: {cause}"))
                })
            })?;
        }
        Ok(())
    }

    /// A table's rows with all their columns, in order of id.
    pub async fn read(&mut self, table: Table) -> Result<Vec<Row>> {
        let mut tables = self.fetch(&[table], &rows::select(&[table])).await?;
        Ok(tables.remove(&table).unwrap_or_default())
    }

    /// All of [`Table::WORKFLOW`], in one round trip.
    pub async fn snapshot(&mut self) -> Result<BTreeMap<Table, Vec<Row>>> {
        self.fetch(&Table::WORKFLOW, &rows::SELECT_WORKFLOW).await
    }

    async fn fetch(&mut self, tables: &[Table], sql: &str) -> Result<BTreeMap<Table, Vec<Row>>> {
        let answer = self.connection()?.require("read its tables", sql).await?;
        Ok(rows::decode(tables, answer, self.drift))
    }

    fn connection(&mut self) -> Result<&mut Connection> {
        let kind = self.address.kind;
        let no_tables = || Error::Input(format!("the kit cannot reach the tables of {kind}"));
        self.connection.as_mut().ok_or_else(no_tables)
    }
}
