//! Turns a caller's record into the rows to write: ids, timestamps, normalised values and limits.

use std::sync::Arc;

use crate::{
    Error, Result,
    model::{Audit, CcRecord, Id, Instance, Surrogate, Task, TaskActor, Time},
    rules::{actor, columns::Record, enabled, limits},
    spi::{Clock, IdGenerator, Snowflake, SystemClock},
};

pub(super) const CC_READ: i32 = 1;

#[derive(Clone)]
pub(super) struct Writer {
    pub ids: Arc<dyn IdGenerator>,
    pub clock: Arc<dyn Clock>,
}

impl Default for Writer {
    fn default() -> Self {
        Self { ids: Arc::new(Snowflake::default()), clock: Arc::new(SystemClock::default()) }
    }
}

impl Writer {
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// The row to insert, with a missing id and missing timestamps filled.
    pub fn new_row<R: Record>(&self, record: &R) -> Result<R> {
        limits::check(record, |_| true)?;
        let mut row = record.row();
        let (id, audit) = row.id_and_audit_mut();
        if *id == Id::UNSET {
            *id = self.ids.next_id();
        }
        if audit.create_time.is_none() || audit.update_time.is_none() {
            let now = Some(self.now());
            audit.create_time = audit.create_time.or(now);
            if R::COLUMNS.iter().any(|column| column.updated) {
                audit.update_time = audit.update_time.or(now);
            }
        }
        Ok(row)
    }

    /// The row whose updated columns are to be written, with its update time refreshed.
    pub fn changed_row<R: Record>(&self, record: &R) -> Result<R> {
        limits::check(record, |column| column.updated)?;
        let mut row = record.row();
        row.id_and_audit_mut().1.update_time = Some(self.now());
        Ok(row)
    }

    /// The rows that updating an instance writes: its own, and those of the tasks that it carries.
    pub fn changed_instance(&self, instance: &Instance) -> Result<(Instance, Vec<Task>)> {
        let tasks = instance.tasks.iter().map(|task| self.changed_row(task));
        Ok((self.changed_row(instance)?, tasks.collect::<Result<_>>()?))
    }

    /// The rows that saving a task inserts: its own, and one for each of its actors.
    pub fn new_task(&self, task: &Task) -> Result<(Task, Vec<TaskActor>)> {
        let row = self.new_row(task)?;
        let audit = Audit {
            create_time: row.audit.create_time,
            create_user: row.audit.create_user.clone(),
            ..Audit::default()
        };
        let actors = self.actor_rows(row.id, actor::normalise(&task.actors), &audit)?;
        Ok((row, actors))
    }

    /// The rows that adding `actors` to a task with the actors `present` inserts.
    pub fn new_actors(
        &self,
        task_id: Id,
        present: &[String],
        actors: &[String],
    ) -> Result<Vec<TaskActor>> {
        let audit = Audit { create_time: Some(self.now()), ..Audit::default() };
        self.actor_rows(task_id, newcomers(present, actors), &audit)
    }

    /// The rows that copying an instance to `actors` inserts, when those `present` have a copy.
    pub fn new_copies(
        &self,
        instance_id: Id,
        creator: &str,
        present: &[String],
        actors: &[String],
    ) -> Result<Vec<CcRecord>> {
        let audit = Audit::created(creator, self.now());
        let row = |actor| {
            checked(CcRecord {
                id: self.ids.next_id(),
                instance_id,
                actor,
                state: 0,
                audit: audit.clone(),
            })
        };
        newcomers(present, actors).into_iter().map(row).collect()
    }

    fn actor_rows(
        &self,
        task_id: Id,
        actors: Vec<String>,
        audit: &Audit,
    ) -> Result<Vec<TaskActor>> {
        let row = |actor| {
            checked(TaskActor { id: self.ids.next_id(), task_id, actor, audit: audit.clone() })
        };
        actors.into_iter().map(row).collect()
    }
}

/// A surrogate with `enabled` as it is stored.
pub(super) fn with_stored_flag(surrogate: &Surrogate) -> Surrogate {
    Surrogate { enabled: enabled::for_write(&surrogate.enabled).into(), ..surrogate.clone() }
}

/// The error for inserting an id that is in use.
pub(super) fn id_in_use<R: Record>() -> Error {
    Error::conflict(format!("{}.id 已存在", R::TABLE))
}

fn newcomers(present: &[String], actors: &[String]) -> Vec<String> {
    actor::newcomers(present.iter().map(String::as_str), actors)
}

fn checked<R: Record>(row: R) -> Result<R> {
    limits::check(&row, |_| true).map(|()| row)
}
