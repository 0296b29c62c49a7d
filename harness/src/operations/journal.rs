//! What the host sees a stack do.

use jeeflow_reference::model::{Id, Variables};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A kind of journal entry. Recording it needs the capability `journal.<kind>`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "`Entry` describes each")]
pub enum EntryKind {
    Event,
    Handler,
    Repository,
    Transaction,
    Warning,
}

/// One thing that the host saw the stack do. One list holds all kinds, so cases can assert their order.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Entry {
    /// A listener heard an event.
    Event {
        /// The listener's name.
        listener: String,
        /// The event's code, 1 to 9.
        code: u8,
        /// The instance or task it is about.
        source_id: Id,
        /// Its payload, with ids as strings.
        payload: Variables,
    },
    /// The stack called one of the host's handlers or providers.
    Handler(HandlerCall),
    /// The engine or the facade is calling a repository. A case's own `repo.*` calls are not recorded.
    Repository {
        /// The operation's name, such as `repo.getSurrogate`.
        operation: String,
        /// Its arguments, as a case would write them.
        args: Value,
    },
    /// An outermost transaction began or ended.
    Transaction {
        /// `begin`, `commit` or `rollback`. The last two are noted once done, before any after-commit hook runs.
        action: &'static str,
    },
    /// The stack logged a warning.
    Warning {
        /// The text logged.
        text: String,
    },
}

/// A call of a handler. What the stack does not pass to it is null.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct HandlerCall {
    /// `assignment`, `decision`, `candidate`, `custom`, `interceptor`, `evaluator`, `user` or `applier`.
    pub role: &'static str,
    /// Its registered name; or the evaluator's expression, the user's id, the applier's process name.
    pub name: String,
    /// The id of the node at hand.
    pub node: Option<String>,
    /// For an interceptor: `pre`, `post` or `create`.
    pub phase: Option<&'static str>,
    /// For a custom handler, the method called.
    pub method: Option<String>,
    /// For a custom handler, the values of the node's `args`; for the applier, the actors.
    pub args: Option<Vec<Value>>,
    /// The variables it was given.
    pub context: Option<Variables>,
}

impl Entry {
    /// The kind of this entry.
    pub fn kind(&self) -> EntryKind {
        match self {
            Self::Event { .. } => EntryKind::Event,
            Self::Handler(_) => EntryKind::Handler,
            Self::Repository { .. } => EntryKind::Repository,
            Self::Transaction { .. } => EntryKind::Transaction,
            Self::Warning { .. } => EntryKind::Warning,
        }
    }
}
