//! Moves instances through their flows.
//!
//! An [`Action`] is one transaction and its events. Inside it, each entry point makes a
//! [`Run`](run::Run), which works out the whole move in memory and only then writes it.

mod action;
mod assign;
mod budget;
mod builder;
mod built_in;
mod complete;
mod countersign;
mod entry;
mod expiry;
mod handover;
mod registry;
mod route;
mod run;
mod store;
mod surrogates;
pub(crate) mod variables;
mod withdraw;

use std::fmt;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

pub(crate) use action::{Action, without_panic};
pub use builder::EngineBuilder;
pub(crate) use complete::{Route, check_may_complete};
pub(crate) use handover::Transfer;
use registry::Registry;

use crate::{
    Result, expression,
    flow::{Flow, FlowCache},
    model::{Define, Id, Instance, Task, Time, Variables},
    spi::{
        AssignmentHandler, CandidateHandler, Clock, CustomHandler, DecisionHandler, Evaluator,
        ExtensionRepository, IdGenerator, Interceptor, Listener, Organisation, Repository,
        SurrogateApplier, Transactions, UserProvider, UserSearch,
    },
};

/// The workflow engine. Clones are cheap and share everything.
///
/// Each call is one transaction, or joins the caller's. One that fails leaves nothing behind, and
/// listeners hear its events only after the commit.
///
/// The calls that take a task complete it first, and return the open tasks they created. They fail
/// unless the task is open, its instance is running, and `operator` is one of its actors,
/// `flow.auto` or `flow.admin`. The task's row keeps `args`, and the instance keeps those that begin
/// with neither `tf_` nor `u_`.
#[derive(Clone)]
pub struct Engine(Arc<Parts>);

struct Parts {
    repository: Arc<dyn Repository>,
    extension: Option<Arc<dyn ExtensionRepository>>,
    transactions: Option<Arc<dyn Transactions>>,
    clock: Arc<dyn Clock>,
    ids: Option<Arc<dyn IdGenerator>>,
    users: Option<Arc<dyn UserProvider>>,
    organisation: Option<Arc<dyn Organisation>>,
    user_search: Option<Arc<dyn UserSearch>>,
    evaluator: Arc<dyn Evaluator>,
    surrogate_applier: Option<Arc<dyn SurrogateApplier>>,
    apply_surrogates: AtomicBool,
    assignment_handlers: Registry<dyn AssignmentHandler>,
    decision_handlers: Registry<dyn DecisionHandler>,
    candidate_handlers: Registry<dyn CandidateHandler>,
    custom_handlers: Registry<dyn CustomHandler>,
    named_interceptors: Registry<dyn Interceptor>,
    interceptors: Vec<Arc<dyn Interceptor>>,
    creation_interceptors: Vec<(i32, Arc<dyn Interceptor>)>,
    listeners: Vec<Arc<dyn Listener>>,
    flows: FlowCache,
}

impl fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Engine").finish_non_exhaustive()
    }
}

impl Parts {
    fn set_apply_surrogates(&self, apply: bool) {
        self.apply_surrogates.store(apply, Ordering::Relaxed);
    }
}

impl Engine {
    /// Starts building an engine on `repository`.
    pub fn builder(repository: Arc<dyn Repository>) -> EngineBuilder {
        EngineBuilder::new(repository)
    }

    /// Starts an instance of an enabled definition, with `args` as its variables, and returns it
    /// with its tasks. `f_ccActors` copies it to people, and `f_nextNodeOperator` names the first
    /// tasks' actors.
    pub async fn start(&self, define_id: Id, operator: &str, args: Variables) -> Result<Instance> {
        let action = self.action();
        action.run(action.start(define_id, operator, args)).await
    }

    /// Starts an instance and submits its first tasks on the initiator's behalf.
    /// Here `f_nextNodeOperator` names the actors of the tasks after those.
    pub async fn start_and_execute(
        &self,
        define_id: Id,
        operator: &str,
        args: Variables,
    ) -> Result<Instance> {
        let action = self.action();
        action.run(action.start_and_execute(define_id, operator, args)).await
    }

