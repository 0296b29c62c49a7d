//! Wrong ways to find a delegation, and to apply one.

use chrono::TimeDelta;
use jeeflow_reference::model::Time;
use serde_json::{Value, json};

use super::{
    EXECUTE, Fault, LOOKUP, START, elements, fault,
    lookup::{Lookup, RIGHT, has_begun, in_each_scope, lasts, looking_up, scope_of},
    repeat_entries, retain, stack, text,
};
use crate::{
    caller::refusal,
    notes::Request,
    repo::{Repo, typed},
    variant::{Stores, Variant},
};

pub fn all() -> Vec<Fault> {
    [criteria(), scopes(), clocks(), names(), merging(), paths(), wiring(), ledger()]
        .into_iter()
        .flatten()
        .collect()
}

#[rustfmt::skip]
fn criteria() -> Vec<Fault> {
    [
        ("surrogate.own-rows-only", "reads everyone's rows", Lookup { is_own: |_, _| true, ..RIGHT }),
        ("surrogate.own-rows-only", "matches the delegator by prefix", Lookup { is_own: |row, who| row.operator.starts_with(who), ..RIGHT }),
        ("surrogate.own-rows-only", "takes the agent for a delegator too", Lookup { is_own: |row, who| row.operator == who || row.surrogate == who, names_another: |row| !row.surrogate.is_empty(), ..RIGHT }),
        ("surrogate.own-rows-only", "matches the flow by prefix", Lookup { is_in: |row, scope| scope_of(row).starts_with(scope), ..RIGHT }),
        ("surrogate.window-inclusive", "leaves out the first moment", Lookup { covers: |row, at| (RIGHT.covers)(row, at) && row.start_time != Some(at), ..RIGHT }),
        ("surrogate.window-inclusive", "leaves out the last moment", Lookup { covers: |row, at| (RIGHT.covers)(row, at) && row.end_time != Some(at), ..RIGHT }),
        ("surrogate.window-inclusive", "ignores the start", Lookup { covers: lasts, ..RIGHT }),
        ("surrogate.window-inclusive", "ignores the end", Lookup { covers: has_begun, ..RIGHT }),
        ("surrogate.window-inclusive", "lasts a second too long", Lookup { covers: |row, at| has_begun(row, at) && lasts(row, shifted(at, -1)), ..RIGHT }),
        ("surrogate.window-inclusive", "begins a second early", Lookup { covers: |row, at| has_begun(row, shifted(at, 1)) && lasts(row, at), ..RIGHT }),
        ("surrogate.window-inclusive", "swaps the ends of a backward window", Lookup { covers: |row, at| (RIGHT.covers)(row, at) || (!has_begun(row, at) && !lasts(row, at)), ..RIGHT }),
        ("surrogate.window-open-side", "needs a start once there is an end", Lookup { covers: |row, at| (RIGHT.covers)(row, at) && (row.start_time.is_some() || row.end_time.is_none()), ..RIGHT }),
        ("surrogate.window-open-side", "needs an end once there is a start", Lookup { covers: |row, at| (RIGHT.covers)(row, at) && (row.end_time.is_some() || row.start_time.is_none()), ..RIGHT }),
        ("surrogate.window-open-side", "an open start lifts the end too", Lookup { covers: |row, at| row.start_time.is_none() || (RIGHT.covers)(row, at), ..RIGHT }),
        ("surrogate.window-open-side", "an open end lifts the start too", Lookup { covers: |row, at| row.end_time.is_none() || (RIGHT.covers)(row, at), ..RIGHT }),
        ("surrogate.not-self", "accepts a delegation to oneself", Lookup { names_another: |row| !row.surrogate.is_empty(), ..RIGHT }),
        ("surrogate.not-self", "takes a longer name for oneself", Lookup { names_another: |row| !row.surrogate.is_empty() && !row.surrogate.contains(&row.operator), ..RIGHT }),
        ("surrogate.not-self", "compares numeric ids as numbers", Lookup { names_another: |row| (RIGHT.names_another)(row) && !row.surrogate.parse::<i64>().is_ok_and(|agent| row.operator.parse() == Ok(agent)), ..RIGHT }),
        ("surrogate.empty-agent", "accepts an empty agent", Lookup { names_another: |row| row.surrogate != row.operator, ..RIGHT }),
        ("surrogate.empty-agent", "takes agent 0 for empty", Lookup { names_another: |row| (RIGHT.names_another)(row) && row.surrogate != "0", ..RIGHT }),
        ("surrogate.greatest-id", "takes the first row stored", Lookup { newest: |rows| rows.first().copied(), ..RIGHT }),
        ("surrogate.greatest-id", "takes the last row stored", Lookup { newest: |rows| rows.last().copied(), ..RIGHT }),
        ("surrogate.greatest-id", "orders ids as text", Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| row.id.to_string()), ..RIGHT }),
        ("surrogate.greatest-id", "orders ids as floats", Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| row.id.0 as f64 as i64), ..RIGHT }),
        ("surrogate.greatest-id", "orders by creation time", Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| (row.audit.create_time, row.id)), ..RIGHT }),
        ("surrogate.greatest-id", "orders by update time", Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| (row.audit.update_time, row.id)), ..RIGHT }),
        ("surrogate.greatest-id", "orders by start time", Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| (row.start_time, row.id)), ..RIGHT }),
        ("surrogate.newest-first", "sifts by enabled first", Lookup { competes: |row, _| (RIGHT.is_on)(&row.enabled), ..RIGHT }),
        ("surrogate.newest-first", "sifts by start first", Lookup { competes: has_begun, ..RIGHT }),
        ("surrogate.newest-first", "sifts by end first", Lookup { competes: lasts, ..RIGHT }),
        ("surrogate.newest-first", "sifts out oneself first", Lookup { competes: |row, _| row.surrogate != row.operator, ..RIGHT }),
        ("surrogate.newest-first", "sifts out empty agents first", Lookup { competes: |row, _| !row.surrogate.is_empty(), ..RIGHT }),
    ]
    .into_iter()
    .flat_map(|(rule, name, wrong)| in_each_scope(rule, name, wrong, Stores::Memory))
    .collect()
}

