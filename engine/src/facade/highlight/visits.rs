//! What an instance's tasks tell of each node: whether work got there, and whether it went on.

use std::collections::{BTreeSet, HashMap};

use crate::{
    flow::{Flow, Node, NodeKind},
    model::{Instance, State, Task},
    runtime::variables::{self, BACK_TO_FIRST, JUMP, REJECT, ROLLBACK},
};

pub(super) struct Visits<'f> {
    flow: &'f Flow,
    is_finished: bool,
    /// For each task node that has rows, by place, whether its latest visit left by its edges.
    went_on: HashMap<usize, bool>,
    /// The places that each jump led from and to.
    jumps: BTreeSet<(usize, usize)>,
}

/// Whether a task was completed by a rejection, a return or a jump.
pub(super) fn left_the_edges(task: &Task) -> bool {
    matches!(
        variables::submit_type(&task.variables),
        Some(REJECT | ROLLBACK | JUMP | BACK_TO_FIRST)
    )
}

impl<'f> Visits<'f> {
    pub fn of(flow: &'f Flow, instance: &Instance) -> Self {
        let place = |task: &Task| flow.node(&task.task_name).map(|node| node.place);
        let mut visits: HashMap<_, Vec<&Task>> = HashMap::new();
        let (mut latest, mut jumpers) = (HashMap::new(), HashMap::new());
        let mut jumps = BTreeSet::new();
        for (task, place) in instance.tasks.iter().filter_map(|task| Some((task, place(task)?))) {
            visits.entry((place, task.parent_id)).or_default().push(task);
            if flow.nodes[place].task().is_some() {
                latest.insert(place, task.parent_id);
            }
            jumps.extend(task.parent_id.and_then(|id| jumpers.get(&id)).map(|&from| (from, place)));
            if variables::submit_type(&task.variables) == Some(JUMP) {
                jumpers.insert(task.id, place);
            }
        }
        let went_on = latest
            .into_iter()
            .map(|(place, parent_id)| (place, went_on(&visits[&(place, parent_id)])))
            .collect();
        Self { flow, is_finished: instance.state == State::DONE, went_on, jumps }
    }

    /// False for a task node without rows, and for an end unless the instance is finished.
    pub fn may_have_reached(&self, node: &Node) -> bool {
        match node.kind {
            NodeKind::Task(_) => self.went_on.contains_key(&node.place),
            NodeKind::End => self.is_finished,
            _ => true,
        }
    }

    /// False for a task node at which the work stopped, and for a join that waits for one.
    pub fn lets_pass(&self, node: &Node) -> bool {
        match node.kind {
            NodeKind::Task(_) => self.went_on.get(&node.place) == Some(&true),
            NodeKind::Join => self.went_on.iter().all(|(&place, &went_on)| {
                went_on || !self.flow.join_awaits(node, &self.flow.nodes[place])
            }),
            _ => true,
        }
    }

    /// The nodes whose tasks a jump from `node` opened.
    pub fn jumps_from(&self, node: &Node) -> impl Iterator<Item = &'f Node> + use<'_, 'f> {
        let (flow, from) = (self.flow, node.place);
        self.jumps.range((from, 0)..(from + 1, 0)).map(move |&(_, to)| &flow.nodes[to])
    }
}

/// Whether the rows of one visit ended in a completion along the node's edges.
fn went_on(rows: &[&Task]) -> bool {
    let is_settled = |task: &&Task| match task.state {
        State::DONE => !left_the_edges(task),
        state => state == State::ABANDONED,
    };
    rows.iter().all(is_settled) && rows.iter().any(|task| task.state == State::DONE)
}
