use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of store.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The stack's own in-memory repository.
    Memory,
    /// A SQLite file.
    Sqlite,
    /// A MySQL server.
    Mysql,
    /// A Postgres server.
    Postgres,
    /// Whatever lies behind a running stack's HTTP facade.
    Http,
}

impl Kind {
    /// Whether the kit reads and plants the rows itself.
    pub fn is_sql(self) -> bool {
        matches!(self, Self::Sqlite | Self::Mysql | Self::Postgres)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
