//! Actions on a database server: rivals for one definition, and a statement that fails on the way.

use futures_util::future::join;
use jeeflow_reference::Facade;
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    data, engine_on, linear_flow, start,
    stores::{Kind, Kind::*, Store, host_sql, on},
};

const TRIES: i64 = 20;

async fn two_facades(store: &Store) -> [Facade; 2] {
    [store, &store.rival().await].map(|store| Facade::new(engine_on(store).build()))
}

async fn deploy(facade: &Facade) -> Value {
    let content = linear_flow(json!({"assignee": "bob"}));
    data(facade, "processDefine/deploy", json!({"content": content})).await
}

#[rstest]
#[tokio::test]
async fn two_deployments_at_once_get_a_version_each(#[values(MySql, Postgres)] kind: Kind) {
    on(kind, async |store| {
        let [one, other] = two_facades(&store).await;
        deploy(&one).await;
        for _ in 0..TRIES {
            join(deploy(&one), deploy(&other)).await;
        }
        let latest = store.repo.find_define_by_name("leave").await.unwrap().unwrap();
        assert_eq!(i64::from(latest.version), 2 * TRIES);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn of_a_start_and_a_removal_one_wins(#[values(MySql, Postgres)] kind: Kind) {
    on(kind, async |store| {
        let [one, other] = two_facades(&store).await;
        for _ in 0..TRIES {
            let id = deploy(&one).await["processDefineId"].take();
            let start = json!({"processDefineId": id, "operator": "ann"});
            let (started, removed) = join(
                one.flow("processInstance/startAndExecute", start),
                other.flow("processDefine/remove", json!({"id": id})),
            )
            .await;
            assert_ne!(started["code"], removed["code"], "{started} {removed}");
        }
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn a_start_commits_though_the_surrogate_lookup_fails(
    #[values(Sqlite, MySql, Postgres)] kind: Kind,
    #[values("bob", "bob,cat,dan,eve,fay")] reviewers: &str,
) {
    on(kind, async |store| {
        host_sql(store.sql(), "DROP TABLE wf_process_surrogate").await.unwrap();
        let facade = Facade::new(engine_on(&store).build());
        let id = start(&facade, linear_flow(json!({"assignee": reviewers})), json!({})).await;
        let detail = data(&facade, "processInstance/detail", json!({"id": id})).await;
        let expected = json!(Vec::from_iter(reviewers.split(',')));
        assert_eq!(detail["activeTaskList"][0]["taskActorIdList"], expected);
    })
    .await;
}
