use rstest::rstest;
use serde_json::{Value, json};

use super::{Completion, Flow, node::Countersign};
use crate::{ErrorKind, limits};

/// A flow from `a>b` pairs. A node's first letter gives its type.
fn graph(edges: &str) -> Flow {
    let pairs: Vec<_> = edges.split(' ').map(|edge| edge.split_once('>').unwrap()).collect();
    let mut ids: Vec<_> = pairs.iter().flat_map(|&(from, to)| [from, to]).collect();
    ids.sort_unstable();
    ids.dedup();
    let kinds = ["start", "end", "fork", "join", "decision"];
    let kind = |id: &str| kinds.into_iter().find(|kind| kind[..1] == id[..1]).unwrap_or("task");
    let nodes: Vec<_> = ids.iter().map(|id| json!({"id": id, "type": kind(id)})).collect();
    let edges: Vec<_> =
        pairs.iter().map(|(from, to)| json!({"sourceNodeId": from, "targetNodeId": to})).collect();
    Flow::parse(&json!({"nodes": nodes, "edges": edges}).to_string()).unwrap()
}

fn with_start(node: Value) -> String {
    json!({"nodes": [{"id": "s", "type": "snaker:start"}, node]}).to_string()
}

fn with_task(properties: Value) -> Flow {
    let task = json!({"id": "t", "type": "snaker:task", "properties": properties});
    Flow::parse(&with_start(task)).unwrap()
}

fn with_edge(source: &str, target: &str) -> String {
    let edge = json!({"id": "e1", "sourceNodeId": source, "targetNodeId": target});
    json!({"nodes": [{"id": "s", "type": "start"}], "edges": [edge]}).to_string()
}

fn nested(levels: usize) -> String {
    let (open, close) = ("[".repeat(levels - 1), "]".repeat(levels - 1));
    format!(r#"{{"nodes":[{{"id":"s","type":"start"}}],"extra":{open}{close}}}"#)
}

#[rstest]
#[case::empty(String::new(), "读取流程定义 JSON 失败")]
#[case::not_an_object("[]".into(), "读取流程定义 JSON 失败")]
#[case::no_start("{}".into(), "缺少开始节点")]
#[case::nodes_not_a_list(r#"{"nodes":7}"#.into(), "nodes 不是数组")]
#[case::node_without_id(with_start(json!("task")), "第 2 个节点缺少 id")]
#[case::repeated_id(with_start(json!({"id": "s", "type": "end"})), "id 重复: s")]
#[case::unknown_type(with_start(json!({"id": "x", "type": "snaker:timer"})), "snaker:timer")]
#[case::sub_process(with_start(json!({"id": "x", "type": "snaker:wfSubProcess"})), "子流程")]
#[case::dangling_target(with_edge("s", "gone"), "targetNodeId 指向不存在的节点: gone")]
#[case::dangling_source(with_edge("gone", "s"), "sourceNodeId 指向不存在的节点: gone")]
#[case::too_large(" ".repeat(limits::FLOW_BYTES + 1), "字节数超过上限")]
#[case::too_many_nodes(json!({"nodes": vec![0; limits::FLOW_NODES + 1]}).to_string(), "节点数超过上限")]
#[case::too_deep(nested(limits::JSON_DEPTH + 1), "嵌套层数超过上限")]
#[case::absurdly_deep(nested(200_000), "recursion limit")]
#[case::too_many_edges(
    json!({"nodes": [{"id": "s", "type": "start"}], "edges": vec![0; limits::FLOW_EDGES + 1]}).to_string(),
    "边数超过上限"
)]
fn parse_refuses(#[case] content: String, #[case] cause: &str) {
    let error = Flow::parse(&content).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn parse_accepts_the_greatest_depth() {
    assert_eq!(Flow::parse(&nested(limits::JSON_DEPTH)).unwrap().start().id, "s");
}

#[test]
fn parse_ignores_a_byte_order_mark_and_crlf() {
    let clean = format!("{:#}\n", json!({"name": "请假", "nodes": [{"id": "s", "type": "start"}]}));
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(Flow::parse(&marked).unwrap().json, Flow::parse(&clean).unwrap().json);
}

#[rstest]
#[case(json!({}), None)]
#[case(json!({"performType": 0, "countersignType": "SEQUENTIAL"}), None)]
#[case(json!({"performType": 1}), Some((false, Completion::Everyone)))]
#[case(json!({"performType": "all", "countersignType": "RATIO"}), Some((false, Completion::Everyone)))]
#[case(json!({"performType": "1", "countersignType": "serial"}), Some((true, Completion::Everyone)))]
#[case(json!({"performType": "Countersign", "countersignType": 1}), Some((true, Completion::Everyone)))]
#[case(
    json!({"performType": 1, "countersignType": "SEQUENTIAL", "field": {"countersignType": 0}}),
    Some((false, Completion::Everyone))
)]
#[case(
    json!({"performType": 1, "field": {"countersignCompletionCondition": " one_vote_veto"}}),
    Some((false, Completion::Veto))
)]
#[case(
    json!({"performType": 1, "countersignCompletionCondition": "a", "field": {"countersignCompletionCondition": "b"}}),
    Some((false, Completion::Condition("a".into())))
)]
fn countersign_spellings(#[case] properties: Value, #[case] expected: Option<(bool, Completion)>) {
    let expected = expected.map(|(sequential, completion)| Countersign { sequential, completion });
    assert_eq!(with_task(properties).node("t").unwrap().task().unwrap().countersign, expected);
}

