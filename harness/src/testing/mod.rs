//! Runs the built-in suite on your repository under `cargo test` and nextest, one test per case.
//!
//! ```no_run
//! use jeeflow_tck::{target::InProcess, testing::Tests};
//!
//! fn main() -> std::process::ExitCode {
//!     Tests::new(InProcess::reference()).on("memory,sqlite").run()
//! }
//! ```

#[cfg(test)]
mod tests;
mod trials;

use std::{process::ExitCode, sync::Arc};

use libtest_mimic::{Arguments, Trial};

use self::trials::{NOTHING_JUDGED, named};
use crate::{
    Error, Result,
    database::{Spec, is_compiled_in},
    interrupt::{block_on, interrupt},
    report::terminal,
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
            let trials = block_on(self.listing(&suite, &plan))?;
            return Ok(libtest_mimic::run(arguments, trials).exit_code());
        }
        let (trials, objection) = block_on(self.results(suite, selection, &plan, arguments))?;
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
                    let kind = spec.kind();
                    return Err(Error::Input(if is_compiled_in(kind) {
                        format!("the stack has no {kind} repository")
                    } else {
                        format!("{kind} needs the kit's cargo feature `{kind}`")
                    }));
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
            // nextest asks with `--exact --ignored` for whatever the listing ignored, and takes
            // a run of no test for a pass.
            let is_ignored = exclusion.is_some() || arguments.exact;
            if arguments.is_filtered_out(&named(&case).with_ignored_flag(is_ignored)) {
                continue;
            }
            match exclusion.filter(|_| !arguments.ignored && !arguments.include_ignored) {
                Some(reason) => trials.push(trials::ignored(&case, reason)),
                None => suite.cases.push(case),
            }
        }
        if suite.cases.is_empty() {
            let objection = (!trials.is_empty()).then(|| NOTHING_JUDGED.to_owned());
            return Ok((trials, objection));
        }
        let report =
            run_watched(&suite, &Selection::default(), plan, |_, _| (), interrupt()).await?;
        trials.extend(trials::of(&report));
        trials.sort_by(|left, right| left.name().cmp(right.name()));
        Ok((trials, trials::objection(&report, arguments)))
    }
}
