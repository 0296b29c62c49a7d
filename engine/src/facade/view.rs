//! The shapes that records have in answers. Only the engine's own fields are rewritten.

use serde_json::Value;

use crate::{
    flow::{self, Flow},
    model::{
        Audit, Define, Design, DesignSnapshot, Instance, InstanceRow, State, Surrogate, Task,
        TaskRow, Time, Variables,
    },
    runtime::variables::IS_FIRST,
};

/// A JSON object that takes its values, where `json!` would copy them. `..base` adds to another.
macro_rules! object {
    (..$base:expr, $($key:literal: $value:expr),* $(,)?) => {{
        let mut object: serde_json::Value = $base;
        if let Some(fields) = object.as_object_mut() {
            $(fields.insert($key.to_owned(), serde_json::Value::from($value));)*
        }
        object
    }};
    ($($key:literal: $value:expr),* $(,)?) => {
        object! { ..serde_json::Value::Object(serde_json::Map::new()), $($key: $value),* }
    };
}
pub(super) use object;

fn time(time: Option<Time>) -> Option<String> {
    time.map(|time| time.whole_seconds().to_string())
}

/// `base` with the four audit keys.
fn audited(base: Value, audit: Audit) -> Value {
    object! {
        ..base,
        "createTime": time(audit.create_time),
        "createUser": audit.create_user,
        "updateTime": time(audit.update_time),
        "updateUser": audit.update_user,
    }
}

/// The variables that start with `prefix`, each with and without it.
pub(super) fn form_data(variables: &Variables, prefix: &str) -> Variables {
    let mut form = Variables::new();
    for (key, value) in variables {
        if let Some(bare) = key.strip_prefix(prefix) {
            form.entry(bare).or_insert_with(|| value.clone());
            form.insert(key.clone(), value.clone());
        }
    }
    form
}

/// A stored flow as JSON, unless it is no JSON object.
pub(super) fn json_object(content: &str) -> Option<Value> {
    flow::read_json(content).ok()
}

pub(super) fn define(define: Define) -> Value {
    let fields = object! {
        "id": define.id,
        "name": define.name,
        "displayName": define.display_name,
        "type": define.category,
        "state": define.state,
        "version": define.version,
    };
    audited(fields, define.audit)
}

pub(super) fn design(design: Design) -> Value {
    let fields = object! {
        "id": design.id,
        "name": design.name,
        "displayName": design.display_name,
        "type": design.category,
        "icon": design.icon,
        "isDeployed": design.is_deployed,
        "remark": design.remark,
    };
    audited(fields, design.audit)
}

pub(super) fn snapshot(snapshot: DesignSnapshot) -> Value {
    object! {
        "id": snapshot.id,
        "processDesignId": snapshot.design_id,
        "content": &*snapshot.content,
        "createTime": time(snapshot.audit.create_time),
        "createUser": snapshot.audit.create_user,
    }
}

pub(super) fn surrogate(surrogate: Surrogate) -> Value {
    let fields = object! {
        "id": surrogate.id,
        "processName": surrogate.process_name,
        "operator": surrogate.operator,
        "surrogate": surrogate.surrogate,
        "startTime": time(surrogate.start_time),
        "endTime": time(surrogate.end_time),
        "enabled": surrogate.enabled,
    };
    audited(fields, surrogate.audit)
}

/// An instance, without its tasks or its definition.
pub(super) fn instance(instance: Instance) -> Value {
    let fields = object! {
        "id": instance.id,
        "parentId": instance.parent_id,
        "processDefineId": instance.define_id,
        "state": instance.state.0,
        "parentNodeName": instance.parent_node_name,
        "businessNo": instance.business_no,
        "operator": instance.operator,
        "expireTime": time(instance.expire_time),
        "ext": instance.variables,
    };
    audited(fields, instance.audit)
}

pub(super) fn instance_row(row: InstanceRow) -> Value {
    object! {
        ..instance(row.instance),
        "displayName": row.define.define_display_name.clone(),
        "version": row.define.define_version,
        "processDefineName": row.define.define_name,
        "processDefineDisplayName": row.define.define_display_name,
        "processDefineVersion": row.define.define_version,
    }
}

/// What every view of a task has.
pub(super) fn task_brief(task: &mut Task) -> Value {
    object! {
        "id": task.id,
        "taskName": std::mem::take(&mut task.task_name),
        "displayName": std::mem::take(&mut task.display_name),
        "taskState": task.state.0,
        "operator": task.operator.take(),
    }
}

/// A task as one line of the approval record.
pub(super) fn task_record(task: &mut Task) -> Value {
    object! {
        ..task_brief(task),
        "taskType": task.task_type,
        "performType": task.perform_type,
        "finishTime": time(task.finish_time),
        "ext": std::mem::take(&mut task.variables),
    }
}

fn task(mut task: Task) -> Value {
    let form = form_data(&task.variables, "tf_");
    let fields = object! {
        ..task_record(&mut task),
        "processInstanceId": task.instance_id,
        "formKey": task.form_key,
        "taskFormData": form,
        "expireTime": time(task.expire_time),
        "taskParentId": task.parent_id,
    };
    audited(fields, task.audit)
}

/// A task with its actors. `flow` answers for a row that does not say whether it is a first task.
pub(super) fn task_detail(mut detail: Task, flow: Option<&Flow>) -> Value {
    let node = flow.and_then(|flow| flow.node(&detail.task_name));
    let at_first_node = detail.state == State::DOING && node.is_some_and(|node| node.is_first);
    let is_first = detail.variables.get(IS_FIRST).and_then(Value::as_bool);
    detail.variables.insert(IS_FIRST.to_owned(), is_first.unwrap_or(at_first_node).into());
    let actors = std::mem::take(&mut detail.actors);
    object! { ..task(detail), "taskActorIdList": actors }
}

pub(super) fn task_row(mut row: TaskRow) -> Value {
    if row.task.variables.keys().all(|key| key == IS_FIRST) {
        row.task.variables.clone_from(&row.instance_variables);
    }
    object! {
        ..task(row.task),
        "processDefineName": row.define.define_name,
        "processDefineDisplayName": row.define.define_display_name,
        "version": row.define.define_version,
        "instanceCreateTime": time(row.instance_create_time),
        "instanceExt": row.instance_variables,
    }
}
