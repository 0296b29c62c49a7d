use async_trait::async_trait;
use serde_json::Value;

use crate::{
    Result,
    model::{Event, Instance, Time, Variables},
};

/// What a handler sees of the call in progress.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Execution<'a> {
    /// The instance as this call has moved it so far. The repository sees the move only at its end.
    pub instance: &'a Instance,
    /// The id of the node at hand.
    pub node_id: &'a str,
    /// Who is calling.
    pub operator: &'a str,
    /// The instance's variables, overlaid by the call's arguments and the operator's `u_*`.
    pub context: &'a Variables,
}

/// Names a task's actors. A node selects it with `assignmentHandler`.
#[async_trait]
pub trait AssignmentHandler: Send + Sync {
    /// The actors, which the engine then normalises.
    async fn assign(&self, execution: Execution<'_>) -> Result<Vec<String>>;
}

/// Chooses a decision's route. A node selects it with `handleClass`.
#[async_trait]
pub trait DecisionHandler: Send + Sync {
    /// The id of the node to go to.
    async fn decide(&self, execution: Execution<'_>) -> Result<Option<String>>;
}

/// Offers people for a task's user picker. A node selects it with `candidateHandler`.
#[async_trait]
pub trait CandidateHandler: Send + Sync {
    /// The ids of the people to offer.
    async fn candidates(&self, execution: Execution<'_>) -> Result<Vec<String>>;
}

/// Does a custom node's work. A node selects it with `clazz`.
#[async_trait]
pub trait CustomHandler: Send + Sync {
    /// Whether a node may name `method` in `methodName`.
    fn has_method(&self, method: &str) -> bool {
        method == "handle"
    }

    /// Runs `method` on the context values that the node's `args` names. A result other than null is
    /// kept under the node's `val`.
    async fn call(&self, method: &str, args: Vec<Value>, execution: Execution<'_>)
    -> Result<Value>;
}

/// When an interceptor runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Before a node.
    Pre,
    /// After a node.
    Post,
    /// When an open task has been stored. It is the last of [`Execution::instance`]'s tasks.
    Create,
}

/// Runs round nodes. Its error fails the call.
#[async_trait]
pub trait Interceptor: Send + Sync {
    /// Runs in one phase of one node.
    async fn intercept(&self, phase: Phase, execution: Execution<'_>) -> Result<()>;
}

/// Hears events, after the commit where there is a transaction.
#[async_trait]
pub trait Listener: Send + Sync {
    /// Hears one event. A failure is logged and affects nothing else.
    async fn on_event(&self, event: &Event) -> Result<()>;
}

/// Evaluates the expressions of decisions and countersign conditions, in place of the built-in one.
#[async_trait]
pub trait Evaluator: Send + Sync {
    /// The value of `expression` in `context`.
    async fn eval(&self, expression: &str, context: &Variables) -> Result<Value>;
}

/// Finds the agents who join a new task, in place of the extension repository's lookup.
#[async_trait]
pub trait SurrogateApplier: Send + Sync {
    /// The agents of `actors` on the flow `process_name` at `now`. A failure is logged and adds nobody.
    async fn agents(&self, actors: &[String], process_name: &str, now: Time)
    -> Result<Vec<String>>;
}
