//! `processInstance/*`: starting, withdrawing and looking at instances.

use std::mem;

use serde_json::Value;

use super::{
    Call,
    args::Args,
    define, paging,
    view::{self, object},
};
use crate::{Error, Result, model::State};

pub(super) async fn start_and_execute(call: &Call<'_>, args: Args) -> Result<Value> {
    let (define_id, operator) = (args.id("processDefineId")?, args.operator()?);
    let variables = args.without(&["processDefineId", "operator"]);
    let instance = call.action.start_and_execute(define_id, &operator, variables).await?;
    Ok(object! { "processInstanceId": instance.id })
}

pub(super) async fn withdraw(call: &Call<'_>, args: Args) -> Result<Value> {
    call.action.withdraw(args.id("id")?, &args.operator()?).await?;
    Ok(Value::Null)
}

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_own_query()?;
    let instances = call.engine.repository().page_instances(&query).await?;
    Ok(paging::page(&query, instances, view::instance_row))
}

pub(super) async fn detail(call: &Call<'_>, args: Args) -> Result<Value> {
    let mut instance = call.instance(args.id("id")?).await?;
    let (define, flow) = call.model(&instance).await?;
    let (mut tasks, mut open) = (Vec::new(), Vec::new());
    for task in mem::take(&mut instance.tasks) {
        let is_open = task.state == State::DOING;
        let task = view::task_detail(task, flow.as_deref());
        if is_open {
            open.push(task.clone());
        }
        tasks.push(task);
    }
    let (define, form) = (define.as_ref(), view::form_data(&instance.variables, "f_"));
    Ok(object! {
        ..view::instance(instance),
        "name": define.map(|define| define.name.as_str()),
        "displayName": define.map(|define| define.display_name.as_str()),
        "version": define.map(|define| define.version),
        "jsonObject": define.and_then(|define| view::json_object(&define.content)),
        "formData": form,
        "tasks": tasks,
        "activeTaskList": open,
    })
}

pub(super) async fn approval_record(call: &Call<'_>, args: Args) -> Result<Value> {
    let mut tasks = call.engine.repository().find_history_tasks(args.id("id")?).await?;
    Ok(tasks.iter_mut().map(view::task_record).collect())
}

pub(super) async fn assignees(call: &Call<'_>, args: Args) -> Result<Value> {
    let with_node = args.get("includeNodeName") != false;
    let mut options = Vec::new();
    for task in call.engine.repository().find_doing_tasks(args.id("id")?, &[]).await? {
        for actor in task.actors {
            let label =
                if with_node { format!("{}:{actor}", task.display_name) } else { actor.clone() };
            options.push(object! { "label": label, "value": actor });
        }
    }
    Ok(options.into())
}

pub(super) async fn biz_data(call: &Call<'_>, args: Args) -> Result<Value> {
    let instance = call.instance(args.id_or_short("processInstanceId")?).await?;
    let table = view::json_object(&call.define(instance.define_id).await?.content)
        .and_then(|flow| {
            ["relTableName", "name"].iter().find_map(|key| define::heading(&flow, key))
        })
        .ok_or_else(|| Error::invalid("流程定义未配置 relTableName"))?;
    let reader = call
        .biz_data
        .ok_or_else(|| Error::invalid("业务数据读取器未注册（Facade::with_biz_data）"))?;
    Ok(reader.read(table.trim(), instance.id).await?.into())
}
