//! The nodes and edges that an instance has walked.
//!
//! No table records which edge a decision took. The tasks that followed it do, through their parent
//! ids, so they outrank a condition evaluated now on variables that may have changed since.

use std::{
    collections::{HashMap, HashSet},
    iter, mem,
};

use super::visits::{Visits, left_the_edges};
use crate::{
    Engine,
    facade::routes,
    flow::{Flow, Node, NodeKind},
    model::{Instance, State, Task, Variables},
};

#[derive(Default)]
pub(super) struct Trail<'f> {
    pub nodes: Vec<&'f str>,
    pub edges: Vec<&'f str>,
}

/// For each node by place, the position of the edge that it would choose now, if it is a decision.
type Choices = Vec<Option<usize>>;

/// The walk from the start up to the nodes that have open tasks, or to wherever the work stopped.
pub(super) async fn of<'f>(engine: &Engine, flow: &'f Flow, instance: &Instance) -> Trail<'f> {
    let last = last_finished(flow, instance);
    let mut context = instance.variables.clone();
    context.extend(last.iter().flat_map(|task| task.variables.clone()));
    let mut choices = Choices::with_capacity(flow.nodes.len());
    for node in &flow.nodes {
        choices.push(choose(engine, node, &context).await);
    }
    let proven = proven_edges(flow, instance, &choices);
    let visits = Visits::of(flow, instance);
    let exits = |node: &'f Node| {
        let mut exits: Vec<_> = (0..node.edges.len()).collect();
        if matches!(node.kind, NodeKind::Decision(_)) || !visits.lets_pass(node) {
            exits.retain(|position| proven.contains(&(node.place, *position)));
            if exits.is_empty() {
                exits.extend(choices[node.place]);
            }
        }
        let edges = exits.into_iter().rev().map(|position| &node.edges[position]);
        let walked = edges.map(|edge| (&*edge.id, flow.target(edge)));
        let jumped = visits.jumps_from(node).map(|target| ("", target));
        jumped.chain(walked.filter(|(_, target)| visits.may_have_reached(target)))
    };

    let mut stops = vec![false; flow.nodes.len()];
    let open = instance.tasks.iter().filter(|task| task.state == State::DOING);
    for node in open.filter_map(|task| flow.node(&task.task_name)).chain([flow.start()]) {
        stops[node.place] = true;
    }
    let mut trail = Trail::default();
    let mut pending: Vec<_> = exits(flow.start()).collect();
    while let Some((edge_id, node)) = pending.pop() {
        if !edge_id.is_empty() {
            trail.edges.push(edge_id);
        }
        if !mem::replace(&mut stops[node.place], true) {
            trail.nodes.push(&node.id);
            pending.extend(exits(node));
        }
    }
    trail
}

/// The task that someone finished last, whose arguments steered the latest move.
fn last_finished<'i>(flow: &Flow, instance: &'i Instance) -> Option<&'i Task> {
    let by_a_person = |task: &&Task| flow.node(&task.task_name).and_then(Node::task).is_some();
    let finished = instance.tasks.iter().filter(|task| task.state == State::DONE);
    finished.filter(by_a_person).max_by_key(|task| (task.finish_time, task.id))
}

/// A decision's first true edge, else its first without a condition.
async fn choose(engine: &Engine, node: &Node, context: &Variables) -> Option<usize> {
    let NodeKind::Decision(_) = node.kind else { return None };
    for (position, edge) in node.edges.iter().enumerate() {
        let Some(condition) = &edge.expr else { continue };
        match engine.holds(condition, context).await {
            Ok(true) => return Some(position),
            Ok(false) => {}
            // A decision not yet reached may well lack its variables.
            Err(error) => {
                tracing::debug!(%error, node = node.id, "a decision cannot be judged");
                return None;
            }
        }
    }
    node.edges.iter().position(|edge| edge.expr.is_none())
}

/// The edges that lead from each task to the tasks it caused, and from the last one to the end.
fn proven_edges(flow: &Flow, instance: &Instance, choices: &Choices) -> HashSet<(usize, usize)> {
    let place = |task: &Task| flow.node(&task.task_name).map(|node| node.place);
    let by_id: HashMap<_, _> = instance.tasks.iter().map(|task| (task.id, task)).collect();
    let mut caused: HashMap<usize, HashSet<usize>> = HashMap::new();
    for task in &instance.tasks {
        let parent = task.parent_id.and_then(|parent| by_id.get(&parent).copied());
        if !parent.is_some_and(left_the_edges) {
            let origin = parent.and_then(place).unwrap_or(flow.start().place);
            caused.entry(origin).or_default().extend(place(task));
        }
    }
    let ended_after = last_finished(flow, instance)
        .filter(|last| instance.state == State::DONE && !left_the_edges(last))
        .and_then(place);
    if let Some(origin) = ended_after {
        caused.entry(origin).or_default();
    }

    let mut proven = HashSet::new();
    for (origin, targets) in caused {
        let arrivals = routes::from(flow, &flow.nodes[origin], |node| choices[node.place]);
        let end = arrivals.iter().find(|arrival| matches!(arrival.node.kind, NodeKind::End));
        let reached = arrivals.iter().filter(|arrival| targets.contains(&arrival.node.place));
        for arrival in reached.chain(end.filter(|_| ended_after == Some(origin))) {
            let way = iter::successors(Some(arrival), |step| Some(&arrivals[step.previous?]));
            proven.extend(way.map(|step| step.edge));
        }
    }
    proven
}
