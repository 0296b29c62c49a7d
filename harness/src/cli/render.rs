use std::{path::PathBuf, process::ExitCode};

use crate::{
    Result,
    report::{Report, render::write_all},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A report.json, or the folder that holds it
    report: PathBuf,
    /// The folder to write the reports to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    write_all(&Report::read(&args.report)?, &args.out)?;
    Ok(ExitCode::SUCCESS)
}
