use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use async_trait::async_trait;

use super::Transactions;
use crate::{
    Result,
    model::{
        CompletedTaskTotals, Define, Group, Id, Instance, InstanceFacts, InstanceGrouping,
        InstanceRow, Page, PageQuery, PendingTotals, State, Task, TaskFacts, TaskGrouping, TaskRow,
        Time, Window,
    },
    rules::{actor, stats},
};

/// Stores definitions, instances, tasks, actors and CC records.
///
/// A save inserts and returns the record's id, which it generates if that is [`Id::UNSET`]. An update
/// of an unknown id does nothing. Lists are in rising id order and pages in falling id order. Actor
/// arguments arrive raw: pass them through [`rules::actor`](crate::rules::actor).
#[async_trait]
pub trait Repository: Send + Sync {
    /// The template whose transactions this repository's calls join. The engine uses it by default.
    fn transactions(&self) -> Option<Arc<dyn Transactions>> {
        None
    }

    /// The definition with this id.
    async fn find_define_by_id(&self, id: Id) -> Result<Option<Define>>;
    /// The definition of this name with the greatest version, and among those the greatest id.
    async fn find_define_by_name(&self, name: &str) -> Result<Option<Define>>;
    /// Reads a definition for a start. Other starts may hold it too, but
    /// [`lock_define`](Self::lock_define) waits until the open transaction ends.
    async fn hold_define(&self, id: Id) -> Result<Option<Define>> {
        self.find_define_by_id(id).await
    }
    /// Keeps other transactions from holding or locking this definition until the open one ends.
    ///
    /// Without it, a definition can be removed under an instance that is starting, and two
    /// deployments of one name can get one version.
    async fn lock_define(&self, _id: Id) -> Result<()> {
        Ok(())
    }
    /// Inserts a definition.
    async fn save_define(&self, define: &Define) -> Result<Id>;
    /// Updates a definition.
    async fn update_define(&self, define: &Define) -> Result<()>;
    /// Switches a definition on (1) or off (0).
    async fn update_define_state(&self, id: Id, state: i32) -> Result<()>;
    /// Deletes a definition and leaves its instances.
    async fn remove_define(&self, id: Id) -> Result<()>;
    /// Whether a definition has an instance in any state.
    async fn has_instances_by_define_id(&self, id: Id) -> Result<bool>;

    /// The instance with this id, with its tasks and their actors.
    async fn find_instance_by_id(&self, id: Id) -> Result<Option<Instance>>;
    /// Inserts an instance, without its tasks.
    async fn save_instance(&self, instance: &Instance) -> Result<Id>;
    /// Updates an instance, and each of the tasks that it carries.
    async fn update_instance(&self, instance: &Instance) -> Result<()>;
    /// Keeps other transactions from locking this instance until the open one ends.
    ///
    /// Later reads in the transaction must see what earlier holders of the lock committed. Without
    /// it, two calls on one instance at the same moment can both succeed.
    async fn lock_instance(&self, _id: Id) -> Result<()> {
        Ok(())
    }
    /// Locks the instance that a task belongs to, then reads it. Override it to save round trips.
    async fn lock_instance_of_task(&self, task_id: Id) -> Result<Option<Instance>> {
        let Some(task) = self.find_task_by_id(task_id).await? else { return Ok(None) };
        self.lock_instance(task.instance_id).await?;
        self.find_instance_by_id(task.instance_id).await
    }

    /// The task with this id, with its actors.
    async fn find_task_by_id(&self, id: Id) -> Result<Option<Task>>;
    /// Inserts a task, and makes its actor rows exactly its actors.
    async fn save_task(&self, task: &Task) -> Result<Id>;
    /// Saves new tasks in order, and returns their ids. Override it to save round trips.
    async fn save_tasks(&self, tasks: &[Task]) -> Result<Vec<Id>> {
        let mut ids = Vec::with_capacity(tasks.len());
        for task in tasks {
            ids.push(self.save_task(task).await?);
        }
        Ok(ids)
    }
    /// Updates a task and leaves its actor rows.
    async fn update_task(&self, task: &Task) -> Result<()>;
    /// Updates a task, and then its instance, which carries it. Override it to write the task once.
    async fn update_task_and_instance(&self, task: &Task, instance: &Instance) -> Result<()> {
        self.update_task(task).await?;
        self.update_instance(instance).await
    }
    /// An instance's open tasks, of the given nodes if any are given.
    async fn find_doing_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>>;
    /// An instance's finished tasks, of the given nodes if any are given.
    async fn find_done_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>>;
    /// An instance's tasks in every state.
    async fn find_history_tasks(&self, instance_id: Id) -> Result<Vec<Task>>;

    /// A task's actors, in the order added.
    async fn find_task_actors(&self, task_id: Id) -> Result<Vec<String>>;
    /// Adds the [newcomers](actor::newcomers) to a task, whose id [must be positive](actor::require_task_id).
    async fn add_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()>;
    /// Deletes a task's actor rows that hold one of the [removal forms](actor::removal_forms).
    async fn remove_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()>;

