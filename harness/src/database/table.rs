use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One row, by column name. Ids are decimal strings, times are text and `variable` is parsed.
pub type Row = serde_json::Map<String, serde_json::Value>;

/// One of the eight `wf_process_*` tables, or the kit's own table of business data.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are the tables'")]
pub enum Table {
    Define,
    Instance,
    Task,
    TaskActor,
    CcInstance,
    Design,
    DesignHis,
    Surrogate,
    /// `tck_business`, which stands for a host's own table.
    Business,
}

impl Table {
    /// The family's eight tables.
    pub const WORKFLOW: [Self; 8] = [
        Self::Define,
        Self::Instance,
        Self::Task,
        Self::TaskActor,
        Self::CcInstance,
        Self::Design,
        Self::DesignHis,
        Self::Surrogate,
    ];

    /// The table's column names.
    pub fn columns(self) -> Vec<&'static str> {
        todo!()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
