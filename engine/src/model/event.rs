use super::{Id, Variables};

/// Something that happened to an instance or a task.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The instance or task it happened to.
    pub source_id: Id,
    /// The details that [`EventKind`] lists, with ids as strings.
    pub payload: Variables,
}

/// The kinds of event. The discriminant is the code that all stacks share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// An instance began: `instanceId`.
    InstanceStart = 1,
    /// An instance ended: `instanceId`, `state`.
    InstanceEnd = 2,
    /// A task was opened: `instanceId`, `taskId`, `actors`.
    TaskStart = 3,
    /// An instance was copied to someone new: `ccActorId`.
    CcCreate = 4,
    /// A task was approved: `instanceId`, `taskId`, `operator`, `submitType`.
    TaskComplete = 5,
    /// A task was refused or sent back: `instanceId`, `taskId`, `operator`, `submitType`.
    TaskReject = 6,
    /// A task was handed over: `instanceId`, `taskId`, `fromActor`, `toActor`, `operator`.
    TaskTransfer = 7,
    /// An instance was withdrawn: `instanceId`, `operator`.
    TaskWithdraw = 8,
}
