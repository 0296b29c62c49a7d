//! Runs the built-in suite on your repository under `cargo test` and nextest, one test per case.
//!
//! ```no_run
//! use jeeflow_tck::{target::InProcess, testing::Tests};
//!
//! fn main() -> std::process::ExitCode {
//!     Tests::new(InProcess::reference()).on("memory,sqlite").run()
//! }
//! ```

use std::{
    collections::{BTreeSet, HashMap},
    process::ExitCode,
    sync::Arc,
};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::{
    Error, Result,
    database::Spec,
    report::{Breach, CaseResult, Report, Status, terminal},
    run::{Plan, run_watched},
    suite::{Case, Level, Selection, Suite},
    target::{InProcess, NamedStack},
};

/// The `main` of a test target that has `harness = false`.
#[must_use]
pub struct Tests {
    stack: InProcess,
    databases: String,
    gate: Level,
    schema: Option<String>,
    selection: Selection,
}

impl Tests {
    /// The `must` cases, on `stack` in memory.
    pub fn new(stack: InProcess) -> Self {
        let (databases, selection) = ("memory".to_owned(), Selection::default());
        Self { stack, databases, gate: Level::Must, schema: None, selection }
    }

    /// Runs on these databases, written as for `--db`.
    pub fn on(self, databases: impl Into<String>) -> Self {
        Self { databases: databases.into(), ..self }
    }

    /// Runs the cases down to this level. Weaker ones are ignored tests.
    pub fn gate(self, gate: Level) -> Self {
        Self { gate, ..self }
    }

    /// Creates the tables from your DDL, in place of the family's.
    pub fn schema(self, ddl: impl Into<String>) -> Self {
        Self { schema: Some(ddl.into()), ..self }
    }

    /// Ignores the cases whose id matches, as `--skip` does.
    pub fn skip(mut self, glob: impl Into<String>) -> Self {
        self.selection.skip.push(glob.into());
        self
    }

    /// Lists or runs the tests that the command line names. A run that judges nothing fails.
    pub fn run(self) -> ExitCode {
        self.run_with(&Arguments::from_args()).unwrap_or_else(|error| {
            eprintln!("error: {}", terminal::printable(&error.to_string()));
            ExitCode::FAILURE
        })
    }

    fn run_with(&self, arguments: &Arguments) -> Result<ExitCode> {
        let runtime = tokio::runtime::Runtime::new()
            .map_err(|cause| Error::Breakdown(format!("cannot start a runtime: {cause}")))?;
        let stack = NamedStack { name: "yours".to_owned(), stack: Arc::new(self.stack.clone()) };
        let mut plan = Plan::new(vec![stack]);
        plan.databases = Spec::parse_list(&self.databases)?;
        (plan.gate, plan.schema) = (self.gate, self.schema.clone());
        // nextest starts a process for each test, which should not load every file.
        let (suite, selection) =
            match arguments.filter.as_deref().filter(|_| arguments.exact && !arguments.list) {
                Some(id) => (Suite::built_in_with(id)?, &Selection::default()),
                None => (Suite::built_in()?, &self.selection),
            };
        if arguments.list {
            let trials = runtime.block_on(self.listing(&suite, &plan))?;
            return Ok(libtest_mimic::run(arguments, trials).exit_code());
        }
        let (trials, objection) =
            runtime.block_on(self.results(suite, selection, &plan, arguments))?;
        // The trials are chosen already, and bear no flag for `--ignored` to choose by.
        let conclusion =
            libtest_mimic::run(&Arguments { ignored: false, ..arguments.clone() }, trials);
        objection.map_or(Ok(conclusion.exit_code()), |cause| Err(Error::Breakdown(cause)))
    }

    /// Why the user's settings leave a case out.
    fn exclusion(&self, case: &Case, skipped: bool) -> Option<String> {
        let below = || format!("level {}, and the gate is {}", case.level, self.gate);
        skipped.then(|| "skipped".to_owned()).or_else(|| (case.level > self.gate).then(below))
    }

    /// nextest learns what is ignored only from the listing, so this foresees what cannot run.
    async fn listing(&self, suite: &Suite, plan: &Plan) -> Result<Vec<Trial>> {
        let mut foreseen = Vec::new();
        for spec in &plan.databases {
            match self.stack.foresee(spec.kind()).await {
                Ok(None) => {
                    return Err(Error::Input(format!(
                        "the stack has no {} repository",
                        spec.kind()
                    )));
                }
                found => foreseen.push((spec.kind(), found.ok().flatten())),
            }
        }
        let can_run = |case: &Case| {
            foreseen.iter().any(|(kind, has)| {
                case.applies_to(*kind)
                    && has.as_ref().is_none_or(|has| case.missing(*kind, has).is_empty())
            })
        };
        let listed = |(case, skipped): (Arc<Case>, bool)| {
            named(&case)
                .with_ignored_flag(self.exclusion(&case, skipped).is_some() || !can_run(&case))
        };
        Ok(self.selection.apply(suite)?.into_iter().map(listed).collect())
    }

