use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use super::targets::{Targets, shell_line};
use crate::{
    Error, Result,
    fuzz::{Campaign, Finding, Flow, Gaps, fuzz},
    interrupt::interrupt,
    report::{
        file::{check_writable, write_atomically},
        terminal::printable,
    },
    run::Plan,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A flow to run sequences over, in place of the built-in ones
    #[arg(long = "flow", value_name = "FILE")]
    flows: Vec<PathBuf>,
    /// The same seed gives the same findings
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many sequences to play on each stack
    #[arg(long, value_name = "N", default_value = "200")]
    runs: NonZeroUsize,
    /// The folder to write each finding's case file to [default: print it]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    targets: Targets,
}

pub(super) async fn main(args: Args) -> Result<ExitCode> {
    let own: Vec<_> = args.flows.iter().map(|path| Flow::read(path)).collect::<Result<_>>()?;
    let flows = if own.is_empty() { Flow::built_in() } else { own };
    args.out.as_deref().map(check_writable).transpose()?;
    let plan = args.targets.plan()?;
    let mut count = 0;
    let show = |finding| {
        count += 1;
        super::say(&printable(&args.keep(&finding, &plan)?))
    };
    let Gaps { unchecked, problems } =
        fuzz(Campaign { flows, seed: args.seed, runs: args.runs.get() }, &plan, show, interrupt())
            .await?;
    if !problems.is_empty() {
        return Err(Error::Breakdown(problems.join("\n")));
    }
    for (stack, rule) in unchecked {
        let note =
            format!("{rule} was not checked: {stack} lacks what it needs on a chosen database\n");
        super::say(&printable(&note))?;
    }
    super::say(&format!(
        "{count} finding(s) in {} sequences with seed {}\n",
        args.runs, args.seed
    ))?;
    Ok(ExitCode::from(u8::from(count > 0)))
}

impl Args {
    /// Writes a finding's case file if there is a folder for it, and gives the finding in words.
    fn keep(&self, finding: &Finding, plan: &Plan) -> Result<String> {
        let Finding { stack, id, case_file, steps, seen, symptoms } = finding;
        let mut text = format!("{id}: {steps} step(s), seen in {seen} sequence(s)\n");
        text.extend(
            symptoms.iter().map(|(symptom, answers)| format!("  {symptom}\n    {answers}\n")),
        );
        let Some(folder) = &self.out else { return Ok(format!("{text}{case_file}\n")) };
        let path = folder.join(format!("{}.json", id.replace('/', "-")));
        write_atomically(&path, case_file)?;
        let mut words = vec![
            "run".to_owned(),
            path.display().to_string(),
            "--gate".to_owned(),
            "open".to_owned(),
        ];
        words.extend(self.targets.again(plan, stack));
        Ok(format!("{text}  replay: {}\n\n", shell_line(&words)))
    }
}
