use serde::{Deserialize, Serialize};

use super::{Id, State, Time};

/// A period. It includes its start, and the whole second of its end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    /// The first moment, if limited.
    pub start: Option<Time>,
    /// The last second, if limited.
    pub end: Option<Time>,
}

/// What statistics need of an instance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct InstanceFacts {
    /// The definition it runs.
    pub define_id: Id,
    /// Where it stands.
    pub state: State,
    /// The initiator.
    pub operator: Option<String>,
    /// When it was started.
    pub create_time: Option<Time>,
}

/// What statistics need of a task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TaskFacts {
    /// Who handled it.
    pub operator: Option<String>,
    /// The node's label.
    pub display_name: String,
    /// 0 normal, 1 countersign.
    pub perform_type: i32,
    /// When it was created.
    pub create_time: Option<Time>,
    /// When it was handled.
    pub finish_time: Option<Time>,
    /// When it is overdue.
    pub expire_time: Option<Time>,
}

/// Counts of open tasks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PendingTotals {
    /// All open tasks.
    pub pending: u64,
    /// Those past their expiry.
    pub overdue: u64,
}

/// Counts of finished tasks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct CompletedTaskTotals {
    /// All finished tasks.
    pub total: u64,
    /// Those of a countersign node.
    pub countersign: u64,
    /// Those finished by their expiry.
    pub on_time: u64,
    /// Those that had an expiry.
    pub with_expiry: u64,
}

/// The records that share one key.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Group {
    /// What they share.
    pub key: String,
    /// The key as shown to people, where it has such a form.
    pub label: Option<String>,
    /// How many there are.
    pub count: u64,
    /// Their mean duration, to the nearest second, where the grouping has one.
    pub avg_duration_seconds: Option<i64>,
}

/// A way to group instances.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InstanceGrouping {
    /// By state code.
    State,
    /// By initiator.
    Applicant,
    /// By the definition's category.
    Category,
    /// By the hour of the start, as `yyyy-MM-dd HH:00:00`.
    Hour,
}

/// A way to group finished tasks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TaskGrouping {
    /// By handler.
    Approver,
    /// By the node's label, with the mean time from creation to finish.
    Node,
    /// By the hour of the finish, as `yyyy-MM-dd HH:00:00`.
    Hour,
}
