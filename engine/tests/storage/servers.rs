//! What only a SQL database can get wrong.

use futures_util::future::join;
use jeeflow_reference::{
    Error,
    model::{Condition, Id, PageQuery, Surrogate},
    spi::Repository,
    storage::SqlRepository,
};
use rstest::rstest;
use serde_json::json;
use tokio::sync::Barrier;

use crate::stores::{Kind, Kind::*, Store, host_sql, on};

#[rstest]
#[tokio::test]
async fn host_sql_commits_and_rolls_back_with_the_transaction(
    #[values(Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        let same_pool = SqlRepository::new(store.sql().pool().clone());
        for (id, outcome) in [(1, Ok(())), (2, Err(Error::conflict("refused")))] {
            let commits = outcome.is_ok();
            let work = async {
                host_sql(
                    &same_pool,
                    &format!("INSERT INTO wf_process_instance (id) VALUES ({id})"),
                )
                .await?;
                assert!(same_pool.find_instance_by_id(Id(id)).await?.is_some());
                outcome
            };
            assert_eq!(store.tx.run(Box::pin(work)).await.is_ok(), commits);
        }
        assert_eq!(store.saved().await, [1]);
    })
    .await;
}

#[tokio::test]
async fn swallowed_failure_on_postgres_is_never_reported_as_committed() {
    on(Postgres, async |store| {
        let spoil = |id| {
            let store = &store;
            store.tx.run(Box::pin(async move {
                store.save(id).await?;
                host_sql(store.sql(), "SELECT 1 / 0").await.unwrap_err();
                Ok(())
            }))
        };
        assert!(spoil(1).await.unwrap_err().to_string().contains("spoiled"));
        let work = async {
            spoil(2).await.unwrap_err();
            store.save(3).await
        };
        store.tx.run(Box::pin(work)).await.unwrap();
        assert_eq!(store.saved().await, [3]);
    })
    .await;
}

#[tokio::test]
async fn swallowed_deadlock_on_mysql_lets_nothing_through() {
    async fn cross(store: &Store, both_hold: &Barrier, [first, second]: [i64; 2]) -> bool {
        let work = async {
            store.repo.lock_instance(Id(first)).await?;
            both_hold.wait().await;
            let _swallowed = store.repo.lock_instance(Id(second)).await;
            let _swallowed = store.save(first + 10).await;
            Ok(())
        };
        store.tx.run(Box::pin(work)).await.is_ok()
    }
    on(MySql, async |store| {
        store.save(1).await.and(store.save(2).await).unwrap();
        let (rival, both_hold) = (store.rival().await, Barrier::new(2));
        let (one, other) =
            join(cross(&store, &both_hold, [1, 2]), cross(&rival, &both_hold, [2, 1])).await;
        assert_ne!(one, other);
        assert_eq!(store.saved().await, [1, 2, if one { 11 } else { 12 }]);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn failed_surrogate_lookup_spares_the_transaction(
    #[values(Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        host_sql(store.sql(), "DROP TABLE wf_process_surrogate").await.unwrap();
        let work = async {
            store.save(1).await?;
            store.repo.get_surrogate("a", "leave", None).await.unwrap_err();
            store.save(2).await
        };
        store.tx.run(Box::pin(work)).await.unwrap();
        assert_eq!(store.saved().await, [1, 2]);
    })
    .await;
}

#[rstest]
#[case(Sqlite, "DROP COLUMN enabled; ALTER TABLE wf_process_surrogate ADD COLUMN enabled TEXT")]
#[case(MySql, "MODIFY enabled VARCHAR(8)")]
#[case(Postgres, "ALTER COLUMN enabled TYPE VARCHAR(8)")]
#[tokio::test]
async fn enabled_column_that_drifted_to_text_still_works(#[case] kind: Kind, #[case] drift: &str) {
    on(kind, async |store| {
        let script = format!(
            "ALTER TABLE wf_process_surrogate {drift}; \
             INSERT INTO wf_process_surrogate (id, operator, surrogate, enabled) VALUES \
             (1, 'a', 'b', '01'), (2, 'a', 'b', '1 '), (3, 'a', 'b', 'abc'), (4, 'a', 'b', '1')"
        );
        host_sql(store.sql(), &script).await.unwrap();
        let grant = Surrogate {
            id: Id(5),
            operator: "a".into(),
            surrogate: "b".into(),
            ..Surrogate::default()
        };
        store.repo.save_surrogate(&grant).await.unwrap();

        let mut query = PageQuery { owner: Some("a".into()), ..PageQuery::default() };
        let rows = store.repo.page_surrogates(&query).await.unwrap().rows;
        assert_eq!(
            json!(Vec::from_iter(rows.iter().map(|row| &row.enabled))),
            json!([1, 1, "abc", "1 ", "01"])
        );
        query.conditions.push(Condition {
            column: "t.enabled".into(),
            operator: "EQ".into(),
            value: json!(1),
        });
        assert_eq!(store.repo.page_surrogates(&query).await.unwrap().total, 2);
        assert!(store.repo.get_surrogate("a", "", None).await.unwrap().is_some());
    })
    .await;
}

#[tokio::test]
async fn sqlite_in_memory_keeps_its_tables() {
    let repo = SqlRepository::connect("sqlite::memory:", 4).await.unwrap();
    host_sql(&repo, include_str!("../../../schema/sqlite.sql")).await.unwrap();
    let (one, other) = join(repo.get_all_tasks(), repo.get_all_tasks()).await;
    assert_eq!((one.unwrap(), other.unwrap()), (vec![], vec![]));
}

#[rstest]
#[case("oracle://scott:tiger@db", 1, "must start with")]
#[case("sqlite::memory:", 0, "at least one connection")]
#[tokio::test]
async fn unusable_pool_is_refused(#[case] url: &str, #[case] size: u32, #[case] cause: &str) {
    let message = SqlRepository::connect(url, size).await.unwrap_err().to_string();
    assert!(message.contains(cause) && !message.contains("tiger"), "{message}");
}
