use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Instance, Task, Time, Variables};

/// Asks for one page of a list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PageQuery {
    /// Counts from 1. Anything lower means 1.
    pub page_num: i64,
    /// Anything below 1 means 10.
    pub page_size: i64,
    /// Whose rows to list. Definition and design pages have no owner.
    pub owner: Option<String>,
    /// A row must meet all of them.
    pub conditions: Vec<Condition>,
}

/// One filter of a page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Condition {
    /// `alias.column`, such as `t.display_name`.
    pub column: String,
    /// EQ, NE, GT, GE, LT, LE, LIKE, LLIKE, RLIKE, IN, NIN or BT, in any case.
    pub operator: String,
    /// What to compare with.
    pub value: Value,
}

/// One page of a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(rename = "{T}Page"))]
pub struct Page<T> {
    /// The rows of this page.
    pub rows: Vec<T>,
    /// The number of rows on all pages together.
    pub total: u64,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), total: 0 }
    }
}

/// What page rows show of their definition. All null if it has been removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DefineSummary {
    /// The definition's name.
    pub define_name: Option<String>,
    /// The definition's display name.
    pub define_display_name: Option<String>,
    /// The definition's version.
    pub define_version: Option<i32>,
}

/// A row of the instance and CC pages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct InstanceRow {
    // First, so that it takes its keys before the record refuses them as unknown.
    /// Its definition.
    #[serde(flatten)]
    pub define: DefineSummary,
    /// The instance, without its tasks.
    #[serde(flatten)]
    pub instance: Instance,
}

/// A row of the todo and done pages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TaskRow {
    // First, so that it takes its keys before the record refuses them as unknown.
    /// Its instance's definition.
    #[serde(flatten)]
    pub define: DefineSummary,
    /// The task, without its actors.
    #[serde(flatten)]
    pub task: Task,
    /// Its instance's variables.
    pub instance_variables: Variables,
    /// When its instance was started.
    pub instance_create_time: Option<Time>,
}
