//! The options of `run` that hold it against a baseline.

use std::path::{Path, PathBuf};

use crate::{
    Error, Result,
    baseline::{Baseline, Cases},
    report::{Report, file::check_writable, terminal::printable},
    suite::Suite,
};

#[derive(clap::Args)]
pub(super) struct BaselineOptions {
    /// Known failures: the gate then fails only on what differs from them
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Create or rewrite the baseline, keeping its reasons and the entries outside this run
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl BaselineOptions {
    /// Called before the run, so that a bad file costs no time.
    pub fn read(&self) -> Result<Option<Baseline>> {
        if let Some(path) = self.baseline.as_ref().filter(|_| self.update_baseline) {
            let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
            path.parent().map(check_writable).transpose()?;
        }
        match &self.baseline {
            None => Ok(None),
            Some(path) if !matches!(path.try_exists(), Ok(false)) => Baseline::read(path).map(Some),
            Some(_) if self.update_baseline => Ok(Some(Baseline::default())),
            Some(path) => Err(Error::Input(format!(
                "{}: no such baseline; add --update-baseline to create it",
                path.display()
            ))),
        }
    }

    /// Updates the baseline if asked to, and then applies it.
    pub fn settle(&self, mut baseline: Baseline, report: &mut Report, suite: &Suite) -> Result<()> {
        let cases = Cases::new(suite);
        if let Some(path) = self.baseline.as_ref().filter(|_| self.update_baseline) {
            let news = if report.complete {
                baseline.update(report, &cases);
                format!("Updated {} ({}).\n", path.display(), baseline.write(path)?)
            } else {
                format!("The run is incomplete, so {} is left as it was.\n", path.display())
            };
            super::say(&printable(&news))?;
        }
        baseline.apply(report, &cases);
        Ok(())
    }
}
