//! A repository of plain `Vec`s. It has no transactions and no extension repository.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jeeflow_reference::{
    Result,
    model::*,
    rules::actor,
    spi::{Clock, IdGenerator, Repository, async_trait},
    storage::Records,
};
use jeeflow_tck::target::RowAccess;

use crate::{filter, pages};

pub struct VecRepository {
    /// One `Vec` for each table.
    records: Mutex<Records>,
    clock: Arc<dyn Clock>,
    ids: Arc<dyn IdGenerator>,
}

impl VecRepository {
    pub fn new(clock: Arc<dyn Clock>, ids: Arc<dyn IdGenerator>) -> Self {
        Self { records: Mutex::default(), clock, ids }
    }

    fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The id and the audit columns of a new row, filled in where the caller left them out.
    fn stamp(&self, id: Id, audit: &Audit) -> (Id, Audit) {
        let now = Some(self.clock.now());
        let (create_time, update_time) = (audit.create_time.or(now), audit.update_time.or(now));
        let id = if id == Id::UNSET { self.ids.next_id() } else { id };
        (id, Audit { create_time, update_time, ..audit.clone() })
    }

    fn touched(&self, stored: &Audit, given: &Audit) -> Audit {
        let (update_time, update_user) = (Some(self.clock.now()), given.update_user.clone());
        Audit { update_time, update_user, ..stored.clone() }
    }

    fn tasks_in(&self, state: State, instance_id: Id, names: &[String]) -> Vec<Task> {
        let mut tasks = tasks_of(&self.records(), instance_id);
        tasks.retain(|task| {
            task.state == state && (names.is_empty() || names.contains(&task.task_name))
        });
        tasks
    }
}

fn actors_of(records: &Records, task_id: Id) -> Vec<String> {
    let rows = records.task_actors.iter().filter(|row| row.task_id == task_id);
    rows.map(|row| row.actor.clone()).collect()
}

fn readers_of(records: &Records, instance_id: Id) -> Vec<String> {
    let rows = records.cc_records.iter().filter(|row| row.instance_id == instance_id);
    rows.map(|row| row.actor.clone()).collect()
}

fn with_actors(records: &Records, task: &Task) -> Task {
    Task { actors: actors_of(records, task.id), ..task.clone() }
}

fn tasks_of(records: &Records, instance_id: Id) -> Vec<Task> {
    let tasks = records.tasks.iter().filter(|task| task.instance_id == instance_id);
    tasks.map(|task| with_actors(records, task)).collect()
}

fn insert_by_id<T>(rows: &mut Vec<T>, row: T, id: fn(&T) -> Id) {
    rows.insert(rows.partition_point(|other| id(other) < id(&row)), row);
}

#[async_trait]
impl Repository for VecRepository {
    async fn find_define_by_id(&self, id: Id) -> Result<Option<Define>> {
        Ok(self.records().defines.iter().find(|row| row.id == id).cloned())
    }

    async fn find_define_by_name(&self, name: &str) -> Result<Option<Define>> {
        let records = self.records();
        let named = records.defines.iter().filter(|row| row.name == name);
        Ok(named.max_by_key(|row| (row.version, row.id)).cloned())
    }

    async fn save_define(&self, define: &Define) -> Result<Id> {
        let (id, audit) = self.stamp(define.id, &define.audit);
        insert_by_id(&mut self.records().defines, Define { id, audit, ..define.clone() }, |row| {
            row.id
        });
        Ok(id)
    }

    async fn update_define(&self, define: &Define) -> Result<()> {
        if let Some(row) = self.records().defines.iter_mut().find(|row| row.id == define.id) {
            *row = Define { audit: self.touched(&row.audit, &define.audit), ..define.clone() };
        }
        Ok(())
    }

    async fn update_define_state(&self, id: Id, state: i32) -> Result<()> {
        if let Some(row) = self.records().defines.iter_mut().find(|row| row.id == id) {
            (row.state, row.audit.update_time) = (state, Some(self.clock.now()));
        }
        Ok(())
    }

    async fn remove_define(&self, id: Id) -> Result<()> {
        self.records().defines.retain(|row| row.id != id);
        Ok(())
    }

    async fn has_instances_by_define_id(&self, id: Id) -> Result<bool> {
        Ok(self.records().instances.iter().any(|row| row.define_id == id))
    }

    async fn find_instance_by_id(&self, id: Id) -> Result<Option<Instance>> {
        let records = self.records();
        let found = records.instances.iter().find(|row| row.id == id);
        Ok(found.map(|row| Instance { tasks: tasks_of(&records, id), ..row.clone() }))
    }

    async fn save_instance(&self, instance: &Instance) -> Result<Id> {
        let (id, audit) = self.stamp(instance.id, &instance.audit);
        let row = Instance { id, audit, tasks: Vec::new(), ..instance.clone() };
        insert_by_id(&mut self.records().instances, row, |row| row.id);
        Ok(id)
    }

    async fn update_instance(&self, instance: &Instance) -> Result<()> {
        if let Some(row) = self.records().instances.iter_mut().find(|row| row.id == instance.id) {
            let audit = self.touched(&row.audit, &instance.audit);
            *row = Instance { audit, tasks: Vec::new(), ..instance.clone() };
        }
        for task in &instance.tasks {
            self.update_task(task).await?;
        }
        Ok(())
    }

