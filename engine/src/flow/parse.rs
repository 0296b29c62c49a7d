//! Reads a flow and refuses one that could lose or misroute work.

use std::collections::HashMap;

use serde_json::Value;

use super::{Edge, Flow, Interceptors, Node, NodeKind, graph};
use crate::{Error, Result, limits, rules::actor};

const UNREADABLE: &str = "读取流程定义 JSON 失败";

/// A flow's text as a JSON object within the limits. Its graph is not checked, so it may be a draft.
pub(crate) fn read_json(content: &str) -> Result<Value> {
    limits::check("流程定义的字节数", content.len(), limits::FLOW_BYTES)?;
    let json: Value = serde_json::from_str(content.trim_start_matches('\u{feff}'))
        .map_err(|cause| Error::invalid(format!("{UNREADABLE}: {cause}")))?;
    let root = json.as_object().ok_or_else(|| Error::invalid(format!("{UNREADABLE}: 不是对象")))?;
    limits::check_depth(root.values())?;
    Ok(json)
}

/// A string or a number as trimmed text, unless it is blank.
pub(super) fn text(value: &Value) -> Option<String> {
    actor::named(&actor::text_of(value)).map(str::to_owned)
}

impl Flow {
    /// Reads and checks a flow.
    pub fn parse(content: &str) -> Result<Self> {
        let json = read_json(content)?;
        let mut nodes = list(&json, "nodes", "流程定义的节点数", limits::FLOW_NODES)?
            .iter()
            .enumerate()
            .map(|(place, node)| Node::read(node, place))
            .collect::<Result<Vec<_>>>()?;
        let mut places = HashMap::with_capacity(nodes.len());
        for node in &nodes {
            if places.insert(node.id.clone(), node.place).is_some() {
                return Err(Error::invalid(format!("流程定义的节点 id 重复: {}", node.id)));
            }
        }
        let start = nodes
            .iter()
            .position(|node| matches!(node.kind, NodeKind::Start))
            .ok_or_else(|| Error::invalid("流程定义缺少开始节点"))?;
        for edge in list(&json, "edges", "流程定义的边数", limits::FLOW_EDGES)? {
            let id = actor::text_of(&edge["id"]).into_owned();
            let end = |key: &str| {
                let node_id = actor::text_of(&edge[key]);
                places.get(&*node_id).copied().ok_or_else(|| {
                    Error::invalid(format!("边[{id}]的 {key} 指向不存在的节点: {node_id}"))
                })
            };
            let (source, target) = (end("sourceNodeId")?, end("targetNodeId")?);
            nodes[source].edges.push(Edge { id, expr: text(&edge["properties"]["expr"]), target });
            nodes[target].sources.push(source);
            nodes[target].is_first |= source == start;
        }
        graph::rank(&mut nodes, start);
        Ok(Self {
            name: text(&json["name"]),
            expire_time: text(&json["expireTime"]),
            interceptors: Interceptors::read(&json),
            json,
            nodes,
            start,
            places,
        })
    }
}

fn list<'a>(json: &'a Value, key: &str, what: &str, limit: usize) -> Result<&'a [Value]> {
    match &json[key] {
        Value::Null => Ok(&[]),
        Value::Array(items) => limits::check(what, items.len(), limit).map(|()| items.as_slice()),
        _ => Err(Error::invalid(format!("流程定义的 {key} 不是数组"))),
    }
}
