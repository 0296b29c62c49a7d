//! Nodes, and how each kind reads its properties.

use std::sync::OnceLock;

use serde_json::Value;

use super::{Edge, parse::text};
use crate::{Error, Result, model::Variables, rules::actor};

#[derive(Debug)]
pub(crate) struct Node {
    /// Also the name of its tasks.
    pub id: String,
    pub label: String,
    pub kind: NodeKind,
    pub interceptors: Interceptors,
    /// The edges that leave it, in file order.
    pub edges: Vec<Edge>,
    /// Whether an edge leads to it straight from the start.
    pub is_first: bool,
    /// Its place in [`Flow::nodes`](super::Flow::nodes).
    pub place: usize,
    pub(super) sources: Vec<usize>,
    /// Its place in an order in which only the edges that close a loop lead backwards.
    pub(super) rank: usize,
    /// For a join, which nodes it waits for, by place.
    pub(super) awaited: OnceLock<Vec<bool>>,
}

#[derive(Debug)]
pub(crate) enum NodeKind {
    Start,
    End,
    Fork,
    Join,
    Task(Box<TaskNode>),
    Decision(DecisionNode),
    Custom(CustomNode),
}

/// The interceptor names that a node or a flow declares.
#[derive(Debug)]
pub(crate) struct Interceptors {
    pub pre: Vec<String>,
    pub post: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct TaskNode {
    pub assignee: Vec<String>,
    pub assignment_handler: Option<String>,
    pub form: Option<String>,
    pub task_type: i32,
    pub countersign: Option<Countersign>,
    pub expire_time: Option<String>,
    pub candidate_users: Vec<String>,
    pub candidate_groups: Vec<String>,
    pub candidate_handler: Option<String>,
    /// The `field` property as written, or null.
    pub field: Value,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Countersign {
    pub sequential: bool,
    pub completion: Completion,
}

/// What ends a countersign node.
#[derive(Debug, PartialEq)]
pub(crate) enum Completion {
    Everyone,
    /// Everyone, or the first who disagrees.
    Veto,
    Condition(String),
}

#[derive(Debug)]
pub(crate) struct DecisionNode {
    pub expr: Option<String>,
    pub handler: Option<String>,
}

#[derive(Debug)]
pub(crate) struct CustomNode {
    pub class: Option<String>,
    pub method: String,
    /// The context keys whose values the handler receives.
    pub args: Vec<String>,
    pub result_key: String,
}

impl Node {
    pub(super) fn read(json: &Value, place: usize) -> Result<Self> {
        let id = actor::text_of(&json["id"]).into_owned();
        if id.trim().is_empty() {
            return Err(Error::invalid(format!("流程定义的第 {} 个节点缺少 id", place + 1)));
        }
        let properties = &json["properties"];
        let written = actor::text_of(&json["type"]);
        let kind = match written.strip_prefix("snaker:").unwrap_or(&written) {
            "start" => NodeKind::Start,
            "end" => NodeKind::End,
            "fork" => NodeKind::Fork,
            "join" => NodeKind::Join,
            "task" => NodeKind::Task(Box::new(TaskNode::read(properties))),
            "decision" => NodeKind::Decision(DecisionNode {
                expr: text(&properties["expr"]),
                handler: text(&properties["handleClass"]),
            }),
            "custom" => NodeKind::Custom(CustomNode::read(properties)),
            "subprocess" | "subProcess" | "wfSubProcess" => {
                return Err(Error::invalid(format!("节点[{id}]是子流程，不受支持: {written}")));
            }
            _ => return Err(Error::invalid(format!("节点[{id}]的类型未知: {written}"))),
        };
        // LogicFlow writes a label as `{value, x, y}`, and also reads plain text.
        let label = json["text"].get("value").unwrap_or(&json["text"]);
        Ok(Self {
            id,
            label: actor::text_of(label).into_owned(),
            kind,
            interceptors: Interceptors::read(properties),
            edges: Vec::new(),
            is_first: false,
            place,
            sources: Vec::new(),
            rank: 0,
            awaited: OnceLock::new(),
        })
    }

    /// Its properties, if it is a task node.
    pub fn task(&self) -> Option<&TaskNode> {
        match &self.kind {
            NodeKind::Task(task) => Some(task),
            _ => None,
        }
    }
}

impl Interceptors {
    pub(super) fn read(properties: &Value) -> Self {
        Self {
            pre: actor::from_argument(&properties["preInterceptors"]),
            post: actor::from_argument(&properties["postInterceptors"]),
        }
    }
}

impl TaskNode {
    fn read(properties: &Value) -> Self {
        let field = &properties["field"];
        let names = |key: &str| {
            let own = actor::from_argument(&properties[key]);
            if own.is_empty() { actor::from_argument(&field[key]) } else { own }
        };
        Self {
            assignee: actor::from_argument(&properties["assignee"]),
            assignment_handler: text(&properties["assignmentHandler"]),
            form: text(&properties["form"]),
            task_type: integer(&properties["taskType"]).unwrap_or(0),
            countersign: Countersign::read(properties),
            expire_time: text(&properties["expireTime"]),
            candidate_users: names("candidateUsers"),
            candidate_groups: names("candidateGroups"),
            candidate_handler: own_or_field(properties, "candidateHandler"),
            field: field.clone(),
        }
    }

    /// Drops the `f_*` arguments that this node shows read-only (1) or hides (3).
    pub fn drop_protected_fields(&self, args: &mut Variables) {
        if self.field.as_object().is_none_or(Variables::is_empty) {
            return;
        }
        args.retain(|key, _| {
            let Some(name) = key.strip_prefix("f_") else { return true };
            let permission = |name| integer(&self.field[format!("PERMISSION_{name}")]);
            !matches!(permission(key.as_str()).or_else(|| permission(name)), Some(1 | 3))
        });
    }
}

impl Countersign {
    fn read(properties: &Value) -> Option<Self> {
        let perform_type = text(&properties["performType"])?;
        if !is_any_of(&perform_type, &["1", "ALL", "COUNTERSIGN"]) {
            return None;
        }
        let order = text(&properties["field"]["countersignType"])
            .or_else(|| text(&properties["countersignType"]));
        Some(Self {
            sequential: order.is_some_and(|it| is_any_of(&it, &["1", "SEQUENTIAL", "SERIAL"])),
            completion: match own_or_field(properties, "countersignCompletionCondition") {
                None => Completion::Everyone,
                Some(veto) if is_any_of(&veto, &["ONE_VOTE_VETO"]) => Completion::Veto,
                Some(condition) => Completion::Condition(condition),
            },
        })
    }
}

impl CustomNode {
    fn read(properties: &Value) -> Self {
        let args = actor::text_of(&properties["args"]);
        Self {
            class: text(&properties["clazz"]),
            method: text(&properties["methodName"]).unwrap_or_else(|| "handle".to_owned()),
            args: args.split(',').filter_map(actor::named).map(str::to_owned).collect(),
            result_key: text(&properties["val"]).unwrap_or_else(|| "custom_return_val".to_owned()),
        }
    }
}

fn own_or_field(properties: &Value, key: &str) -> Option<String> {
    text(&properties[key]).or_else(|| text(&properties["field"][key]))
}

fn integer(value: &Value) -> Option<i32> {
    text(value)?.parse().ok()
}

fn is_any_of(written: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| written.eq_ignore_ascii_case(spelling))
}