    /// Completes a task and moves on along its node's edges. `tf_ccActors` copies the instance to
    /// people, and `tf_nextNodeOperator` names the next tasks' actors.
    pub async fn execute(&self, task_id: Id, operator: &str, args: Variables) -> Result<Vec<Task>> {
        self.complete(task_id, operator, args, Route::Onward).await
    }

    /// Completes a task, rejects its instance and abandons the other open tasks.
    pub async fn jump_to_end(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
    ) -> Result<Vec<Task>> {
        self.complete(task_id, operator, args, Route::End).await
    }

    /// Completes a task and enters any node. A blank `node_id` means [`rollback`](Self::rollback).
    pub async fn jump_to_task(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
        node_id: &str,
    ) -> Result<Vec<Task>> {
        self.complete(task_id, operator, args, Route::to_node(node_id)).await
    }

    /// Completes a task and gives the one before it back to whoever handled that.
    /// It fails across a fork or a join.
    pub async fn rollback(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
    ) -> Result<Vec<Task>> {
        self.complete(task_id, operator, args, Route::Parent).await
    }

    /// Completes a task and gives the flow's first tasks to the initiator again.
    pub async fn back_to_first_task(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
    ) -> Result<Vec<Task>> {
        self.complete(task_id, operator, args, Route::First).await
    }

    /// Copies (CC) an instance to those of `actors` who have no copy yet, and returns them.
    pub async fn copy_to(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        let action = self.action();
        action.run(action.copy_to(instance_id, creator, actors)).await
    }

    /// Switches on or off whether agents join new tasks. The surrogate records stay as they are.
    pub fn set_apply_surrogates(&self, apply: bool) {
        self.0.set_apply_surrogates(apply);
    }

    /// The names that `assignmentHandler` may take, sorted, with the built-in ones.
    pub fn assignment_handler_names(&self) -> Vec<String> {
        self.0.assignment_handlers.names()
    }

    async fn complete(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
        route: Route<'_>,
    ) -> Result<Vec<Task>> {
        let action = self.action();
        action.run(action.complete(task_id, operator, args, route)).await
    }
}

/// What the facade shares with the engine.
impl Engine {
    pub(crate) fn action(&self) -> Action<'_> {
        Action::new(self)
    }

    pub(crate) fn repository(&self) -> &dyn Repository {
        &*self.0.repository
    }

    pub(crate) fn extension(&self) -> Option<&dyn ExtensionRepository> {
        self.0.extension.as_deref()
    }

    pub(crate) fn users(&self) -> Option<&dyn UserProvider> {
        self.0.users.as_deref()
    }

    pub(crate) fn organisation(&self) -> Option<&dyn Organisation> {
        self.0.organisation.as_deref()
    }

    pub(crate) fn user_search(&self) -> Option<&dyn UserSearch> {
        self.0.user_search.as_deref()
    }

    /// Fails for a name that is not registered.
    pub(crate) fn candidate_handler(&self, name: &str) -> Result<&dyn CandidateHandler> {
        self.0.candidate_handlers.require(name).map(|handler| handler as _)
    }

    pub(crate) fn now(&self) -> Time {
        self.0.clock.now()
    }

    /// The id to save a new record with: the host's, or else unset, for the repository to fill.
    pub(crate) fn next_id(&self) -> Id {
        self.0.ids.as_ref().map_or(Id::UNSET, |ids| ids.next_id())
    }

    /// A definition's flow, parsed at most once per content.
    pub(crate) fn flow(&self, define: &Define) -> Result<Arc<Flow>> {
        self.0.flows.get(define)
    }

    /// Whether a condition holds, by the evaluator in use.
    pub(crate) async fn holds(&self, condition: &str, context: &Variables) -> Result<bool> {
        Ok(expression::is_true(&self.0.evaluator.eval(condition, context).await?))
    }
}