    async fn find_task_by_id(&self, id: Id) -> Result<Option<Task>> {
        let records = self.records();
        Ok(records.tasks.iter().find(|row| row.id == id).map(|row| with_actors(&records, row)))
    }

    async fn save_task(&self, task: &Task) -> Result<Id> {
        let (id, audit) = self.stamp(task.id, &task.audit);
        let row = Task { id, audit, actors: Vec::new(), ..task.clone() };
        insert_by_id(&mut self.records().tasks, row, |row| row.id);
        self.records().task_actors.retain(|row| row.task_id != id);
        self.add_task_actor(id, &task.actors).await?;
        Ok(id)
    }

    async fn update_task(&self, task: &Task) -> Result<()> {
        if let Some(row) = self.records().tasks.iter_mut().find(|row| row.id == task.id) {
            let audit = self.touched(&row.audit, &task.audit);
            *row = Task { audit, actors: Vec::new(), ..task.clone() };
        }
        Ok(())
    }

    async fn find_doing_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>> {
        Ok(self.tasks_in(State::DOING, instance_id, task_names))
    }

    async fn find_done_tasks(&self, instance_id: Id, task_names: &[String]) -> Result<Vec<Task>> {
        Ok(self.tasks_in(State::DONE, instance_id, task_names))
    }

    async fn find_history_tasks(&self, instance_id: Id) -> Result<Vec<Task>> {
        Ok(tasks_of(&self.records(), instance_id))
    }

    async fn find_task_actors(&self, task_id: Id) -> Result<Vec<String>> {
        Ok(actors_of(&self.records(), task_id))
    }

    async fn add_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        actor::require_task_id(task_id)?;
        let mut records = self.records();
        let present = actors_of(&records, task_id);
        for actor in actor::newcomers(present.iter().map(String::as_str), actors) {
            let (id, audit) = self.stamp(Id::UNSET, &Audit::default());
            records.task_actors.push(TaskActor { id, task_id, actor, audit });
        }
        Ok(())
    }

    async fn remove_task_actor(&self, task_id: Id, actors: &[String]) -> Result<()> {
        let forms = actor::removal_forms(actors);
        self.records()
            .task_actors
            .retain(|row| row.task_id != task_id || !forms.contains(&*row.actor));
        Ok(())
    }

    async fn create_cc_instance(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<()> {
        let mut records = self.records();
        let present = readers_of(&records, instance_id);
        for actor in actor::newcomers(present.iter().map(String::as_str), actors) {
            let (id, audit) = (self.ids.next_id(), Audit::created(creator, self.clock.now()));
            records.cc_records.push(CcRecord { id, instance_id, actor, state: 0, audit });
        }
        Ok(())
    }

    async fn find_cc_actor_ids(&self, instance_id: Id) -> Result<Vec<String>> {
        Ok(readers_of(&self.records(), instance_id))
    }

    async fn update_cc_status(&self, instance_id: Id, actor: &str) -> Result<()> {
        for row in &mut self.records().cc_records {
            if row.instance_id == instance_id && Some(&*row.actor) == actor::named(actor) {
                (row.state, row.audit.update_time) = (1, Some(self.clock.now()));
            }
        }
        Ok(())
    }

    async fn page_defines(&self, query: &PageQuery) -> Result<Page<Define>> {
        let records = self.records();
        let rows = records.defines.iter().map(|row| Define { content: "".into(), ..row.clone() });
        Ok(filter::page(rows, query, |row, alias, column| {
            filter::define_cell(row, column).filter(|_| alias == "t")
        }))
    }

    async fn page_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        Ok(pages::started(&self.records(), query))
    }

    async fn page_cc_instances(&self, query: &PageQuery) -> Result<Page<InstanceRow>> {
        Ok(pages::copied(&self.records(), query))
    }

    async fn page_todo_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        let records = self.records();
        Ok(pages::tasks(&records, query, |task, owner| {
            task.state == State::DOING
                && actors_of(&records, task.id).iter().any(|actor| actor == owner)
        }))
    }

    async fn page_done_tasks(&self, query: &PageQuery) -> Result<Page<TaskRow>> {
        Ok(pages::tasks(&self.records(), query, |task, owner| {
            task.state != State::DOING && task.operator.as_deref() == Some(owner)
        }))
    }

    async fn get_all_instances(&self) -> Result<Vec<Instance>> {
        Ok(self.records().instances.clone())
    }

    async fn get_all_tasks(&self) -> Result<Vec<Task>> {
        let records = self.records();
        Ok(records.tasks.iter().map(|task| with_actors(&records, task)).collect())
    }
}

#[async_trait]
impl RowAccess for VecRepository {
    async fn export(&self) -> Result<Records> {
        Ok(self.records().clone())
    }

    async fn import(&self, planted: Records) -> Result<()> {
        let mut records = self.records();
        records.defines.extend(planted.defines);
        records.instances.extend(planted.instances);
        records.tasks.extend(planted.tasks);
        records.task_actors.extend(planted.task_actors);
        records.cc_records.extend(planted.cc_records);
        Ok(())
    }
}
