//! Case files, and the rules and cases loaded from them.

mod actions;
mod case;
mod compile;
mod examples;
mod fingerprint;
mod flows;
mod format;
mod library;
mod needs;
mod packed;
mod rule;
mod schema;
mod selection;
mod sources;
mod steps;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

pub use case::Case;
pub(crate) use case::{Action, Expectation, Request, Step};
#[cfg(feature = "cli")]
pub(crate) use flows::built_in_flows;
use library::Library;
pub(crate) use packed::Packed;
use rayon::prelude::*;
pub use rule::{Level, Rule};
pub use schema::schema;
pub use selection::Selection;
use sources::Source;
#[cfg(feature = "cli")]
pub(crate) use sources::built_in_case_files;

use crate::{Error, Result};

/// Checked cases, and the rules that they may cite.
pub struct Suite {
    /// The built-in rules and any that the files add, by id.
    pub rules: BTreeMap<String, Rule>,
    /// The cases, in order of id.
    pub cases: Vec<Arc<Case>>,
    /// Changes whenever a rule or what a case does changes.
    pub digest: String,
}

impl Suite {
    /// The suite that is built into the kit.
    pub fn built_in() -> Result<Self> {
        Self::from_sources(sources::built_in("")?)
    }

    /// A part of the built-in suite that holds the case `id`, if there is one.
    pub(crate) fn built_in_with(id: &str) -> Result<Self> {
        let part = Self::from_sources(sources::built_in_mentioning(id)?)?;
        if part.cases.iter().any(|case| case.id == id) { Ok(part) } else { Self::built_in() }
    }

    /// The built-in rules, without the cost of loading the cases.
    pub fn built_in_rules() -> Result<BTreeMap<String, Rule>> {
        Ok(Library::built_in()?.rules.clone())
    }

    /// The cases in these files and folders, or with no path the built-in suite.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        if paths.is_empty() {
            Self::built_in()
        } else {
            Self::from_sources(sources::on_disk(paths)?)
        }
    }

    /// The cases in the text of one case file.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::from_sources(vec![Source::parse(name, text)?])
    }

    fn from_sources(sources: Vec<Source>) -> Result<Self> {
        let mut library = Library::built_in()?.clone();
        library.override_with(&sources)?;
        let compiled: Vec<_> =
            sources.into_par_iter().map(|source| compile::file(&source, &library)).collect();
        let mut cases: Vec<_> =
            all_or_every_error(compiled)?.into_iter().flatten().map(Arc::new).collect();
        cases.sort_by(|left, right| left.id.cmp(&right.id));
        if let Some([first, second]) =
            cases.array_windows().find(|[first, second]| first.id == second.id)
        {
            let (id, place, earlier) = (&first.id, second.place(), first.place());
            return Err(Error::Input(format!(
                "{place}: the id `{id}` is repeated; it is also at {earlier}"
            )));
        }
        let mut digest = xxhash_rust::xxh3::Xxh3::new();
        digest.update(serde_json::json!(library.rules).to_string().as_bytes());
        cases.iter().for_each(|case| digest.update(&case.digest.to_le_bytes()));
        Ok(Self { rules: library.rules, cases, digest: format!("{:016x}", digest.digest()) })
    }
}

impl Case {
    /// The one case in `text`, which may use only the built-in rules and routines.
    #[cfg(feature = "cli")]
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        let mut cases = compile::file(&Source::parse(name, text)?, Library::built_in()?)?;
        cases.pop().ok_or_else(|| Error::Input(format!("{name} holds no case")))
    }
}

/// Collects results, so that one run names what is wrong in every file and not only in the first.
fn all_or_every_error<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error.to_string()),
        }
    }
    errors.dedup();
    if errors.is_empty() { Ok(values) } else { Err(Error::Input(errors.join("\n"))) }
}
