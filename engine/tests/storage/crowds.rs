//! The batched paths, which only a node with many people takes.

use jeeflow_reference::{
    Engine,
    model::{Define, Id, Surrogate, Task, Variables},
};
use rstest::rstest;
use serde_json::json;

use crate::stores::{Kind, Kind::*, Store, host_sql, names, on};

const FLOW: &str = include_str!("../../../flows/countersign.json");

/// Opens a vote of p0 to p74, and gives each stored row's actors.
async fn vote(store: &Store) -> Vec<Vec<String>> {
    let define = Define { state: 1, content: FLOW.into(), ..Define::default() };
    let define = store.repo.save_define(&define).await.unwrap();
    let engine = Engine::builder(store.repo.clone()).extension(store.repo.clone()).build();
    let voters = Vec::from_iter((0..75).map(|number| format!("p{number}")));
    let args = Variables::from_iter([("f_nextNodeOperator".to_owned(), json!(voters))]);
    let instance = engine.start_and_execute(define, "ann", args).await.unwrap();
    let stored = store.repo.find_doing_tasks(instance.id, &[]).await.unwrap();
    assert!(stored.iter().map(|task| task.id).eq(instance.tasks[1..].iter().map(|task| task.id)));
    stored.into_iter().map(|task| task.actors).collect()
}

#[rstest]
#[tokio::test]
async fn only_a_delegators_row_gets_an_agent(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        for (operator, enabled) in [("p1", 1), ("P2", 1), ("p3", 0), ("p74", 1)] {
            let grant = json!({"operator": operator, "surrogate": "eve", "enabled": enabled});
            let grant: Surrogate = serde_json::from_value(grant).unwrap();
            store.repo.save_surrogate(&grant).await.unwrap();
        }
        let mut rows = vote(&store).await;
        assert_eq!(rows.len(), 75);
        rows.retain(|actors| actors.len() != 1);
        assert_eq!(rows, [["p1", "eve"], ["p74", "eve"]]);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn failed_lookups_stop_no_vote(#[values(Sqlite, MySql, Postgres)] kind: Kind) {
    on(kind, async |store| {
        host_sql(store.sql(), "DROP TABLE wf_process_surrogate").await.unwrap();
        assert_eq!(vote(&store).await.concat().len(), 75);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn saved_tasks_have_just_their_actors(#[values(Memory, Sqlite, MySql, Postgres)] kind: Kind) {
    on(kind, async |store| {
        store.repo.add_task_actor(Id(2), &names(&["stale"])).await.unwrap();
        let tasks = [2, 0].map(|id| Task {
            id: Id(id),
            actors: names(&[" bob", "", "bob"]),
            ..Task::default()
        });
        let ids = store.repo.save_tasks(&tasks).await.unwrap();
        let stored = store.repo.get_all_tasks().await.unwrap();
        assert_eq!(ids, [Id(2), stored[1].id]);
        assert!(stored.iter().all(|task| task.actors == ["bob"]));
    })
    .await;
}
