//! The stack and the database that a case is played on, and the ways to ask them.

use std::{collections::BTreeMap, time::Duration};

use jeeflow_reference::{model::Time, spi::Clock};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Site;
use crate::{
    Error, Result,
    database::{Row, Scratch, Table},
    operations::{
        Answer, Call, Outcome,
        capability::EXTENSION,
        session::{Declared, Plant, ReadRows},
    },
    target::Session,
    zone,
};

pub(super) struct Subject<'a> {
    pub site: &'a Site,
    pub session: &'a mut dyn Session,
    pub scratch: &'a mut Scratch,
    pub timeout: Duration,
}

impl Subject<'_> {
    /// The time in the stack's zone.
    pub fn now(&self) -> Time {
        zone::clock(self.site.profile.utc_offset_minutes).now()
    }

    /// The tables, as far as they can be seen.
    pub async fn tables(&mut self) -> Result<BTreeMap<Table, Vec<Row>>> {
        if self.site.target.kind.is_sql() {
            return self.scratch.snapshot().await;
        }
        let mut tables = BTreeMap::new();
        for table in Table::WORKFLOW {
            if self.site.shows_rows() && (!table.is_of_extension() || self.site.has(EXTENSION)) {
                tables.insert(table, self.rows(table).await?);
            }
        }
        Ok(tables)
    }

    pub async fn plant(&mut self, table: Table, rows: Vec<Row>) -> Result<()> {
        if !self.site.target.kind.is_sql() {
            return self.demand::<Value>(&Plant { table, rows }.call()).await.map(drop);
        }
        // The case was checked, so a refusal means that the user's own DDL has no room for these rows.
        self.scratch.plant(table, &rows).await.map_err(|cause| Error::Breakdown(cause.to_string()))
    }

    pub async fn rows(&mut self, table: Table) -> Result<Vec<Row>> {
        if self.site.target.kind.is_sql() {
            self.scratch.read(table).await
        } else {
            self.demand(&ReadRows { table }.call()).await
        }
    }

    pub async fn ask(&mut self, call: &Call) -> Result<Answer> {
        let Ok(answer) = tokio::time::timeout(self.timeout, self.session.call(call)).await else {
            let last_words =
                self.session.last_words().map(|words| format!("\n{words}")).unwrap_or_default();
            return Err(Error::Breakdown(format!(
                "no answer to {} within {:?}{last_words}",
                call.op, self.timeout
            )));
        };
        answer
    }

    /// A call that the kit makes for its own ends. Its failure says nothing of any rule.
    pub async fn demand<T: DeserializeOwned>(&mut self, call: &Call) -> Result<T> {
        let failed = |cause: String| Error::Breakdown(format!("{} failed: {cause}", call.op));
        match self.ask(call).await?.outcome {
            Outcome::Value(value) => {
                serde_json::from_value(value).map_err(|cause| failed(cause.to_string()))
            }
            Outcome::Error(cause) | Outcome::Crash(cause) => Err(failed(cause)),
        }
    }
}
