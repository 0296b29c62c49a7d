//! Each case file as a named test: the reference must pass it on every database, with and without
//! transactions, and its databases must agree.

#[path = "kit/servers.rs"]
mod servers;

use std::{path::Path, sync::Arc};

use jeeflow_tck::{
    report::terminal,
    run::{Plan, run},
    suite::{Level, Selection, Suite},
    target::{InProcess, NamedStack, REFERENCE},
};

#[tokio::main]
async fn case_file(path: &Path) -> datatest_stable::Result<()> {
    let stacks = [
        (REFERENCE, InProcess::reference()),
        ("no-transactions", InProcess::reference().without_transactions()),
    ];
    let stacks =
        stacks.map(|(name, stack)| NamedStack { name: name.into(), stack: Arc::new(stack) });
    let plan = Plan {
        databases: servers::every_database(),
        gate: Level::Open,
        jobs: 1.try_into()?,
        ..Plan::new(stacks.into())
    };
    let mut report = run(&Suite::load(&[path.into()])?, &Selection::default(), &plan).await?;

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
    Ok(())
}

datatest_stable::harness! {
    { test = case_file, root = "cases", pattern = r"^(?!catalogue/|routines/).*\.json$" },
}
