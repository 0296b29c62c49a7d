//! Who has handled each node, and who is due.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use crate::{
    Engine, Result,
    facade::view::object,
    flow::Flow,
    model::{State, Task, Variables},
    rules::actor,
    runtime::variables::{ROSTER, sequence_key},
};

/// `{members, type?}` for each node that has tasks and people.
pub(super) async fn by_node(
    engine: &Engine,
    flow: Option<&Flow>,
    tasks: &[Task],
) -> Result<Variables> {
    let mut by_node: BTreeMap<&str, Vec<&Task>> = BTreeMap::new();
    for task in tasks {
        by_node.entry(&task.task_name).or_default().push(task);
    }
    let (mut progress, mut names) = (Variables::new(), HashMap::new());
    for (node_id, tasks) in by_node {
        let members = members(node_id, &tasks);
        if members.is_empty() {
            continue;
        }
        if let Some(users) = engine.users() {
            for id in &members {
                if !names.contains_key(id) {
                    let name = users.get_user(id).await?.and_then(|user| user.real_name);
                    names.insert(id.clone(), name.unwrap_or_default());
                }
            }
        }
        let mut node = object! { "members": marked(members, &tasks, &names) };
        if let Some(order) = flow.and_then(|flow| countersign_type(flow, node_id)) {
            node["type"] = order.clone();
        }
        progress.insert(node_id.to_owned(), node);
    }
    Ok(progress)
}

/// A sequential node's whole line, which includes those whose turn is yet to come; else its actors.
fn members(node_id: &str, tasks: &[&Task]) -> Vec<String> {
    let key = sequence_key(ROSTER, node_id);
    match tasks.iter().rev().find_map(|task| task.variables.get(&key)) {
        Some(line) => actor::from_argument(line),
        None => actor::normalise(&tasks.iter().flat_map(|task| &task.actors).collect::<Vec<_>>()),
    }
}

fn marked(members: Vec<String>, tasks: &[&Task], names: &HashMap<String, String>) -> Value {
    let in_state = |state| tasks.iter().filter(move |task| task.state == state);
    let done: HashSet<_> = in_state(State::DONE).flat_map(|task| &task.actors).collect();
    let active: HashSet<_> = in_state(State::DOING).flat_map(|task| task.actors.first()).collect();
    let member = |id: String| {
        let mut member = object! { "id": &*id, "name": names.get(&id).map_or("", String::as_str) };
        for (flag, people) in [("done", &done), ("active", &active)] {
            if people.contains(&id) {
                member[flag] = true.into();
            }
        }
        member
    };
    members.into_iter().map(member).collect()
}

fn countersign_type<'f>(flow: &'f Flow, node_id: &str) -> Option<&'f Value> {
    let properties = &flow.json["nodes"][flow.node(node_id)?.place]["properties"];
    let written = [&properties["field"]["countersignType"], &properties["countersignType"]];
    written.into_iter().find(|order| !order.is_null() && *order != "")
}
