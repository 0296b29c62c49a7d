//! Flow definitions: LogicFlow JSON, read into a checked graph.

mod cache;
mod graph;
mod node;
mod parse;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use cache::FlowCache;
pub(crate) use node::{
    Completion, CustomNode, DecisionNode, Interceptors, Node, NodeKind, TaskNode,
};
pub(crate) use parse::read_json;
use serde_json::Value;

use crate::{Error, Result};

/// A flow that can run: it has a start, every node has a known type, and every edge has both ends.
#[derive(Debug)]
pub(crate) struct Flow {
    /// The whole document, as the designer wrote it.
    pub json: Value,
    /// The trimmed `name`, unless blank.
    pub name: Option<String>,
    pub expire_time: Option<String>,
    pub interceptors: Interceptors,
    /// In file order. Edges refer to nodes by their place here.
    pub nodes: Vec<Node>,
    start: usize,
    places: HashMap<String, usize>,
}

/// An edge, held by the node it leaves.
#[derive(Debug)]
pub(crate) struct Edge {
    pub id: String,
    /// The condition, unless blank. Only a decision reads it.
    pub expr: Option<String>,
    /// The place of its target in [`Flow::nodes`].
    pub target: usize,
}

impl Flow {
    pub fn start(&self) -> &Node {
        &self.nodes[self.start]
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.places.get(id).map(|&place| &self.nodes[place])
    }

    pub fn require_node(&self, id: &str) -> Result<&Node> {
        self.node(id).ok_or_else(|| Error::not_found(format!("根据节点名称[{id}]无法找到节点模型")))
    }

    pub fn target(&self, edge: &Edge) -> &Node {
        &self.nodes[edge.target]
    }

    /// The targets of a node's edges, in file order.
    pub fn successors<'a>(&'a self, node: &'a Node) -> impl DoubleEndedIterator<Item = &'a Node> {
        node.edges.iter().map(|edge| self.target(edge))
    }
}
