//! Transactions under failures, dropped futures, panics and rivals.

use std::{
    future::pending,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
    task::Poll,
};

use futures_util::{
    FutureExt,
    future::{join, poll_fn, try_join},
};
use jeeflow_reference::{
    Error, ErrorKind, Result,
    model::{Id, Instance, Task},
    spi::with_tx,
};
use rstest::rstest;
use tokio::sync::Notify;

use crate::stores::{Kind, Kind::*, Store, names, on};

#[derive(Debug, Clone, Copy)]
enum Ending {
    Failure,
    Drop,
    Panic,
}

/// Saves an instance in a transaction that then ends badly.
async fn save_in_vain(store: &Store, id: i64, ending: Ending) {
    let saved = Notify::new();
    let attempt = store.tx.run(Box::pin(async {
        store.save(id).await.unwrap();
        match ending {
            Ending::Failure => Err(Error::conflict("refused")),
            Ending::Panic => panic!("as planned"),
            Ending::Drop => {
                saved.notify_one();
                pending().await
            }
        }
    }));
    tokio::select! {
        outcome = AssertUnwindSafe(attempt).catch_unwind() => assert!(!matches!(outcome, Ok(Ok(())))),
        () = saved.notified() => {}
    }
}

#[rstest]
#[tokio::test]
async fn bad_ending_undoes_its_own_level_and_frees_the_connection(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        for (base, ending) in [(10, Ending::Failure), (20, Ending::Drop), (30, Ending::Panic)] {
            save_in_vain(&store, base, ending).await;
            let work = async {
                store.save(base + 1).await?;
                save_in_vain(&store, base + 2, ending).await;
                store.tx.run(Box::pin(store.save(base + 3))).await?;
                save_in_vain(&store, base + 4, ending).await;
                Ok(())
            };
            store.tx.run(Box::pin(work)).await.unwrap();
        }
        assert_eq!(store.rival().await.saved().await, [11, 13, 21, 23, 31, 33]);
    })
    .await;
}

/// Drops `future` after `polls` polls, and says whether it had finished by then.
async fn cut_short(polls: usize, future: impl Future<Output = Result<Id>>) -> bool {
    let (mut future, mut left) = (Box::pin(future), polls);
    poll_fn(|context| match future.poll_unpin(context) {
        Poll::Ready(saved) => Poll::Ready(saved.map(|_| true).unwrap()),
        Poll::Pending if left == 0 => Poll::Ready(false),
        Poll::Pending => {
            left -= 1;
            Poll::Pending
        }
    })
    .await
}

