//! Where a token can get to from one node before it has to stop.

use std::mem;

use crate::flow::{Flow, Node, NodeKind};

/// The first way found to one node.
pub(super) struct Arrival<'f> {
    pub node: &'f Node,
    /// The edge that led here, as its source's place and its position among that node's edges.
    pub edge: (usize, usize),
    /// The position of the arrival at that source, unless the source is the origin.
    pub previous: Option<usize>,
}

/// The nodes between `origin` and the next task and end nodes, those included, depth first.
///
/// At each node the `preferred` edge is tried before the others, which go in file order.
pub(super) fn from<'f>(
    flow: &'f Flow,
    origin: &'f Node,
    preferred: impl Fn(&Node) -> Option<usize>,
) -> Vec<Arrival<'f>> {
    let leave = |node: &'f Node, previous| {
        (0..node.edges.len()).rev().chain(preferred(node)).map(move |position| Arrival {
            node: flow.target(&node.edges[position]),
            edge: (node.place, position),
            previous,
        })
    };
    let (mut arrivals, mut seen) = (Vec::new(), vec![false; flow.nodes.len()]);
    let mut pending: Vec<_> = leave(origin, None).collect();
    while let Some(arrival) = pending.pop() {
        if mem::replace(&mut seen[arrival.node.place], true) {
            continue;
        }
        if !matches!(arrival.node.kind, NodeKind::Task(_) | NodeKind::End) {
            pending.extend(leave(arrival.node, Some(arrivals.len())));
        }
        arrivals.push(arrival);
    }
    arrivals
}
