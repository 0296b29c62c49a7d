use std::{slice, sync::Arc};

use async_trait::async_trait;

use super::{
    SqlRepository,
    records::{LIST_BATCH, select},
};
use crate::{
    Result,
    model::{
        CcRecord, CompletedTaskTotals, Define, Group, Id, Instance, InstanceFacts,
        InstanceGrouping, InstanceRow, Page, PageQuery, PendingTotals, State, Task, TaskActor,
        TaskFacts, TaskGrouping, TaskRow, Time, Window,
    },
    rules::{actor, columns::Record, selection::List, stats},
    spi::{Repository, Transactions},
    storage::writer::CC_READ,
};

#[async_trait]
impl Repository for SqlRepository {
    fn transactions(&self) -> Option<Arc<dyn Transactions>> {
        Some(self.database.clone())
    }

    async fn find_define_by_id(&self, id: Id) -> Result<Option<Define>> {
        self.find(id).await
    }

    async fn find_define_by_name(&self, name: &str) -> Result<Option<Define>> {
        let latest = self
            .sql(select::<Define>())
            .push(" WHERE t.id = (SELECT d.id FROM wf_process_define d WHERE 1 = 1")
            .and_one_of("d.name", [name])
            .push(" ORDER BY COALESCE(d.version, 0) DESC, d.id DESC LIMIT 1)");
        self.find_one(latest).await
    }

    async fn hold_define(&self, id: Id) -> Result<Option<Define>> {
        let define = self.sql(select::<Define>()).push(" WHERE t.id = ?").bind(&id);
        self.find_one(define.push(self.dialect.for_share())).await
    }

    async fn lock_define(&self, id: Id) -> Result<()> {
        self.lock::<Define>(id).await
    }

    async fn save_define(&self, define: &Define) -> Result<Id> {
        self.save(define).await
    }

    async fn update_define(&self, define: &Define) -> Result<()> {
        self.update(define).await
    }

    async fn update_define_state(&self, id: Id, state: i32) -> Result<()> {
        let update =
            self.sql("UPDATE wf_process_define SET state = ?, update_time = ? WHERE id = ?");
        self.execute(update.bind(&state).bind(&self.writer.now()).bind(&id)).await
    }

    async fn remove_define(&self, id: Id) -> Result<()> {
        self.execute(self.deletion::<Define>("id", id)).await
    }

    async fn has_instances_by_define_id(&self, id: Id) -> Result<bool> {
        let any =
            self.sql("SELECT id FROM wf_process_instance WHERE process_define_id = ? LIMIT 1");
        Ok(!self.fetch(any.bind(&id)).await?.is_empty())
    }

    async fn find_instance_by_id(&self, id: Id) -> Result<Option<Instance>> {
        self.with_tasks(self.find(id).await?).await
    }

    async fn save_instance(&self, instance: &Instance) -> Result<Id> {
        self.save(instance).await
    }

    async fn update_instance(&self, instance: &Instance) -> Result<()> {
        let (instance, tasks) = self.writer.changed_instance(instance)?;
        let write = async {
            self.update_rows(&[instance]).await?;
            self.update_rows(&tasks).await
        };
        if tasks.is_empty() { write.await } else { self.database.atomically(write).await }
    }

    async fn lock_instance(&self, id: Id) -> Result<()> {
        self.lock::<Instance>(id).await
    }

    async fn lock_instance_of_task(&self, task_id: Id) -> Result<Option<Instance>> {
        // The subquery takes no lock, so every caller locks an instance before any of its tasks.
        let locking = self
            .sql(select::<Instance>())
            .push(" WHERE t.id = (SELECT k.process_instance_id FROM wf_process_task k WHERE k.id = ?)")
            .push(self.dialect.for_update().unwrap_or_default());
        self.with_tasks(self.find_one(locking.bind(&task_id)).await?).await
    }

    async fn find_task_by_id(&self, id: Id) -> Result<Option<Task>> {
        Ok(self.tasks(self.sql(" WHERE t.id = ?").bind(&id)).await?.pop())
    }

    async fn save_task(&self, task: &Task) -> Result<Id> {
        let (row, actors) = self.writer.new_task(task)?;
        let write = async {
            let id = self.insert(&row).await?;
            self.give_actors(slice::from_ref(task), &actors).await.map(|()| id)
        };
        self.database.atomically(write).await
    }

    async fn save_tasks(&self, tasks: &[Task]) -> Result<Vec<Id>> {
        match tasks {
            [] => return Ok(Vec::new()),
            [task] => return Ok(vec![self.save_task(task).await?]),
            _ => {}
        }
        let (rows, actors): (Vec<_>, Vec<_>) =
            tasks.iter().map(|task| self.writer.new_task(task)).collect::<Result<_>>()?;
        let write = async {
            self.insert_generated(&rows).await?;
            self.give_actors(tasks, &actors.concat()).await
        };
        self.database.atomically(write).await?;
        Ok(rows.iter().map(Task::id).collect())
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
        self.tasks_of(instance_id).await
    }

