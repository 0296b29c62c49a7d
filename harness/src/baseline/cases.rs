use std::{cell::OnceCell, collections::BTreeSet};

use crate::{
    database::Kind,
    suite::{Case, Suite},
};

/// What a baseline must know of the suite, whatever part of it ran.
pub(crate) struct Cases<'a> {
    loaded: &'a Suite,
    built_in: OnceCell<Option<Suite>>,
}

impl<'a> Cases<'a> {
    pub fn new(loaded: &'a Suite) -> Self {
        Self { loaded, built_in: OnceCell::new() }
    }

    /// A built-in case exists even when only some folder was loaded, so that its entry is not lost.
    pub(super) fn exists(&self, id: &str) -> bool {
        let built_in = || self.built_in.get_or_init(|| Suite::built_in().ok()).as_ref();
        find(self.loaded, id).or_else(|| find(built_in()?, id)).is_some()
    }

    pub(super) fn applies_to(&self, id: &str, kind: Kind) -> bool {
        find(self.loaded, id).is_some_and(|case| case.applies_to(kind))
    }

    /// The capabilities that a stack must have for a case to be judged on a kind of database.
    pub(super) fn needs(&self, id: &str, kind: Kind) -> Vec<String> {
        find(self.loaded, id).map(|case| case.missing(kind, &BTreeSet::new())).unwrap_or_default()
    }
}

fn find<'a>(suite: &'a Suite, id: &str) -> Option<&'a Case> {
    let index = suite.cases.binary_search_by(|case| case.id.as_str().cmp(id)).ok()?;
    Some(&suite.cases[index])
}
