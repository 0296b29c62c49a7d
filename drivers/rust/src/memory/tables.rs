//! `host.rows` and `host.plant`: the memory repository as tables, behind its write path.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jeeflow_core::{CcInstance, to_camel_case};
use serde_json::{Map, Value, json};

use super::MemoryRepository;
use crate::{
    outcome::{Failure, Outcome},
    records::Saved,
    wire::{FromWire, ToWire},
};

/// The columns whose name is not that of the record's key in snake case, by table.
const RENAMED: [(&str, &str, &str); 9] = [
    ("instance", "process_define_id", "defineId"),
    ("instance", "variable", "variables"),
    ("task", "process_instance_id", "instanceId"),
    ("task", "task_state", "state"),
    ("task", "task_parent_id", "parentId"),
    ("task", "variable", "variables"),
    ("cc_instance", "process_instance_id", "instanceId"),
    ("cc_instance", "actor_id", "actor"),
    ("design_his", "process_design_id", "designId"),
];

impl MemoryRepository {
    pub fn rows(&self, table: &str) -> Outcome<Value> {
        let records = match table {
            "define" => by_id(&self.defines),
            "instance" => by_id(&self.instances),
            "task" => by_id(&self.tasks),
            "design" => by_id(&self.designs),
            "surrogate" => by_id(&self.surrogates),
            "cc_instance" => locked(&self.cc_instances).iter().map(ToWire::to_wire).collect(),
            "design_his" => locked(&self.design_his).iter().map(ToWire::to_wire).collect(),
            "task_actor" => return Ok(self.actor_rows()),
            _ => return Err(no_table(table)),
        };
        Ok(records.iter().map(|record| row_of(table, record)).collect())
    }

    pub fn plant(&self, table: &str, row: &Map<String, Value>) -> Outcome<()> {
        let record: Value =
            row.iter().map(|(column, value)| (key_of(table, column), value.clone())).collect();
        match table {
            "define" => insert(&self.defines, &record)?,
            "instance" => insert(&self.instances, &record)?,
            "task" => insert(&self.tasks, &record)?,
            "design" => insert(&self.designs, &record)?,
            "surrogate" => insert(&self.surrogates, &record)?,
            "cc_instance" => locked(&self.cc_instances).push(FromWire::from_wire(&record)?),
            "design_his" => locked(&self.design_his).push(FromWire::from_wire(&record)?),
            "task_actor" => locked(&self.task_actors)
                .entry(i64::from_wire(&record["processTaskId"])?)
                .or_default()
                .push(String::from_wire(&record["actorId"])?),
            _ => return Err(no_table(table)),
        }
        Ok(())
    }

    /// Stores a copy as it is given.
    pub fn insert_copy(&self, instance: i64, creator: &str, actor: &str) {
        locked(&self.cc_instances).push(CcInstance {
            id: self.next_id(),
            process_instance_id: instance,
            actor_id: actor.into(),
            state: 0,
            create_time: None,
            create_user: Some(creator.into()),
            update_time: None,
            update_user: None,
        });
    }

    fn actor_rows(&self) -> Value {
        let mut tasks: Vec<_> = locked(&self.task_actors).clone().into_iter().collect();
        tasks.sort_by_key(|(task, _)| *task);
        let rows = tasks.iter().flat_map(|(task, actors)| {
            actors.iter().map(|actor| json!({"process_task_id": task.to_wire(), "actor_id": actor}))
        });
        rows.collect()
    }
}

fn locked<T>(table: &Mutex<T>) -> MutexGuard<'_, T> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hash map keeps no order, so the id stands for age.
fn by_id<T: ToWire>(table: &Mutex<HashMap<i64, T>>) -> Vec<Value> {
    let table = locked(table);
    let mut records: Vec<_> = table.iter().collect();
    records.sort_by_key(|(id, _)| **id);
    records.into_iter().map(|(_, record)| record.to_wire()).collect()
}

fn insert<T: FromWire + Saved>(table: &Mutex<HashMap<i64, T>>, record: &Value) -> Outcome<()> {
    let record = T::from_wire(record)?;
    locked(table).insert(record.id(), record);
    Ok(())
}

fn row_of(table: &str, record: &Value) -> Value {
    let fields = record.as_object().into_iter().flatten();
    let stored = fields.filter(|(key, _)| !["tasks", "actors"].contains(&key.as_str()));
    stored.map(|(key, value)| (column_of(table, key), value.clone())).collect()
}

fn key_of(table: &str, column: &str) -> String {
    let renamed = RENAMED.iter().find(|entry| (entry.0, entry.1) == (table, column));
    renamed.map_or_else(|| to_camel_case(column), |entry| entry.2.into())
}

fn column_of(table: &str, key: &str) -> String {
    if let Some(entry) = RENAMED.iter().find(|entry| (entry.0, entry.2) == (table, key)) {
        return entry.1.into();
    }
    let words = key.chars().flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter)]);
    words.flatten().collect::<String>().to_lowercase()
}

fn no_table(table: &str) -> Failure {
    Failure::Broken(format!("memory has no table {table}"))
}
