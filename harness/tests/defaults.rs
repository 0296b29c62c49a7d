//! The bundled repositories override the defaulted statistics, so the example repository tests them.

#[path = "../examples/own_repository/filter.rs"]
mod filter;
#[path = "../examples/own_repository/pages.rs"]
mod pages;
#[path = "../examples/own_repository/repository.rs"]
mod repository;

use std::sync::Arc;

use jeeflow_tck::{
    database::{Kind, Spec},
    report::Status,
    run::{Plan, run},
    suite::{Selection, Suite},
    target::{InProcess, NamedStack, Store},
};
use repository::VecRepository;

#[tokio::test(flavor = "multi_thread")]
async fn the_required_methods_alone_give_every_statistic() {
    let stack = InProcess::new(|context| async move {
        let repository = Arc::new(VecRepository::new(context.clock, context.ids));
        Ok(Some(Store::new(repository.clone()).with_rows(repository)))
    });
    let plan = Plan {
        databases: vec![Spec::embedded(Kind::Memory)],
        ..Plan::new(vec![NamedStack { name: "defaults".into(), stack: Arc::new(stack) }])
    };
    let selection = Selection { rules: vec!["stats.*".into()], ..Selection::default() };
    let report = run(&Suite::built_in().unwrap(), &selection, &plan).await.unwrap();

    let (passed, others): (Vec<_>, Vec<_>) =
        report.results.iter().partition(|result| result.status == Status::Pass);
    assert!(!passed.is_empty() && others.is_empty(), "{others:#?}");
}
