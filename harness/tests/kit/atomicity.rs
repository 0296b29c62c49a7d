//! A fault at any repository write of an action leaves the tables as they were, and delivers no event.

use std::sync::{Arc, Mutex};

use jeeflow_reference::{Result, spi::async_trait};
use jeeflow_tck::{
    database::Kind,
    report::{Status, terminal},
    run::Plan,
    target::{Layer, Next},
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    layers::{layered, on_memory, run_file},
    servers,
};

#[derive(Clone, Default)]
struct Writes(Arc<Mutex<Vec<String>>>);

#[async_trait]
impl Layer for Writes {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        if ["save", "update", "add", "remove", "create"]
            .iter()
            .any(|verb| operation["repo.".len()..].starts_with(verb))
        {
            self.0.lock().unwrap().push(operation.to_owned());
        }
        next.call(operation, args).await
    }
}

fn file(review: &Value, cases: Vec<Value>) -> Value {
    let flow = json!({"$flow": "two-approvals", "nodes": {"review": review}});
    let setup = json!([
        {"call": "facade.processDesign/save", "args": {"name": "draft", "displayName": "Draft", "operator": "ann", "content": flow},
         "expect": {"id": {"$capture": "design"}}},
        {"do": "start", "with": {"flow": flow}},
        {"do": "find-task", "with": {"actor": "bob"}},
    ]);
    json!({"setup": setup, "cases": cases})
}

fn case(id: &str, steps: Value) -> Value {
    json!({"id": id, "title": "A failed action leaves nothing", "rules": ["tx.wraps"], "steps": steps})
}

/// The writes that the set-up and then `step` make.
async fn writes_of(review: &Value, mut step: Value) -> Vec<String> {
    step["error"] = false.into();
    let writes = Writes::default();
    let report = run_file(
        &file(review, vec![case("survey", json!([step]))]),
        &on_memory(layered(writes.clone(), &[Kind::Memory])),
    )
    .await;
    assert_eq!(
        report.results[0].status,
        Status::Pass,
        "{}",
        terminal::case(&report, &report.results)
    );
    writes.0.lock().unwrap().clone()
}

fn execute(more: Value) -> Value {
    json!({"processTaskId": "$task", "operator": "bob", "f_note": "changed", "tf_ccActors": "eve", "$merge": more})
}

#[rstest]
#[case::start("processInstance/startAndExecute", json!({"processDefineId": "$define", "operator": "ann", "f_ccActors": "eve"}), json!({}))]
#[case::agree("processTask/execute", execute(json!({"submitType": 1})), json!({}))]
#[case::reject("processTask/execute", execute(json!({"submitType": 2})), json!({}))]
#[case::roll_back("processTask/execute", execute(json!({"submitType": 3})), json!({}))]
#[case::jump_to_the_end("processTask/execute", execute(json!({"submitType": 4, "taskName": "end"})), json!({}))]
#[case::back_to_first("processTask/execute", execute(json!({"submitType": 6})), json!({}))]
#[case::sequential("processTask/execute", execute(json!({})), json!({"assignee": "bob,dan", "performType": 1, "countersignType": "SEQUENTIAL"}))]
#[case::veto("processTask/execute", execute(json!({"submitType": 20})), json!({"assignee": "bob,dan", "performType": 1, "countersignCompletionCondition": "ONE_VOTE_VETO"}))]
#[case::withdraw("processInstance/withdraw", json!({"id": "$instance", "operator": "ann"}), json!({}))]
#[case::copy("processInstance/createCCInstance", json!({"processInstanceId": "$instance", "operator": "ann", "actorIds": "eve"}), json!({}))]
#[case::transfer("processTask/transfer", json!({"processTaskId": "$task", "operator": "bob", "fromActor": "bob", "toActor": "dan"}), json!({}))]
#[case::add_actor("processTask/addCandidate", json!({"processTaskId": "$task", "operator": "bob", "actorIds": "dan"}), json!({}))]
#[case::remove_actor("processTask/removeTaskActor", json!({"processTaskId": "$task", "operator": "bob", "actorIds": "bob"}), json!({"assignee": "bob,dan"}))]
#[case::save_design("processDesign/save", json!({"name": "b", "displayName": "B", "operator": "ann", "content": {"$flow": "one-approval"}}), json!({}))]
#[case::update_design("processDesign/updateDefine", json!({"processDesignId": "$design", "operator": "ann", "content": {"$flow": "one-approval"}}), json!({}))]
#[case::deploy_design("processDesign/deploy", json!({"id": "$design", "operator": "ann"}), json!({}))]
#[case::redeploy_design("processDesign/redeploy", json!({"id": "$design", "operator": "ann"}), json!({}))]
#[tokio::test]
async fn a_fault_at_each_write_leaves_nothing(
    #[case] action: &str,
    #[case] args: Value,
    #[case] review: Value,
) {
    let call = format!("facade.{action}");
    let of_setup = writes_of(&review, json!({"call": "facade.processDefine/page"})).await.len();
    let writes = writes_of(&review, json!({"call": call, "args": args})).await.split_off(of_setup);
    assert!(!writes.is_empty());

    let cases = writes.iter().enumerate().map(|(index, operation)| {
        let skip = writes[..index].iter().filter(|earlier| *earlier == operation).count();
        let steps = json!([
            {"call": "host.failRepository", "args": {"operation": operation, "skip": skip}},
            {"call": call, "args": args, "error": "流程处理失败", "atomic": true},
            {"journal": {"kind": "event"}, "expect": []},
        ]);
        case(&format!("{operation}/{skip}"), steps)
    });
    let plan = Plan {
        databases: servers::every_database(),
        jobs: 1.try_into().unwrap(),
        ..layered(Writes::default(), &[])
    };
    let report = run_file(&file(&review, cases.collect()), &plan).await;
    assert!(
        report.results.iter().all(|result| result.status == Status::Pass),
        "{}",
        terminal::render(&report, &|_, _| String::new())
    );
}
