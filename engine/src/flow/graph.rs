//! Questions about paths. Nothing here recurses, because a flow may be long or cyclic.

use std::mem;

use super::{Flow, Node, NodeKind};

/// Ranks the nodes in reverse postorder from the start, and those it cannot reach before them.
pub(super) fn rank(nodes: &mut [Node], start: usize) {
    let mut seen = vec![false; nodes.len()];
    let mut unranked = nodes.len();
    let mut path = Vec::new();
    for root in [start].into_iter().chain(0..nodes.len()) {
        if !mem::replace(&mut seen[root], true) {
            path.push((root, 0));
        }
        while let Some((place, followed)) = path.pop() {
            if let Some(edge) = nodes[place].edges.get(followed) {
                path.push((place, followed + 1));
                if !mem::replace(&mut seen[edge.target], true) {
                    path.push((edge.target, 0));
                }
            } else {
                unranked -= 1;
                nodes[place].rank = unranked;
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

impl Flow {
    /// Whether `earlier` can be reached backwards from `node` without crossing a fork, join or start.
    pub fn can_roll_back(&self, node: &Node, earlier: &Node) -> bool {
        let reached = self.walk([node.place], Direction::Backwards, |_, source| {
            !matches!(source.kind, NodeKind::Fork | NodeKind::Join | NodeKind::Start)
        });
        reached[earlier.place]
    }

    /// Whether `join` has to wait for work that stands at `node`.
    pub fn join_awaits(&self, join: &Node, node: &Node) -> bool {
        join.awaited.get_or_init(|| self.awaited_by(join))[node.place]
    }

    /// A join waits for the nodes that lead to it, rework loops included. It does not wait for a
    /// branch that runs beside it and merges further down, though a loop may lead from there to it.
    fn awaited_by(&self, join: &Node) -> Vec<bool> {
        let below = self.walk([join.place], Direction::Forwards, |from, to| from.rank < to.rank);
        let uphill = |from: &Node, to: &Node| to.rank < from.rank;
        let above = self.walk([join.place], Direction::Backwards, uphill);
        let lower_places = (0..below.len()).filter(|&place| below[place]);
        let merging = self.walk(lower_places, Direction::Backwards, uphill);
        self.walk([join.place], Direction::Backwards, |_, source| {
            let place = source.place;
            above[place] || !(place == join.place || below[place] || merging[place])
        })
    }

    /// Marks, by place, the nodes that one or more permitted steps lead to from `origins`.
    fn walk(
        &self,
        origins: impl IntoIterator<Item = usize>,
        direction: Direction,
        permitted: impl Fn(&Node, &Node) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending: Vec<usize> = origins.into_iter().collect();
        while let Some(place) = pending.pop() {
            let node = &self.nodes[place];
            let step = |next: usize| {
                if permitted(node, &self.nodes[next]) && !mem::replace(&mut reached[next], true) {
                    pending.push(next);
                }
            };
            match direction {
                Direction::Forwards => node.edges.iter().map(|edge| edge.target).for_each(step),
                Direction::Backwards => node.sources.iter().copied().for_each(step),
            }
        }
        reached
    }
}