#[rstest]
#[case::no_permissions(json!(null), true)]
#[case::read_only(json!({"PERMISSION_f_days": 1}), false)]
#[case::editable(json!({"PERMISSION_f_days": 2}), true)]
#[case::hidden(json!({"PERMISSION_days": "3"}), false)]
#[case::unknown_value(json!({"PERMISSION_days": 7}), true)]
#[case::prefixed_allows(json!({"PERMISSION_f_days": 2, "PERMISSION_days": 1}), true)]
#[case::prefixed_forbids(json!({"PERMISSION_f_days": 3, "PERMISSION_days": 2}), false)]
#[case::another_field(json!({"PERMISSION_f_reason": 1}), true)]
fn field_permissions(#[case] field: Value, #[case] kept: bool) {
    let flow = with_task(json!({"field": field}));
    let mut args = json!({"f_days": 3, "days": 3, "tf_days": 3}).as_object().unwrap().clone();
    flow.node("t").unwrap().task().unwrap().drop_protected_fields(&mut args);
    assert_eq!(args.contains_key("f_days"), kept);
    assert!(args.contains_key("days") && args.contains_key("tf_days"));
}

const NESTED_IN_A_LOOP: &str =
    "s>P P>f1 f1>f2 f1>C f2>A f2>B A>j2 B>j2 j2>X X>j1 C>j1 j1>Y Y>d d>P d>e";

#[rstest]
#[case::inner_join(NESTED_IN_A_LOOP, "j2", "A B P")]
#[case::outer_join(NESTED_IN_A_LOOP, "j1", "A B C P X")]
#[case::rework_in_a_branch("s>f f>A f>B A>d d>R R>A d>j B>j j>e", "j", "A B R")]
#[case::rework_before_the_fork("s>P P>f f>A f>B A>d d>R R>P d>j B>j j>e", "j", "A B P R")]
#[case::branch_that_never_joins("s>f f>A f>B f>C A>j B>j j>X X>e C>e2", "j", "A B")]
#[case::sibling_that_can_loop("s>P P>f f>A f>C A>j2 j2>j1 C>d d>P d>j1 j1>e", "j2", "A P")]
fn join_awaits(#[case] edges: &str, #[case] join: &str, #[case] expected: &str) {
    let flow = graph(edges);
    let join = flow.node(join).unwrap();
    let tasks = flow.nodes.iter().filter(|node| node.task().is_some());
    let awaited: Vec<_> =
        tasks.filter(|node| flow.join_awaits(join, node)).map(|node| node.id.as_str()).collect();
    assert_eq!(awaited.join(" "), expected);
}

#[rstest]
#[case::straight("s>A A>B", true)]
#[case::across_a_decision("s>A A>d d>B", true)]
#[case::across_a_fork("s>A A>f f>B", false)]
#[case::across_a_join("s>A A>j j>B", false)]
#[case::in_a_cycle_elsewhere("s>A s>C C>B B>C", false)]
fn can_roll_back_from_b_to_a(#[case] edges: &str, #[case] expected: bool) {
    let flow = graph(edges);
    assert_eq!(flow.can_roll_back(flow.node("B").unwrap(), flow.node("A").unwrap()), expected);
}
