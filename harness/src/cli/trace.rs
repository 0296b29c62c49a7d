use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode, slice, sync::Arc};

use super::{say, targets::Targets};
use crate::{
    Error, Result,
    interrupt::interrupt,
    report::{CaseResult, Status, terminal::printable},
    run::{Worker, with_sites},
    suite::{Selection, Suite},
    target::Tap,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A case's id
    case: String,
    /// Case files and folders to find it in [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    targets: Targets,
}

pub(super) async fn main(args: Args) -> Result<ExitCode> {
    let selection = Selection { cases: vec![args.case], ..Selection::default() };
    let mut cases = selection.apply(&Suite::load(&args.paths)?)?;
    // A trace plays one database at a time, where a case that only diffs would be passed over.
    for case in cases.iter_mut().filter_map(|(case, _)| Arc::get_mut(case)) {
        case.diff_only = false;
    }
    let mut plan = args.targets.plan()?;
    plan.race_tries = NonZeroUsize::MIN;
    // A failure to print shows at the next heading or verdict.
    let tap = Tap::new(|line| drop(say(&format!("{line}\n"))));
    for named in &mut plan.stacks {
        named.stack = tap.clone().on(Arc::clone(&named.stack));
    }

    let mut statuses = Vec::new();
    let problems = with_sites(&plan, interrupt(), async |sites| {
        for site in sites.iter().flatten() {
            let mut worker = Worker::new(slice::from_ref(site), &plan);
            for (case, _) in &cases {
                say(&format!("# {}: {} on {}\n", case.id, site.target.stack, site.target.db))?;
                for result in worker.run(case).await?.results {
                    say(&verdict(&result))?;
                    statuses.push(result.status);
                }
            }
        }
        Ok(())
    })
    .await?;
    if !problems.is_empty() {
        return Err(Error::Breakdown(problems.join("\n")));
    }
    let has = |status| statuses.contains(&status);
    Ok(ExitCode::from(if has(Status::Error) { 3 } else { u8::from(has(Status::Fail)) }))
}

fn verdict(result: &CaseResult) -> String {
    let mut text = result.status.to_string();
    let needs = result.missing.iter().map(|capability| format!("needs {capability}"));
    let mismatches = result.failure.iter().flat_map(|failure| {
        failure.mismatches.iter().map(|mismatch| format!("{}: {mismatch}", failure.step))
    });
    for detail in needs.chain(result.message.clone()).chain(mismatches) {
        text = format!("{text}\n  {detail}");
    }
    format!("# {}\n\n", printable(&text).replace('\n', "\n# "))
}