#[rstest]
#[tokio::test]
async fn write_dropped_at_any_point_is_whole_or_absent(
    #[values(Sqlite, MySql, Postgres)] kind: Kind,
    #[values(false, true)] inside: bool,
) {
    on(kind, async |store| {
        let rival = store.rival().await;
        for (polls, id) in (0..16).chain([usize::MAX]).zip(1..) {
            let task = Task { id: Id(id), actors: names(&["a", "b"]), ..Task::default() };
            let attempt = cut_short(polls, store.repo.save_task(&task));
            let finished = if inside {
                with_tx(&*store.tx, attempt.map(Ok::<_, Error>)).await.unwrap_or(false)
            } else {
                attempt.await
            };
            store.save(id).await.unwrap();
            assert!(rival.saved().await.contains(&id), "the connection was left in a transaction");
            let found = rival.repo.find_task_by_id(task.id).await.unwrap();
            assert!(found.as_ref().is_none_or(|found| found.actors == task.actors));
            assert!(found.is_some() || !finished, "a finished write was lost");
            assert!(finished || polls < usize::MAX);
        }
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn hooks_run_after_commit_unless_their_savepoint_failed(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let register = |name: &'static str| {
            let (heard, reader) = (heard.clone(), store.clone());
            store.tx.after_commit(Box::pin(async move {
                // Another task gets the only connection, or the store, only if the transaction let go.
                let saved = tokio::spawn(async move { reader.saved().await }).await.unwrap();
                heard.lock().unwrap().push((name, saved));
            }))
        };
        let failing =
            || Box::pin(async { register("lost").map(|()| Err(Error::conflict("no"))).await });
        let work = async {
            register("outer").await;
            store.tx.run(failing()).await.unwrap_err();
            store.tx.run(Box::pin(register("inner").map(Ok))).await?;
            store.save(1).await
        };
        store.tx.run(Box::pin(work)).await.unwrap();
        store.tx.run(failing()).await.unwrap_err();
        assert_eq!(*heard.lock().unwrap(), [("outer", vec![1]), ("inner", vec![1])]);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn side_by_side_work_loses_nothing_to_a_rollback(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        let failing = |id| {
            let store = &store;
            store.tx.run(Box::pin(async move {
                store.save(id).await?;
                tokio::task::yield_now().await;
                Err(Error::conflict("refused"))
            }))
        };
        let (_, outside) = join(failing(1), store.save(2)).await;
        outside.unwrap();
        store.tx.run(Box::pin(async { join(failing(3), store.save(4)).await.1 })).await.unwrap();
        assert_eq!(store.saved().await, [2, 4]);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn used_id_leaves_the_transaction_usable(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    on(kind, async |store| {
        let work = async {
            store.save(1).await?;
            assert_eq!(store.save(1).await.unwrap_err().kind(), ErrorKind::Conflict);
            store.save(2).await
        };
        store.tx.run(Box::pin(work)).await.unwrap();
        assert_eq!(store.saved().await, [1, 2]);
    })
    .await;
}

#[rstest]
#[tokio::test]
async fn transaction_of_another_store_is_not_joined(#[values(Memory, Sqlite)] kind: Kind) {
    on(kind, async |first| {
        on(kind, async |second| {
            let work = async {
                second
                    .tx
                    .run(Box::pin(async { first.save(1).await.and(second.save(2).await) }))
                    .await?;
                Err(Error::conflict("refused"))
            };
            first.tx.run(Box::pin(work)).await.unwrap_err();
            assert_eq!((first.saved().await, second.saved().await), (vec![], vec![2]));
        })
        .await;
    })
    .await;
}

#[rstest]
#[tokio::test(flavor = "multi_thread")]
async fn rivals_lose_no_update_and_add_no_duplicate(
    #[values(Memory, Sqlite, MySql, Postgres)] kind: Kind,
) {
    const ROUNDS: i64 = 40;
    async fn count_up(store: &Store) -> Result<Vec<String>> {
        let mut copied = Vec::new();
        for round in 0..ROUNDS {
            let work = async {
                // An early read, which under REPEATABLE READ would fix the snapshot.
                store.saved().await;
                let mut instance: Instance =
                    store.repo.lock_instance_of_task(Id(2)).await?.unwrap();
                instance.state.0 += 1;
                store.repo.update_instance(&instance).await
            };
            store.tx.run(Box::pin(work)).await?;
            let person = [round.to_string()];
            store.repo.add_task_actor(Id(2), &person).await?;
            copied.extend(store.repo.create_cc_instance_if_absent(Id(1), "ann", &person).await?);
        }
        Ok(copied)
    }
    on(kind, async |store| {
        store.save(1).await.unwrap();
        let task = Task { id: Id(2), instance_id: Id(1), ..Task::default() };
        store.repo.save_task(&task).await.unwrap();
        let (one, other) =
            try_join(count_up(&store), count_up(&store.rival().await)).await.unwrap();

        let instance = store.repo.find_instance_by_id(Id(1)).await.unwrap().unwrap();
        assert_eq!(i64::from(instance.state.0), 10 + 2 * ROUNDS);
        let copies = store.repo.find_cc_actor_ids(Id(1)).await.unwrap();
        assert_eq!(
            [one.len() + other.len(), copies.len(), instance.tasks[0].actors.len()],
            [ROUNDS as usize; 3]
        );
    })
    .await;
}
