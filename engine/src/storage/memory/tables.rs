//! The rows and their indexes. Every change goes through [`Tables::put`], which keeps the two in step.

use std::collections::BTreeMap;

use super::index::{ByKey, ByName, ByParent, Change};
use crate::{
    model::{
        CcRecord, Define, Design, DesignSnapshot, Id, Instance, State, Surrogate, Task, TaskActor,
    },
    rules::columns::Record,
};

type Rows<R> = BTreeMap<Id, Box<R>>;

#[derive(Default)]
pub(super) struct Tables {
    defines: Rows<Define>,
    instances: Rows<Instance>,
    tasks: Rows<Task>,
    actors: Rows<TaskActor>,
    copies: Rows<CcRecord>,
    designs: Rows<Design>,
    snapshots: Rows<DesignSnapshot>,
    surrogates: Rows<Surrogate>,

    /// By version, then id.
    pub defines_by_name: ByName<(i32, Id)>,
    pub instances_by_define: ByKey<Id>,
    pub instances_by_operator: ByName,
    pub tasks_by_instance: ByParent,
    pub open_tasks_by_actor: ByName,
    pub closed_tasks_by_operator: ByName,
    pub actors_by_task: ByParent,
    pub copies_by_instance: ByParent,
    /// By instance, then id. Only copies whose instance exists.
    pub copies_by_actor: ByName<(Id, Id)>,
    pub snapshots_by_design: ByParent,
    pub surrogates_by_operator: ByName,
}

/// A record that has a table.
pub(super) trait Stored: Record {
    fn rows(tables: &Tables) -> &Rows<Self>;
    fn rows_mut(tables: &mut Tables) -> &mut Rows<Self>;
    fn index(&self, tables: &mut Tables, change: Change);
}

macro_rules! stored {
    ($($record:ty: $rows:ident, $index:expr;)*) => {$(
        impl Stored for $record {
            fn rows(tables: &Tables) -> &Rows<Self> {
                &tables.$rows
            }

            fn rows_mut(tables: &mut Tables) -> &mut Rows<Self> {
                &mut tables.$rows
            }

            fn index(&self, tables: &mut Tables, change: Change) {
                $index(tables, self, change);
            }
        }
    )*};
}

stored! {
    Define: defines, Tables::index_define;
    Instance: instances, Tables::index_instance;
    Task: tasks, Tables::index_task;
    TaskActor: actors, Tables::index_actor;
    CcRecord: copies, Tables::index_copy;
    Design: designs, |_, _, _| ();
    DesignSnapshot: snapshots, Tables::index_snapshot;
    Surrogate: surrogates, Tables::index_surrogate;
}

impl Tables {
    pub fn get<R: Stored>(&self, id: Id) -> Option<&R> {
        R::rows(self).get(&id).map(Box::as_ref)
    }

    /// A table's rows, in rising id order.
    pub fn all<R: Stored>(&self) -> impl DoubleEndedIterator<Item = &R> {
        R::rows(self).values().map(Box::as_ref)
    }

    pub fn ids_newest_first<R: Stored>(&self) -> impl ExactSizeIterator<Item = Id> {
        R::rows(self).keys().rev().copied()
    }

    /// Stores `row` under `id`, or with `None` deletes, and returns what was there.
    pub fn put<R: Stored>(&mut self, id: Id, row: Option<Box<R>>) -> Option<Box<R>> {
        // Adding before removing leaves alone the entries that both rows have.
        if let Some(row) = &row {
            row.index(self, Change::Add);
        }
        let old = match row {
            Some(row) => R::rows_mut(self).insert(id, row),
            None => R::rows_mut(self).remove(&id),
        };
        if let Some(old) = &old {
            old.index(self, Change::Remove);
        }
        old
    }

    pub fn actor_rows(&self, task_id: Id) -> impl Iterator<Item = &TaskActor> {
        self.actors_by_task.of(task_id).filter_map(|id| self.get(id))
    }

    pub fn copy_rows(&self, instance_id: Id) -> impl Iterator<Item = &CcRecord> {
        self.copies_by_instance.of(instance_id).filter_map(|id| self.get(id))
    }

    pub fn actors_of(&self, task_id: Id) -> Vec<String> {
        self.actor_rows(task_id).map(|row| row.actor.clone()).collect()
    }

    pub fn readers_of(&self, instance_id: Id) -> Vec<String> {
        self.copy_rows(instance_id).map(|row| row.actor.clone()).collect()
    }

    pub fn with_actors(&self, task: &Task) -> Task {
        Task { actors: self.actors_of(task.id), ..task.clone() }
    }

    pub fn tasks_of(&self, instance_id: Id, wanted: impl Fn(&Task) -> bool) -> Vec<Task> {
        let tasks = self.tasks_by_instance.of(instance_id).filter_map(|id| self.get(id));
        tasks.filter(|task| wanted(task)).map(|task| self.with_actors(task)).collect()
    }

    pub fn instance_with_tasks(&self, id: Id) -> Option<Instance> {
        let instance: &Instance = self.get(id)?;
        Some(Instance { tasks: self.tasks_of(id, |_| true), ..instance.clone() })
    }

    fn index_define(&mut self, define: &Define, change: Change) {
        self.defines_by_name.apply(change, &define.name, (define.version, define.id));
    }

    fn index_instance(&mut self, instance: &Instance, change: Change) {
        self.instances_by_define.apply(change, &instance.define_id, instance.id);
        if let Some(operator) = &instance.operator {
            self.instances_by_operator.apply(change, operator, instance.id);
        }
        for copy in self.copies_by_instance.of(instance.id).filter_map(|id| self.copies.get(&id)) {
            self.copies_by_actor.apply(change, &copy.actor, (instance.id, copy.id));
        }
    }

    fn index_task(&mut self, task: &Task, change: Change) {
        self.tasks_by_instance.apply(change, task.instance_id, task.id);
        if task.state == State::DOING {
            for row in self.actors_by_task.of(task.id).filter_map(|id| self.actors.get(&id)) {
                self.open_tasks_by_actor.apply(change, &row.actor, task.id);
            }
        } else if let Some(operator) = &task.operator {
            self.closed_tasks_by_operator.apply(change, operator, task.id);
        }
    }

    fn index_actor(&mut self, row: &TaskActor, change: Change) {
        self.actors_by_task.apply(change, row.task_id, row.id);
        if self.tasks.get(&row.task_id).is_some_and(|task| task.state == State::DOING) {
            self.open_tasks_by_actor.apply(change, &row.actor, row.task_id);
        }
    }

    fn index_copy(&mut self, copy: &CcRecord, change: Change) {
        self.copies_by_instance.apply(change, copy.instance_id, copy.id);
        if self.instances.contains_key(&copy.instance_id) {
            self.copies_by_actor.apply(change, &copy.actor, (copy.instance_id, copy.id));
        }
    }

    fn index_snapshot(&mut self, snapshot: &DesignSnapshot, change: Change) {
        self.snapshots_by_design.apply(change, snapshot.design_id, snapshot.id);
    }

    fn index_surrogate(&mut self, surrogate: &Surrogate, change: Change) {
        self.surrogates_by_operator.apply(change, &surrogate.operator, surrogate.id);
    }
}
