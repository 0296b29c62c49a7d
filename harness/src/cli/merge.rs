use std::{path::PathBuf, process::ExitCode};

use super::publish::publish;
use crate::{
    Result,
    report::{
        Report,
        merge::{Part, merge},
        terminal,
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// report.json files, or the folders that hold them
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// The folder to write the merged reports to
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    let read =
        |path: &PathBuf| Ok(Part { name: path.display().to_string(), report: Report::read(path)? });
    let report = merge(args.reports.iter().map(read).collect::<Result<_>>()?)?;
    let rerun =
        |stack: &str, case: &str| format!("the command that ran {stack}, with --case {case}");
    super::say(&terminal::render(&report, &rerun))?;
    publish(&report, args.out.as_deref())
}
