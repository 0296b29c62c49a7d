use jeeflow_reference::spi::async_trait;
use serde_json::Value;

use super::*;
use crate::target::{Layer, Next, Store};

struct ForgetsCopies;

#[async_trait]
impl Layer for ForgetsCopies {
    async fn call(
        &self,
        operation: &str,
        args: Value,
        next: Next<'_>,
    ) -> jeeflow_reference::Result<Value> {
        match operation {
            "repo.createCcInstance" => Ok(Value::Null),
            _ => next.call(operation, args).await,
        }
    }
}

fn faulty() -> InProcess {
    InProcess::new(|context| async move {
        Ok(Some(Store::bundled(&context).await?.layered(ForgetsCopies)))
    })
}

fn run(stack: InProcess, filter: &str) -> Result<ExitCode> {
    run_with(Tests::new(stack), Arguments { filter: Some(filter.into()), ..Arguments::default() })
}

fn run_with(tests: Tests, arguments: Arguments) -> Result<ExitCode> {
    let log = tempfile::NamedTempFile::new().unwrap();
    let logfile = log.path().to_str().map(str::to_owned);
    tests.run_with(&Arguments { logfile, quiet: true, ..arguments })
}

#[cfg(feature = "mysql")]
fn without_extension() -> InProcess {
    InProcess::new(|_| async {
        Ok(Some(Store::new(Arc::new(jeeflow_reference::storage::MemoryRepository::new()))))
    })
}

#[test]
fn a_faulty_repository_fails_where_a_sound_one_passes() {
    assert_eq!(run(InProcess::reference(), "cc/"), Ok(ExitCode::SUCCESS));
    assert_eq!(run(faulty(), "cc/"), Ok(ExitCode::from(101)));
}

#[test]
fn an_ignored_case_that_nextest_asks_for_does_not_pass_unrun() {
    let id = Suite::built_in()
        .unwrap()
        .cases
        .iter()
        .find(|case| case.level == Level::Must)
        .unwrap()
        .id
        .clone();
    let lacking = Tests::new(InProcess::new(|_| async { Ok(None) }));
    let arguments =
        Arguments { filter: Some(id), exact: true, ignored: true, ..Arguments::default() };
    assert_eq!(run_with(lacking, arguments), Err(Error::Breakdown(NOTHING_JUDGED.to_owned())));
}

#[test]
fn a_run_that_judges_nothing_fails() {
    let lacking = InProcess::new(|_| async { Ok(None) });
    assert_eq!(run(lacking, "cc/"), Err(Error::Breakdown(NOTHING_JUDGED.to_owned())));
}

#[cfg(feature = "mysql")]
#[tokio::test]
async fn the_listing_foresees_without_a_server_what_is_unsupported() {
    let suite = Suite::built_in().unwrap();
    let mut plan = Plan::new(Vec::new());
    plan.databases = Spec::parse_list("mysql").unwrap();
    let runnable = async |stack| {
        let listed = Tests::new(stack).listing(&suite, &plan).await.unwrap();
        let runnable = listed.iter().filter(|trial| !trial.has_ignored_flag());
        runnable.filter(|trial| trial.name().starts_with("enabled/")).count()
    };
    assert!(runnable(without_extension()).await < runnable(InProcess::reference()).await);
}
