use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, Time, Variables};

/// The state of an instance or a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct State(pub i32);

impl State {
    /// Running, or for a task open.
    pub const DOING: Self = Self(10);
    /// Finished.
    pub const DONE: Self = Self(20);
    /// Withdrawn before it finished.
    pub const WITHDRAWN: Self = Self(30);
    /// Terminated by the host.
    pub const INTERRUPTED: Self = Self(40);
    /// Rejected. Instances only.
    pub const REJECTED: Self = Self(45);
    /// Suspended by the host.
    pub const SUSPENDED: Self = Self(50);
    /// No longer needed, like the rows left over when a countersign node ends early.
    pub const ABANDONED: Self = Self(99);

    /// Each state with the name that jeeflow front ends show. A task is never rejected.
    pub const LABELS: [(Self, &'static str); 7] = [
        (Self::DOING, "进行中"),
        (Self::DONE, "已完成"),
        (Self::WITHDRAWN, "已撤回"),
        (Self::INTERRUPTED, "强行终止"),
        (Self::REJECTED, "已拒绝"),
        (Self::SUSPENDED, "挂起"),
        (Self::ABANDONED, "已废弃"),
    ];

    /// Its name in [`LABELS`](Self::LABELS), unless the code is unknown.
    pub fn label(self) -> Option<&'static str> {
        Self::LABELS.iter().find(|(state, _)| *state == self).map(|(_, label)| *label)
    }
}

impl Default for State {
    fn default() -> Self {
        Self::DOING
    }
}

/// Who created and last changed a record, and when.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Audit {
    /// When the record was created.
    pub create_time: Option<Time>,
    /// Who created it.
    pub create_user: Option<String>,
    /// When it last changed.
    pub update_time: Option<Time>,
    /// Who last changed it.
    pub update_user: Option<String>,
}

impl Audit {
    /// The audit of a record that `user` creates at `now`.
    pub fn created(user: &str, now: Time) -> Self {
        Self {
            create_time: Some(now),
            create_user: Some(user.to_owned()),
            update_time: Some(now),
            update_user: Some(user.to_owned()),
        }
    }

    /// Records that `user` changed the record at `now`.
    pub fn touch(&mut self, user: &str, now: Time) {
        self.update_time = Some(now);
        self.update_user = Some(user.to_owned());
    }
}

/// One deployed version of a flow.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Define {
    /// The primary key.
    pub id: Id,
    /// The name that all versions share.
    pub name: String,
    /// The name shown to people.
    pub display_name: String,
    /// The category, such as `approval`.
    #[serde(rename = "type")]
    pub category: Option<String>,
    /// 1 if instances may be started, else 0.
    pub state: i32,
    /// The flow as JSON text. Empty in page rows.
    pub content: Arc<str>,
    /// Rises with each deployment of the name.
    pub version: i32,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}

/// One run of a flow.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Instance {
    /// The primary key.
    pub id: Id,
    /// The instance that started this one.
    pub parent_id: Option<Id>,
    /// The definition it runs.
    pub define_id: Id,
    /// Where it stands.
    pub state: State,
    /// The parent's node that started it.
    pub parent_node_name: Option<String>,
    /// The host's own key for it.
    pub business_no: Option<String>,
    /// The initiator.
    pub operator: Option<String>,
    /// When it is overdue.
    pub expire_time: Option<Time>,
    /// Form data and other variables.
    pub variables: Variables,
    /// Its tasks. A lookup by id fills them; an update stores the state of those given.
    pub tasks: Vec<Task>,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}

/// One piece of work at one node of an instance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Task {
    /// The primary key.
    pub id: Id,
    /// The instance it belongs to.
    pub instance_id: Id,
    /// The node's id.
    pub task_name: String,
    /// The node's label.
    pub display_name: String,
    /// 0 main, 1 assisting, 2 record.
    pub task_type: i32,
    /// 0 normal, 1 countersign.
    pub perform_type: i32,
    /// Where it stands.
    pub state: State,
    /// Who handled it.
    pub operator: Option<String>,
    /// When it was handled.
    pub finish_time: Option<Time>,
    /// When it is overdue.
    pub expire_time: Option<Time>,
    /// The node's form.
    pub form_key: Option<String>,
    /// The task whose completion led to it; 0 for one made by the start.
    pub parent_id: Option<Id>,
    /// What was submitted with it.
    pub variables: Variables,
    /// Who may handle it, in the order added.
    pub actors: Vec<String>,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}

/// One person who may handle a task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TaskActor {
    /// The primary key.
    pub id: Id,
    /// The task.
    pub task_id: Id,
    /// The person.
    pub actor: String,
    /// Who wrote the row, and when. The table has no update columns.
    #[serde(flatten)]
    pub audit: Audit,
}

/// One person's copy (CC) of an instance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CcRecord {
    /// The primary key.
    pub id: Id,
    /// The instance.
    pub instance_id: Id,
    /// The recipient.
    pub actor: String,
    /// 0 unread, 1 read.
    pub state: i32,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}

/// A flow that is being designed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Design {
    /// The primary key.
    pub id: Id,
    /// The name its definitions get.
    pub name: String,
    /// The name shown to people.
    pub display_name: String,
    /// The category, such as `approval`.
    #[serde(rename = "type")]
    pub category: Option<String>,
    /// The icon shown in lists.
    pub icon: Option<String>,
    /// 1 if the newest snapshot is deployed, else 0.
    pub is_deployed: i32,
    /// Free text.
    pub remark: Option<String>,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}

/// One saved state of a design.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct DesignSnapshot {
    /// The primary key.
    pub id: Id,
    /// The design.
    pub design_id: Id,
    /// The flow as JSON text.
    pub content: Arc<str>,
    /// Who wrote the row, and when. The table has no update columns.
    #[serde(flatten)]
    pub audit: Audit,
}

/// A delegation: `surrogate` may also handle the new tasks of `operator`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Surrogate {
    /// The primary key. Within a scope, the greatest id is the newest row.
    pub id: Id,
    /// The flow it covers. Null or empty covers all flows.
    pub process_name: Option<String>,
    /// The delegator.
    pub operator: String,
    /// The agent.
    pub surrogate: String,
    /// The first moment it holds, if limited.
    pub start_time: Option<Time>,
    /// The last moment it holds, if limited.
    pub end_time: Option<Time>,
    /// The integer 1 for on. A store may hand back anything, and all else is off.
    pub enabled: Value,
    /// Who wrote the row, and when.
    #[serde(flatten)]
    pub audit: Audit,
}