#[rustfmt::skip]
fn scopes() -> Vec<Fault> {
    let exact = |wrong| looking_up(wrong, RIGHT);
    let global = |wrong| looking_up(RIGHT, wrong);
    let in_memory = |wrong| looking_up(wrong, wrong).on(Stores::MemoryBesideSql);
    vec![
        fault("surrogate.exact-first", "all flows come first", exact(Lookup { prefers_global: |_, _| true, ..RIGHT })),
        fault("surrogate.exact-first", "the newer scope wins", exact(Lookup { prefers_global: |own, general| general.id > own.id, ..RIGHT })),
        fault("surrogate.global-fallback", "only null covers all flows", global(Lookup { is_in: |row, _| row.process_name.is_none(), ..RIGHT })),
        fault("surrogate.global-fallback", "only '' covers all flows", global(Lookup { is_in: |row, _| row.process_name.as_deref() == Some(""), ..RIGHT })),
        fault("surrogate.newest-first", "'' and null are two scopes", global(Lookup { newest: |rows| rows.iter().copied().max_by_key(|row| (row.process_name.is_some(), row.id)), ..RIGHT })),
        fault("surrogate.cross-scope-fallback", "a row that is off ends the search", exact(Lookup { ends_search: |row, _| !(RIGHT.is_on)(&row.enabled), ..RIGHT })),
        fault("surrogate.cross-scope-fallback", "a row yet to begin ends the search", exact(Lookup { ends_search: |row, at| !has_begun(row, at), ..RIGHT })),
        fault("surrogate.cross-scope-fallback", "a row that has ended ends the search", exact(Lookup { ends_search: |row, at| !lasts(row, at), ..RIGHT })),
        fault("surrogate.cross-scope-fallback", "a row to oneself ends the search", exact(Lookup { ends_search: |row, _| row.surrogate == row.operator, ..RIGHT })),
        fault("surrogate.cross-scope-fallback", "a row to nobody ends the search", exact(Lookup { ends_search: |row, _| row.surrogate.is_empty(), ..RIGHT })),
        fault("surrogate.empty-name-query", "an empty name is no filter", global(Lookup { is_in: |_, _| true, ..RIGHT })),
        fault("surrogate.empty-name-query", "an empty name finds nothing", stack().during(|call| call.args["processName"] == "").repo_skips(&[LOOKUP])),
        fault("surrogate.same-answer", "memory alone ignores case", in_memory(Lookup { is_own: |row, who| row.operator.eq_ignore_ascii_case(who), ..RIGHT })),
        fault("surrogate.same-answer", "memory alone trims the flow's name", in_memory(Lookup { is_in: |row, scope| scope_of(row).trim() == scope, ..RIGHT })),
        fault("surrogate.same-answer", "memory alone drops milliseconds", in_memory(Lookup { covers: |row, at| (RIGHT.covers)(row, at.whole_seconds()), ..RIGHT })),
    ]
}

