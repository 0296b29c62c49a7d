//! The documents' other warnings: the cascade, custom nodes, events, handlers, pages and ids.

use jeeflow_tck::operations::Outcome;
use serde_json::{Value, json};

use super::{EXECUTE, Fault, START, elements, fault, repeat_entries, retain, stack, text};
use crate::{
    caller::{complaint, refusal, success},
    variant::Variant,
};

pub fn all() -> Vec<Fault> {
    [storage(), custom_nodes(), events(), wiring()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn storage() -> Vec<Fault> {
    let without_cascade = || stack().repo_args(&["repo.updateInstance"], |instance| instance["tasks"] = json!([]));
    vec![
        fault("instance.update-cascades", "updateInstance leaves the tasks", without_cascade()),
        fault("instance.update-cascades", "only the first task cascades", stack().repo_args(&["repo.updateInstance"], |instance| instance["tasks"] = elements(&instance["tasks"]).take(1).cloned().collect())),
        fault("instance.update-cascades", "suspended tasks do not cascade", stack().repo_args(&["repo.updateInstance"], |instance| retain(&mut instance["tasks"], |task| task["state"] != 50))),
        fault("withdraw.tasks-persisted", "a withdrawal leaves its tasks open", without_cascade()),
        fault("task.aggregate-fresh", "a stale copy reopens the finished task", stack().during(|call| call.name == EXECUTE || call.name == "engine.execute").repo_args(&["repo.updateInstance"], |instance| {
            instance["tasks"].as_array_mut().into_iter().flatten().for_each(|task| task["state"] = json!(10));
        })),
        fault("instance.hydrates-tasks", "only open tasks are loaded", stack().during(|call| call.name == "repo.findInstanceById").repo_result(&["repo.findInstanceById"], |instance| {
            instance.get_mut("tasks").into_iter().for_each(|tasks| retain(tasks, |task| task["state"] == 10));
        })),
        fault("task.name-filter", "findDoingTasks ignores the names", stack().repo_args(&["repo.findDoingTasks"], |args| args["taskNames"] = json!([]))),
        fault("task.name-filter", "findDoneTasks ignores the names", stack().repo_args(&["repo.findDoneTasks"], |args| args["taskNames"] = json!([]))),
        fault("define.state", "state 0 is taken for not given", stack().during(|call| call.args["state"] == 0).repo_skips(&["repo.updateDefineState"])),
        fault("deploy.versioned", "the version never rises", stack().repo_args(&["repo.saveDefine"], |define| define["version"] = json!(1))),
        fault("store.round-trip", "an update leaves the variables", stack().layer(&["repo.updateInstance"], hook!(|repo, mut instance| {
            instance["variables"] = repo.call("repo.findInstanceById", json!({"id": instance["id"]})).await?["variables"].clone();
            repo.pass(instance).await
        }))),
        fault("id.sixty-four-bits", "ids pass through a float", stack().repo_args(&["repo.find*"], |args| {
            if let Ok(id) = text(&args["id"]).parse::<f64>() {
                args["id"] = json!((id as i64).to_string());
            }
        })),
        fault("page.empty-filter-ignored", "an empty filter empties the page", stack().layer(&["repo.page*"], hook!(|repo, query| {
            if elements(&query["conditions"]).any(|condition| condition["value"] == "") { Ok(json!({"rows": [], "total": 0})) } else { repo.pass(query).await }
        }))),
        fault("page.extension-alike", "the surrogate page ignores filters", stack().repo_args(&["repo.pageSurrogates"], |query| query["conditions"] = json!([]))),
    ]
}

fn scripts(handlers: &mut Value) -> impl Iterator<Item = &mut Value> {
    handlers.as_object_mut().into_iter().flat_map(|by_name| by_name.values_mut())
}

/// A stack that fails a call in which a custom node's row is stored, when the host has no handler.
fn needing_handlers() -> Variant {
    stack().layer(
        &["repo.saveTask"],
        hook!(|repo, task| {
            if task["state"] == 20 && repo.notes.host()["customHandlers"] == json!({}) {
                return Err(jeeflow_reference::Error::invalid("未注册的自定义处理器"));
            }
            repo.pass(task).await
        }),
    )
}

#[rustfmt::skip]
fn custom_nodes() -> Vec<Fault> {
    vec![
        fault("custom.history-row", "the history row is never stored", stack().layer(&["repo.saveTask"], hook!(|repo, task| {
            if task["state"] == 20 { Ok(task["id"].clone()) } else { repo.pass(task).await }
        }))),
        fault("custom.history-row", "the history row is stored open", stack().repo_args(&["repo.saveTask"], |task| task["state"] = json!(10))),
        fault("custom.history-row", "the history row is among the tasks returned", stack().wrap(&["engine.execute"], hook!(|mut caller, args| {
            let opened = caller.value("engine.execute", args).await?;
            let mut records = caller.value("repo.getAllTasks", json!({})).await?;
            retain(&mut records, |task| task["state"] == 20 && task["parentId"] == opened[0]["parentId"]);
            Ok(Outcome::Value(elements(&records).chain(elements(&opened)).cloned().collect()))
        }))),
        fault("custom.unregistered-continues", "an unknown clazz fails the call", needing_handlers()),
        fault("custom.unregistered-continues", "nothing is logged", stack().journal(|journal, _| journal.retain(|entry| entry["kind"] != "warning"))),
        fault("custom.unregistered-continues", "both kinds log one warning", stack().journal(|journal, _| {
            journal.iter_mut().filter(|entry| entry["kind"] == "warning").for_each(|entry| entry["text"] = json!("no handler"));
        })),
        fault("custom.failure", "the handler's error is swallowed", stack().host(|host| scripts(&mut host["customHandlers"]).for_each(|script| script["fails"] = Value::Null))),
        fault("custom.result", "the result is dropped", stack().host(|host| scripts(&mut host["customHandlers"]).for_each(|script| script["returns"] = Value::Null))),
        fault("custom.result", "a falsy result is dropped", stack().host(|host| {
            scripts(&mut host["customHandlers"]).filter(|script| [json!(0), json!(false), json!("")].contains(&script["returns"])).for_each(|script| script["returns"] = Value::Null);
        })),
        fault("custom.handler", "the handler runs twice", stack().journal(|journal, _| repeat_entries(journal, 2, |entry| entry["role"] == "custom"))),
    ]
}

#[rustfmt::skip]
fn events() -> Vec<Fault> {
    vec![
        fault("event.task-start", "raised before the agents join", stack().journal(|journal, _| {
            journal.iter_mut().filter(|entry| entry["code"] == 3).for_each(|entry| entry["payload"]["actors"] = json!([entry["payload"]["actors"][0]]));
        })),
        fault("event.task-start", "raised for each actor", stack().journal(|journal, _| repeat_entries(journal, 2, |entry| entry["code"] == 3 && elements(&entry["payload"]["actors"]).len() == 2))),
        fault("event.task-start", "not raised on a rollback", stack().journal(|journal, calls| {
            if calls.iter().any(|call| call.args["submitType"] == 3) {
                journal.retain(|entry| entry["code"] != 3);
            }
        })),
        fault("event.isolation", "a failure silences the later listeners", stack().host(|host| {
            let failing = elements(&host["listeners"]).position(|listener| !listener["fails"].is_null());
            host["listeners"] = elements(&host["listeners"]).take(failing.map_or(usize::MAX, |place| place + 1)).cloned().collect();
        })),
        fault("event.isolation", "a failure fails the call", stack().outcome(&[START], |outcome, notes| {
            if elements(&notes.host()["listeners"]).any(|listener| !listener["fails"].is_null()) {
                *outcome = refusal("流程处理失败");
            }
        })),
    ]
}

#[rustfmt::skip]
fn wiring() -> Vec<Fault> {
    vec![
        fault("expr.host-wins", "the built-in evaluator comes first", stack().host(|host| host["evaluator"] = Value::Null)),
        fault("clock.injected", "the host's clock is ignored", stack().host(|host| host["clock"] = Value::Null)),
        fault("id.injected", "the host's ids are ignored", stack().host(|host| host["ids"] = Value::Null)),
        fault("var.user", "the user provider is never asked", stack().host(|host| host["users"] = Value::Null)),
        fault("assign.builtin", "main leaders are taken for leaders", stack().host(|host| {
            if let Some(organisation) = host.get_mut("organisation").filter(|given| !given.is_null()) {
                organisation["deptMainLeaders"] = organisation["deptLeaders"].clone();
            }
        })),
        fault("interceptor.on-create", "interceptors run as registered", stack().host(|host| {
            host["creationInterceptors"].as_array_mut().into_iter().flatten().for_each(|interceptor| interceptor["order"] = json!(0));
        })),
        fault("bizdata.no-reader-fails", "no reader gives no data in silence", stack().outcome(&["processInstance/bizData"], |outcome, _| {
            if complaint(outcome).is_some() {
                *outcome = success();
            }
        })),
        fault("facade.submit-type", "a return to the first task is a rollback", stack().arg(&[EXECUTE], "submitType", |given| if given == 6 { json!(3) } else { given })),
    ]
}
