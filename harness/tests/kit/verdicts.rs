//! A wrong repository is caught, and charged with no more than it did.

use std::sync::Arc;

use jeeflow_reference::{Error, Result, spi::async_trait, storage::MemoryRepository};
use jeeflow_tck::{
    database::Kind,
    report::{Phase, Status, terminal},
    run::Plan,
    target::{InProcess, Layer, NamedStack, Next, Store},
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::layers::{layered, on_memory, run_file, statuses};

#[derive(Clone, Copy)]
enum Fault {
    CopiesNobody,
    ForgetsTheCreator,
    ListsBackwards,
    Panics,
    Refuses,
    Hangs,
}

#[async_trait]
impl Layer for Fault {
    async fn call(&self, operation: &str, mut args: Value, next: Next<'_>) -> Result<Value> {
        match (self, operation) {
            (Self::CopiesNobody, "repo.createCcInstance") => args["actors"] = json!([]),
            (Self::ForgetsTheCreator, "repo.createCcInstance") => args["creator"] = json!("nobody"),
            (Self::ListsBackwards, "repo.findCcActorIds") => return Ok(json!(["cat", "bob"])),
            (Self::Panics, "repo.createCcInstance") => panic!("a seeded panic"),
            (Self::Refuses, "repo.createCcInstance") => return Err(Error::invalid("no")),
            (Self::Hangs, "repo.createCcInstance") => std::future::pending().await,
            _ => {}
        }
        next.call(operation, args).await
    }
}

fn copy() -> Value {
    json!({"call": "repo.createCcInstance", "args": {"instanceId": "7", "creator": "ann", "actors": ["bob", "cat"]}})
}

fn case(rule: &str, setup: &[Value], steps: &[Value]) -> Value {
    json!({"id": "test/copy", "title": "Copies are stored", "rules": [rule], "setup": setup, "steps": steps})
}

fn recipients(expect: Value) -> Value {
    json!({"call": "repo.findCcActorIds", "args": {"instanceId": "7"}, "expect": expect})
}

fn faulty_memory(fault: Fault) -> Plan {
    layered(fault, &[Kind::Memory])
}

#[tokio::test]
async fn a_wrong_repository_is_caught_by_an_expectation() {
    let file = case("cc.dedup", &[copy()], &[recipients(json!(["bob", "cat"]))]);
    let report = run_file(&file, &faulty_memory(Fault::CopiesNobody)).await;
    assert_eq!(statuses(&report), [("memory", Status::Fail), ("sqlite", Status::Pass)]);

    let text =
        console::strip_ansi_codes(&terminal::render(&report, &|_, case| format!("again {case}")))
            .into_owned();
    let line = report.results[0].failure.as_ref().unwrap().line;
    let rule = &report.rules[0].statement;
    let step = format!("step at line {line}: repo.findCcActorIds");
    for part in [
        "test.json:1",
        rule,
        &step,
        "-   \"bob\"",
        "+ []",
        "memory answers []",
        "sqlite answers [\"bob\",\"cat\"]",
        "again test/copy",
    ] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

#[tokio::test]
async fn a_wrong_repository_is_caught_by_the_diff_alone() {
    let file = case("cc.dedup", &[copy()], &[recipients(json!(["bob", "cat"]))]);
    let report = run_file(&file, &faulty_memory(Fault::ForgetsTheCreator)).await;
    assert_eq!(statuses(&report), [("memory", Status::Pass), ("sqlite", Status::Pass)]);

    let divergence = &report.divergences[0];
    assert_eq!(
        (divergence.operation.as_str(), divergence.field.as_str()),
        ("final table cc_instance", "/*/create_user")
    );
    assert_eq!(json!(divergence.answers), json!({"memory": "nobody", "sqlite": "ann"}));
    assert!(!report.breaches().is_empty());
}

#[rstest]
#[case::different_values(json!({"$oneOf": [["bob", "cat"], ["cat", "bob"]]}), Status::Fail)]
#[case::only_an_order_left_open(json!({"$unordered": ["bob", "cat"]}), Status::Pass)]
#[tokio::test]
async fn a_same_answer_rule_fails_on_asserted_differences(
    #[case] expect: Value,
    #[case] status: Status,
) {
    let file = case("cc.owner-same-answer", &[copy()], &[recipients(expect)]);
    let report = run_file(&file, &faulty_memory(Fault::ListsBackwards)).await;
    assert_eq!(statuses(&report), [("memory", status), ("sqlite", status)]);
}

#[rstest]
#[case::refusal(Fault::Refuses, Status::Pass)]
#[case::success(Fault::CopiesNobody, Status::Fail)]
#[case::panic(Fault::Panics, Status::Fail)]
#[case::time_out(Fault::Hangs, Status::Error)]
#[tokio::test]
async fn only_a_refusal_satisfies_an_expected_error(#[case] fault: Fault, #[case] status: Status) {
    let mut step = copy();
    step["error"] = true.into();
    let mut plan = faulty_memory(fault);
    if matches!(fault, Fault::Hangs) {
        plan.timeout = std::time::Duration::from_secs(1);
    }
    let report = run_file(&case("cc.dedup", &[], &[step]), &plan).await;
    assert_eq!(report.results[0].status, status);
}

#[tokio::test]
async fn a_failed_set_up_is_marked_as_such() {
    let file = case("cc.dedup", &[copy()], &[recipients(json!(["bob", "cat"]))]);
    let report = run_file(&file, &faulty_memory(Fault::Refuses)).await;
    assert_eq!(
        (report.results[0].status, report.results[0].phase),
        (Status::Fail, Some(Phase::Setup))
    );
}

#[tokio::test]
async fn an_atomic_call_is_unsupported_where_no_rows_can_be_seen() {
    let rowless =
        InProcess::new(|_| async { Ok(Some(Store::new(Arc::new(MemoryRepository::new())))) });
    let stack = NamedStack { name: "rowless".into(), stack: Arc::new(rowless) };
    let mut step = copy();
    step["atomic"] = true.into();
    let report =
        run_file(&case("cc.dedup", &[], &[step]), &on_memory(Plan::new(vec![stack]))).await;
    assert_eq!(report.results[0].status, Status::Unsupported);
    assert_eq!(report.results[0].missing, ["host.rows"]);
}
