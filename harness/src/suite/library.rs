use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use super::{
    Rule,
    format::Routine,
    sources::{self, Source},
};
use crate::Result;

/// The rules and routines that every file of a run may use.
#[derive(Clone, Default)]
pub(super) struct Library {
    pub rules: BTreeMap<String, Rule>,
    pub routines: BTreeMap<String, Routine>,
}

impl Library {
    pub fn built_in() -> Result<&'static Self> {
        static BUILT_IN: LazyLock<Result<Library>> = LazyLock::new(|| {
            let mut library = Library::default();
            library.override_with(&sources::built_in("catalogue")?)?;
            library.override_with(&sources::built_in("routines")?)?;
            Ok(library)
        });
        BUILT_IN.as_ref().map_err(Clone::clone)
    }

    /// Takes in what `sources` define. They may replace what is here, but not each other's.
    pub fn override_with(&mut self, sources: &[Source]) -> Result<()> {
        let mut definers = HashMap::new();
        for Source { file, group, .. } in sources {
            let mut define = |what: String, path: String| match definers
                .insert(what.clone(), &file.name)
            {
                Some(earlier) => {
                    Err(file.error(&path, format!("{what} is repeated; it is also in {earlier}")))
                }
                None => Ok(()),
            };
            for (index, rule) in group.catalogue.iter().enumerate() {
                define(format!("the rule `{}`", rule.id), format!("/catalogue/{index}"))?;
                self.rules.insert(rule.id.clone(), rule.clone());
            }
            for (name, routine) in group.routines.iter().filter(|_| group.cases.is_empty()) {
                define(format!("the routine `{name}`"), format!("/routines/{name}"))?;
                self.routines.insert(name.clone(), routine.clone());
            }
        }
        Ok(())
    }
}