    /// Runs the chosen cases as one run, which has one server and removes it. Besides each case's
    /// result, this gives what fails the run as a whole.
    async fn results(
        &self,
        mut suite: Suite,
        selection: &Selection,
        plan: &Plan,
        arguments: &Arguments,
    ) -> Result<(Vec<Trial>, Option<String>)> {
        let mut trials = Vec::new();
        let every_case = selection.apply(&suite)?;
        suite.cases.clear();
        for (case, skipped) in every_case {
            let exclusion = self.exclusion(&case, skipped);
            if arguments.is_filtered_out(&named(&case).with_ignored_flag(exclusion.is_some())) {
                continue;
            }
            match exclusion.filter(|_| !arguments.ignored && !arguments.include_ignored) {
                Some(reason) => {
                    trials.push(decided(&case.id, Ok(Completion::ignored_with(reason))))
                }
                None => suite.cases.push(case),
            }
        }
        if suite.cases.is_empty() {
            let objection = (!trials.is_empty()).then(|| NOTHING_JUDGED.to_owned());
            return Ok((trials, objection));
        }
        let interrupt = async {
            if tokio::signal::ctrl_c().await.is_err() {
                std::future::pending().await
            }
        };
        let report = run_watched(&suite, &Selection::default(), plan, |_, _| (), interrupt).await?;
        let by_case = report.results.chunk_by(|left, right| left.case == right.case);
        let divergent = divergent(&report);
        trials.extend(by_case.map(|results| {
            let id = results[0].case.as_str();
            decided(id, verdict(&report, results, divergent.get(id)))
        }));
        trials.sort_by(|left, right| left.name().cmp(right.name()));
        Ok((trials, objection(&report, arguments)))
    }
}

const NOTHING_JUDGED: &str = "no case was judged";

/// A test that is only listed or filtered.
fn named(case: &Case) -> Trial {
    decided(&case.id, Err(Failed::without_message()))
}

fn decided(id: &str, verdict: Result<Completion, Failed>) -> Trial {
    Trial::ignorable_test(id, move || verdict)
}

/// By case, the divergences that break the gate.
fn divergent(report: &Report) -> HashMap<&str, String> {
    let mut by_case: HashMap<_, String> = HashMap::new();
    for breach in report.breaches() {
        if let Breach::Divergence(found) = breach {
            let answers = serde_json::json!(found.answers);
            let line = format!(
                "DIVERGES {} at {}, line {}: {answers}\n",
                found.operation, found.field, found.line
            );
            by_case.entry(found.case.as_str()).or_default().push_str(&terminal::printable(&line));
        }
    }
    by_case
}

fn verdict(
    report: &Report,
    results: &[CaseResult],
    divergence: Option<&String>,
) -> Result<Completion, Failed> {
    let has = |status| results.iter().any(|result| result.status == status);
    if has(Status::Fail) || has(Status::Error) {
        Err(terminal::case(report, results).into())
    } else if let Some(divergence) = divergence {
        Err(divergence.into())
    } else if has(Status::Pass) {
        Ok(Completion::Completed)
    } else if has(Status::Unsupported) {
        let missing: BTreeSet<_> =
            results.iter().flat_map(|result| result.missing.clone()).collect();
        Ok(Completion::ignored_with(format!(
            "unsupported: needs {}",
            Vec::from_iter(missing).join(", ")
        )))
    } else {
        Ok(Completion::ignored_with("inapplicable: meant for another kind of store"))
    }
}

fn objection(report: &Report, arguments: &Arguments) -> Option<String> {
    if !report.complete {
        return Some(report.problems.join("\n"));
    }
    if !report.results.iter().any(|result| result.status.is_judged()) {
        return Some(NOTHING_JUDGED.to_owned());
    }
    // A few chosen cases may well leave one database idle.
    let idle =
        report.breaches().into_iter().find(|breach| matches!(breach, Breach::NothingJudged(_)));
    idle.filter(|_| arguments.filter.is_none()).map(|breach| breach.to_string())
}

#[cfg(test)]
mod tests {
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

    fn run(stack: InProcess, filter: &str) -> Result<ExitCode> {
        let arguments =
            Arguments { filter: Some(filter.to_owned()), quiet: true, ..Arguments::default() };
        let log = tempfile::NamedTempFile::new().unwrap();
        let logfile = log.path().to_str().map(str::to_owned);
        Tests::new(stack).run_with(&Arguments { logfile, ..arguments })
    }

    #[cfg(feature = "mysql")]
    fn without_extension() -> InProcess {
        InProcess::new(|_| async {
            Ok(Some(Store::new(Arc::new(jeeflow_reference::storage::MemoryRepository::new()))))
        })
    }

    #[test]
    fn a_faulty_repository_fails_where_a_sound_one_passes() {
        let faulty = InProcess::new(|context| async move {
            Ok(Some(Store::bundled(&context).await?.layered(ForgetsCopies)))
        });
        assert_eq!(run(InProcess::reference(), "cc/"), Ok(ExitCode::SUCCESS));
        assert_eq!(run(faulty, "cc/"), Ok(ExitCode::from(101)));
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
}
