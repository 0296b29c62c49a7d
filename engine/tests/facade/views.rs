//! Views of flows too large or too tangled for a case file.

use std::sync::Arc;

use jeeflow_reference::{
    Engine, Facade,
    model::{Design, State},
    storage::MemoryRepository,
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    approve_next, data, engine_on, flow, start,
    stores::{Kind, Kind::*, on},
};

fn in_memory() -> Facade {
    Facade::new(Engine::builder(Arc::new(MemoryRepository::new())).build())
}

fn task(id: &str) -> (&str, &str, Value) {
    (id, "task", json!({"assignee": "bob", "candidateUsers": format!("{id}-candidate")}))
}

async fn walked_edges(facade: &Facade, id: &Value) -> Value {
    data(facade, "processInstance/highLight", json!({"id": id})).await["historyEdgeNames"].take()
}

#[tokio::test]
async fn highlight_shows_the_branch_taken_though_both_lead_to_one_task() {
    let facade = in_memory();
    let content = flow(
        &[task("apply"), ("size", "decision", json!({})), task("audit"), task("pay")],
        &[
            ("start", "apply", ""),
            ("apply", "size", ""),
            ("size", "pay", "amount < 10"),
            ("size", "audit", "amount >= 10"),
            ("audit", "pay", ""),
            ("pay", "end", ""),
        ],
    );
    let id = start(&facade, content, json!({"amount": 50})).await;
    assert!(approve_next(&facade, &id, json!({"amount": 5})).await);
    let expected = json!(["start>apply", "apply>size", "size>audit", "audit>pay"]);
    assert_eq!(walked_edges(&facade, &id).await, expected);
}

#[tokio::test]
async fn highlight_shows_each_way_that_a_loop_took() {
    let facade = in_memory();
    let content = flow(
        &[task("apply"), ("again", "decision", json!({}))],
        &[
            ("start", "apply", ""),
            ("apply", "again", ""),
            ("again", "apply", "redo"),
            ("again", "end", ""),
        ],
    );
    let id = start(&facade, content, json!({"redo": true})).await;
    assert!(approve_next(&facade, &id, json!({"redo": false})).await);
    let expected = json!(["start>apply", "apply>again", "again>apply", "again>end"]);
    assert_eq!(walked_edges(&facade, &id).await, expected);
}

#[tokio::test]
async fn walks_end_on_a_long_flow_full_of_cycles() {
    let names: Vec<_> = (0..500).map(|number| number.to_string()).collect();
    let mut nodes = vec![task("apply"), task("review"), task("last")];
    nodes.extend(names.iter().map(|name| (&**name, "decision", json!({}))));
    let mut edges = vec![("start", "apply", ""), ("apply", "review", ""), ("review", "0", "")];
    edges.extend([("499", "last", ""), ("last", "end", "")]);
    edges.extend(names.windows(2).map(|pair| (&*pair[0], &*pair[1], "")));
    edges.extend(names.iter().step_by(25).map(|name| (&**name, "0", "false")));
    // Without its empty properties, it fits the 64 KB of a stored flow.
    let content = flow(&nodes, &edges).to_string().replace("snaker:", "");
    let content =
        content.replace(r#""properties":{},"#, "").replace(r#""properties":{"expr":""},"#, "");
    let facade = in_memory();
    let id = start(&facade, content.into(), json!({})).await;

    let review = data(&facade, "processTask/latest", json!({"processInstanceId": id})).await;
    let candidates = data(&facade, "processTask/candidatePage", review).await;
    assert_eq!(candidates["recordCount"], 1);
    assert_eq!(candidates["rows"][0]["id"], "last-candidate");
    assert!(approve_next(&facade, &id, json!({})).await);
    assert_eq!(walked_edges(&facade, &id).await.as_array().unwrap().len(), names.len() + 3);
}

#[rstest]
#[tokio::test]
async fn list_by_type_goes_past_one_batch(#[values(Memory, Sqlite, MySql, Postgres)] kind: Kind) {
    on(kind, async |store| {
        let facade = Facade::new(engine_on(&store).build());
        let oldest =
            json!({"operator": "ann", "name": "leave", "content": {"name": "leave", "draft": 1}});
        let id = data(&facade, "processDesign/save", oldest).await["id"].take();
        let newer = json!({"processDesignId": id, "name": "leave", "draft": 2});
        data(&facade, "processDesign/updateDefine", newer).await;
        data(&facade, "processDesign/deploy", json!({"id": id})).await;
        let latest = data(&facade, "processDesign/deploy", json!({"id": id})).await;
        let fill = async {
            for _ in 0..500 {
                let other = Design { name: "LEAVE".into(), ..Default::default() };
                store.repo.save_design(&other).await?;
            }
            Ok(())
        };
        store.tx.run(Box::pin(fill)).await.unwrap();

        let listed = data(&facade, "processDesign/listByType", json!({})).await;
        assert_eq!(listed[""].as_array().unwrap().len(), 500);
        assert_eq!(listed[""][0]["processDefineId"], Value::Null);
        assert_eq!(listed["approval"][0]["jsonObject"]["draft"], 2);
        assert_eq!(listed["approval"][0]["processDefineId"], latest["processDefineId"]);
    })
    .await;
}

#[rstest]
#[case(10, Some("进行中"))]
#[case(45, Some("已拒绝"))]
#[case(11, None)]
fn a_known_state_has_a_label(#[case] code: i32, #[case] label: Option<&str>) {
    assert_eq!(State(code).label(), label);
}