    async fn find_task_actors(&self, task_id: Id) -> Result<Vec<String>> {
        self.people::<TaskActor>("process_task_id", task_id).await
    }

    async fn add_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        actor::require_task_id(task_id)?;
        let write = async {
            self.lock::<Task>(task_id).await?;
            let present = self.find_task_actors(task_id).await?;
            self.insert_generated(&self.writer.new_actors(task_id, &present, actors)?).await
        };
        self.database.atomically(write).await
    }

    async fn remove_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        let forms = Vec::from_iter(actor::removal_forms(actors));
        let write = async {
            for batch in forms.chunks(LIST_BATCH) {
                let rows = self.deletion::<TaskActor>("process_task_id", task_id);
                self.execute(rows.and_one_of("actor_id", batch)).await?;
            }
            Ok(())
        };
        if forms.len() <= LIST_BATCH { write.await } else { self.database.atomically(write).await }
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
        self.people::<CcRecord>("process_instance_id", instance_id).await
    }

    async fn create_cc_instance_if_absent(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        if actors.iter().all(|actor| actor::named(actor).is_none()) {
            return Ok(Vec::new());
        }
        let write = async {
            // No unique key backs the dedup, so writers queue at the parent row.
            self.lock::<Instance>(instance_id).await?;
            let present = self.find_cc_actor_ids(instance_id).await?;
            let rows = self.writer.new_copies(instance_id, creator, &present, actors)?;
            self.insert_generated(&rows).await?;
            Ok(rows.into_iter().map(|row| row.actor).collect())
        };
        self.database.atomically(write).await
    }

    async fn update_cc_status(&self, instance_id: Id, actor: &str) -> Result<()> {
        let update = self
            .sql("UPDATE wf_process_cc_instance SET state = ?, update_time = ? WHERE process_instance_id = ?")
            .bind(&CC_READ)
            .bind(&self.writer.now())
            .bind(&instance_id);
        self.execute(update.and_one_of("actor_id", actor::named(actor))).await
    }

    async fn page_defines(&self, query: &PageQuery) -> Result<Page<Define>> {
        self.define_page(query).await
    }

    async fn page_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        self.instance_page(List::Instances, query).await
    }

    async fn page_cc_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        self.instance_page(List::Copies, query).await
    }

    async fn page_todo_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        self.task_page(List::Todo, query).await
    }

    async fn page_done_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        self.task_page(List::Done, query).await
    }

    async fn count_todo_tasks(&self, actor: &str) -> Result<u64> {
        self.todo_count(actor).await
    }

    async fn get_all_instances(&self) -> Result<Vec<Instance>> {
        self.fetch_as(self.sql(select::<Instance>()).push(" ORDER BY t.id"), Instance::read).await
    }

    async fn get_all_tasks(&self) -> Result<Vec<Task>> {
        self.tasks(self.sql("")).await
    }

    async fn query_instances_for_stats(
        &self,
        states: &[State],
        window: Window,
    ) -> Result<Vec<InstanceFacts>> {
        self.instance_facts(states, window).await
    }

    async fn query_tasks_for_stats(
        &self,
        state: Option<State>,
        window: Window,
    ) -> Result<Vec<TaskFacts>> {
        self.task_facts(state, window).await
    }

    async fn stats_pending_and_overdue_count(&self, now: Time) -> Result<PendingTotals> {
        self.pending_totals(now).await
    }

    async fn stats_completed_task_aggregate(&self) -> Result<CompletedTaskTotals> {
        self.completed_totals().await
    }

    async fn stats_completed_instance_durations(&self, window: Window) -> Result<Vec<i64>> {
        self.durations(window).await
    }

    async fn stats_avg_completed_duration_seconds(&self, window: Window) -> Result<i64> {
        self.mean_duration(window).await
    }

    async fn stats_define_group(&self, window: Window, limit: u32) -> Result<Vec<Group>> {
        Ok(stats::first(self.define_groups(window).await?, limit))
    }

    async fn stats_stuck_node_group(&self, limit: u32) -> Result<Vec<Group>> {
        Ok(stats::first(self.stuck_nodes().await?, limit))
    }

    async fn stats_stuck_approver_group(&self, limit: u32) -> Result<Vec<Group>> {
        Ok(stats::first(self.stuck_approvers().await?, limit))
    }

    async fn stats_instance_group(
        &self,
        by: InstanceGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        self.instance_groups(by, window).await
    }

    async fn stats_finished_task_group(
        &self,
        by: TaskGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        self.finished_task_groups(by, window).await
    }
}
