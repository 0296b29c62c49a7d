//! Reads and writes the files that the kit itself makes.

use std::{fmt::Display, fs, io::Write, path::Path};

use serde::Deserialize;

use super::{FORMAT, Report};
use crate::{Error, Result};

impl Report {
    /// Reads a `report.json`, or the one in a folder.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "a report")]
        struct Versioned {
            format: u32,
        }

        let path = if path.is_dir() { &path.join("report.json") } else { path };
        let text = fs::read_to_string(path).map_err(|cause| refusal(path, cause))?;
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |cause| refusal(path, format!("not a report of this kit: {cause}"));
        let Versioned { format } = serde_json::from_str(text).map_err(malformed)?;
        check_format("report", format.into(), FORMAT).map_err(|cause| refusal(path, cause))?;
        serde_json::from_str(text).map_err(malformed)
    }
}

pub(crate) fn check_format(what: &str, found: u64, supported: u32) -> Result<(), String> {
    if found == u64::from(supported) {
        return Ok(());
    }
    let advice = if found > supported.into() { "; upgrade jeeflow-tck" } else { "" };
    Err(format!("the {what} has format {found}, and this kit reads format {supported}{advice}"))
}

/// Replaces a file in one step, so that a reader or a crash never meets half of it.
pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<()> {
    let write = || {
        // Through a symbolic link, the file to replace is the one it points at.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // The default temporary file is private to its owner, and reports get published.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| refusal(path, format!("cannot write it: {cause}")))
}

/// Fails if no file could be made in `folder`, which need not exist yet. It leaves nothing behind.
pub(crate) fn check_writable(folder: &Path) -> Result<()> {
    let probe = || {
        let folder = std::path::absolute(Path::new(".").join(folder))?;
        tempfile::tempfile_in(folder.ancestors().find(|path| path.exists()).unwrap_or(&folder))
    };
    probe()
        .map(drop)
        .map_err(|cause| refusal(folder, format!("cannot write in this folder: {}", cause.kind())))
}

fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}
