//! The race cases have teeth: each fails once the instance lock is taken out.

use jeeflow_reference::{Result, spi::async_trait};
use jeeflow_tck::{
    database::Kind,
    report::Status,
    run::{Plan, run},
    suite::{Selection, Suite},
    target::{Layer, Next},
};
use serde_json::{Value, json};

use crate::{layers::layered, servers};

#[derive(Clone)]
struct Unlocked;

#[async_trait]
impl Layer for Unlocked {
    async fn call(&self, operation: &str, args: Value, next: Next<'_>) -> Result<Value> {
        match operation {
            "repo.lockInstance" => Ok(Value::Null),
            // The bundled method takes the lock itself, so here it looks first and inserts afterwards.
            "repo.createCcInstanceIfAbsent" => {
                let present = next
                    .call("repo.findCcActorIds", json!({"instanceId": args["instanceId"]}))
                    .await?;
                let is_new = |actor: &&Value| !present.as_array().unwrap().contains(actor);
                let added =
                    args["actors"].as_array().unwrap().iter().filter(is_new).cloned().collect();
                next.call("repo.createCcInstance", args).await?;
                Ok(added)
            }
            _ => next.call(operation, args).await,
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_race_fails_without_the_lock() {
    let databases: Vec<_> = servers::URLS.iter().map(|url| url.parse().unwrap()).collect();
    if databases.is_empty() {
        return;
    }
    // A case stops at its first failure, so the many tries cost time only if it has no teeth.
    let plan = Plan {
        databases,
        race_tries: 1_000.try_into().unwrap(),
        ..layered(Unlocked, &[Kind::Mysql, Kind::Postgres])
    };
    let report = run(&Suite::load(&["cases/race".into()]).unwrap(), &Selection::default(), &plan)
        .await
        .unwrap();
    let unharmed: Vec<_> =
        report.results.iter().filter(|result| result.status != Status::Fail).collect();
    assert!(report.complete && report.results.len() >= 4 && unharmed.is_empty(), "{unharmed:#?}");
}
