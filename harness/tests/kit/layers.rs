//! Runs cases on the reference with a layer round its repositories.

use std::sync::Arc;

use jeeflow_tck::{
    database::{Kind, Spec},
    report::{Report, Status},
    run::{Plan, run},
    suite::{Level, Selection, Suite},
    target::{InProcess, Layer, NamedStack, Store},
};
use serde_json::Value;

/// A plan for the reference with `layer` round the stores of the given kinds, on memory and SQLite.
pub fn layered(layer: impl Layer + Clone, kinds: &'static [Kind]) -> Plan {
    let stack = InProcess::new(move |context| {
        let layer = layer.clone();
        async move {
            let store = Store::bundled(&context).await?;
            Ok(Some(if kinds.contains(&context.address.kind) {
                store.layered(layer)
            } else {
                store
            }))
        }
    });
    Plan {
        gate: Level::Open,
        ..Plan::new(vec![NamedStack { name: "layered".into(), stack: Arc::new(stack) }])
    }
}

pub fn on_memory(plan: Plan) -> Plan {
    Plan { databases: vec![Spec::embedded(Kind::Memory)], ..plan }
}

pub async fn run_file(file: &Value, plan: &Plan) -> Report {
    let suite = Suite::parse("test.json", &format!("{file:#}")).unwrap();
    let report = run(&suite, &Selection::default(), plan).await.unwrap();
    assert!(report.complete, "{:?}", report.problems);
    report
}

pub fn statuses(report: &Report) -> Vec<(&str, Status)> {
    report.results.iter().map(|result| (result.db.as_str(), result.status)).collect()
}
