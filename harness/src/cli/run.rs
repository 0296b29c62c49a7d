use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    baseline::BaselineOptions,
    publish::publish,
    targets::{Targets, shell_line},
};
use crate::{
    Result,
    interrupt::interrupt,
    report::{Report, file::check_writable, terminal},
    run::{Plan, run_watched},
    suite::{Level, Selection, Suite},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Case files and folders [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    selection: Selection,
    /// The weakest level that gates stacks other than the reference
    #[arg(long, default_value = "must", value_name = "LEVEL")]
    gate: Level,
    #[command(flatten)]
    baseline: BaselineOptions,
    /// How often a case with a race runs [default: 10]
    #[arg(long, value_name = "N")]
    race_tries: Option<NonZeroUsize>,
    /// The folder to write the reports to
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) async fn main(args: Args) -> Result<ExitCode> {
    let suite = Suite::load(&args.paths)?;
    let baseline = args.baseline.read()?;
    args.out.as_deref().map(check_writable).transpose()?;
    let mut plan = args.targets.plan()?;
    plan.gate = args.gate;
    plan.race_tries = args.race_tries.unwrap_or(plan.race_tries);

    let mut report = run_with_progress(&suite, &args.selection, &plan).await?;
    if let Some(baseline) = baseline {
        args.baseline.settle(baseline, &mut report, &suite)?;
    }
    super::say(&terminal::render(&report, &|stack, case| args.rerun(&plan, stack, case)))?;
    publish(&report, args.out.as_deref())
}

async fn run_with_progress(suite: &Suite, selection: &Selection, plan: &Plan) -> Result<Report> {
    // indicatif draws on standard error, and only if that is a terminal.
    let bar = ProgressBar::no_length().with_message("starting databases and stacks");
    bar.set_style(
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    bar.tick();
    let progress = |done: usize, all: usize| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
        bar.set_message("cases");
    };
    let report = run_watched(suite, selection, plan, progress, interrupt()).await;
    bar.finish_and_clear();
    report
}

impl Args {
    /// The command that runs one stack's one case again.
    fn rerun(&self, plan: &Plan, stack: &str, case: &str) -> String {
        let mut words = vec!["run".to_owned()];
        words.extend(self.paths.iter().map(|path| path.display().to_string()));
        words.extend(self.targets.again(plan, stack));
        if self.gate != Level::Must {
            words.extend(["--gate".to_owned(), self.gate.to_string()]);
        }
        if let Some(tries) = self.race_tries {
            words.extend(["--race-tries".to_owned(), tries.to_string()]);
        }
        words.extend(["--case".to_owned(), case.to_owned()]);
        shell_line(&words)
    }
}
