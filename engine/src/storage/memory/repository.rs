use std::sync::Arc;

use async_trait::async_trait;

use super::{MemoryRepository, pages};
use crate::{
    Result,
    model::{
        CcRecord, CompletedTaskTotals, Define, Group, Id, Instance, InstanceGrouping, InstanceRow,
        Page, PageQuery, PendingTotals, State, Task, TaskActor, TaskGrouping, TaskRow, Time,
        Window,
    },
    rules::{
        actor,
        selection::{List, is_at_one_of},
        stats,
    },
    spi::{Repository, Transactions},
    storage::writer::CC_READ,
};

impl MemoryRepository {
    async fn tasks_in(&self, state: State, instance_id: Id, names: &[String]) -> Result<Vec<Task>> {
        let wanted = |task: &Task| task.state == state && is_at_one_of(task, names);
        self.read(|tables| tables.tasks_of(instance_id, wanted)).await
    }
}

#[async_trait]
impl Repository for MemoryRepository {
    fn transactions(&self) -> Option<Arc<dyn Transactions>> {
        Some(self.store.clone())
    }

    async fn find_define_by_id(&self, id: Id) -> Result<Option<Define>> {
        self.find(id).await
    }

    async fn find_define_by_name(&self, name: &str) -> Result<Option<Define>> {
        self.read(|tables| tables.get(tables.defines_by_name.of(name).next()?.1).cloned()).await
    }

    async fn save_define(&self, define: &Define) -> Result<Id> {
        self.save(define).await
    }

    async fn update_define(&self, define: &Define) -> Result<()> {
        self.update(define).await
    }

    async fn update_define_state(&self, id: Id, state: i32) -> Result<()> {
        let now = Some(self.writer.now());
        let switch = |define: &mut Define| (define.state, define.audit.update_time) = (state, now);
        self.change(|journal| journal.edit(id, switch)).await
    }

    async fn remove_define(&self, id: Id) -> Result<()> {
        self.change(|journal| journal.delete::<Define>([id])).await
    }

    async fn has_instances_by_define_id(&self, id: Id) -> Result<bool> {
        self.read(|tables| tables.instances_by_define.of(&id).next().is_some()).await
    }

    async fn find_instance_by_id(&self, id: Id) -> Result<Option<Instance>> {
        self.read(|tables| tables.instance_with_tasks(id)).await
    }

    async fn save_instance(&self, instance: &Instance) -> Result<Id> {
        self.save(instance).await
    }

    async fn update_instance(&self, instance: &Instance) -> Result<()> {
        let (instance, tasks) = self.writer.changed_instance(instance)?;
        self.change(|journal| {
            journal.update(instance);
            tasks.into_iter().for_each(|task| journal.update(task));
        })
        .await
    }

    // A transaction has the whole store to itself, so there is nothing more to lock.
    async fn lock_instance_of_task(&self, task_id: Id) -> Result<Option<Instance>> {
        self.read(|tables| tables.instance_with_tasks(tables.get::<Task>(task_id)?.instance_id))
            .await
    }

    async fn find_task_by_id(&self, id: Id) -> Result<Option<Task>> {
        self.read(|tables| tables.get(id).map(|task| tables.with_actors(task))).await
    }

    async fn save_task(&self, task: &Task) -> Result<Id> {
        let (task, actors) = self.writer.new_task(task)?;
        self.store
            .write(|journal| {
                let id = journal.insert(task)?;
                journal.delete::<TaskActor>(Vec::from_iter(journal.tables.actors_by_task.of(id)));
                journal.insert_all(actors).map(|()| id)
            })
            .await
    }

    async fn update_task(&self, task: &Task) -> Result<()> {
        self.update(task).await
    }

    async fn update_task_and_instance(&self, _: &Task, instance: &Instance) -> Result<()> {
        self.update_instance(instance).await
    }

    async fn find_doing_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>> {
        self.tasks_in(State::DOING, instance_id, task_names).await
    }

    async fn find_done_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>> {
        self.tasks_in(State::DONE, instance_id, task_names).await
    }

    async fn find_history_tasks(&self, instance_id: Id) -> Result<Vec<Task>> {
        self.read(|tables| tables.tasks_of(instance_id, |_| true)).await
    }

    async fn find_task_actors(&self, task_id: Id) -> Result<Vec<String>> {
        self.read(|tables| tables.actors_of(task_id)).await
    }

