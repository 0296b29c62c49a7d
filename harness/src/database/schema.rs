//! The tables that a scratch database starts with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Address, Kind, Table, catalog,
    connection::Connection,
    ddl::{self, Statement},
    rows,
};
use crate::{Error, Result};

/// A way in which deployed tables have departed from the family's layout.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Drift {
    /// The surrogate table's `enabled` is a VARCHAR column.
    EnabledAsText,
}

impl Drift {
    pub(super) fn text_column(self) -> (Table, &'static str) {
        match self {
            Self::EnabledAsText => (Table::Surrogate, "enabled"),
        }
    }

    fn sql(self, kind: Kind) -> String {
        let (table, column) = self.text_column();
        let alter = format!("ALTER TABLE {}", table.sql_name());
        let as_text = format!("{column} VARCHAR(32) DEFAULT '1'");
        match kind {
            Kind::Mysql => format!("{alter} MODIFY {as_text}"),
            Kind::Postgres => format!("{alter} ALTER {column} TYPE VARCHAR(32)"),
            _ => format!("{alter} DROP {column}; {alter} ADD {as_text}"),
        }
    }
}

pub(super) enum Schema {
    Family,
    Users(Vec<Statement>),
}

impl Schema {
    pub fn new(kind: Kind, users_ddl: Option<&str>) -> Result<Self> {
        users_ddl.map_or(Ok(Self::Family), |ddl| ddl::statements(kind, ddl).map(Self::Users))
    }

    /// Creates the tables in an empty database, and returns a connection to it.
    pub async fn install(&self, address: &Address, drift: Option<Drift>) -> Result<Connection> {
        let kind = address.kind;
        let mut connection = enter(address).await?;
        match self {
            Self::Family => self.apply(&mut connection, "the tables", family_ddl(kind)).await?,
            Self::Users(statements) => {
                for Statement { line, sql } in statements {
                    self.apply(&mut connection, &format!("line {line}"), sql).await?;
                }
                // A dump changes session settings, such as the search path and the time-outs.
                connection.close().await;
                connection = Connection::open(address).await?;
            }
        }
        self.apply(&mut connection, "the kit's own table", &business_ddl(kind)).await?;
        if let Some(drift) = drift {
            self.apply(&mut connection, "changing a column to text", &drift.sql(kind)).await?;
        }
        // Finds a missing table, column or right now, and removes the rows that a dump brought.
        self.apply(&mut connection, "reading the eight tables", &rows::SELECT_WORKFLOW).await?;
        self.apply(&mut connection, "emptying the tables", &rows::CLEAR).await?;
        Ok(connection)
    }

    async fn apply(&self, connection: &mut Connection, part: &str, sql: &str) -> Result<()> {
        let Err(fault) = connection.run(sql).await else { return Ok(()) };
        let address = connection.address();
        Err(fault.explain(|cause| match self {
            Self::Family => catalog::lacks_rights(address, "set up a scratch database", &cause),
            Self::Users(_) => {
                Error::Input(format!("--schema fails on {} at {part}: {cause}", address.kind))
            }
        }))
    }
}

/// Connects, and makes sure that no proxy has led the connection into another database.
async fn enter(address: &Address) -> Result<Connection> {
    let mut connection = Connection::open(address).await?;
    let question = match address.kind {
        Kind::Mysql => "SELECT DATABASE()",
        Kind::Postgres => "SELECT current_database()",
        _ => return Ok(connection),
    };
    if connection.value(question).await? == address.name {
        return Ok(connection);
    }
    Err(Error::Breakdown(format!(
        "{} opened another database than the scratch one. Connect directly, not through a proxy",
        address.place()
    )))
}

pub(crate) fn family_ddl(kind: Kind) -> &'static str {
    match kind {
        Kind::Mysql => include_str!("../../../schema/mysql.sql"),
        Kind::Postgres => include_str!("../../../schema/postgres.sql"),
        _ => include_str!("../../../schema/sqlite.sql"),
    }
}

fn business_ddl(kind: Kind) -> String {
    let options =
        if kind == Kind::Mysql { "ENGINE = InnoDB DEFAULT CHARSET = utf8mb4" } else { "" };
    format!(
        "CREATE TABLE {} (id BIGINT NOT NULL PRIMARY KEY, process_instance_id BIGINT, \
         note VARCHAR(200), amount INT, detail TEXT, parent_id BIGINT) {options}",
        Table::Business.sql_name()
    )
}
