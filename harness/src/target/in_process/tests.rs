use std::sync::Arc;

use async_trait::async_trait;
use jeeflow_reference::storage::MemoryRepository;
use serde_json::{Value, json};

use super::{InProcess, Layer, Next, Store};
use crate::{
    Error,
    database::{Kind, Scratch, Server, Spec, Table},
    operations::{Call, Operation, Outcome},
    target::{Session, Stack},
};

struct Bench {
    session: Box<dyn Session>,
    scratch: Scratch,
    _server: Server,
}

impl Bench {
    async fn new(stack: &InProcess, kind: Kind, host: Value) -> Self {
        let server = Server::start(&Spec::embedded(kind), None).await.unwrap();
        let scratch = server.scratch(None).await.unwrap();
        let mut bench = Self { session: stack.open().await.unwrap(), scratch, _server: server };
        bench.reset(host).await;
        bench
    }

    async fn reset(&mut self, host: Value) {
        self.value("host.reset", json!({"database": self.scratch.address(), "host": host})).await;
    }

    async fn outcome(&mut self, op: &str, args: Value) -> Result<Outcome, Error> {
        Ok(self.session.call(&Call::new(op, args)).await?.outcome)
    }

    async fn value(&mut self, op: &str, args: Value) -> Value {
        match self.outcome(op, args).await {
            Ok(Outcome::Value(value)) => value,
            other => panic!("{op} gave {other:?}"),
        }
    }
}

struct Passes;

#[async_trait]
impl Layer for Passes {
    async fn call(
        &self,
        operation: &str,
        args: Value,
        next: Next<'_>,
    ) -> jeeflow_reference::Result<Value> {
        assert_ne!(operation, "repo.removeDefine", "seeded");
        next.call(operation, args).await
    }
}

