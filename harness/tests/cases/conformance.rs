use std::sync::Arc;

use jeeflow_tck::{
    database::Spec,
    report::terminal,
    run::{Plan, run},
    suite::{Level, Selection, Suite},
    target::{InProcess, NamedStack, REFERENCE},
};

/// The reference must pass on each database, with and without transactions, and the databases must agree.
pub async fn require(suite: &Suite, databases: Vec<Spec>, jobs: usize) {
    let stacks = [
        (REFERENCE, InProcess::reference()),
        ("no-transactions", InProcess::reference().without_transactions()),
    ];
    let stacks =
        stacks.map(|(name, stack)| NamedStack { name: name.into(), stack: Arc::new(stack) });
    let plan = Plan {
        databases,
        gate: Level::Open,
        jobs: jobs.try_into().unwrap(),
        ..Plan::new(stacks.into())
    };
    let mut report = run(suite, &Selection::default(), &plan).await.unwrap();

    // One file may hold only cases for a server that is left out, or only cases that need transactions.
    let unsupported = report
        .results
        .iter()
        .find(|result| result.stack == REFERENCE && !result.missing.is_empty());
    assert!(unsupported.is_none(), "the reference lacks a capability: {unsupported:?}");
    report.targets.clear();
    let rerun = |_: &str, case: &str| format!("cargo run -- run --case {case}");
    assert!(
        report.is_conclusive() && report.breaches().is_empty(),
        "{}{:?}",
        terminal::render(&report, &rerun),
        report.problems
    );
}
