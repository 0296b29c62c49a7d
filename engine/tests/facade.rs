//! What case files cannot show of the facade.

#![cfg(all(feature = "mysql", feature = "postgres", feature = "sqlite"))]

#[path = "facade/biz_data.rs"]
mod biz_data;
#[path = "facade/envelope.rs"]
mod envelope;
#[path = "facade/public_flows.rs"]
mod public_flows;
#[path = "facade/servers.rs"]
mod servers;
#[path = "storage/stores.rs"]
#[expect(dead_code, reason = "the storage tests use the rest")]
mod stores;
#[path = "facade/views.rs"]
mod views;

use jeeflow_reference::{Engine, EngineBuilder, Facade};
use serde_json::{Value, json};

/// The data of a call that must succeed.
async fn data(facade: &Facade, action: &str, args: Value) -> Value {
    let mut reply = facade.flow(action, args).await;
    assert_eq!(reply["code"], 0, "{action}: {reply}");
    reply["data"].take()
}

fn engine_on(store: &stores::Store) -> EngineBuilder {
    Engine::builder(store.repo.clone()).extension(store.repo.clone())
}

/// A flow named `leave` of `(id, type, properties)` nodes and `(source, target, condition)` edges.
/// An edge's id is `source>target`.
fn flow(nodes: &[(&str, &str, Value)], edges: &[(&str, &str, &str)]) -> Value {
    let ends = [("start", "start", json!({})), ("end", "end", json!({}))];
    let node = |(id, kind, properties): &(_, _, _)| json!({"id": id, "type": format!("snaker:{kind}"), "properties": properties});
    let edge = |(source, target, expr): &(_, _, _)| {
        let id = format!("{source}>{target}");
        json!({"id": id, "sourceNodeId": source, "targetNodeId": target, "properties": {"expr": expr}})
    };
    json!({
        "name": "leave",
        "nodes": Value::from_iter(ends.iter().chain(nodes).map(node)),
        "edges": Value::from_iter(edges.iter().map(edge)),
    })
}

/// The initiator applies, then a task with these properties reviews.
fn linear_flow(review: Value) -> Value {
    flow(
        &[("apply", "task", json!({"assignee": "applicant"})), ("review", "task", review)],
        &[("start", "apply", ""), ("apply", "review", ""), ("review", "end", "")],
    )
}

/// Deploys `content`, has `ann` start it with `variables`, and returns the instance's id.
async fn start(facade: &Facade, content: Value, mut variables: Value) -> Value {
    let deployed = data(facade, "processDefine/deploy", json!({"content": content})).await;
    variables["processDefineId"] = deployed["processDefineId"].clone();
    variables["operator"] = "ann".into();
    data(facade, "processInstance/startAndExecute", variables).await["processInstanceId"].take()
}

/// Has its first actor approve the oldest open task. False if there is none.
async fn approve_next(facade: &Facade, instance_id: &Value, mut variables: Value) -> bool {
    let detail = data(facade, "processInstance/detail", json!({"id": instance_id})).await;
    let Some(task) = detail["activeTaskList"].get(0) else { return false };
    variables["processTaskId"] = task["id"].clone();
    variables["operator"] = task["taskActorIdList"][0].clone();
    data(facade, "processTask/execute", variables).await;
    true
}
