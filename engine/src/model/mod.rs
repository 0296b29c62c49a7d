//! The records that every jeeflow stack stores, and the queries over them.
//!
//! As JSON, keys are camelCase, ids are decimal strings and times are `yyyy-MM-dd HH:mm:ss[.SSS]`.

mod event;
mod id;
mod page;
mod records;
mod stats;
mod time;
mod user;

pub use event::{Event, EventKind};
pub use id::Id;
pub use page::{Condition, DefineSummary, InstanceRow, Page, PageQuery, TaskRow};
pub use records::{
    Audit, CcRecord, Define, Design, DesignSnapshot, Instance, State, Surrogate, Task, TaskActor,
};
pub use stats::{
    CompletedTaskTotals, Group, InstanceFacts, InstanceGrouping, PendingTotals, TaskFacts,
    TaskGrouping, Window,
};
pub use time::Time;
pub use user::User;

/// The variables of an instance, a task or a call.
pub type Variables = serde_json::Map<String, serde_json::Value>;
