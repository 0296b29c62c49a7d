//! The seven pages. Each walks one index, and without filters stops at the end of the page.

use super::{
    index::ByName,
    tables::{Stored, Tables},
};
use crate::{
    model::{
        CcRecord, Define, DefineSummary, Design, Id, Instance, InstanceRow, Page, Surrogate, Task,
        TaskActor, TaskRow,
    },
    rules::selection::Selection,
};

pub(super) fn defines(tables: &Tables, selection: &Selection) -> Page<Define> {
    let mut page = plain::<Define>(tables, selection, tables.ids_newest_first::<Define>());
    page.rows.iter_mut().for_each(|define| define.content = "".into());
    page
}

pub(super) fn designs(tables: &Tables, selection: &Selection) -> Page<Design> {
    plain(tables, selection, tables.ids_newest_first::<Design>())
}

pub(super) fn surrogates(tables: &Tables, selection: &Selection) -> Page<Surrogate> {
    owned(&tables.surrogates_by_operator, selection, |ids| plain(tables, selection, ids))
}

pub(super) fn instances(tables: &Tables, selection: &Selection) -> Page<InstanceRow> {
    let admits = |id| admits_instance(tables, selection, "t", tables.get(id));
    owned(&tables.instances_by_operator, selection, |ids| {
        page(selection, ids, admits, |id| instance_row(tables, id))
    })
}

pub(super) fn copies(tables: &Tables, selection: &Selection) -> Page<InstanceRow> {
    let admits = |(instance_id, id)| {
        selection.admits::<CcRecord>("cc", || tables.get(id))
            && admits_instance(tables, selection, "t", tables.get(instance_id))
    };
    owned(&tables.copies_by_actor, selection, |keys| {
        page(selection, keys, admits, |(instance_id, _)| instance_row(tables, instance_id))
    })
}

pub(super) fn todo(tables: &Tables, selection: &Selection) -> Page<TaskRow> {
    tasks(tables, selection, &tables.open_tasks_by_actor, |row| {
        selection.owners.contains(&row.actor)
    })
}

pub(super) fn done(tables: &Tables, selection: &Selection) -> Page<TaskRow> {
    tasks(tables, selection, &tables.closed_tasks_by_operator, |_| true)
}

/// A page of tasks, where filters on `pta` must all hold for one actor row that `counts`.
fn tasks(
    tables: &Tables,
    selection: &Selection,
    index: &ByName,
    counts: impl Fn(&TaskActor) -> bool,
) -> Page<TaskRow> {
    let admits_actor = |row| counts(row) && selection.admits("pta", || Some(row));
    let admits = |id| {
        tables.get::<Task>(id).is_some_and(|task| {
            selection.admits("t", || Some(task))
                && admits_instance(tables, selection, "pi", tables.get(task.instance_id))
                && (selection.filters_on("pta").next().is_none()
                    || tables.actor_rows(id).any(admits_actor))
        })
    };
    owned(index, selection, |ids| page(selection, ids, admits, |id| task_row(tables, id)))
}

/// Builds a page from the owners' entries in `index`, greatest first.
fn owned<K: Ord + Copy, T>(
    index: &ByName<K>,
    selection: &Selection,
    page: impl FnOnce(&mut dyn ExactSizeIterator<Item = K>) -> Page<T>,
) -> Page<T> {
    if let [owner] = selection.owners.as_slice() {
        return page(&mut index.of(owner));
    }
    let mut keys: Vec<_> = selection.owners.iter().flat_map(|owner| index.of(owner)).collect();
    keys.sort();
    page(&mut keys.into_iter().rev())
}

fn plain<R: Stored>(
    tables: &Tables,
    selection: &Selection,
    ids: impl ExactSizeIterator<Item = Id>,
) -> Page<R> {
    let admits = |id| selection.admits::<R>("t", || tables.get(id));
    page(selection, ids, admits, |id| tables.get(id).map(R::row))
}

fn page<K: Copy, T>(
    selection: &Selection,
    keys: impl ExactSizeIterator<Item = K>,
    admits: impl Fn(K) -> bool,
    row: impl Fn(K) -> Option<T>,
) -> Page<T> {
    let cut = |keys: &mut dyn ExactSizeIterator<Item = K>| Page {
        total: keys.len() as u64,
        rows: selection.bounds.slice(keys).filter_map(&row).collect(),
    };
    if selection.filters.is_empty() {
        return cut(&mut { keys });
    }
    cut(&mut Vec::from_iter(keys.filter(|&key| admits(key))).into_iter())
}

fn admits_instance(
    tables: &Tables,
    selection: &Selection,
    alias: &str,
    instance: Option<&Instance>,
) -> bool {
    selection.admits(alias, || instance)
        && selection.admits::<Define>("pd", || tables.get(instance?.define_id))
}

fn instance_row(tables: &Tables, id: Id) -> Option<InstanceRow> {
    let instance: &Instance = tables.get(id)?;
    Some(InstanceRow { instance: instance.clone(), define: summary(tables, Some(instance)) })
}

fn task_row(tables: &Tables, id: Id) -> Option<TaskRow> {
    let task: &Task = tables.get(id)?;
    let instance = tables.get::<Instance>(task.instance_id);
    Some(TaskRow {
        task: task.clone(),
        define: summary(tables, instance),
        instance_variables: instance.map(|instance| instance.variables.clone()).unwrap_or_default(),
        instance_create_time: instance.and_then(|instance| instance.audit.create_time),
    })
}

fn summary(tables: &Tables, instance: Option<&Instance>) -> DefineSummary {
    let define = instance.and_then(|instance| tables.get::<Define>(instance.define_id));
    DefineSummary {
        define_name: define.map(|define| define.name.clone()),
        define_display_name: define.map(|define| define.display_name.clone()),
        define_version: define.map(|define| define.version),
    }
}
