use std::{path::PathBuf, process::ExitCode};

use crate::{Result, suite::Suite};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Case files and folders [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    let suite = Suite::load(&args.paths)?;
    super::say(&format!("valid: {} cases, {} rules\n", suite.cases.len(), suite.rules.len()))?;
    Ok(ExitCode::SUCCESS)
}