fn shifted(time: Time, seconds: i64) -> Time {
    (time.naive() + TimeDelta::seconds(seconds)).into()
}

/// The reference's local time is eight hours ahead.
fn in_utc(time: &mut Value) {
    *time = json!(typed::<Option<Time>>(time).map(|time| shifted(time, -8 * 3600)));
}

#[rustfmt::skip]
fn clocks() -> Vec<Fault> {
    vec![
        fault("surrogate.one-clock", "the engine asks at UTC", stack().during(|call| call.name != LOOKUP).repo_args(&[LOOKUP], |args| in_utc(&mut args["time"]))),
        fault("surrogate.one-clock", "the facade stores windows in UTC", stack().repo_args(&["repo.saveSurrogate"], |row| ["startTime", "endTime"].into_iter().for_each(|key| in_utc(&mut row[key])))),
        fault("surrogate.one-clock", "delegations are stamped in UTC", stack().repo_args(&["repo.saveSurrogate"], |row| in_utc(&mut row["createTime"]))),
        fault("surrogate.one-clock", "the repository's own now is UTC", stack().during(|call| call.name == LOOKUP && call.args["time"].is_null()).layer(&[LOOKUP], hook!(|repo, mut args| {
            args["time"] = json!(repo.context.clock.now());
            in_utc(&mut args["time"]);
            repo.pass(args).await
        }))),
    ]
}

/// An engine that looks up under `choose(the flow's own name, the definition's name)`.
fn naming(choose: fn(Option<&str>, &str) -> String) -> Variant {
    stack().during(|call| call.name != LOOKUP).layer(
        &["repo.findDefineById", LOOKUP],
        hook!(|repo, mut args| {
            if repo.operation == LOOKUP {
                args["processName"] = repo.notes.cached("name", args["processName"].take());
                return repo.pass(args).await;
            }
            let define = repo.pass(args).await?;
            let flow: Value = serde_json::from_str(text(&define["content"])).unwrap_or_default();
            let name = choose(flow["name"].as_str(), text(&define["name"]));
            repo.notes.pages().cache.insert("name".into(), name.into());
            Ok(define)
        }),
    )
}

#[rustfmt::skip]
fn names() -> Vec<Fault> {
    fn named(name: Option<&str>) -> Option<&str> {
        name.filter(|name| !name.trim().is_empty())
    }
    vec![
        fault("surrogate.model-name", "always the definition's name", naming(|_, row| row.trim().into())),
        fault("surrogate.model-name", "no fallback", naming(|own, _| own.unwrap_or_default().trim().into())),
        fault("surrogate.model-name", "falls back only from null", naming(|own, row| own.unwrap_or(row).trim().into())),
        fault("surrogate.model-name", "tests for empty before trimming", naming(|own, row| own.filter(|own| !own.is_empty()).unwrap_or(row).trim().into())),
        fault("surrogate.model-name", "takes the name 0 for none", naming(|own, row| named(own).filter(|own| *own != "0").unwrap_or(row).trim().into())),
        fault("surrogate.name-trimmed", "the flow's name is not trimmed", naming(|own, row| named(own).unwrap_or(row.trim()).into())),
        fault("surrogate.name-trimmed", "the fallback name is not trimmed", naming(|own, row| named(own).map_or(row, str::trim).into())),
        fault("surrogate.name-trimmed", "only spaces are trimmed", naming(|own, row| named(own).unwrap_or(row).trim_matches(' ').into())),
        fault("surrogate.name-cached", "one cached name serves every definition", stack().layer(&[LOOKUP], hook!(|repo, mut args| {
            args["processName"] = repo.notes.cached("name", args["processName"].take());
            repo.pass(args).await
        }))),
        fault("surrogate.name-cached", "the definition is read for each task", stack().journal(|journal, _| {
            let lookups = journal.iter().filter(|entry| entry["operation"] == LOOKUP).count();
            repeat_entries(journal, 1 + lookups, |entry| entry["operation"] == "repo.findDefineById");
        })),
    ]
}

/// The agent of an actor, in whichever flow.
async fn agent_of(repo: Repo<'_>, actor: &Value) -> jeeflow_reference::Result<Option<Value>> {
    let rows = repo.ledger(text(actor)).await?;
    let grant = rows.iter().rfind(|row| row.operator == text(actor) && row.enabled == 1);
    Ok(grant.map(|row| json!(row.surrogate)))
}

