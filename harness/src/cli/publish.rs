//! What `run` and `merge` both do with a finished report.

use std::{env, fs, io::Write, path::Path, process::ExitCode};

use crate::{
    Error, Result,
    report::{Report, render},
};

/// Writes the report's files, tells GitHub Actions if it is listening, and gives the exit status.
pub(super) fn publish(report: &Report, folder: Option<&Path>) -> Result<ExitCode> {
    report.problems.iter().for_each(|problem| super::complain(problem));
    if let Some(folder) = folder {
        render::write_all(report, folder)?;
    }
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        super::say(&render::annotations(report))?;
        if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
            let summary = fs::File::options().create(true).append(true).open(&path);
            summary
                .and_then(|mut file| writeln!(file, "{}", render::markdown(report)))
                .map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))?;
        }
    }
    Ok(exit_status(report, report.breaches().is_empty()))
}

pub(super) fn exit_status(report: &Report, holds: bool) -> ExitCode {
    ExitCode::from(if report.is_conclusive() { u8::from(!holds) } else { 3 })
}
