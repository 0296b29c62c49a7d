//! The pages that belong to a person, with their rows joined to instances and definitions.

use jeeflow_reference::{model::*, rules::actor, storage::Records};
use serde_json::{Value, json};

use crate::filter::{define_cell, instance_cell, page, task_cell};

pub fn started(records: &Records, query: &PageQuery) -> Page<InstanceRow> {
    let owned =
        |row: &&Instance| owner(query).is_some_and(|owner| row.operator.as_deref() == Some(owner));
    let found = page(records.instances.iter().filter(owned), query, |row, alias, column| {
        joined_cell(records, row, alias, column)
    });
    present(found, |row| instance_row(records, row))
}

pub fn copied(records: &Records, query: &PageQuery) -> Page<InstanceRow> {
    // A condition may name the reader in place of the owner. With neither, the page is empty.
    let by_reader = query.conditions.iter().filter(|each| each.column == "cc.actor_id");
    let by_reader = by_reader.filter(|each| ["EQ", "IN"].contains(&&*each.operator.to_uppercase()));
    let mut readers = Vec::from_iter(by_reader.map(|each| actor::from_argument(&each.value)));
    readers.extend(owner(query).map(|owner| vec![owner.to_owned()]));
    let theirs = |copy: &&CcRecord| {
        !readers.is_empty() && readers.iter().all(|named| named.contains(&copy.actor))
    };
    let copies = records.cc_records.iter().filter(theirs);
    let copies = copies.filter_map(|copy| Some((copy, instance(records, copy.instance_id)?)));
    let found = page(copies, query, |(copy, row), alias, column| match (alias, column) {
        ("cc", "state") => Some(json!(copy.state)),
        _ => joined_cell(records, row, alias, column),
    });
    present(found, |(_, row)| instance_row(records, row))
}

pub fn tasks(
    records: &Records,
    query: &PageQuery,
    belongs: impl Fn(&Task, &str) -> bool,
) -> Page<TaskRow> {
    let owned =
        records.tasks.iter().filter(|task| owner(query).is_some_and(|owner| belongs(task, owner)));
    let joined =
        owned.map(|task| (task, instance(records, task.instance_id).cloned().unwrap_or_default()));
    let found = page(joined, query, |(task, instance), alias, column| match alias {
        "t" => task_cell(task, column),
        "pi" => instance_cell(instance, column),
        _ => joined_cell(records, instance, alias, column),
    });
    present(found, |(task, instance)| TaskRow {
        task: task.clone(),
        define: summary(records, &instance),
        instance_create_time: instance.audit.create_time,
        instance_variables: instance.variables,
    })
}

fn owner(query: &PageQuery) -> Option<&str> {
    actor::named(query.owner.as_deref()?)
}

fn instance(records: &Records, id: Id) -> Option<&Instance> {
    records.instances.iter().find(|row| row.id == id)
}

fn define_of<'a>(records: &'a Records, instance: &Instance) -> Option<&'a Define> {
    records.defines.iter().find(|row| row.id == instance.define_id)
}

fn joined_cell(records: &Records, instance: &Instance, alias: &str, column: &str) -> Option<Value> {
    match alias {
        "t" => instance_cell(instance, column),
        "pd" => define_cell(define_of(records, instance).unwrap_or(&Define::default()), column),
        _ => None,
    }
}

fn summary(records: &Records, instance: &Instance) -> DefineSummary {
    let define = define_of(records, instance);
    DefineSummary {
        define_name: define.map(|define| define.name.clone()),
        define_display_name: define.map(|define| define.display_name.clone()),
        define_version: define.map(|define| define.version),
    }
}

fn instance_row(records: &Records, instance: &Instance) -> InstanceRow {
    InstanceRow { instance: instance.clone(), define: summary(records, instance) }
}

fn present<T, R>(found: Page<T>, row: impl Fn(T) -> R) -> Page<R> {
    Page { total: found.total, rows: found.rows.into_iter().map(row).collect() }
}
