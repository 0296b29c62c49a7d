use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use ColumnType::{Id, Int, Text, Time, Variables};

/// What a column holds, which decides how it appears in a [`Row`].
#[derive(Clone, Copy)]
pub(crate) enum ColumnType {
    Id,
    Int,
    Text,
    Time,
    Variables,
}

type Column = (&'static str, ColumnType);

const AUDIT: &[Column] =
    &[("create_time", Time), ("create_user", Text), ("update_time", Time), ("update_user", Text)];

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

    /// Whether it belongs to the optional extension repository.
    pub fn is_of_extension(self) -> bool {
        matches!(self, Self::Design | Self::DesignHis | Self::Surrogate)
    }

    /// The table's column names, `id` first.
    pub fn columns(self) -> Vec<&'static str> {
        self.typed_columns().map(|(name, _)| name).collect()
    }

    /// The table's name in SQL.
    pub(super) fn sql_name(self) -> String {
        match self {
            Self::Business => "tck_business".to_owned(),
            _ => format!("wf_process_{self}"),
        }
    }

    pub(crate) fn typed_columns(self) -> impl Iterator<Item = Column> {
        let audit = match self {
            Self::Business => &[],
            Self::TaskActor | Self::DesignHis => &AUDIT[..2],
            _ => AUDIT,
        };
        [("id", Id)].iter().chain(self.own_columns()).chain(audit).copied()
    }

    fn own_columns(self) -> &'static [Column] {
        match self {
            Self::Define => &[
                ("name", Text),
                ("display_name", Text),
                ("type", Text),
                ("state", Int),
                ("content", Text),
                ("version", Int),
            ],
            Self::Instance => &[
                ("parent_id", Id),
                ("process_define_id", Id),
                ("state", Int),
                ("parent_node_name", Text),
                ("business_no", Text),
                ("operator", Text),
                ("expire_time", Time),
                ("variable", Variables),
            ],
            Self::Task => &[
                ("process_instance_id", Id),
                ("task_name", Text),
                ("display_name", Text),
                ("task_type", Int),
                ("perform_type", Int),
                ("task_state", Int),
                ("operator", Text),
                ("finish_time", Time),
                ("expire_time", Time),
                ("form_key", Text),
                ("task_parent_id", Id),
                ("variable", Variables),
            ],
            Self::TaskActor => &[("process_task_id", Id), ("actor_id", Text)],
            Self::CcInstance => &[("process_instance_id", Id), ("actor_id", Text), ("state", Int)],
            Self::Design => &[
                ("name", Text),
                ("display_name", Text),
                ("type", Text),
                ("icon", Text),
                ("is_deployed", Int),
                ("remark", Text),
            ],
            Self::DesignHis => &[("process_design_id", Id), ("content", Text)],
            Self::Surrogate => &[
                ("process_name", Text),
                ("operator", Text),
                ("surrogate", Text),
                ("start_time", Time),
                ("end_time", Time),
                ("enabled", Int),
            ],
            Self::Business => &[
                ("process_instance_id", Id),
                ("note", Text),
                ("amount", Int),
                ("detail", Text),
                ("parent_id", Id),
            ],
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