/// A stack that looks an agent up for the first actor of each task that `picks`, as it is saved.
fn saving(picks: fn(&Value) -> bool, change: fn(Value, Value) -> Vec<Value>) -> Variant {
    stack().layer(
        &["repo.saveTask"],
        hook!(|repo, task| {
            let actor =
                if task["actors"][0].is_null() { &task["createUser"] } else { &task["actors"][0] };
            let Some(agent) = agent_of(repo, actor).await?.filter(|_| picks(&task)) else {
                return repo.pass(task).await;
            };
            let mut ids = Vec::new();
            for task in change(task, agent) {
                ids.push(repo.pass(task).await?);
            }
            Ok(ids.swap_remove(0))
        }),
    )
}

fn with_actors(mut task: Value, actors: Value) -> Value {
    task["actors"] = actors;
    task
}

#[rustfmt::skip]
fn merging() -> Vec<Fault> {
    vec![
        fault("surrogate.merged-before-save", "the agent replaces the delegator", saving(|_| true, |task, agent| vec![with_actors(task, json!([agent]))])),
        fault("surrogate.merged-before-save", "the agent is added after the save", stack().journal(|journal, _| {
            let saves = journal.iter_mut().filter(|entry| entry["operation"] == "repo.saveTask");
            saves.for_each(|save| save["args"]["actors"] = json!([save["args"]["actors"][0]]));
        })),
        fault("surrogate.merged-before-save", "each actor is looked up twice", stack().journal(|journal, _| repeat_entries(journal, 2, |entry| entry["operation"] == LOOKUP))),
        fault("surrogate.merged-before-save", "the search stops at the first agent", stack().layer(&[LOOKUP], hook!(|repo, args| {
            let row = repo.pass(args).await?;
            let call = repo.notes.pages().requests.len();
            Ok(if row.is_null() || repo.notes.cached(call, row.clone()) == row { row } else { Value::Null })
        }))),
        fault("surrogate.merged-before-save", "an agent's agent joins too", stack().layer(&["repo.saveTask"], hook!(|repo, task| {
            let mut actors = Vec::from_iter(elements(&task["actors"]).cloned());
            for actor in actors.clone() {
                actors.extend(agent_of(repo, &actor).await?);
            }
            repo.pass(with_actors(task, actors.into())).await
        }))),
        fault("surrogate.countersign-same-row", "the agent gets a countersign task", saving(|task| task["performType"] == 1, |task, agent| {
            let mut extra = with_actors(task.clone(), json!([agent]));
            extra["id"] = json!("0");
            vec![with_actors(task.clone(), json!([task["actors"][0]])), extra]
        })),
        fault("surrogate.skips-record-nodes", "a history row gets an agent", saving(|task| task["state"] == 20, |task, agent| vec![with_actors(task.clone(), json!([task["createUser"], agent]))])),
        fault("surrogate.every-path", "countersign tasks get no agent", saving(|task| task["performType"] == 1, |task, _| vec![with_actors(task.clone(), json!([task["actors"][0]]))])),
        fault("surrogate.every-path", "an answer is cached for the instance's life", stack().layer(&[LOOKUP], hook!(|repo, args| {
            let operator = args["operator"].clone();
            Ok(repo.notes.cached(operator, repo.pass(args).await?))
        }))),
    ]
}

#[rustfmt::skip]
fn paths() -> Vec<Fault> {
    let skipping = |path: &str, is_taken: fn(&Request) -> bool| {
        fault("surrogate.every-path", format!("no agent joins on {path}"), stack().during(is_taken).repo_skips(&[LOOKUP]))
    };
    vec![
        skipping("a start", |call| call.name == START),
        skipping("an approval", |call| call.name == EXECUTE && call.args["submitType"] == 1),
        skipping("a rollback", |call| call.args["submitType"] == 3),
        skipping("a jump", |call| call.args["submitType"] == 4),
        skipping("a resubmission", |call| call.args["submitType"] == 5),
        skipping("a return to the first task", |call| call.args["submitType"] == 6),
        skipping("a start that names the next actors", |call| !call.args["f_nextNodeOperator"].is_null()),
        skipping("an approval that names the next actors", |call| !call.args["tf_nextNodeOperator"].is_null()),
        skipping("the engine's own start", |call| call.name == "engine.start"),
        skipping("the engine's own rollback", |call| call.name == "engine.rollback"),
        fault("surrogate.every-path", "no agent joins a later countersign step", stack().during(|call| call.name == EXECUTE).repo_args(&["repo.saveTask"], |task| {
            if task["performType"] == 1 {
                task["actors"] = json!([task["actors"][0]]);
            }
        })),
    ]
}

