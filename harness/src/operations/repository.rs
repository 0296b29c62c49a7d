//! The `repo.*` operations. One declaration gives their description, their dispatch onto the
//! repository traits, and a proxy that turns trait calls back into operations.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use jeeflow_reference::{
    Error, Result,
    model::*,
    spi::{ExtensionRepository, Repository, Transactions, async_trait},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Operation,
    loose::{Lend, LooseActors, LooseId, Now},
};

/// Carries the operations that a [`Proxy`] makes of its calls.
pub(crate) trait Channel: Send + Sync {
    fn send(&self, operation: &'static str, args: Value) -> BoxFuture<'_, Result<Value>>;
    fn transactions(&self) -> Option<Arc<dyn Transactions>>;
}

/// A repository whose every call is an operation on a channel.
pub(crate) struct Proxy<C>(pub C);

/// A [`Proxy`] that keeps the trait's own `find_cc_actor_ids` and `create_cc_instance_if_absent`.
pub(crate) struct DefaultCcProxy<C>(pub C);

fn named_arguments(arguments: &[(&str, Value)]) -> Value {
    arguments
        .iter()
        .map(|(name, value)| (heck::AsLowerCamelCase(name).to_string(), value.clone()))
        .collect()
}

repository_operations! {
    Repository, CORE, call_core, {
        fn transactions(&self) -> Option<Arc<dyn Transactions>> {
            self.0.transactions()
        }
    } {
        /// The definition with this id, or null.
        "repo.findDefineById" find_define_by_id(id: Id) -> Option<Define>;
        /// The latest definition of this name, or null.
        "repo.findDefineByName" find_define_by_name(name: &str as String) -> Option<Define>;
        /// Inserts a definition, and gives the id it has afterwards.
        "repo.saveDefine" save_define[Define] -> Id;
        /// Updates a definition.
        "repo.updateDefine" update_define[Define] -> ();
        /// Switches a definition on (1) or off (0).
        "repo.updateDefineState" update_define_state(id: Id, state: i32) -> ();
        /// Deletes a definition.
        "repo.removeDefine" remove_define(id: Id) -> ();
        /// Whether a definition has an instance in any state.
        "repo.hasInstancesByDefineId" has_instances_by_define_id(id: Id) -> bool;
        /// The instance with this id and its tasks, or null.
        "repo.findInstanceById" find_instance_by_id(id: Id) -> Option<Instance>;
        /// Inserts an instance, and gives the id it has afterwards.
        "repo.saveInstance" save_instance[Instance] -> Id;
        /// Updates an instance and the tasks it carries.
        "repo.updateInstance" update_instance[Instance] -> ();
        /// Locks an instance until the open transaction ends.
        "repo.lockInstance" lock_instance(id: Id) -> ();
        /// The task with this id, or null.
        "repo.findTaskById" find_task_by_id(id: Id) -> Option<Task>;
        /// Inserts a task with its actors, and gives the id it has afterwards.
        "repo.saveTask" save_task[Task] -> Id;
        /// Updates a task.
        "repo.updateTask" update_task[Task] -> ();
        /// An instance's open tasks, of the given nodes if any are given.
        "repo.findDoingTasks" find_doing_tasks(instance_id: Id, task_names: &[String] as Vec<String>) -> Vec<Task>;
        /// An instance's finished tasks, of the given nodes if any are given.
        "repo.findDoneTasks" find_done_tasks(instance_id: Id, task_names: &[String] as Vec<String>) -> Vec<Task>;
        /// An instance's tasks in every state.
        "repo.findHistoryTasks" find_history_tasks(instance_id: Id) -> Vec<Task>;
        /// A task's actors.
        "repo.findTaskActors" find_task_actors(task_id: Id) -> Vec<String>;
        /// Adds actors to a task.
        "repo.addTaskActor" add_task_actor(task_id: Id as LooseId, actors: &[String] as LooseActors) -> ();
        /// Removes actors from a task.
        "repo.removeTaskActor" remove_task_actor(task_id: Id, actors: &[String] as LooseActors) -> ();
        /// Copies an instance to people.
        "repo.createCcInstance" create_cc_instance(instance_id: Id, creator: &str as String, actors: &[String] as LooseActors) -> ();
        /// Marks one person's copy read.
        "repo.updateCcStatus" update_cc_status(instance_id: Id, actor: &str as String) -> ();
        /// A page of definitions.
        "repo.pageDefines" page_defines[PageQuery] -> Page<Define>;
        /// A page of the instances that the owner started.
        "repo.pageInstances" page_instances[PageQuery] -> Page<InstanceRow>;
        /// A page of the instances copied to the owner.
        "repo.pageCcInstances" page_cc_instances[PageQuery] -> Page<InstanceRow>;
        /// A page of the open tasks that the owner may handle.
        "repo.pageTodoTasks" page_todo_tasks[PageQuery] -> Page<TaskRow>;
        /// A page of the closed tasks that the owner handled.
        "repo.pageDoneTasks" page_done_tasks[PageQuery] -> Page<TaskRow>;
        /// The size of a person's todo list.
        "repo.countTodoTasks" count_todo_tasks(actor: &str as String) -> u64;
        /// Every instance.
        "repo.getAllInstances" get_all_instances() -> Vec<Instance>;
        /// Every task.
        "repo.getAllTasks" get_all_tasks() -> Vec<Task>;
        /// The instances started in the window, in the given states if any are given.
        "repo.queryInstancesForStats" query_instances_for_stats(states: &[State] as Vec<State>, window: Window) -> Vec<InstanceFacts>;
        /// The tasks in the state, if given, that finished in the window.
        "repo.queryTasksForStats" query_tasks_for_stats(state: Option<State>, window: Window) -> Vec<TaskFacts>;
        /// Counts open and overdue tasks. Cases pass the present as `now`, so a stack may use its own clock.
        "repo.statsPendingAndOverdueCount" stats_pending_and_overdue_count(now: Time as Now) -> PendingTotals;
        /// Counts finished tasks.
        "repo.statsCompletedTaskAggregate" stats_completed_task_aggregate() -> CompletedTaskTotals;
        /// The duration in seconds of each finished instance started in the window.
        "repo.statsCompletedInstanceDurations" stats_completed_instance_durations(window: Window) -> Vec<i64>;
        /// The mean of those durations, or 0.
        "repo.statsAvgCompletedDurationSeconds" stats_avg_completed_duration_seconds(window: Window) -> i64;
        /// The instances started in the window, by definition name.
        "repo.statsDefineGroup" stats_define_group(window: Window, limit: u32) -> Vec<Group>;
        /// Open tasks, by the node's label.
        "repo.statsStuckNodeGroup" stats_stuck_node_group(limit: u32) -> Vec<Group>;
        /// Open tasks, by actor.
        "repo.statsStuckApproverGroup" stats_stuck_approver_group(limit: u32) -> Vec<Group>;
    } defaulted_by DefaultCcProxy {
        /// Who has a copy of an instance.
        "repo.findCcActorIds" find_cc_actor_ids(instance_id: Id) -> Vec<String>;
        /// Copies an instance to the people who have no copy, and gives those people.
        "repo.createCcInstanceIfAbsent" create_cc_instance_if_absent(instance_id: Id, creator: &str as String, actors: &[String] as LooseActors) -> Vec<String>;
    }
}

repository_operations! {
    ExtensionRepository, EXTENSION, call_extension, {} {
        /// The design with this id, or null.
        "repo.findDesignById" find_design_by_id(id: Id) -> Option<Design>;
        /// Inserts a design, and gives the id it has afterwards.
        "repo.saveDesign" save_design[Design] -> Id;
        /// Updates a design.
        "repo.updateDesign" update_design[Design] -> ();
        /// Deletes a design.
        "repo.removeDesign" remove_design(id: Id) -> ();
        /// A page of designs.
        "repo.pageDesigns" page_designs[PageQuery] -> Page<Design>;
        /// Inserts a snapshot of a design, and gives the id it has afterwards.
        "repo.saveDesignHis" save_design_his[DesignSnapshot] -> Id;
        /// A design's snapshots.
        "repo.listDesignHis" list_design_his(design_id: Id) -> Vec<DesignSnapshot>;
        /// The surrogate with this id, or null.
        "repo.findSurrogateById" find_surrogate_by_id(id: Id) -> Option<Surrogate>;
        /// Inserts a surrogate, and gives the id it has afterwards.
        "repo.saveSurrogate" save_surrogate[Surrogate] -> Id;
        /// Updates a surrogate.
        "repo.updateSurrogate" update_surrogate[Surrogate] -> ();
        /// Deletes a surrogate.
        "repo.removeSurrogate" remove_surrogate(id: Id) -> ();
        /// A page of the surrogates that the owner has granted.
        "repo.pageSurrogates" page_surrogates[PageQuery] -> Page<Surrogate>;
        /// The delegation in force for a person and a flow at a time, or null.
        "repo.getSurrogate" get_surrogate(operator: &str as String, process_name: &str as String, time: Option<Time>) -> Option<Surrogate>;
    }
}
