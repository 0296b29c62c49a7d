//! The Python driver, carried inside the binary.

use std::{env, fs, io, path::Path};

use async_trait::async_trait;
use tempfile::TempDir;

use super::{Driver, Profile, Session, Stack, Tap};
use crate::{Error, Result, database::Address};

pub(crate) const PACKAGE: &str = "jeeflow_tck_driver";

macro_rules! sources {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../drivers/python/jeeflow_tck_driver/", $name)))),*]
    };
}

/// Named one by one, so that no byte code is embedded and an edit causes a rebuild.
pub(crate) const SOURCES: &[(&str, &str)] = sources![
    "__init__.py",
    "__main__.py",
    "address.py",
    "application.py",
    "bundled.py",
    "business_data.py",
    "capabilities.py",
    "case.py",
    "factory.py",
    "handlers.py",
    "journal.py",
    "memory_tables.py",
    "operations.py",
    "outcome.py",
    "pools.py",
    "records.py",
    "server.py",
    "store.py",
    "transaction.py",
    "watched.py",
];

/// The `jeeflow` package of one Python interpreter, behind the embedded driver.
pub(super) struct Python {
    driver: Driver,
    _unpacked: TempDir,
}

impl Python {
    /// Unpacks the driver into a folder that lasts as long as the stack.
    pub fn new(interpreter: &str, args: &[String]) -> Result<Self> {
        Self::unpack(interpreter, args).map_err(|cause| {
            Error::Breakdown(format!(
                "cannot unpack the Python driver: {cause}. Point TMPDIR at a writable directory"
            ))
        })
    }

    fn unpack(interpreter: &str, args: &[String]) -> io::Result<Self> {
        let unpacked = TempDir::with_prefix("jeeflow-tck-python-")?;
        write_package(&unpacked.path().join(PACKAGE))?;
        let inherited = env::var_os("PYTHONPATH");
        let inherited = inherited.iter().flat_map(env::split_paths);
        let path = env::join_paths([unpacked.path().to_owned()].into_iter().chain(inherited));
        let args = ["-m", PACKAGE].into_iter().chain(args.iter().map(String::as_str));
        let driver = Driver::new(interpreter, args)
            .env("PYTHONPATH", path.map_err(io::Error::other)?)
            // The protocol names a SQLite file in UTF-8, whatever the locale.
            .env("PYTHONUTF8", "1")
            .env("PYTHONIOENCODING", "utf-8")
            // The order of a Python set would otherwise differ between processes, and show as a divergence.
            .env("PYTHONHASHSEED", "0");
        Ok(Self { driver, _unpacked: unpacked })
    }
}

fn write_package(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder)?;
    SOURCES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}

#[async_trait]
impl Stack for Python {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        self.driver.describe(address).await
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        self.driver.open().await
    }

    async fn open_tapped(&self, tap: Tap) -> Result<Box<dyn Session>> {
        self.driver.open_tapped(tap).await
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_module_of_the_driver_is_embedded() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("drivers/python").join(PACKAGE);
        let on_disk: BTreeSet<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .filter(|name| name.ends_with(".py"))
            .collect();
        assert_eq!(on_disk, SOURCES.iter().map(|(name, _)| name.to_string()).collect());
    }
}
