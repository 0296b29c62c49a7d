//! The fuzzer finds seeded faults, shrinks them, and finds nothing in the reference.

use std::sync::Arc;

use jeeflow_reference::{
    Error, Result,
    spi::{IdGenerator, Snowflake, async_trait},
    storage::{MemoryRepository, Records},
};
use jeeflow_tck::{
    database::Kind,
    fuzz::{Campaign, Finding, Flow, fuzz},
    report::Status,
    run::Plan,
    target::{InProcess, Layer, NamedStack, Next, Store},
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    layers::{layered, on_memory, run_file},
    servers,
    support::{kit, printed},
};

#[derive(Clone, Copy)]
enum Fault {
    LowercasesRecipients,
    RefusesAfterWriting,
    Panics,
    LosesReviews,
}

#[async_trait]
impl Layer for Fault {
    async fn call(&self, operation: &str, mut args: Value, next: Next<'_>) -> Result<Value> {
        match (self, operation) {
            (Self::LowercasesRecipients, "repo.createCcInstanceIfAbsent") => {
                args["actors"] =
                    serde_json::from_str(&args["actors"].to_string().to_lowercase()).unwrap();
            }
            (Self::RefusesAfterWriting, "repo.saveSurrogate") => {
                next.call(operation, args).await?;
                return Err(Error::invalid("too late"));
            }
            (Self::Panics, "repo.removeSurrogate") => panic!("a seeded panic"),
            (Self::LosesReviews, "repo.saveTask") if args["taskName"] == "review" => {
                args["state"] = json!(99)
            }
            _ => {}
        }
        next.call(operation, args).await
    }
}

async fn findings(plan: &Plan, runs: usize) -> Vec<Finding> {
    let mut findings = Vec::new();
    let keep = |finding| {
        findings.push(finding);
        Ok(())
    };
    let gaps = fuzz(
        Campaign { flows: Flow::built_in(), seed: 1, runs },
        plan,
        keep,
        std::future::pending(),
    )
    .await
    .unwrap();
    assert!(gaps.problems.is_empty(), "{gaps:?}");
    findings
}

#[tokio::test(flavor = "multi_thread")]
async fn the_reference_shows_nothing() {
    let plan = Plan { databases: servers::every_database(), ..layered(Fault::Panics, &[]) };
    assert_eq!(findings(&plan, 150).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_difference_between_databases_is_shrunk_and_replays() {
    let plan = layered(Fault::LowercasesRecipients, &[Kind::Memory]);
    let found = findings(&plan, 100).await;
    let smallest = found.iter().min_by_key(|finding| finding.steps).expect("the fault is found");
    assert!(
        smallest.steps == 1 && smallest.case_file.contains("\"Bob\""),
        "{}",
        smallest.case_file
    );

    let replayed = run_file(&serde_json::from_str(&smallest.case_file).unwrap(), &plan).await;
    assert_eq!(replayed.divergences[0].operation, "repo.createCcInstanceIfAbsent");
    assert_eq!(
        findings(&Plan { jobs: 1.try_into().unwrap(), ..plan }, 100).await,
        found,
        "the same seed gives the same findings"
    );
}

#[rstest]
#[case(Fault::RefusesAfterWriting, "fuzz.refusal-changes-nothing")]
#[case(Fault::Panics, "fuzz.no-crash")]
#[case(Fault::LosesReviews, "fuzz.never-stuck")]
#[tokio::test(flavor = "multi_thread")]
async fn a_broken_invariant_is_found_on_one_database(#[case] fault: Fault, #[case] rule: &str) {
    assert_found(&on_memory(layered(fault, &[Kind::Memory])), rule).await;
}

#[rstest]
#[case::sound(include_str!("../../../flows/decision.json"), 0, "0 finding(s)")]
#[case::for_some_values(&decision_at_the_start(), 0, "0 finding(s)")]
#[case::without_a_start(r#"{"name": "a", "nodes": []}"#, 2, "reference cannot start this flow")]
fn a_users_flow_must_start(#[case] flow: &str, #[case] code: i32, #[case] words: &str) {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("flow.json"), flow).unwrap();
    let output = kit(&folder).args(["fuzz", "--flow", "flow.json", "--runs", "5"]).output();
    let text = printed(output.unwrap(), code);
    assert!(text.contains(words), "{text}");
}

/// No edge takes the fuzzer's plainest value, which is 1.
fn decision_at_the_start() -> String {
    let flow = include_str!("../../../flows/decision.json");
    assert!(flow.contains("amount <= 1000"));
    flow.replace("amount <= 1000", "amount == 0")
}

#[tokio::test(flavor = "multi_thread")]
async fn rules_that_need_rows_are_named_when_a_store_hides_them() {
    let stack =
        InProcess::new(|_| async { Ok(Some(Store::new(Arc::new(MemoryRepository::new())))) });
    let plan = Plan::new(vec![NamedStack { name: "shy".into(), stack: Arc::new(stack) }]);
    let campaign = Campaign { flows: Flow::built_in(), seed: 1, runs: 1 };
    let gaps = fuzz(campaign, &on_memory(plan), |_| Ok(()), std::future::pending()).await.unwrap();
    let rules: Vec<_> = gaps.unchecked.iter().map(|(_, rule)| *rule).collect();
    assert_eq!(
        rules,
        ["fuzz.no-blank-actor", "fuzz.no-duplicate-cc", "fuzz.refusal-changes-nothing"]
    );
}

/// Stores each recipient as given, with no look at who has a copy.
struct RawCopies(MemoryRepository);

#[async_trait]
impl Layer for RawCopies {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        if operation != "repo.createCcInstance" {
            return next.call(operation, args).await;
        }
        let row = |actor| json!({"id": Snowflake::default().next_id(), "instanceId": args["instanceId"], "actor": actor});
        let cc_records =
            serde_json::from_value(args["actors"].as_array().unwrap().iter().map(row).collect())
                .unwrap();
        self.0.import(Records { cc_records, ..Records::default() }).await?;
        Ok(Value::Null)
    }
}

#[rstest]
#[case("fuzz.no-blank-actor")]
#[case("fuzz.no-duplicate-cc")]
#[tokio::test(flavor = "multi_thread")]
async fn raw_copies_are_found_on_one_database(#[case] rule: &str) {
    let stack = InProcess::new(|_| async {
        let memory = MemoryRepository::new();
        let store = Store::new(Arc::new(memory.clone())).with_rows(Arc::new(memory.clone()));
        Ok(Some(store.layered(RawCopies(memory))))
    });
    assert_found(
        &on_memory(Plan::new(vec![NamedStack { name: "raw".into(), stack: Arc::new(stack) }])),
        rule,
    )
    .await;
}

async fn assert_found(plan: &Plan, rule: &str) {
    let found = findings(plan, 100).await;
    let finding = found
        .iter()
        .find(|finding| finding.symptoms[0].0.rule == rule)
        .expect("the fault is found");
    assert!(finding.steps <= 6, "{}", finding.case_file);
    let replayed = run_file(&serde_json::from_str(&finding.case_file).unwrap(), plan).await;
    assert_eq!(replayed.results[0].status, Status::Fail);
}