#[rustfmt::skip]
fn wiring() -> Vec<Fault> {
    vec![
        fault("surrogate.default-on", "off until the host opts in", stack().host(|host| host["applySurrogates"] = json!(false))),
        fault("surrogate.off", "the switch is ignored at start-up", stack().host(|host| host["applySurrogates"] = json!(true))),
        fault("surrogate.off", "the switch is read only at start-up", stack().wrap(&["engine.setApplySurrogates"], hook!(|mut caller, _| {
            let on = caller.notes.host()["applySurrogates"].take();
            caller.pass(json!({"on": on})).await
        }))),
        fault("surrogate.off", "the switch cannot be turned on again", stack().arg(&["engine.setApplySurrogates"], "on", |_| json!(false))),
        fault("surrogate.off", "a null applier falls back to the built-in one", stack().host(|host| {
            if host["surrogateApplier"]["returns"] == json!([]) {
                host["surrogateApplier"] = Value::Null;
            }
        })),
        fault("surrogate.off", "the switch also shuts the ledger", stack().host(|host| host["extension"] = host["applySurrogates"].clone())),
        fault("surrogate.applier-replaceable", "the host's applier is ignored", stack().host(|host| host["surrogateApplier"] = Value::Null)),
        fault("surrogate.applier-replaceable", "the built-in lookup runs as well", saving(|_| true, |task, agent| {
            let actors = elements(&task["actors"]).cloned().chain([agent]).collect();
            vec![with_actors(task, actors)]
        })),
        fault("surrogate.never-blocks", "a start needs the extension repository", stack().wrap(&[START], hook!(|mut caller, args| {
            if caller.notes.host()["extension"] == false { Ok(refusal("未配置扩展仓储")) } else { caller.pass(args).await }
        }))),
        fault("surrogate.never-blocks", "a failed lookup fails the approval", stack().wrap(&[EXECUTE], hook!(|mut caller, args| {
            let is_down = caller.notes.since("host.reset").iter().any(|call| call.args["operation"] == LOOKUP);
            if is_down { Ok(refusal("流程处理失败")) } else { caller.pass(args).await }
        }))),
    ]
}

/// A stack whose `write` of a delegation also calls `operation` with its agent on every task.
fn reaching_tasks(write: &'static str, operation: &'static str) -> Variant {
    stack().layer(
        &[write],
        hook!(|repo, args| {
            let stored = repo.call("repo.findSurrogateById", json!({"id": args["id"]})).await?;
            let row = if stored.is_null() { &args } else { &stored };
            let mut tasks = repo.call("repo.getAllTasks", json!({})).await?;
            retain(&mut tasks, |task| {
                elements(&task["actors"]).any(|actor| *actor == row["operator"])
            });
            for task in elements(&tasks) {
                repo.call(operation, json!({"taskId": task["id"], "actors": [row["surrogate"]]}))
                    .await?;
            }
            repo.pass(args).await
        }),
    )
}

#[rustfmt::skip]
fn ledger() -> Vec<Fault> {
    vec![
        fault("surrogate.ledger-only", "saving adds the agent to open tasks", reaching_tasks("repo.saveSurrogate", "repo.addTaskActor")),
        fault("surrogate.ledger-only", "updating adds the agent to open tasks", reaching_tasks("repo.updateSurrogate", "repo.addTaskActor")),
        fault("surrogate.ledger-only", "removing takes the agent off open tasks", reaching_tasks("repo.removeSurrogate", "repo.removeTaskActor")),
        fault("surrogate.ledger-only", "an update keeps the old window", stack().layer(&["repo.updateSurrogate"], hook!(|repo, mut row| {
            row["endTime"] = repo.call("repo.findSurrogateById", json!({"id": row["id"]})).await?["endTime"].clone();
            repo.pass(row).await
        }))),
        fault("surrogate.todo-not-merged", "an agent's list shows the delegator's tasks", stack().layer(&["repo.pageTodoTasks"], hook!(|repo, mut query| {
            let rows = repo.ledger("").await?;
            let delegators = rows.iter().filter(|row| query["owner"] == row.surrogate).map(|row| &row.operator);
            let owners: Vec<_> = delegators.map(|name| json!(name)).chain([query["owner"].clone()]).collect();
            let mut todos = Vec::new();
            for owner in owners {
                query["owner"] = owner;
                let page = repo.pass(query.clone()).await?;
                todos.extend(elements(&page["rows"]).filter(|row| !todos.contains(*row)).cloned().collect::<Vec<_>>());
            }
            Ok(json!({"total": todos.len(), "rows": todos}))
        }))),
    ]
}