fn layered() -> InProcess {
    InProcess::new(
        |context| async move { Ok(Some(Store::bundled(&context).await?.layered(Passes))) },
    )
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn memory_plants_and_reads_rows_as_sql_does() {
    use crate::database::{ColumnType, Row};

    let mut memory = Bench::new(&InProcess::reference(), Kind::Memory, json!({})).await;
    let mut sql = Bench::new(&InProcess::reference(), Kind::Sqlite, json!({})).await;
    for table in Table::WORKFLOW {
        let cells = table.typed_columns().enumerate().map(|(position, (name, column_type))| {
            let cell = match column_type {
                ColumnType::Id => json!((100 + position).to_string()),
                ColumnType::Int => json!(position),
                ColumnType::Text if name == "content" => json!({"nodes": []}),
                ColumnType::Text => json!(format!(" {name} ")),
                ColumnType::Time => json!(format!("2001-02-03 04:05:{position:02}.250")),
                ColumnType::Variables => json!(r#"{"days": 3}"#),
            };
            (name.to_owned(), cell)
        });
        let full: Row = cells.collect();
        let mut defaulted = full.clone();
        defaulted["id"] = json!("200");
        if [Table::CcInstance, Table::Design, Table::Surrogate].contains(&table) {
            defaulted
                .retain(|name, _| !["state", "type", "is_deployed", "enabled"].contains(&&**name));
        }
        let rows = [full, defaulted];
        memory.value("host.plant", json!({"table": table, "rows": rows})).await;
        sql.scratch.plant(table, &rows).await.unwrap();
        let stored = json!(sql.scratch.read(table).await.unwrap());
        assert_eq!(memory.value("host.rows", json!({"table": table})).await, stored, "{table}");
    }
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn a_reset_or_a_dropped_session_rolls_the_open_transaction_back() {
    let stack = InProcess::reference();
    let mut bench = Bench::new(&stack, Kind::Sqlite, json!({})).await;
    for drops in [false, true] {
        bench.value("tx.begin", json!({})).await;
        bench.value("host.writeBusinessRow", json!({"id": "1"})).await;
        if drops {
            bench.session = stack.open().await.unwrap();
        }
        bench.reset(json!({})).await;
    }
    // This would wait for the lock, or clash, if either write were still there.
    bench.value("host.writeBusinessRow", json!({"id": "1", "note": "kept"})).await;
    assert_eq!(bench.scratch.read(Table::Business).await.unwrap()[0]["note"], "kept");
}

#[tokio::test]
async fn an_inner_rollback_keeps_the_outer_writes_and_is_not_journalled() {
    let host = json!({"record": ["transaction"]});
    let mut bench = Bench::new(&InProcess::reference(), Kind::Memory, host).await;
    for id in ["1", "2"] {
        bench.value("tx.begin", json!({})).await;
        bench.value("repo.saveInstance", json!({"id": id})).await;
    }
    bench.value("tx.rollback", json!({})).await;
    bench.value("tx.commit", json!({})).await;
    let rows = bench.value("host.rows", json!({"table": "instance"})).await;
    assert_eq!((&rows[0]["id"], rows.get(1)), (&json!("1"), None));
    let noted = ["begin", "commit"].map(|action| json!({"kind": "transaction", "action": action}));
    assert_eq!(bench.value("host.journal", json!({})).await, json!(noted));
}

#[tokio::test]
async fn a_panic_is_a_crash_and_a_misuse_is_no_refusal() {
    let mut bench = Bench::new(&layered(), Kind::Memory, json!({})).await;
    let crashed = bench.outcome("repo.removeDefine", json!({"id": "1"})).await;
    assert!(matches!(crashed, Ok(Outcome::Crash(text)) if text.contains("seeded")));
    let refused = bench.outcome("engine.execute", json!({"taskId": "1", "operator": "ann"})).await;
    assert!(matches!(refused, Ok(Outcome::Error(_))));
    for op in ["repo.noSuch", "engine.execute", "tx.commit"] {
        assert!(matches!(bench.outcome(op, json!({})).await, Err(Error::Input(_))), "{op}");
    }
}

#[tokio::test]
async fn a_generic_envelope_comes_with_its_cause() {
    let host = json!({"record": ["repository"]});
    let mut bench = Bench::new(&InProcess::reference(), Kind::Memory, host).await;
    bench.value("host.failRepository", json!({"operation": "repo.pageDefines", "skip": 1})).await;
    let page = Call::new("facade.flow", json!({"action": "processDefine/page", "args": {}}));
    assert_eq!(bench.session.call(&page).await.unwrap().cause, None);
    let cause = bench.session.call(&page).await.unwrap().cause.unwrap();
    assert!(cause.contains("repo.pageDefines failed on request"), "{cause}");
}

#[tokio::test]
async fn a_layer_that_passes_calls_on_changes_no_answer() {
    let host = json!({"clock": "2001-02-03 04:05:06", "ids": "1"});
    let mut plain = Bench::new(&InProcess::reference(), Kind::Memory, host.clone()).await;
    let mut layered = Bench::new(&layered(), Kind::Memory, host).await;
    let mut calls = vec![
        ("repo.saveDefine", json!({"id": "7", "name": "leave"})),
        ("repo.saveInstance", json!({"id": "7", "defineId": "7", "operator": "ann"})),
        ("repo.saveTask", json!({"instanceId": "7", "actors": ["ann"]})),
        ("repo.saveTask", json!({"instanceId": "7", "state": 20, "operator": "ann"})),
        ("repo.createCcInstance", json!({"instanceId": "7", "actors": ["ann"]})),
        ("repo.saveDesign", json!({"name": "leave"})),
        ("repo.saveSurrogate", json!({"operator": "ann", "surrogate": "bob"})),
    ];
    let pages = Operation::all().filter(|each| each.name.starts_with("repo.page"));
    calls.extend(pages.map(|each| (each.name, json!({"owner": "ann"}))));
    for (op, args) in calls {
        let answer = plain.value(op, args.clone()).await;
        assert_ne!(answer["total"], 0, "{op}");
        assert_eq!(layered.value(op, args).await, answer, "{op}");
    }
}

#[tokio::test]
async fn capabilities_follow_from_the_store() {
    let bench = Bench::new(&InProcess::reference(), Kind::Memory, json!({})).await;
    let of = async |stack: InProcess| {
        stack.describe(bench.scratch.address()).await.map(|it| it.capabilities)
    };
    let full = of(InProcess::reference()).await.unwrap().unwrap();
    assert_eq!(InProcess::reference().bundled_profile(Kind::Memory).capabilities.unwrap(), full);

    let bare = InProcess::new(|_| async {
        Ok(Some(Store::new(Arc::new(MemoryRepository::new())).without_rollback()))
    });
    let bare = of(bare).await.unwrap().unwrap();
    for lacking in ["extension", "repo.getSurrogate", "host.rows", "rollback", "clock.injected"] {
        assert!(full.contains(lacking) && !bare.contains(lacking), "{lacking}");
    }
    assert!(["tx.begin", "expr.default", "journal.event"].iter().all(|kept| bare.contains(*kept)));

    let plain = of(InProcess::reference().without_transactions()).await.unwrap().unwrap();
    assert!(["tx.begin", "rollback", "host.race"].iter().all(|gone| !plain.contains(*gone)));

    assert_eq!(of(InProcess::new(|_| async { Ok(None) })).await, Ok(None));
    let broken = InProcess::new(|_| async { Err(jeeflow_reference::Error::internal("no disk")) });
    assert!(matches!(of(broken).await, Err(Error::Breakdown(text)) if text.contains("no disk")));
}
