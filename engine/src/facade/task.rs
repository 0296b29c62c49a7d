//! `processTask/*`: handling tasks, handing them over and looking at them.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    Call,
    args::Args,
    paging,
    view::{self, object},
};
use crate::{
    Error, Result,
    flow::Flow,
    model::{Id, Task},
    rules::actor,
    runtime::{
        Route, Transfer, check_may_complete,
        variables::{
            AGREE, APPLY, BACK_TO_FIRST, DISAGREE, JUMP, REJECT, RESUBMIT, ROLLBACK, SUBMIT_TYPE,
        },
    },
};

pub(super) async fn todo_list(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_own_query()?;
    let tasks = call.engine.repository().page_todo_tasks(&query).await?;
    Ok(paging::page(&query, tasks, view::task_row))
}

pub(super) async fn done_list(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_own_query()?;
    let tasks = call.engine.repository().page_done_tasks(&query).await?;
    Ok(paging::page(&query, tasks, view::task_row))
}

pub(super) async fn execute(call: &Call<'_>, args: Args) -> Result<Value> {
    let (task_id, operator) = (args.id("processTaskId")?, args.operator()?);
    let submit_type = args.integer(SUBMIT_TYPE)?.unwrap_or(AGREE);
    let target;
    let route = match submit_type {
        APPLY | AGREE | RESUBMIT | DISAGREE => Route::Onward,
        REJECT => Route::End,
        ROLLBACK => Route::Parent,
        JUMP => {
            target = args.text("taskName")?.unwrap_or_default();
            Route::to_node(&target)
        }
        BACK_TO_FIRST => Route::First,
        // Completing the task would turn a typing error into an approval.
        unknown => return Err(Error::invalid(format!("不支持的 submitType: {unknown}"))),
    };
    let mut variables = args.without(&["processTaskId", "operator"]);
    variables.insert(SUBMIT_TYPE.to_owned(), submit_type.into());
    call.action.complete(task_id, &operator, variables, route).await?;
    Ok(Value::Null)
}

pub(super) async fn add_actors(call: &Call<'_>, args: Args) -> Result<Value> {
    let (task_id, actors) = args.id_and_actors("processTaskId")?;
    let operator = args.optional_person("operator")?;
    call.action.add_actors(task_id, operator.as_ref(), &actors).await?;
    Ok(Value::Null)
}

pub(super) async fn remove_actors(call: &Call<'_>, args: Args) -> Result<Value> {
    let operator = args.operator()?;
    let (task_id, actors) = args.id_and_actors("processTaskId")?;
    call.action.remove_actors(task_id, &operator, &actors).await?;
    Ok(Value::Null)
}

pub(super) async fn transfer(call: &Call<'_>, args: Args) -> Result<Value> {
    let (task_id, operator) = (args.id("processTaskId")?, args.operator()?);
    let transfer = Transfer {
        from: args.person("fromActor")?,
        to: args.person("toActor")?,
        reason: &args.text("reason")?.unwrap_or_default(),
    };
    call.action.transfer(task_id, &operator, transfer).await?;
    Ok(Value::Null)
}

pub(super) async fn detail(call: &Call<'_>, args: Args) -> Result<Value> {
    let (task_id, operator) = (args.id("id")?, args.operator()?);
    let task = require(call, task_id).await?;
    let instance = call.engine.repository().find_instance_by_id(task.instance_id).await?;
    let (define, flow) = match &instance {
        Some(instance) => call.model(instance).await?,
        None => (None, None),
    };
    let executable = instance
        .is_some_and(|instance| check_may_complete(instance.state, &task, &operator).is_ok());
    let model = flow.as_deref().and_then(|flow| task_model(flow, &task.task_name));
    Ok(object! {
        ..view::task_detail(task, flow.as_deref()),
        "executable": executable,
        "jsonObject": define.and_then(|define| view::json_object(&define.content)),
        "taskModel": model,
    })
}

pub(super) async fn latest(call: &Call<'_>, args: Args) -> Result<Value> {
    let instance_id = args.id("processInstanceId")?;
    let mut open = call.engine.repository().find_doing_tasks(instance_id, &[]).await?;
    Ok(open.first_mut().map(view::task_brief).into())
}

pub(super) async fn jump_targets(call: &Call<'_>, args: Args) -> Result<Value> {
    let instance_id = args.id("processInstanceId")?;
    let finished = call.engine.repository().find_done_tasks(instance_id, &[]).await?;
    let mut seen = HashSet::new();
    Ok(finished
        .iter()
        .filter(|task| task.perform_type != 1 && seen.insert(&task.task_name))
        .map(|task| object! { "label": &*task.display_name, "value": &*task.task_name })
        .collect())
}

pub(super) async fn require(call: &Call<'_>, task_id: Id) -> Result<Task> {
    let task = call.engine.repository().find_task_by_id(task_id).await?;
    task.ok_or_else(|| Error::not_found("任务不存在"))
}

/// What a form needs to know of a task's node.
fn task_model(flow: &Flow, task_name: &str) -> Option<Value> {
    let node = flow.node(task_name)?;
    let written = &flow.json["nodes"][node.place];
    Some(object! {
        "name": &*node.id,
        "displayName": &*node.label,
        "type": actor::text_of(&written["type"]).trim_start_matches("snaker:"),
        "form": written["properties"]["form"].clone(),
        "ext": written["properties"]["field"].clone(),
    })
}