    /// Adds an unread copy for each of the [newcomers](actor::newcomers).
    async fn create_cc_instance(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<()>;
    /// Who has a copy of an instance. The default knows of nobody, so override it to get dedup.
    async fn find_cc_actor_ids(&self, _instance_id: Id) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
    /// Adds an unread copy for each person who has none, and returns those people.
    async fn create_cc_instance_if_absent(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        let present = self.find_cc_actor_ids(instance_id).await?;
        let added = actor::newcomers(present.iter().map(String::as_str), actors);
        if !added.is_empty() {
            self.create_cc_instance(instance_id, creator, &added).await?;
        }
        Ok(added)
    }
    /// Marks one person's copy read. A blank actor marks none.
    async fn update_cc_status(&self, instance_id: Id, actor: &str) -> Result<()>;

    /// A page of definitions, without their content.
    async fn page_defines(&self, query: &PageQuery) -> Result<Page<Define>>;
    /// A page of the instances that the owner started.
    async fn page_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>>;
    /// A page of the instances copied to the owner, one row per copy. Empty without an owner.
    async fn page_cc_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>>;
    /// A page of the open tasks that the owner may handle.
    async fn page_todo_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>>;
    /// A page of the closed tasks that the owner handled.
    async fn page_done_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>>;
    /// The size of a person's todo list.
    async fn count_todo_tasks(&self, actor: &str) -> Result<u64> {
        let query =
            PageQuery { page_size: 1, owner: Some(actor.to_owned()), ..PageQuery::default() };
        Ok(self.page_todo_tasks(&query).await?.total)
    }

    /// Every instance, without its tasks. The statistics below default to sums over this and
    /// [`get_all_tasks`](Self::get_all_tasks); a SQL repository should override them.
    async fn get_all_instances(&self) -> Result<Vec<Instance>>;
    /// Every task, with its actors.
    async fn get_all_tasks(&self) -> Result<Vec<Task>>;
    /// The instances started in `window`, oldest first. No `states` means all.
    async fn query_instances_for_stats(
        &self,
        states: &[State],
        window: Window,
    ) -> Result<Vec<InstanceFacts>> {
        Ok(stats::instance_facts(
            stats::started_in(&self.get_all_instances().await?, window),
            states,
        ))
    }
    /// The tasks in `state`, if given, whose finish lies in `window`.
    async fn query_tasks_for_stats(
        &self,
        state: Option<State>,
        window: Window,
    ) -> Result<Vec<TaskFacts>> {
        Ok(stats::task_facts(&self.get_all_tasks().await?, state, window))
    }
    /// Counts open tasks, and those that expired before `now`.
    async fn stats_pending_and_overdue_count(&self, now: Time) -> Result<PendingTotals> {
        Ok(stats::pending(&self.get_all_tasks().await?, now))
    }
    /// Counts finished tasks.
    async fn stats_completed_task_aggregate(&self) -> Result<CompletedTaskTotals> {
        Ok(stats::completed(&self.get_all_tasks().await?))
    }
    /// For each finished instance started in `window`, the whole seconds until its last task finished.
    async fn stats_completed_instance_durations(&self, window: Window) -> Result<Vec<i64>> {
        let (instances, tasks) = (self.get_all_instances().await?, self.get_all_tasks().await?);
        Ok(stats::durations(stats::started_in(&instances, window), &tasks))
    }
    /// The mean of those durations to the nearest second, or 0.
    async fn stats_avg_completed_duration_seconds(&self, window: Window) -> Result<i64> {
        Ok(stats::mean(&self.stats_completed_instance_durations(window).await?))
    }
    /// The instances started in `window`, by definition name. Groups come largest first, then by key.
    async fn stats_define_group(&self, window: Window, limit: u32) -> Result<Vec<Group>> {
        let (instances, tasks) = (self.get_all_instances().await?, self.get_all_tasks().await?);
        let defines = defines_of(self, &instances).await?;
        let started = stats::started_in(&instances, window);
        Ok(stats::first(stats::define_groups(started, &tasks, |id| defines.get(&id)), limit))
    }
    /// Open tasks, by the node's label.
    async fn stats_stuck_node_group(&self, limit: u32) -> Result<Vec<Group>> {
        Ok(stats::first(stats::stuck_nodes(&self.get_all_tasks().await?), limit))
    }
    /// Open tasks, by actor.
    async fn stats_stuck_approver_group(&self, limit: u32) -> Result<Vec<Group>> {
        Ok(stats::first(
            stats::stuck_approvers(&self.get_all_tasks().await?, |task| &task.actors),
            limit,
        ))
    }
    /// The instances started in `window`, grouped. Those without a key form the group `""`.
    async fn stats_instance_group(
        &self,
        by: InstanceGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        let instances = self.get_all_instances().await?;
        let defines = match by {
            InstanceGrouping::Category => defines_of(self, &instances).await?,
            _ => HashMap::new(),
        };
        Ok(stats::instance_groups(stats::started_in(&instances, window), by, |id| defines.get(&id)))
    }
    /// The state-20 tasks finished in `window`, grouped. Those without a key form the group `""`.
    async fn stats_finished_task_group(
        &self,
        by: TaskGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        Ok(stats::finished_task_groups(&self.get_all_tasks().await?, by, window))
    }
}

/// The definitions that `instances` run, each read once.
async fn defines_of(
    repository: &(impl Repository + ?Sized),
    instances: &[Instance],
) -> Result<HashMap<Id, Define>> {
    let ids: BTreeSet<_> = instances.iter().map(|instance| instance.define_id).collect();
    let mut defines = HashMap::new();
    for id in ids {
        defines.extend(repository.find_define_by_id(id).await?.map(|define| (id, define)));
    }
    Ok(defines)
}
