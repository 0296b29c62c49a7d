use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Kind;

/// Where a stack keeps its tables for one case. Memory has only a kind, and SQLite adds a URL and a name.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    /// The kind of store.
    pub kind: Kind,
    /// The whole address as one URL, password included.
    pub url: Option<String>,
    /// The server's host.
    pub host: Option<String>,
    /// The server's port.
    pub port: Option<u16>,
    /// The login name.
    pub user: Option<String>,
    /// The login password.
    pub password: Option<String>,
    /// The scratch database, or for SQLite the file's path.
    pub name: Option<String>,
}

impl Address {
    /// An address that holds nothing but its kind.
    pub(crate) fn bare(kind: Kind) -> Self {
        Self { kind, url: None, host: None, port: None, user: None, password: None, name: None }
    }

    /// How messages name the store.
    pub(crate) fn place(&self) -> String {
        match (&self.host, self.port) {
            (Some(host), Some(port)) => format!("the {} server at {host}:{port}", self.kind),
            _ => format!("the {} database", self.kind),
        }
    }
}