    async fn add_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        actor::require_task_id(task_id)?;
        self.store
            .write(|journal| {
                let present = journal.tables.actors_of(task_id);
                journal.insert_all(self.writer.new_actors(task_id, &present, actors)?)
            })
            .await
    }

    async fn remove_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        let forms = actor::removal_forms(actors);
        self.change(|journal| {
            let rows = journal.tables.actor_rows(task_id).filter(|row| forms.contains(&*row.actor));
            let ids = Vec::from_iter(rows.map(|row| row.id));
            journal.delete::<TaskActor>(ids);
        })
        .await
    }

    async fn create_cc_instance(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<()> {
        self.create_cc_instance_if_absent(instance_id, creator, actors).await.map(drop)
    }

    async fn find_cc_actor_ids(&self, instance_id: Id) -> Result<Vec<String>> {
        self.read(|tables| tables.readers_of(instance_id)).await
    }

    async fn create_cc_instance_if_absent(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        self.store
            .write(|journal| {
                let present = journal.tables.readers_of(instance_id);
                let rows = self.writer.new_copies(instance_id, creator, &present, actors)?;
                let added = rows.iter().map(|row| row.actor.clone()).collect();
                journal.insert_all(rows).map(|()| added)
            })
            .await
    }

    async fn update_cc_status(&self, instance_id: Id, actor: &str) -> Result<()> {
        let Some(actor) = actor::named(actor) else { return Ok(()) };
        let now = Some(self.writer.now());
        let mark = |copy: &mut CcRecord| (copy.state, copy.audit.update_time) = (CC_READ, now);
        self.change(|journal| {
            let rows = journal.tables.copy_rows(instance_id).filter(|row| row.actor == actor);
            for id in Vec::from_iter(rows.map(|row| row.id)) {
                journal.edit(id, mark);
            }
        })
        .await
    }

    async fn page_defines(&self, query: &PageQuery) -> Result<Page<Define>> {
        self.page(List::Defines, query, pages::defines).await
    }

    async fn page_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        self.page(List::Instances, query, pages::instances).await
    }

    async fn page_cc_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        self.page(List::Copies, query, pages::copies).await
    }

    async fn page_todo_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        self.page(List::Todo, query, pages::todo).await
    }

    async fn page_done_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        self.page(List::Done, query, pages::done).await
    }

    async fn get_all_instances(&self) -> Result<Vec<Instance>> {
        self.read(|tables| tables.all().cloned().collect()).await
    }

    async fn get_all_tasks(&self) -> Result<Vec<Task>> {
        self.read(|tables| tables.all().map(|task| tables.with_actors(task)).collect()).await
    }

    async fn stats_pending_and_overdue_count(&self, now: Time) -> Result<PendingTotals> {
        self.read(|tables| stats::pending(tables.all(), now)).await
    }

    async fn stats_completed_task_aggregate(&self) -> Result<CompletedTaskTotals> {
        self.read(|tables| stats::completed(tables.all())).await
    }

    async fn stats_completed_instance_durations(&self, window: Window) -> Result<Vec<i64>> {
        self.read(|tables| stats::durations(stats::started_in(tables.all(), window), tables.all()))
            .await
    }

    async fn stats_define_group(&self, window: Window, limit: u32) -> Result<Vec<Group>> {
        self.read(|tables| {
            let started = stats::started_in(tables.all(), window);
            stats::first(stats::define_groups(started, tables.all(), |id| tables.get(id)), limit)
        })
        .await
    }

    async fn stats_stuck_node_group(&self, limit: u32) -> Result<Vec<Group>> {
        self.read(|tables| stats::first(stats::stuck_nodes(tables.all()), limit)).await
    }

    async fn stats_stuck_approver_group(&self, limit: u32) -> Result<Vec<Group>> {
        self.read(|tables| {
            let actors = |task: &Task| tables.actor_rows(task.id).map(|row| &row.actor);
            stats::first(stats::stuck_approvers(tables.all(), actors), limit)
        })
        .await
    }

    async fn stats_instance_group(
        &self,
        by: InstanceGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        self.read(|tables| {
            stats::instance_groups(stats::started_in(tables.all(), window), by, |id| tables.get(id))
        })
        .await
    }

    async fn stats_finished_task_group(
        &self,
        by: TaskGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        self.read(|tables| stats::finished_task_groups(tables.all(), by, window)).await
    }
}
